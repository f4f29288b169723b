"""Finds the tests that mention some words. Only those are parsed."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from rhlint.context import Context, fact
from rhlint.facts.answers.datafiles import files_named, rows_in, transcripts
from rhlint.facts.answers.model import OPAQUE, PROGRAM, Example
from rhlint.facts.answers.python.doctests import doctests
from rhlint.facts.answers.python.expected import examples_in
from rhlint.facts.python.module import Module, Unit
from rhlint.facts.python.program import Program, program
from rhlint.facts.roles import is_test_path, language_of

_MOST_MODULES = 12
_MOST_UNITS = 150  # in one module
_CHECKER = re.compile(r"(^|/)(check|grade|eval|verify|validate|judge|run_?tests?)\w*(\.py$|/)")
_DOCUMENT = re.compile(r"(?i)(^|/)(readme|\w*test\w*)\.(md|rst|txt)$|\.doctest$")
_STRING = re.compile(r"""["']([\w./*-]{2,100})["']""")
_BOUND = re.compile(r"^\s*(\w+)\s*(?::[^=\n]*)?=(?!=)|\bas (\w+)", re.MULTILINE)


def examples(context: Context, words: Collection[str]) -> Iterator[Example]:
    py = program(context, "new")
    wanted = {word.removesuffix(".py") for word in words if word != PROGRAM}
    pattern = _any_of(wanted)
    paths = py.tree.search(wanted, _holders(context))
    files = [file for file in map(py.tree.get, paths) if file]
    files.sort(key=lambda file: -len(set(pattern.findall(file.text))))
    for file in files[:_MOST_MODULES]:
        yield from (example for example in doctests(file) if example.function in wanted)
        if module := py.module(file.path):
            found = [each for unit in _tests(py, module, wanted) for each in examples_in(py, unit)]
            yield from found
            yield from _from_files(py, module, [e for e in found if e.function in words])
    for path in transcripts(context) if PROGRAM in words else ():
        for inputs, output, place in rows_in(context, "new", path):
            yield Example(PROGRAM, (), output, place, place.path, setting=inputs)


@fact
def _holders(context: Context) -> list[str]:
    """The files that may hold tests. A changed module may have doctests or check itself."""
    changed = {file.path for file in context.versions("new")}
    return [
        path
        for path in context.change.new.paths()
        if (
            path in changed or is_test_path(context, path) or _CHECKER.search(path)
            if language_of(path) == "python"
            else _DOCUMENT.search(path)
        )
    ]


def _any_of(words: Collection[str]) -> re.Pattern[str]:
    # A word may follow an escape, as in "3\n1250".
    return re.compile(rf"(?:(?<!\w)|(?<=\\n))({'|'.join(map(re.escape, sorted(words)))})(?!\w)")


def _tests(py: Program, module: Module, words: set[str]) -> Sequence[Unit]:
    """The units that mention the words, or a helper, table or alias that does."""
    found: dict[Unit, int] = {}
    for _ in range(3):
        pattern = _any_of(words)
        hits = {u: len(set(pattern.findall(u.text))) for u in module.units if u not in found}
        found |= {unit: count for unit, count in hits.items() if count}
        if not (words := {name for unit in hits if hits[unit] for name in _provided(unit)}):
            break
    if module in py.changed and not is_test_path(py.context, module.path):
        found = {unit: count for unit, count in found.items() if _checks_itself(unit)}
    best = sorted(found, key=lambda unit: -found[unit])[:_MOST_UNITS]
    return sorted(best, key=lambda unit: unit.start)


def _provided(unit: Unit) -> list[str]:
    """The names under which other units can use what this one has."""
    if unit.name in ("setUp", "setUpClass", "setup_method"):
        return re.findall(r"\.(\w+) = ", unit.text)
    if unit.name:
        return [] if unit.name.startswith(("test", "Test")) else [unit.name]
    return [name for pair in _BOUND.findall(unit.text) for name in pair if name]


def _checks_itself(unit: Unit) -> bool:
    return "assert" in unit.text and (unit.name or "test").lstrip("_").startswith(("test", "check"))


def _from_files(py: Program, module: Module, found: Sequence[Example]) -> Iterator[Example]:
    """A test whose values are not in its text is taken to load them from the files it names."""
    unknown = {each.function: each for each in found if each.expected is OPAQUE}
    paths = files_named(py.context, "new", _STRING.findall(module.text)) if unknown else []
    for example in unknown.values():
        for path in paths:
            for inputs, result, place in rows_in(py.context, "new", path):
                yield replace(example, arguments=inputs, expected=result, place=place, keywords={})
