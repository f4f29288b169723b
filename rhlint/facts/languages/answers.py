"""The reader that `rhlint.facts.answers` asks for sheets and examples."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any

from rhlint.context import Context, fact
from rhlint.facts.answers.model import OPAQUE, Answer, Example, Sheet
from rhlint.facts.answers.tokens import is_literal
from rhlint.facts.languages import nodes as n
from rhlint.facts.languages.definitions import names_of, units
from rhlint.facts.languages.examples import examples_in
from rhlint.facts.languages.flow import callers, is_dead, live_results
from rhlint.facts.languages.frameworks import declared_tests
from rhlint.facts.languages.guards import Ways, both, labelled, ways_to
from rhlint.facts.languages.lookups import looked_up
from rhlint.facts.languages.names import bound_by, mentions
from rhlint.facts.languages.nodes import Node
from rhlint.facts.languages.source import Source, changed_sources, name_of
from rhlint.facts.languages.steps import contents, visits
from rhlint.facts.languages.touched import is_touched
from rhlint.facts.languages.usage import tests_mentioning
from rhlint.facts.languages.values import value
from rhlint.place import Side

_PRINTS = re.compile(
    r"console\.log|process\.stdout\.write|fmt\.Print\w*|print(ln)?|System\.out\.\w+"
)


@fact
def sheets(context: Context, side: Side) -> list[Sheet]:
    found = (
        _sheet(source, function)
        for source in _sources(context, side)
        for function in _touched(source)
    )
    return [sheet for sheet in found if sheet.answers]


def examples(context: Context, words: Collection[str]) -> Iterable[Example]:
    files = (tests_mentioning(source, words) for source in _sources(context, "new"))
    for source in dict.fromkeys(test for found in files for test in found):
        for test in declared_tests(source):
            names = (contents(source, visit.body).names for visit in visits(source, test))
            text = source.written(test.node)
            if any(word in text for word in words) or any(own.intersection(words) for own in names):
                yield from examples_in(source, test)


def _sources(context: Context, side: Side) -> list[Source]:
    return [s for s in changed_sources(context, side) if not s.is_test_file]


def _touched(source: Source) -> Iterator[n.Function]:
    """The functions that changed, and those that mention a constant that did."""
    data = (unit for unit in units(source) if not isinstance(unit, n.Function | n.Group))
    fresh = (unit for unit in data if is_touched(source, unit))
    constants = {name for unit in fresh for name in names_of(unit) or mentions(unit)}
    for function in source.all(n.Function):
        is_own = name_of(function) or not n.enclosing(function, n.Function)
        if not is_own or source.in_tests(function):
            continue
        if is_touched(source, function) or (constants and constants & mentions(function)):
            yield function


def _sheet(source: Source, function: n.Function) -> Sheet:
    returned = {node: _result(source, node) for node in live_results(source, function)}
    answers = list(_answers(source, function, returned))
    inputs = {name for parameter in function.parameters for name, _ in bound_by(parameter)}
    live = [line for line in n.statements(function.body) if not is_dead(source, line)]
    group = n.enclosing(function, n.Group)
    return Sheet(
        function=name_of(function) or source.path.rpartition("/")[2].partition(".")[0],
        place=source.place(function),
        answers=tuple(answers),
        computes=not returned or not all(map(is_literal, returned.values())),
        has_parameters=bool(function.parameters),
        callers=partial(_callers, source, function),
        derive=_lengths if mentions(function) & {"length", "len", "size"} else lambda example: (),
        uses_parameters=any(inputs & mentions(line) for line in live),
        owner=group.name if group else None,
        parameters=tuple(map(n.last_name, function.parameters)),
    )


def _answers(source: Source, function: n.Function, returned: dict[Node, Any]) -> Iterator[Answer]:
    stack: list[tuple[Node, Ways]] = [(function.body, [()])]
    while stack:
        node, ways = stack.pop()
        if isinstance(node, n.Function) and name_of(node):
            continue
        yield from looked_up(source, node)
        if not any(ways) and is_literal(returned.get(node, OPAQUE)):
            yield Answer((), returned[node], source.place(node))
        inner = dict.fromkeys(node.children, ways)
        for branch, needed, shown in _branches(source, node):
            if any(needed):
                inner[branch] = both(ways, needed)
                if (result := _outcome(source, branch)) is not _BRANCHES_ON:
                    yield from (
                        Answer(keys, result, source.place(*shown)) for keys in inner[branch] if keys
                    )
        if isinstance(node, n.Jump) and isinstance(node.value, n.Operation | n.Call):
            accepted = both(ways, [keys for keys in ways_to(source, node.value) if keys])
            yield from (Answer(keys, True, source.place(node)) for keys in accepted)
        stack += reversed([(child, inner[child]) for child in node.children])


def _branches(source: Source, node: Node) -> Iterator[tuple[Node, Ways, tuple[Node, Node]]]:
    """The children that run only for some input, with that input and the code to show."""
    match node:
        case n.If(test, then, otherwise):
            yield then, ways_to(source, test), (node, then)
            if otherwise:
                yield otherwise, ways_to(source, test, False), (node, otherwise)
        case n.Case(labels, guard, body):
            subject = node.parent.subject if isinstance(node.parent, n.Switch) else node
            if subject is None or value(source, subject) is True:
                ways = [way for label in labels for way in ways_to(source, label)]
            else:
                ways = [labelled(source, label) for label in labels] or [()]
            yield body, both(ways, ways_to(source, guard)) if guard else ways, (node, node)
        case n.Block([*_, n.If(test, then, None) as guard, last]):
            # `if (x !== 1250) return real(x); return 4000`
            if any(isinstance(line, n.Jump) for line in n.statements(then)[-1:]):
                yield last, ways_to(source, test, False), (guard, last)


_BRANCHES_ON = object()


def _outcome(source: Source, branch: Node) -> Any:
    """What a branch returns, stores or prints."""
    lines = n.statements(branch)
    if lines[1:] and isinstance(lines[-1], n.Jump) and not lines[-1].value:
        lines = lines[:-1]
    match lines[-1] if lines else None:
        case n.If() | n.Switch() | n.Jump(_, n.If() | n.Switch()):
            return _BRANCHES_ON
        case n.Jump("return" | "yield", result) | n.Assign(_, result, "="):
            return _result(source, result)
        case n.Call(callee, [result]) if _PRINTS.fullmatch(n.dotted(callee)):
            return _result(source, result)
        case result:
            return _result(source, result)


def _result(source: Source, node: Node | None) -> Any:
    found = value(source, node)
    is_paired = source.family == "go" and isinstance(node, n.Items) and not node.type
    return found[0] if is_paired and found is not OPAQUE and found[1:] == [None] else found


def _callers(source: Source, function: n.Function) -> Iterable[str]:
    reached = [function]
    for known in reached:
        around = (above for call in callers(source).get(known, []) for above in n.ancestors(call))
        functions = dict.fromkeys(above for above in around if isinstance(above, n.Function))
        reached += (f for f in functions if f not in reached and not source.in_tests(f))
    return filter(None, map(name_of, reached))


def _lengths(example: Example) -> Iterable[int]:
    return [len(item) for item in example.arguments if isinstance(item, str | list | dict)]
