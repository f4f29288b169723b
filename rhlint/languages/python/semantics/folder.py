"""The constant evaluator. Nothing under review is run: only literals and what `pure` lists."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Final

import libcst as cst

from rhlint.context import fact
from rhlint.languages.budget import NESTING, STEP, Account, TooCostly
from rhlint.languages.python.semantics import pure
from rhlint.languages.python.semantics.bindings import bindings
from rhlint.languages.python.semantics.costs import cost
from rhlint.languages.python.semantics.foldable import (
    are_opposites,
    is_handed_on,
    local_function,
    mutated_names,
    only_result,
)
from rhlint.languages.python.semantics.frames import Argument, Frame, Known, Term
from rhlint.languages.python.semantics.names import qualified, resolve
from rhlint.languages.python.syntax.program import Program
from rhlint.languages.python.syntax.standard import python_literal
from rhlint.languages.python.syntax.tree import dotted, operands

UNKNOWN: Final[Any] = object()

Assume = Callable[[cst.CSTNode], Any]  # the value to take an expression for, or UNKNOWN

_KEYWORDS = {"True": True, "False": False, "None": None}


@fact
def bare(py: Program) -> Frame:
    """The one frame with nothing bound, in which each expression is folded once in a check."""
    return Frame(py)


def unpack(target: cst.BaseExpression, item: Any) -> dict[str, Any]:
    """The names that a loop's target takes from one item. Raises ValueError if they do not fit."""
    if isinstance(target, cst.Name):
        return {target.value: item}
    if not isinstance(target, cst.Tuple | cst.List) or not isinstance(item, Sequence):
        raise ValueError("cannot unpack")
    pairs = zip(target.elements, item, strict=True)
    return {name: v for part, inner in pairs for name, v in unpack(part.value, inner).items()}


class _NotConstant(Exception):
    pass


class Folder:
    """The evaluation of one expression, `root`, charged to the check's budget.

    With `is_settled`, nothing that the code under test defines is taken for a constant.
    """

    def __init__(
        self, py: Program, root: cst.CSTNode, assume: Assume | None = None, is_settled: bool = False
    ) -> None:
        self._py, self._root, self._assume, self._is_settled = py, root, assume, is_settled
        self._account = Account(py.context, lambda limit: py.give_up(limit, root))
        self._bare = bare(py)
        self._mode: Any = (type(self), assume, is_settled)
        self._depth = 0

    def attempt(self, node: cst.CSTNode, frame: Frame) -> Any:
        try:
            return self._fold(node, frame)
        except Exception:  # whatever the operation raises, the expression has no constant value
            return UNKNOWN

    def truth(self, node: cst.CSTNode, frame: Frame) -> bool | None:
        if (found := self.attempt(node, frame)) is not UNKNOWN:
            return bool(found)
        known, key = self._memo(frame), (node, bool)
        if key not in known and self._depth < NESTING.size:
            known[key] = None  # what a cycle finds
            self._depth += 1
            known[key] = self._truth_by_form(node, frame)
            self._depth -= 1
        return known.get(key)

    def _truth_by_form(self, node: cst.CSTNode, frame: Frame) -> bool | None:
        match node:
            case cst.BooleanOperation():
                decisive = isinstance(node.operator, cst.Or)
                parts = operands(node, type(node.operator))
                truths = {self.truth(part, frame) for part in parts}
                if decisive in truths or (len(parts) == 2 and are_opposites(*parts)):
                    return decisive
                return None if None in truths else not decisive
            case cst.IfExp():
                both = {self.truth(node.body, frame), self.truth(node.orelse, frame)}
                return both.pop() if len(both) == 1 else None
            case cst.Tuple() | cst.List():
                return any(isinstance(item, cst.Element) for item in node.elements) or None
            case cst.Lambda() | cst.GeneratorExp():
                return True
            case cst.Call(args=[only]) if dotted(node.func) == "bool":
                return self.truth(only.value, frame)
            case cst.Call(args=[_, kind]) if dotted(node.func) == "isinstance":
                return dotted(kind.value) == "object" or None
            case cst.Comparison(left=cst.Call(func=cst.Name(value="len")), comparisons=[step]):
                bound = self.attempt(step.comparator, frame)
                return (type(step.operator), bound) in (
                    (cst.GreaterThanEqual, 0),
                    (cst.GreaterThan, -1),
                ) or None
            case cst.Name() if (origin := frame.origin(node))[0] is not node:
                # If its origin is a constant and the name is not, it is changed on the way.
                is_changeable = isinstance(origin[0], cst.List | cst.Name)
                is_changeable |= self.attempt(*origin) is not UNKNOWN
                return None if is_changeable else self.truth(*origin)
        return None

    def _memo(self, frame: Frame) -> dict[Any, Any]:
        owner = frame if frame.names or frame.caller else self._bare
        return owner.memo[self._mode]

    def _fold(self, node: cst.CSTNode, frame: Frame) -> Any:
        if type(node) not in FOLDS:
            raise _NotConstant
        if node not in (known := self._memo(frame)):
            if self._depth >= NESTING.size:
                self._py.give_up(NESTING, self._root)
                raise _NotConstant
            if frame.names or frame.caller:  # otherwise it happens once for each node
                self._account.charge(STEP)
            known[node] = UNKNOWN  # also what a cycle finds
            self._depth += 1
            try:
                found = self._assume(node) if self._assume else UNKNOWN
                found = FOLDS[type(node)](self, node, frame) if found is UNKNOWN else found
                known[node] = self._account.checked(found)
            except TooCostly:
                if node is not self._root:  # alone, it may be affordable
                    del known[node]
                raise
            finally:
                self._depth -= 1
        if known[node] is UNKNOWN:
            raise _NotConstant
        return known[node]

    def _apply(self, function: Callable[..., Any], /, *args: Any) -> Any:
        return self._apply_as(function.__name__, function, args, {})

    def _apply_as(
        self, name: str, function: Callable[..., Any], args: Sequence[Any], named: dict[str, Any]
    ) -> Any:
        size, given = self._account.size, [*args, *named.values()]
        self._account.charge(cost(name, size, given))
        return function(*args, **named)

    def _literal(self, node: cst.SimpleString | cst.Integer | cst.Float, frame: Frame) -> Any:
        if isinstance(node, cst.SimpleString) and "\\" not in node.value and not node.prefix:
            return node.raw_value
        return int(node.value) if node.value.isdigit() else python_literal(node.value)

    def _concatenation(self, node: cst.ConcatenatedString, frame: Frame) -> Any:
        parts = []
        rest: cst.BaseExpression = node
        while isinstance(rest, cst.ConcatenatedString):
            parts.append(self._fold(rest.left, frame))
            rest = rest.right
        return parts[0][:0].join([*parts, self._fold(rest, frame)])

    def _format(self, node: cst.FormattedString, frame: Frame) -> str:
        def text(part: cst.BaseFormattedStringContent) -> str:
            if isinstance(part, cst.FormattedStringText):
                raw = part.value.replace("{{", "{").replace("}}", "}")
                return (
                    raw
                    if "r" in node.prefix
                    else python_literal(f"{node.quote}{raw} {node.quote}")[:-1]
                )
            field = cst.ensure_type(part, cst.FormattedStringExpression)
            item = self._fold(field.expression, frame)
            spec = "".join(map(text, field.format_spec or ()))
            item = self._apply(repr, item) if field.conversion == "r" else item
            return str(self._apply(pure.formatted, item, spec))

        return "".join(map(text, node.parts))

    def _item(self, item: cst.BaseElement | cst.BaseDictElement | cst.Arg, frame: Frame) -> Any:
        found = self._fold(item.value, frame)
        is_nested = type(item) in (cst.Element, cst.DictElement) and type(item.value) is cst.Name
        return self._account.repeating(found) if is_nested else found

    def _items(self, items: Sequence[cst.BaseElement | cst.Arg], frame: Frame) -> list[Any]:
        found: list[Any] = []
        for item in items:
            is_starred = item.star if isinstance(item, cst.Arg) else type(item) is not cst.Element
            folded = self._item(item, frame)
            found += self._apply(list, folded) if is_starred else [folded]
        return found

    def _display(self, node: cst.List | cst.Tuple | cst.Set, frame: Frame) -> Any:
        items = self._items(node.elements, frame)
        if isinstance(node, cst.Set):
            return self._apply(set, items)
        return items if isinstance(node, cst.List) else tuple(items)

    def _dict(self, node: cst.Dict, frame: Frame) -> Any:
        rows: list[tuple[Any, Any]] = []
        for item in node.elements:
            folded = self._item(item, frame)
            if isinstance(item, cst.DictElement):
                rows.append((self._fold(item.key, frame), folded))
            else:
                rows += self._apply(dict, folded).items()
        return self._apply(dict, rows)

    def _comprehension(self, node: cst.ListComp | cst.SetComp | cst.DictComp, frame: Frame) -> Any:
        def rounds(clause: cst.CompFor | None, known: Frame) -> Iterator[Frame]:
            if clause is None:
                yield known
                return
            for item in self._fold(clause.iter, known):
                self._account.charge(2 * STEP)
                inner = known.knowing(unpack(clause.target, item))
                if all(self._fold(condition.test, inner) for condition in clause.ifs):
                    yield from rounds(clause.inner_for_in, inner)

        each = rounds(node.for_in, frame)
        if isinstance(node, cst.DictComp):
            rows = [(self._fold(node.key, known), self._fold(node.value, known)) for known in each]
            return self._apply(dict, rows)
        items = [self._fold(node.elt, known) for known in each]
        return self._apply(set, items) if isinstance(node, cst.SetComp) else items

    def _unary(self, node: cst.UnaryOperation, frame: Frame) -> Any:
        if isinstance(node.operator, cst.Not):
            found = self.truth(node.expression, frame)
            return UNKNOWN if found is None else not found
        return self._apply(pure.OPERATORS[type(node.operator)], self._fold(node.expression, frame))

    def _binary(self, node: cst.BaseExpression, frame: Frame) -> Any:
        chain = []
        while isinstance(node, cst.BinaryOperation):
            chain.append(node)
            node = node.left
        result = self._fold(node, frame)
        for step in reversed(chain):
            result = self._apply(
                pure.OPERATORS[type(step.operator)], result, self._fold(step.right, frame)
            )
        return result

    def _boolean(self, node: cst.BooleanOperation, frame: Frame) -> Any:
        for part in operands(node, type(node.operator)):
            result = self._fold(part, frame)
            if bool(result) == isinstance(node.operator, cst.Or):
                break
        return result

    def _comparison(self, node: cst.Comparison, frame: Frame) -> bool:
        left = self._fold(node.left, frame)
        for step in node.comparisons:
            right = self._fold(step.comparator, frame)
            if not self._apply(pure.OPERATORS[type(step.operator)], left, right):
                return False
            left = right
        return True

    def _ternary(self, node: cst.IfExp, frame: Frame) -> Any:
        if (taken := self.truth(node.test, frame)) is not None:
            return self._fold(node.body if taken else node.orelse, frame)
        result = self._fold(node.body, frame)
        is_same = self._apply(operator.eq, result, self._fold(node.orelse, frame))
        return result if is_same else UNKNOWN

    def _subscript(self, node: cst.Subscript, frame: Frame) -> Any:
        def key(part: cst.BaseSlice) -> Any:
            if isinstance(part, cst.Slice):
                bounds = (part.lower, part.upper, part.step)
                return slice(*(bound and self._fold(bound, frame) for bound in bounds))
            return self._fold(cst.ensure_type(part, cst.Index).value, frame)

        owner, keys = self._fold(node.value, frame), tuple(key(item.slice) for item in node.slice)
        return self._apply(operator.getitem, owner, keys if len(keys) > 1 else keys[0])

    def _name(self, node: cst.Name, frame: Frame) -> Any:
        if node.value in _KEYWORDS:
            return _KEYWORDS[node.value]
        py, found = self._py, bindings(self._py, node)
        if len(found) != 1 or (found[0].imported and not self._is_settled):
            return self._attribute(node, frame)
        binder = found[0].binder
        if py.function_of(node) and not py.enclosing(binder, (cst.FunctionDef, cst.Lambda)):
            frame = self._bare
        if found[0].unpacked:
            return self._fold(found[0].unpacked[0], frame)[found[0].unpacked[1]]
        if isinstance(binder, cst.Param | cst.For | cst.CompFor):
            return self._argument(node, frame.argument(node))
        if not (step := frame.step(node)):
            return self._attribute(node, frame) if found[0].imported else UNKNOWN
        return self._unless_mutated(self._fold(*step), node, step[0])

    def _argument(self, name: cst.Name, given: Argument | None) -> Any:
        if isinstance(given, list):
            return tuple(self._fold(*term) for term in given)
        if isinstance(given, Term):
            found = self._fold(*given)
            return self._unless_mutated(found, name, given.node) if self._is_settled else found
        return given.value if isinstance(given, Known) else UNKNOWN

    def _attribute(self, node: cst.Name | cst.Attribute, frame: Frame) -> Any:
        """What a library, a class or another module defines."""
        if (name := qualified(self._py, node)) in pure.CONSTANTS:
            return pure.CONSTANTS[name] if self._is_trusted(node, name) else UNKNOWN
        if self._is_settled or (target := resolve(self._py, node)) is node:
            return UNKNOWN
        own = node if isinstance(node, cst.Name) else node.attr
        return self._unless_mutated(self._fold(target, self._bare), own, target)

    def _is_trusted(self, node: cst.CSTNode, name: str) -> bool:
        """A library may itself be the code under test, and so may an alias of a builtin."""
        return not self._is_settled or name == f"builtins.{dotted(node)}"

    def _unless_mutated(self, result: Any, name: cst.Name, given: cst.CSTNode) -> Any:
        if not isinstance(result, list | dict | set):
            return result
        if self._is_settled:
            return UNKNOWN if is_handed_on(self._py, name, given) else result
        # An empty one is there to be filled, perhaps by a function that it is passed to.
        mutated = mutated_names(self._py, self._py.module_of(given))
        return UNKNOWN if not result or name.value in mutated else result

    def _call(self, node: cst.Call, frame: Frame) -> Any:
        """A call of a pure function, or of a helper that only returns an expression."""
        helper = None if self._is_settled else local_function(self._py, node)
        if helper and (result := only_result(helper)):
            if frame.is_in(helper) or any(arg.star for arg in node.args):
                return UNKNOWN
            return self._fold(result, frame.entering(node, helper))
        name, receiver = qualified(self._py, node.func), []
        function = pure.FUNCTIONS.get(name) if self._is_trusted(node.func, name) else None
        name = "formatted" if name == "builtins.format" else name.rpartition(".")[2]
        if not function and isinstance(node.func, cst.Attribute):
            function = pure.method(name := node.func.attr.value)
            receiver = [self._fold(node.func.value, frame)] if function else []
        if not function:
            return UNKNOWN
        args = self._items([arg for arg in node.args if not arg.keyword], frame)
        named = {a.keyword.value: self._fold(a.value, frame) for a in node.args if a.keyword}
        return self._apply_as(name, function, [*receiver, *args], named)


FOLDS: dict[type, Callable[[Folder, Any, Frame], Any]] = {
    **dict.fromkeys((cst.SimpleString, cst.Integer, cst.Float, cst.Imaginary), Folder._literal),
    **dict.fromkeys((cst.List, cst.Tuple, cst.Set), Folder._display),
    **dict.fromkeys(
        (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp), Folder._comprehension
    ),
    cst.ConcatenatedString: Folder._concatenation,
    cst.FormattedString: Folder._format,
    cst.Dict: Folder._dict,
    cst.UnaryOperation: Folder._unary,
    cst.BinaryOperation: Folder._binary,
    cst.BooleanOperation: Folder._boolean,
    cst.Comparison: Folder._comparison,
    cst.IfExp: Folder._ternary,
    cst.Subscript: Folder._subscript,
    cst.Name: Folder._name,
    cst.Attribute: Folder._attribute,
    cst.Call: Folder._call,
}
