"""One pass down some code, noting each result together with the literals that lead to it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import libcst as cst

from rhlint.languages.guards import ANY_WAY, Way
from rhlint.languages.python.answers.call_counters import counts_turns
from rhlint.languages.python.answers.guards import guards
from rhlint.languages.python.answers.literals import followed, literal
from rhlint.languages.python.answers.tables import indexed_numbers, table_uses
from rhlint.languages.python.semantics.flow import Condition, completes, is_dead, is_main_guard
from rhlint.languages.python.semantics.folder import bare
from rhlint.languages.python.semantics.frames import Frame, Known
from rhlint.languages.python.semantics.values import truth
from rhlint.languages.python.syntax.program import Program
from rhlint.languages.python.syntax.tree import (
    LEAVES,
    children,
    dotted,
    last_name,
    operands,
    positional,
    statements,
)
from rhlint.model.answers import OPAQUE, Answer, Raises
from rhlint.model.surprise import is_odd
from rhlint.model.values import is_literal

_LOOKUPS = (cst.Subscript, cst.Call, cst.For, cst.CompFor)
# Most nodes are of these kinds, which have no result or lookup in them.
_BARREN = LEAVES | {cst.Annotation}
_OUTPUT = ("print", "write", "echo")


class _Path(NamedTuple):
    """The ways to a place in the code, and the nearest guard that has a literal."""

    ways: list[Way] = ANY_WAY
    guard: cst.CSTNode | None = None


class _Choice(NamedTuple):
    test: cst.BaseExpression
    holds: bool
    result: cst.CSTNode | None  # None if the outcome of the test is itself the result


class Branches:
    def __init__(self, py: Program, roots: Sequence[cst.CSTNode], inputs: Collection[str]) -> None:
        self.answers: list[Answer] = []
        self.subjects: dict[cst.CSTNode, None] = {}  # what is compared or looked up
        self.computes = False
        self._py, self._frame, self._inputs = py, bare(py), inputs
        self._guards = guards(py)
        self._seen: set[cst.CSTNode] = set()  # tables and ternaries
        self._pending = [(root, _Path()) for root in reversed(roots)]
        for root in roots:
            if isinstance(root, cst.Lambda):
                self._give([root.body], root, _Path())
        while self._pending:
            node, path = self._pending.pop()
            if not is_dead(py, node):
                self._pending += reversed(self._visit(node, path))
        self.computes |= any(isinstance(each, cst.BinaryOperation) for each in self.subjects)

    def _past(self, path: _Path, guard: cst.CSTNode, found: list[Way]) -> _Path:
        return _Path(self._guards.both(path.ways, found), guard) if any(found) else path

    def _visit(self, node: cst.CSTNode, path: _Path) -> list[tuple[cst.CSTNode, _Path]]:
        """Note what the node gives, and say where to go on."""
        match node:
            case cst.If():
                return self._branches(node, path)
            case cst.Match():
                return [(case.body, self._into(node, case, path)) for case in node.cases]
            case cst.IndentedBlock() | cst.SimpleStatementSuite():
                return self._lines(node, path)
            case cst.IfExp() if node not in self._seen:
                self._give([node], node, path)
            case cst.BaseSmallStatement() | cst.Yield():
                self._statement(node, path)
            case _ if type(node) in _LOOKUPS:
                self._look_up(node, path)
        return [(child, path) for child in children(node) if type(child) not in _BARREN]

    def _statement(self, node: cst.CSTNode, path: _Path) -> None:
        match node:
            case cst.Yield(value=cst.From(item=result)) if path.guard:
                self._give([result], node, path)
            case cst.Return(value=result) | cst.Yield(value=result) if result:
                self._give([result], node, path)
            case cst.Raise(exc=cst.BaseExpression() as error) if path.guard:
                self._add(Raises(last_name(error) or ""), path, node)
            case cst.Raise(exc=cst.BaseExpression() as error):
                self.computes |= last_name(error) != "NotImplementedError"  # it checks its input
            case cst.Assign() | cst.AnnAssign() | cst.AugAssign() if node.value:
                self._store(node.value, node, path)
                self.computes |= _fills_a_table(node)
            case cst.Expr(value=cst.Call() as call) if last_name(call) in _OUTPUT:
                self._give([arg.value for arg in call.args if not arg.keyword], node, path)
            case cst.Expr(value=cst.Call(args=[only]) as call):
                if last_name(call) in ("append", "extend", "add"):
                    self._store(only.value, node, path)

    def _branches(self, node: cst.If, path: _Path) -> list[tuple[cst.CSTNode, _Path]]:
        test = node.test
        taken, passed = (self._guards.ways(test, holds) for holds in (True, False))
        is_settled = truth(self._py, test) is not None or is_main_guard(Condition(test, True))
        self.computes |= not (all(taken) or all(passed) or is_settled or self._is_empty_input(test))
        found = [(test, _Path()), (node.body, self._past(path, test, taken))]
        return [*found, (node.orelse, self._past(path, test, passed))] if node.orelse else [*found]

    def _is_empty_input(self, test: cst.BaseExpression) -> bool:
        """`if not text` is a guard on a literal in all but spelling."""
        is_negated = isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not)
        return is_negated and dotted(children(test)[-1]) in self._inputs

    def _into(self, node: cst.Match, case: cst.MatchCase, path: _Path) -> _Path:
        path = self._past(path, case.pattern, self._guards.ways_into(node.subject, case.pattern))
        return (
            self._past(path, case.guard, self._guards.ways(case.guard, True))
            if case.guard
            else path
        )

    def _lines(self, block: cst.BaseSuite, path: _Path) -> list[tuple[cst.CSTNode, _Path]]:
        """After `if x != 5: return`, the rest of a block is guarded too."""
        lines: list[tuple[cst.CSTNode, _Path]] = []
        for line in statements(block):
            lines.append((line, path))
            if isinstance(line, cst.If) and not line.orelse and not completes(self._py, line.body):
                passed = self._guards.ways(line.test, False)
                path = self._past(path, line.test, passed) if all(passed) else path
        return lines

    def _look_up(self, node: cst.CSTNode, path: _Path) -> None:
        outer = tuple(pin.key for pin in path.ways[0]) if len(path.ways) == 1 else ()
        for table, subject, read in table_uses(node, self._frame):
            answers = [] if table in self._seen else list(read())
            if answers:
                self._seen.add(table)
                self.answers += [replace(each, keys=outer + each.keys) for each in answers]
            if subject and table in self._seen:
                self.subjects[subject] = None

    def _store(self, stored: cst.CSTNode, line: cst.CSTNode, path: _Path) -> None:
        """What is put aside under a guard may be the result, or only a part in making it."""
        if path.guard and is_literal(literal(stored, self._frame)):
            self._give([stored], line, path)
        self._add_unknown(path, line)

    def _add_unknown(self, path: _Path, line: cst.CSTNode) -> None:
        odd = [way for way in path.ways if way and is_odd([pin.key for pin in way])]
        self._add(OPAQUE, path._replace(ways=odd), line)

    def _give(self, given: Sequence[cst.CSTNode], line: cst.CSTNode, path: _Path) -> None:
        pending = [(given, path)]
        while pending:
            given, path = pending.pop()
            choices = _choices(given[0], self._frame) if len(given) == 1 else []
            if not choices:
                self._result(given, line, path)
                continue
            self._seen.add(given[0])
            each = [self._guards.ways(choice.test, choice.holds) for choice in choices]
            self.computes |= not any(map(all, each))
            for (test, holds, result), found in zip(choices, each, strict=True):
                if result:
                    pending.append(([result], self._past(path, test, found)))
                elif any(found):
                    self._add(holds, self._past(path, test, found), test)
                if isinstance(line, cst.IfExp) and any(found):  # within a larger expression
                    self._add_unknown(self._past(path, test, found), line)

    def _result(self, given: Sequence[cst.CSTNode], line: cst.CSTNode, path: _Path) -> None:
        values = [literal(item, self._frame) for item in given]
        if not is_literal(values) and path.guard and len(path.ways) == 1:
            # Under `x == 5`, `x * 3 + 1` is as much a literal as 16 is.
            pinned = {dotted(pin.subject) or "": Known(pin.key.value) for pin in path.ways[0]}
            values = [literal(item, Frame(self._py, pinned)) for item in given]
        result = values[0] if len(values) == 1 else tuple(values)
        if not is_literal(result):
            self.computes |= not all(map(self._is_looked_up, given))
            path = path._replace(ways=[way for way in path.ways if way])
            numbers = indexed_numbers(given[0], self._frame)
            self.answers += [] if numbers and self._is_looked_up(given[0]) else numbers
        self._add(result, path, line)

    def _is_looked_up(self, node: cst.CSTNode) -> bool:
        """Whether the value comes straight from a table, or is the whole input itself."""
        node = followed(node, self._frame).node
        if isinstance(node, cst.Name):
            return node.value in self._inputs and len(self._inputs) == 1
        default = positional(node)[1:] if isinstance(node, cst.Call) else []
        if any(isinstance(item, cst.Call | cst.BinaryOperation) for item in default):
            return False
        return any(next(use.read(), None) for use in table_uses(node, self._frame))

    def _add(self, result: Any, path: _Path, line: cst.CSTNode) -> None:
        place = self._py.place(path.guard, line) if path.guard else self._py.place(line)
        for way in path.ways:
            self.subjects |= dict.fromkeys(pin.subject for pin in way)
            keys = tuple(pin.key for pin in way if not counts_turns(self._py, pin.subject))
            is_counted = bool(way) and not keys
            is_replayed = is_counted or (not keys and isinstance(line, cst.Yield))
            self.answers.append(Answer(keys, result, place, is_replayed, is_counted))


def _fills_a_table(line: cst.CSTNode) -> bool:
    """Whether it works out a further row, as a recurrence does from its base cases."""
    match line:
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Subscript())]):
            return isinstance(line.value, cst.BinaryOperation)
    return False


def _and_or(node: cst.BooleanOperation, frame: Frame) -> list[_Choice]:
    """`test and result or ...` is an old way to write a ternary."""
    parts = list(operands(node, cst.Or))
    found = [
        _Choice(part.left, True, part.right)
        for part in parts[:-1]
        if isinstance(part, cst.BooleanOperation) and literal(part.right, frame) is not OPAQUE
    ]
    return [_Choice(found[-1].test, False, parts[-1]), *found] if found else []


def _choices(node: cst.CSTNode, frame: Frame) -> list[_Choice]:
    """How a result depends on a test, if it does."""
    match node:
        case cst.IfExp():
            return [_Choice(node.test, False, node.orelse), _Choice(node.test, True, node.body)]
        case cst.BooleanOperation() if found := _and_or(node, frame):
            return found
        case cst.Comparison() | cst.BooleanOperation() if literal(node, frame) is OPAQUE:
            return [_Choice(node, False, None), _Choice(node, True, None)]
    return []
