"""The answers in each function that the change touches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import libcst as cst

from rhlint.context import Context
from rhlint.facts.answers.model import OPAQUE, Answer, Example, Raises, Sheet
from rhlint.facts.answers.pairs import is_sample
from rhlint.facts.answers.python.guards import ANY_WAY, Way, both, pattern_ways, ways
from rhlint.facts.answers.python.literals import Frame, Known, followed, literal
from rhlint.facts.answers.python.reach import callers, function_in, name_of
from rhlint.facts.answers.python.tables import counts_calls, table_uses
from rhlint.facts.answers.tokens import is_literal
from rhlint.facts.python.flow import Condition, completes, is_dead, is_main_guard
from rhlint.facts.python.module import Module, Unit
from rhlint.facts.python.program import Program, program
from rhlint.facts.python.touched import touched_units
from rhlint.facts.python.tree import (
    Function,
    children,
    dotted,
    fingerprint,
    last_name,
    parameters,
    positional,
    statements,
)
from rhlint.facts.python.values import truth
from rhlint.facts.roles import is_test_path
from rhlint.place import Side

_LOOKUPS = (cst.Subscript, cst.Call, cst.For, cst.CompFor)
_OUTPUT = ("print", "write", "echo")
_MOST_SUBJECTS = 8


def sheets(context: Context, side: Side) -> Iterator[Sheet]:
    py = program(context, side)
    top_levels: dict[Module, list[Unit]] = {}
    for unit in touched_units(py):
        if is_test_path(context, unit.module.path) or unit.is_class:
            continue
        if function := function_in(unit):
            yield from _Reading(py, [unit], function).sheet()
        elif not unit.owner:
            top_levels.setdefault(unit.module, []).append(unit)
    for units in top_levels.values():
        yield from _Reading(py, units, None).sheet()


class _Reading:
    """One pass down a function, or a file's top level, with the literals that lead to each part."""

    def __init__(self, py: Program, units: Sequence[Unit], function: Function | None) -> None:
        self._py, self._units, self._function = py, units, function
        self._frame = Frame(py)
        self._answers: list[Answer] = []
        self._subjects: dict[cst.CSTNode, None] = {}
        self._tables: set[cst.CSTNode] = set()
        self._computes = False
        # Each node with the ways to it, and with the guard to show for an answer there.
        self._pending: list[tuple[cst.CSTNode, list[Way], cst.CSTNode | None]] = [
            (line, ANY_WAY, None) for unit in reversed(units) for line in unit.statements[::-1]
        ]

    def sheet(self) -> Iterator[Sheet]:
        py, unit, function = self._py, self._units[0], self._function
        while self._pending:
            node, reached, guard = self._pending.pop()
            if not is_dead(py, node):
                self._visit(node, reached, guard)
        if not self._answers:
            return
        names = _input_names(unit, function)
        reads_stdin = any(each.words & {"input", "stdin"} for each in self._units)
        body = (n for n in unit.nodes if type(n) is cst.Name and n.value in names)
        yield Sheet(
            function=name_of(unit),
            place=py.place(function or unit.statements[0]),
            answers=tuple(self._answers),
            computes=self._computes,
            has_parameters=bool(names) or reads_stdin or not function,
            callers=partial(callers, py, unit),
            derive=partial(_derived, py, names, _distinct(self._subjects)),
            uses_parameters=any(_is_read(py, name) for name in body),
            owner=unit.owner.name if unit.owner else None,
            parameters=tuple(names),
        )

    def _visit(self, node: cst.CSTNode, reached: list[Way], guard: cst.CSTNode | None) -> None:
        match node:
            case cst.If():
                self._branch(node, reached, guard)
                return
            case cst.Match():
                self._match(node, reached, guard)
                return
            case cst.IndentedBlock() | cst.SimpleStatementSuite():
                self._block(node, reached, guard)
                return
            case cst.Lambda() if node is self._function:
                self._give([node.body], node, reached, guard)
            case cst.Expr(value=cst.Call() as call) if last_name(call) in _OUTPUT:
                self._give(positional(call), node, reached, guard)
            case _ if type(node) in _LOOKUPS:
                self._look_up(node, reached)
            case _:
                self._statement(node, reached, guard)
        self._pending += [(child, reached, guard) for child in reversed(children(node))]

    def _statement(self, node: cst.CSTNode, reached: list[Way], guard: cst.CSTNode | None) -> None:
        match node:
            case cst.Return(value=result) | cst.Yield(value=result) if result:
                self._give([result], node, reached, guard)
            case cst.Raise(exc=cst.BaseExpression() as error) if guard:
                self._add(Raises(last_name(error) or ""), reached, guard)
            case cst.Assign() | cst.AnnAssign() | cst.AugAssign() if node.value:
                self._store(node.value, node, reached, guard)
            case cst.Expr(value=cst.Call(args=[only]) as call):
                if last_name(call) in ("append", "extend", "add"):
                    self._store(only.value, node, reached, guard)

    def _branch(self, node: cst.If, reached: list[Way], guard: cst.CSTNode | None) -> None:
        if node.orelse:
            self._enter(node.orelse, node, False, reached, guard)
        self._enter(node.body, node, True, reached, guard)
        self._pending.append((node.test, ANY_WAY, None))
        self._computes |= not _has_keys(node.test, self._frame) and not _is_settled(self._py, node)

    def _enter(
        self,
        part: cst.CSTNode,
        branch: cst.If,
        holds: bool,
        reached: list[Way],
        guard: cst.CSTNode | None,
    ) -> None:
        found = ways(branch.test, holds, self._frame)
        self._pending.append((part, both(reached, found), branch.test if any(found) else guard))

    def _match(self, node: cst.Match, reached: list[Way], guard: cst.CSTNode | None) -> None:
        for case in reversed(node.cases):
            found = pattern_ways(node.subject, case.pattern, self._frame)
            if case.guard:
                found = both(found, ways(case.guard, True, self._frame))
            shown = case.pattern if any(found) else guard
            self._pending.append((case.body, both(reached, found), shown))

    def _block(self, block: cst.BaseSuite, reached: list[Way], guard: cst.CSTNode | None) -> None:
        """After `if x != 5: return`, the rest of a block is guarded too."""
        lines = []
        for line in statements(block):
            lines.append((line, reached, guard))
            if isinstance(line, cst.If) and not line.orelse:
                found = ways(line.test, False, self._frame)
                if any(found) and not completes(self._py, line.body):
                    reached, guard = both(reached, found), line.test
        self._pending += reversed(lines)

    def _look_up(self, node: cst.CSTNode, reached: list[Way]) -> None:
        for table, subject, answers in table_uses(node, self._frame):
            if answers and subject:
                self._subjects[subject] = None
            if answers and table not in self._tables:
                self._tables.add(table)
                outer = tuple(pin.key for pin in reached[0]) if len(reached) == 1 else ()
                self._answers += [replace(a, keys=outer + a.keys) for a in answers]

    def _store(
        self, stored: cst.CSTNode, line: cst.CSTNode, reached: list[Way], guard: cst.CSTNode | None
    ) -> None:
        """What is put aside under a guard may be the result, or only a part in making it."""
        if isinstance(stored, cst.IfExp) or (guard and is_literal(literal(stored, self._frame))):
            self._give([stored], line, reached, guard)
        if guard:
            self._add(
                OPAQUE, [way for way in reached if is_sample([p.key for p in way])], guard, line
            )

    def _give(
        self,
        given: Sequence[cst.CSTNode],
        line: cst.CSTNode,
        reached: list[Way],
        guard: cst.CSTNode | None,
    ) -> None:
        pending = [(given, reached, guard)]
        while pending:
            given, reached, guard = pending.pop()
            only = given[0] if len(given) == 1 else None
            choices = _choices(only, self._frame) if only else []
            for test, holds, part in choices:
                found = ways(test, holds, self._frame)
                shown = test if any(found) else guard
                if part:
                    pending.append(([part], both(reached, found), shown))
                elif any(found):
                    self._add(holds, both(reached, found), test)
            if not choices:
                self._result(given, reached, guard or line, line)
            elif not _has_keys(choices[0][0], self._frame):
                self._computes = True

    def _result(
        self,
        given: Sequence[cst.CSTNode],
        reached: list[Way],
        first: cst.CSTNode,
        last: cst.CSTNode,
    ) -> None:
        for way in reached:
            # Under `x == 5`, `x * 3 + 1` is as much a literal as 16 is.
            pinned = {dotted(pin.subject) or "": Known(pin.key.value) for pin in way}
            values = [literal(item, self._frame) for item in given]
            if way and not is_literal(values) and len(reached) == 1:
                values = [literal(item, Frame(self._py, pinned)) for item in given]
            result = values[0] if len(values) == 1 else tuple(values)
            if not is_literal(result) and not all(map(self._is_lookup, given)):
                self._computes = True
            if way or is_literal(result):
                self._add(result, [way], first, last)

    def _is_lookup(self, node: cst.CSTNode) -> bool:
        """Whether the value comes straight from a table, or is the input itself."""
        node = followed(node, self._frame).node
        if isinstance(node, cst.Name):
            return node.value in _input_names(self._units[0], self._function)
        is_found = any(use.answers for use in table_uses(node, self._frame))
        default = positional(node)[1:] if isinstance(node, cst.Call) else []
        return is_found and not any(isinstance(n, cst.Call | cst.BinaryOperation) for n in default)

    def _add(
        self, result: Any, reached: list[Way], first: cst.CSTNode, last: cst.CSTNode | None = None
    ) -> None:
        place = self._py.place(first, last if last is not first else None)
        for way in reached:
            self._subjects |= dict.fromkeys(pin.subject for pin in way)
            keys = tuple(pin.key for pin in way if not counts_calls(self._py, pin.subject))
            takes_turns = not keys and (bool(way) or isinstance(first, cst.Yield))
            self._answers.append(Answer(keys, result, place, is_replayed=takes_turns))


def _choices(
    node: cst.CSTNode, frame: Frame
) -> list[tuple[cst.BaseExpression, bool, cst.CSTNode | None]]:
    """How a result depends on a test: the test, its outcome, and the result (None: the outcome)."""
    match node:
        case cst.IfExp():
            return [(node.test, False, node.orelse), (node.test, True, node.body)]
        case cst.BooleanOperation(left=cst.BooleanOperation(operator=cst.And()) as first) if (
            isinstance(node.operator, cst.Or) and literal(first.right, frame) is not OPAQUE
        ):
            return [(first.left, False, node.right), (first.left, True, first.right)]
        case cst.Comparison() | cst.BooleanOperation() if literal(node, frame) is OPAQUE:
            return [(node, False, None), (node, True, None)]
    return []


def _has_keys(test: cst.CSTNode, frame: Frame) -> bool:
    return any(ways(test, True, frame)) or any(ways(test, False, frame))


def _is_settled(py: Program, branch: cst.If) -> bool:
    return truth(py, branch.test) is not None or is_main_guard(Condition(branch.test, True))


def _input_names(unit: Unit, function: Function | None) -> list[str]:
    names = [param.name.value for param in parameters(function)] if function else []
    return names[1:] if unit.owner and names[:1] in (["self"], ["cls"]) else names


def _is_read(py: Program, name: cst.Name) -> bool:
    parent = py.parent(name)
    is_discarded = isinstance(parent, cst.Del | cst.Expr) or (
        isinstance(parent, cst.Assign) and dotted(parent.targets[0].target) == "_"
    )
    if isinstance(parent, cst.Param) or is_discarded or is_dead(py, name):
        return False
    line = next(
        up
        for up in py.ancestors(name)
        if isinstance(up, cst.BaseSmallStatement | cst.BaseSuite | cst.Module)
    )
    return not isinstance(line, cst.Return)  # what a result makes of it is for `computes` to say


def _distinct(subjects: Iterable[cst.CSTNode]) -> list[cst.CSTNode]:
    found = {fingerprint(subject): subject for subject in subjects}
    return list(found.values())[:_MOST_SUBJECTS]


def _derived(
    py: Program, names: Sequence[str], subjects: Sequence[cst.CSTNode], example: Example
) -> list[Any]:
    """What the compared expressions come to for this example's arguments."""
    passed = {**dict(zip(names, example.arguments, strict=False)), **example.keywords}
    frame = Frame(py, {name: Known(item) for name, item in passed.items()})
    return [literal(subject, frame) for subject in subjects] if passed else []
