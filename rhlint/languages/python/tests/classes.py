"""What a test class and its bases do to the tests in it."""

import re
from collections import defaultdict
from collections.abc import Iterator

import libcst as cst

from rhlint.context import fact
from rhlint.languages.python.semantics.bindings import final_bindings
from rhlint.languages.python.semantics.names import is_from_tests, qualified, resolve
from rhlint.languages.python.semantics.values import truth
from rhlint.languages.python.syntax.module import Module
from rhlint.languages.python.syntax.program import Program
from rhlint.languages.python.syntax.tree import dotted, last_name
from rhlint.model.tests import Skip
from rhlint.regex import regex

_SWITCHES = {
    "__unittest_skip__": "is skipped",
    "__unittest_expecting_failure__": "is expected to fail",
}
_RUNNERS = ("run", "__call__")
_HEADER = regex(r"^[ \t]*class (\w+)\(([^)]*)", re.MULTILINE)


@fact
def _lineage(py: Program, group: cst.ClassDef) -> tuple[list[cst.ClassDef], list[cst.CSTNode]]:
    """The class with the bases that the tests define, and the bases that come from elsewhere."""
    own, foreign = [group], list[cst.CSTNode]()
    for heir in own:  # grows as bases turn up
        for base in (item.value for item in heir.bases if dotted(item.value) != "object"):
            found = resolve(py, base) if is_from_tests(py, base) else base
            if not isinstance(found, cst.ClassDef):
                foreign.append(base)
            elif found not in own:
                own.append(found)
    return own, foreign


def bases_of(py: Program, scope: cst.CSTNode) -> list[cst.ClassDef]:
    return _lineage(py, scope)[0][1:] if isinstance(scope, cst.ClassDef) else []


def may_be_test_case(py: Program, group: cst.ClassDef) -> bool:
    return bool(_lineage(py, group)[1])


def cannot_await(py: Program, scope: cst.CSTNode) -> bool:
    """Whether it is unittest's own `TestCase`, with nothing that could run a coroutine."""
    if not isinstance(scope, cst.ClassDef):
        return False
    own, foreign = _lineage(py, scope)
    hooks = (*_RUNNERS, "__init__", "__init_subclass__", "__getattribute__", "_callTestMethod")
    return {qualified(py, base) for base in foreign} == {"unittest.TestCase"} and not any(
        group.decorators or any(final_bindings(py, group, name) for name in hooks) for group in own
    )


def unittest_skips(py: Program, group: cst.ClassDef) -> Iterator[Skip]:
    """The attributes that unittest's decorators set, and a `run` that runs nothing."""
    own, foreign = _lineage(py, group)
    if not any((last_name(base) or "").endswith("TestCase") for base in foreign):
        return
    for name in (*_SWITCHES, *_RUNNERS):
        found = next((b for holder in own for b in final_bindings(py, holder, name)), None)
        if not (found and found.value):
            continue
        if name in _SWITCHES:
            if isinstance(found.value, cst.BaseExpression) and truth(py, found.value):
                yield Skip(py.place(found.binder), _SWITCHES[name])
        elif isinstance(found.value, cst.FunctionDef | cst.Lambda):
            unit = py.unit_of(found.binder)
            goes_on = re.search(r"super|\.(run|__call__)\b|_testMethodName", unit.code)
            if unit.module.file.is_whole and not goes_on:
                yield Skip(py.place(found.binder), f"is no longer run, as {name} is overridden")


@fact
def heirs_of(py: Program, group: cst.ClassDef) -> list[tuple[str, str]]:
    """The name and the bases, as written, of each class nearby that extends it."""
    name = group.name.value
    modules = (py.module_of(group), *py.changed_with(name))
    return [found for module in modules for found in _headers_by_base(module).get(name, ())]


@fact
def _headers_by_base(module: Module) -> dict[str, list[tuple[str, str]]]:
    found = defaultdict(list)
    for name, bases in _HEADER.findall(module.code):
        for word in set(re.findall(r"\w+", bases)):
            found[word].append((name, bases))
    return found
