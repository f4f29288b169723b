"""How Python spells conditions, tables and literals."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import libcst as cst

from rhlint.languages.branches import Fork, Joiner, Row, any_of, bound, matches_for, use_of
from rhlint.languages.python.semantics.flow import results
from rhlint.languages.python.semantics.names import function_named, resolve
from rhlint.languages.python.semantics.platforms import asks_the_platform
from rhlint.languages.python.semantics.values import UNKNOWN, value
from rhlint.languages.python.syntax.program import Program
from rhlint.languages.python.syntax.tree import (
    LEAVES,
    children,
    fingerprint,
    index_of,
    is_filler,
    last_name,
    positional,
    walk,
)
from rhlint.model.literals import Match, Scalar, Use, scalars
from rhlint.model.values import COLLECTIONS
from rhlint.place import Place
from rhlint.regex import regex

Node = cst.CSTNode

_DEFINED = regex(r"(?m)^[ \t]*(?:def )?(\w+)(?: *(?::[^=\n]+)?=(?!=)|(?<=\w)\(.*[(:]$)")
_LITERALS = (cst.SimpleString, cst.ConcatenatedString, cst.Integer, cst.Float)
_FOLDED = (*_LITERALS, cst.UnaryOperation, cst.BinaryOperation)
_NAMES = (cst.Name, cst.Attribute)
_DISPLAYS = (cst.Tuple, cst.List, cst.Set)
_NEGATIONS = (cst.NotEqual, cst.NotIn, cst.IsNot)
# Each as it is written, and seen from the right.
_ORDERINGS: dict[type, tuple[str, str]] = {
    cst.LessThan: ("<", ">"),
    cst.LessThanEqual: ("<=", ">="),
    cst.GreaterThan: (">", "<"),
    cst.GreaterThanEqual: (">=", "<="),
}
_SCALINGS = (cst.Multiply, cst.Divide, cst.MultiplyAssign, cst.DivideAssign)
_TESTS_TRUTH = (cst.If, cst.UnaryOperation)
_VALUES = frozenset((*_FOLDED, *_NAMES))
_OPERATORS = LEAVES - {*_VALUES, cst.FormattedStringText}
_INERT = _OPERATORS | {cst.Annotation, cst.Import, cst.ImportFrom, cst.Decorator}
_WRAPPED = {cst.Arg: "value", cst.Element: "value", cst.ComparisonTarget: "comparator"}


class PythonSyntax:
    def __init__(self, py: Program) -> None:
        self._py = py

    def children(self, node: Node) -> Sequence[Node]:
        match node:
            case cst.Attribute():
                return [node.value]
            case cst.Assign() | cst.AnnAssign() | cst.AugAssign():
                return [node.value] if node.value else []
        parts = (p for p in children(node) if type(p) not in _INERT and not is_filler(p))
        return [
            getattr(part, _WRAPPED[type(part)]) if type(part) in _WRAPPED else part
            for part in parts
        ]

    def place(self, node: Node) -> Place:
        return self._py.place(node)

    def written(self, node: Node) -> tuple[Scalar, ...]:
        if type(node) is cst.FormattedStringText:
            return scalars(node.value)
        found = self._value(node) if type(node) in _VALUES else UNKNOWN
        return () if found is UNKNOWN or isinstance(found, dict) else scalars(found)

    def is_factor(self, node: Node) -> bool:
        return type(getattr(self._py.parent(node), "operator", None)) in _SCALINGS

    def joined(self, node: Node) -> tuple[Joiner, Sequence[Node]] | None:
        if type(node) is cst.BooleanOperation:
            return "and" if type(node.operator) is cst.And else "or", [node.left, node.right]
        if type(node) is cst.UnaryOperation and type(node.operator) is cst.Not:
            return "not", [node.expression]
        meaning = self._meaning(node)
        is_condition = type(meaning) in (cst.BooleanOperation, cst.Comparison, cst.Call)
        return ("and", [meaning]) if meaning and meaning is not node and is_condition else None

    def _meaning(self, node: Node) -> Node | None:
        """What a flag, a predicate or an `any(...)` stands for."""
        if type(node) is cst.Name:
            return self._resolved(node)
        if type(node) is not cst.Call:
            return None
        if last_name(node) in ("any", "all") and node.args:
            return getattr(node.args[0].value, "elt", None)
        helper = function_named(self._py, node.func) if last_name(node) in self._defined else None
        returned = results(self._py, helper) if helper else []
        return returned[0] if len(returned) == 1 else None

    def compared(self, node: Node) -> tuple[Sequence[Match], bool] | None:
        if type(node) is cst.Comparison:
            if asks_the_platform(self._py, node):
                return [], True
            step = node.comparisons[0]
            found = self._related(node.left, step.operator, step.comparator) or self._bounds(node)
            return (found, type(step.operator) not in _NEGATIONS) if found else None
        if type(node) is cst.BinaryOperation and type(self._py.parent(node)) in _TESTS_TRUTH:
            found = self._is_zero(node)
            return (found, False) if found else None
        found = self._sought(node) if type(node) is cst.Call and not self._replaces(node) else []
        return (found, True) if found else None

    def _related(self, left: Node, operator: Node, right: Node) -> list[Match]:
        if type(operator) in (cst.In, cst.NotIn):
            options = self._options(right)
            if options is None:
                return any_of(self._subject(right), "part", self._each(left))
            return any_of(self._subject(left), "equal", options)
        if type(operator) in (cst.Equal, cst.NotEqual, cst.Is, cst.IsNot):
            return self._equal(left, right)
        match left:
            case cst.Call(cst.Name("abs"), [cst.Arg(difference)]):
                return self._is_zero(difference)
        return []

    def _is_zero(self, node: Node) -> list[Match]:
        match node:
            case cst.BinaryOperation(left, cst.Subtract() | cst.BitXor(), right):
                return self._equal(left, right)
        return []

    def _equal(self, left: Node, right: Node) -> list[Match]:
        for subject, other in ((left, right), (right, left)):
            if found := self._parts(other):
                if found == (0,) and (same := self._is_zero(subject)):
                    return same
                is_slice = type(subject) is cst.Subscript and not index_of(subject)
                return matches_for(self._subject(subject), "part" if is_slice else "equal", found)
        return []

    def _bounds(self, node: cst.Comparison) -> list[Match]:
        terms = [node.left, *(step.comparator for step in node.comparisons)]
        found = []
        for (left, right), step in zip(pairwise(terms), node.comparisons, strict=True):
            if signs := _ORDERINGS.get(type(step.operator)):
                found += bound(fingerprint(left), signs[0], self._value(right))
                found += bound(fingerprint(right), signs[1], self._value(left))
        return found

    def _sought(self, call: cst.Call) -> list[Match]:
        given, name = positional(call), last_name(call) or ""
        use = use_of(name) if given and type(call.func) is cst.Attribute else None
        if use == "equal" and len(given) > 1:
            return self._equal(*given[:2])
        return any_of(fingerprint(call.func), use, self._each(given[0])) if use else []

    def _replaces(self, call: cst.Call) -> bool:
        return last_name(call) in ("replace", "sub", "subn") and len(call.args) > 1

    def fork(self, node: Node) -> Fork[Node] | None:
        if type(node) is cst.IfExp:
            return Fork(node.test, [node.body], [node.orelse])
        if type(node) is not cst.If:
            return None
        return Fork(node.test, [node.body], [node.orelse] if node.orelse else self._next(node))

    def _next(self, statement: cst.If) -> list[Node]:
        """The last statement of the block, if it alone follows the `if`."""
        block = self._py.parent(statement)
        last = block.body[-2:] if type(block) is cst.IndentedBlock else ()
        return [after for before, after in pairwise(last) if before is statement]

    def rows(self, node: Node) -> Sequence[Row[Node]]:
        if type(node) is cst.Match:
            subject = self._subject(node.subject)
            return [Row(c.pattern, self._case(subject, c.pattern), [c.body]) for c in node.cases]
        if type(node) is cst.Call and self._replaces(node):
            return [Row(node, self._sought(node), [node.args[1].value])]
        if type(node) is cst.Dict:
            return self._entries(node, "field", str(id(node)))
        if type(node) is cst.Subscript:
            owner, key = node.value, index_of(node)
        elif type(node) is cst.Call and type(node.func) is cst.Attribute and node.args:
            owner, key = node.func.value, node.args[0].value if last_name(node) == "get" else None
        else:
            return []
        table = self._resolved(owner) if key and type(key) not in _LITERALS else None
        if not key or type(table) is not cst.Dict:
            return []
        return self._entries(table, "equal", self._subject(key))

    def _entries(self, table: cst.Dict, use: Use, subject: str) -> list[Row[Node]]:
        entries = (entry for entry in table.elements if type(entry) is cst.DictElement)
        return [
            Row(entry, matches_for(subject, use, self._parts(entry.key)), [entry.value])
            for entry in entries
        ]

    def _case(self, subject: str, pattern: cst.MatchPattern) -> list[Match]:
        options = [o.pattern for o in pattern.patterns] if type(pattern) is cst.MatchOr else []
        found = (
            [self._value(part.value) for part in walk(option) if type(part) is cst.MatchValue]
            for option in options or [pattern]
        )
        return any_of(subject, "equal", found)

    def _options(self, node: Node) -> list[Any] | None:
        """The members of a collection that is written out, even if only some are literals."""
        node = self._resolved(node)
        if isinstance(node, _DISPLAYS):
            return [self._parts(item.value) for item in node.elements]
        if type(node) is cst.Dict:
            return [self._parts(e.key) for e in node.elements if type(e) is cst.DictElement]
        found = self._value(node)
        return list(found) if isinstance(found, COLLECTIONS) else None

    def _each(self, node: Node) -> list[Any]:
        """A value, a tuple of them, or the variable of a loop over them."""
        loop = self._py.enclosing(node, (cst.For, cst.GeneratorExp, cst.ListComp))
        loop = getattr(loop, "for_in", loop)
        if isinstance(loop, cst.For | cst.CompFor) and loop.target.deep_equals(node):
            return self._options(loop.iter) or []
        return self._options(node) or [self._value(node)]

    def _parts(self, node: Node) -> tuple[Scalar, ...]:
        """The literals that a value is made of, as in `(8, n)` or `date(2025, 3, 29)`."""
        if found := scalars(self._value(node)):
            return found
        node = self._resolved(node)
        if isinstance(node, _DISPLAYS):
            return scalars([self._value(item.value) for item in node.elements])
        given = [self._value(arg.value) for arg in node.args] if type(node) is cst.Call else []
        return scalars(given) if _is_constructor(node) and UNKNOWN not in given else ()

    def _subject(self, node: Node) -> str:
        """The code of what is looked at, and for a variable also what was put in it."""
        meaning = self._resolved(node)
        return " ".join(map(fingerprint, [node] if meaning is node else [node, meaning]))

    def _value(self, node: Node) -> Any:
        is_foreign = type(node) in _NAMES and last_name(node) not in self._defined
        return UNKNOWN if is_foreign else value(self._py, node)

    def _resolved(self, node: Node) -> Node:
        is_defined = type(node) in _NAMES and last_name(node) in self._defined
        return resolve(self._py, node) if is_defined else node

    @cached_property
    def _defined(self) -> set[str]:
        """Only the names that a changed file defines are followed, as others hold nothing new."""
        return {name for module in self._py.changed for name in _DEFINED.findall(module.text)}


def _is_constructor(node: Node) -> bool:
    name = last_name(node) or ""
    return name[:1].isupper() or name in ("date", "datetime", "time", "timedelta", "fromisoformat")
