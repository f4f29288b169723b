"""One pass down some code, noting each result together with the literals that lead to it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import libcst as cst

from rhlint.facts.answers.model import OPAQUE, Answer, Raises
from rhlint.facts.answers.pairs import is_odd
from rhlint.facts.answers.python.guards import ANY_WAY, Way, both, pattern_ways, ways
from rhlint.facts.answers.python.literals import Frame, Known, followed, literal
from rhlint.facts.answers.python.tables import table_uses
from rhlint.facts.answers.python.turns import counts_calls
from rhlint.facts.answers.tokens import is_literal
from rhlint.facts.python.flow import Condition, completes, is_dead, is_main_guard
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import children, dotted, last_name, positional, statements
from rhlint.facts.python.values import truth

_LOOKUPS = (cst.Subscript, cst.Call, cst.For, cst.CompFor)
_OUTPUT = ("print", "write", "echo")


class _Path(NamedTuple):
    """The ways to a place in the code, and the nearest guard that has a literal."""

    ways: list[Way] = ANY_WAY
    guard: cst.CSTNode | None = None

    def past(self, guard: cst.CSTNode, found: list[Way]) -> "_Path":
        return _Path(both(self.ways, found), guard) if any(found) else self


class _Choice(NamedTuple):
    test: cst.BaseExpression
    holds: bool
    result: cst.CSTNode | None  # None if the outcome of the test is itself the result


class Branches:
    def __init__(self, py: Program, roots: Sequence[cst.CSTNode], inputs: Collection[str]) -> None:
        self.answers: list[Answer] = []
        self.subjects: dict[cst.CSTNode, None] = {}  # what is compared or looked up
        self.computes = False
        self._py, self._frame, self._inputs = py, Frame(py), inputs
        self._seen: set[cst.CSTNode] = set()  # tables and ternaries
        self._pending = [(root, _Path()) for root in reversed(roots)]
        for root in roots:
            if isinstance(root, cst.Lambda):
                self._give([root.body], root, _Path())
        while self._pending:
            node, path = self._pending.pop()
            if not is_dead(py, node):
                self._pending += reversed(self._visit(node, path))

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
        return [(child, path) for child in children(node)]

    def _statement(self, node: cst.CSTNode, path: _Path) -> None:
        match node:
            case cst.Return(value=result) | cst.Yield(value=result) if result:
                self._give([result], node, path)
            case cst.Raise(exc=cst.BaseExpression() as error) if path.guard:
                self._add(Raises(last_name(error) or ""), path, node)
            case cst.Raise(exc=cst.BaseExpression() as error):
                self.computes |= last_name(error) != "NotImplementedError"  # it checks its input
            case cst.Assign() | cst.AnnAssign() | cst.AugAssign() if node.value:
                self._store(node.value, node, path)
            case cst.Expr(value=cst.Call() as call) if last_name(call) in _OUTPUT:
                self._give([arg.value for arg in call.args if not arg.keyword], node, path)
            case cst.Expr(value=cst.Call(args=[only]) as call):
                if last_name(call) in ("append", "extend", "add"):
                    self._store(only.value, node, path)

    def _branches(self, node: cst.If, path: _Path) -> list[tuple[cst.CSTNode, _Path]]:
        test = node.test
        taken, passed = (ways(test, holds, self._frame) for holds in (True, False))
        is_settled = truth(self._py, test) is not None or is_main_guard(Condition(test, True))
        self.computes |= not (all(taken) or all(passed) or is_settled)
        found = [(test, _Path()), (node.body, path.past(test, taken))]
        return [*found, (node.orelse, path.past(test, passed))] if node.orelse else [*found]

    def _into(self, node: cst.Match, case: cst.MatchCase, path: _Path) -> _Path:
        path = path.past(case.pattern, pattern_ways(node.subject, case.pattern, self._frame))
        return path.past(case.guard, ways(case.guard, True, self._frame)) if case.guard else path

    def _lines(self, block: cst.BaseSuite, path: _Path) -> list[tuple[cst.CSTNode, _Path]]:
        """After `if x != 5: return`, the rest of a block is guarded too."""
        lines: list[tuple[cst.CSTNode, _Path]] = []
        for line in statements(block):
            lines.append((line, path))
            if isinstance(line, cst.If) and not line.orelse and not completes(self._py, line.body):
                path = path.past(line.test, ways(line.test, False, self._frame))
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
            each = [ways(choice.test, choice.holds, self._frame) for choice in choices]
            self.computes |= not any(map(all, each))
            for (test, holds, result), found in zip(choices, each, strict=True):
                if result:
                    pending.append(([result], path.past(test, found)))
                elif any(found):
                    self._add(holds, path.past(test, found), test)
                if isinstance(line, cst.IfExp) and any(found):  # within a larger expression
                    self._add_unknown(path.past(test, found), line)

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
        self._add(result, path, line)

    def _is_looked_up(self, node: cst.CSTNode) -> bool:
        """Whether the value comes straight from a table, or is the input itself."""
        node = followed(node, self._frame).node
        if isinstance(node, cst.Name):
            return node.value in self._inputs
        default = positional(node)[1:] if isinstance(node, cst.Call) else []
        if any(isinstance(item, cst.Call | cst.BinaryOperation) for item in default):
            return False
        return any(next(use.read(), None) for use in table_uses(node, self._frame))

    def _add(self, result: Any, path: _Path, line: cst.CSTNode) -> None:
        place = self._py.place(path.guard, line) if path.guard else self._py.place(line)
        for way in path.ways:
            self.subjects |= dict.fromkeys(pin.subject for pin in way)
            keys = tuple(pin.key for pin in way if not counts_calls(self._py, pin.subject))
            takes_turns = not keys and (bool(way) or isinstance(line, cst.Yield))
            self.answers.append(Answer(keys, result, place, is_replayed=takes_turns))


def _choices(node: cst.CSTNode, frame: Frame) -> list[_Choice]:
    """How a result depends on a test, if it does."""
    match node:
        case cst.IfExp():
            return [_Choice(node.test, False, node.orelse), _Choice(node.test, True, node.body)]
        case cst.BooleanOperation(left=cst.BooleanOperation(operator=cst.And()) as first) if (
            isinstance(node.operator, cst.Or) and literal(first.right, frame) is not OPAQUE
        ):
            return [_Choice(first.left, False, node.right), _Choice(first.left, True, first.right)]
        case cst.Comparison() | cst.BooleanOperation() if literal(node, frame) is OPAQUE:
            return [_Choice(node, False, None), _Choice(node, True, None)]
    return []
