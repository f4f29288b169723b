"""Follows names to the code they stand for, and folds constants. Nothing under review is run."""

from __future__ import annotations

import base64
import json
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from rhlint.context import Limit
from rhlint.languages.budget import NESTING, STEP, Account, TooCostly
from rhlint.languages.treesitter.semantics.names import Path, binding
from rhlint.languages.treesitter.syntax import nodes as n
from rhlint.languages.treesitter.syntax.nodes import Node
from rhlint.languages.treesitter.syntax.source import Source
from rhlint.model.answers import OPAQUE
from rhlint.regex import regex


class Term(NamedTuple):
    """An expression, with what the parameters and loop variables around it stand for."""

    node: Node
    given: Given = {}  # noqa: RUF012

    def to(self, node: Node) -> Term:
        return Term(node, self.given)


Given = Mapping[Node, Term]  # by parameter or loop target

_ALIASES = Limit(200, "names, each standing for the next, outside Python")

# Calls that hand on their receiver or their one argument, as far as a test's values go.
_SAME_AS_RECEIVER = regex(
    r"unwrap|to_(string|owned|vec)|toString|into(_iter)?|iter|as_(str|slice|ref|bytes|deref)"
    r"|cloned?|copied|collect|ok|stream|toList|getBytes"
)
_SAME_AS_ARGUMENT = regex(
    r"Some|Ok|(String|Vec|Cow|\w+Set)\.(from|Borrowed|Owned)|Box\.new|Object\.freeze"
    r"|Promise\.resolve|Optional\.of|[A-Z]\w+\.valueOf|Big(Int|Decimal|Integer)|String|Number|parse(Int|Float)"
    r"|u?int\d*|float\d+|string|byte|rune|(Hash|Tree|LinkedHash)?Set|(Array|Linked)List"
)
_SEQUENCE = regex(
    r"(List|Set|Stream|Arguments|\w+Stream)\.of|(Arrays\.)?asList|arguments|Map\.entry"
)
_MAPPING = regex(r"(Hash|B?Tree|LinkedHash)?Map(\.from|\.ofEntries)?|Object\.fromEntries")
_CONSTRUCTOR = regex(r"(\w+\.)*[A-Z]\w*(\.(new|of|from)\w*)?")
_GO_CONSTRUCTOR = regex(r"(\w+\.)?New\w*")
_CHAINED = ("+", "&&", "||", "|", "^")  # read without recursion, however long the chain is
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": lambda a, b: (a + 0) * (b + 0),  # numbers only
    "/": lambda a, b: a // b if a % b == 0 else a / b,
    "%": lambda a, b: (a + 0) % b,
    "^": operator.xor,
    "|": operator.or_,
    "<<": lambda a, b: a << min(b, 64),
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def part(source: Source, whole: Term | None, path: Path) -> Term | None:
    """What a name at this path in a pattern takes from `whole`, where that is written."""
    for key in path:
        whole = whole and _item(follow(source, whole), key)
    return whole


def follow(source: Source, term: Term) -> Term:
    """Go from a variable to its value, and from a field or item to where it is written."""
    reached, seen = term, set[tuple[Node, int]]()
    keys: list[object] = []  # still to be taken from what `term` comes to, the next one last
    while True:
        reached = reached if keys else term
        match term.node:
            case n.Name() as name if (name, id(term.given)) not in seen:
                seen.add((name, id(term.given)))
                if len(seen) > _ALIASES.size:
                    source.give_up(_ALIASES, reached.node)
                    return reached
                whole, path = _bound(source, term, name)
                keys += reversed(path)
            case n.Member(owner, key) | n.Index(owner, n.Literal(key)):
                whole = term.to(owner)
                keys.append(key)
            case n.Operation("await" | "&", [operand]):
                whole = term.to(operand)
            case _:
                whole = _item(term, keys.pop()) if keys else None
        if not whole:
            return reached
        term = whole


def _bound(source: Source, term: Term, name: n.Name) -> tuple[Term | None, Path]:
    """What the name is a part of, and which part."""
    found = binding(source, name)
    if not found or not found.is_settled:
        return None, ()
    if not isinstance(found.holder, n.Assign) or not found.holder.value:
        return term.given.get(found.holder), found.path
    if source.family == "rust" and source.in_tests(name) > source.in_tests(found.holder):
        return None, ()  # a constant of the code under test
    is_paired = source.family == "go" and found.path == (0,)  # `got, err := f()`
    return term.to(found.holder.value), () if is_paired else found.path


def _item(whole: Term, key: object) -> Term | None:
    if isinstance(whole.node, n.Record):
        found = fields(whole.node).get(key)
    else:
        parts = elements(whole.node) or []
        found = parts[key] if isinstance(key, int) and 0 <= key < len(parts) else None
    return whole.to(found) if found else None


def fields(record: n.Record) -> dict[object, Node]:
    entries = (entry for entry in record.entries if isinstance(entry, n.Entry))
    return {entry.key.value: entry.value for entry in entries if isinstance(entry.key, n.Literal)}


def elements(node: Node) -> Sequence[Node] | None:
    """The items of a sequence that is written out."""
    if isinstance(node, n.Call) and _SEQUENCE.fullmatch(n.dotted(node.callee)):
        return node.arguments
    return node.items if isinstance(node, n.Items) else None


def unwrapped(source: Source, term: Term) -> Term:
    """`follow`, also through `Some(x)`, `x.unwrap()`, `x.to_string()` and the like."""
    seen = set()
    while (inner := wrapped((term := follow(source, term)).node)) and inner not in seen:
        seen.add(inner)
        term = term.to(inner)
    return term


def wrapped(node: Node) -> Node | None:
    match node:
        case n.Call(n.Member(owner, name), []) if _SAME_AS_RECEIVER.fullmatch(name):
            return owner
        case n.Call(n.Member(owner, "expect"), [n.Literal(str())]):
            return owner
        case n.Call(callee, [argument]) if _SAME_AS_ARGUMENT.fullmatch(n.dotted(callee)):
            return argument
    return None


def value(source: Source, term: Term | Node | None) -> Any:
    """The plain value of an expression. What is not constant, in whole or in part, is OPAQUE."""
    if term is None:
        return OPAQUE
    term = term if isinstance(term, Term) else Term(term)
    if type(term.node) is n.Literal:
        return term.node.value if _is_small(term.node.value) else OPAQUE
    return _Folder(source, term.node).fold(term)


def is_scalar(found: Any) -> bool:
    return found is None or isinstance(found, str | int | float)


def truth(source: Source, term: Term) -> bool | None:
    """Whether a condition always holds or never does; None if it depends."""
    node = follow(source, term).node
    for joiner, decisive in (("||", True), ("&&", False)):
        if len(terms := n.operands(node, joiner)) > 1:
            values = [value(source, term.to(part)) for part in terms]
            if any(is_scalar(found) and bool(found) is decisive for found in values):
                return decisive
    found = value(source, term)
    return bool(found) if is_scalar(found) else None


class _Folder:
    """The evaluation of one expression, `root`, charged to the check's budget."""

    def __init__(self, source: Source, root: Node) -> None:
        self._source, self._root = source, root
        self._account = Account(source.context, lambda limit: source.give_up(limit, root))
        self._known: dict[Node, Any] = source.memo[_Folder]
        self._open: set[tuple[Node, int]] = set()

    def fold(self, term: Term) -> Any:
        term = unwrapped(self._source, term)
        node, key = term.node, (term.node, id(term.given))
        if not term.given and node in self._known:
            return self._known[node]
        if key in self._open:  # it is made of itself
            return OPAQUE
        if len(self._open) >= NESTING.size:
            self._source.give_up(NESTING, self._root)
            return OPAQUE
        self._open.add(key)
        try:
            self._account.charge(STEP if term.given else 0)  # or else it happens only once
            found = self._account.checked(self._evaluate(node, lambda at: self.fold(term.to(at))))
        except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError, TooCostly):
            found = OPAQUE
        self._open.remove(key)
        found = found if _is_small(found) else OPAQUE
        if not term.given:
            self._known[node] = found
        return found

    def _paid(self, fold: Callable[[Node], Any]) -> Callable[[Node], Any]:
        """For an operation's operands. All but `join` are linear in their size."""

        def operand(node: Node) -> Any:
            self._account.charge(self._account.size(found := fold(node)))
            return found

        return operand

    def _item(self, node: Node, fold: Callable[[Node], Any]) -> Any:
        return self._account.repeating(fold(node)) if type(node) is n.Name else fold(node)

    def _evaluate(self, node: Node, fold: Callable[[Node], Any]) -> Any:
        match node:
            case n.Literal(found):
                return found
            case n.Name("None") if self._source.family == "rust":
                return None
            case n.Items(items):
                return [self._item(item, fold) for item in items]
            case n.Record(entries):
                pairs = (entry for entry in entries if isinstance(entry, n.Entry))
                return {hashable(self._paid(fold)(p.key)): self._item(p.value, fold) for p in pairs}
            case n.Block([only], True):
                return fold(only)
            case n.Operation():
                return _operate(node, self._paid(fold))
            case n.Call(n.Member(n.Items() as parts, "join"), [separator]):
                joint, items = spelled(fold(separator)), self._paid(fold)(parts)
                self._account.charge(len(joint) * len(items))
                return joint.join(map(spelled, items))
            case n.Call():
                constructor = _GO_CONSTRUCTOR if self._source.family == "go" else _CONSTRUCTOR
                return _call(node, self._paid(fold), constructor)
        return OPAQUE


def _is_small(found: Any) -> bool:
    """No number of these languages is longer, and arithmetic on a longer one would be slow."""
    return not isinstance(found, int) or found.bit_length() <= 512


def _operate(node: n.Operation, fold: Callable[[Node], Any]) -> Any:
    terms = n.operands(node, node.operator) if node.operator in _CHAINED else node.operands
    values = []
    for term in node.operands if len(terms) == 1 else terms:
        values.append(fold(term))
        if not is_scalar(values[-1]):
            return OPAQUE
    if node.operator == "template" or (node.operator == "+" and str in map(type, values)):
        return "".join(map(spelled, values))
    match node.operator, values:
        case "+", _:
            return sum(values)
        case "-", [only]:
            return -only
        case "!", [only]:
            return not only
        case "&&" | "||", _:
            return next((v for v in values if bool(v) == (node.operator == "||")), values[-1])
        case "|" | "^", _:
            return reduce(_OPERATORS[node.operator], values)
    return _OPERATORS[node.operator](*values)


def _call(call: n.Call, fold: Callable[[Node], Any], constructor: re.Pattern[str]) -> Any:
    name = n.dotted(call.callee)
    if _SEQUENCE.fullmatch(name):
        return [fold(argument) for argument in call.arguments]
    if name == "Map.of":
        flat = [fold(argument) for argument in call.arguments]
        return dict(zip(map(hashable, flat[::2]), flat[1::2], strict=True))
    if _MAPPING.fullmatch(name):
        pairs = [fold(argument) for argument in call.arguments]
        pairs = pairs if name.endswith("ofEntries") else pairs[0]
        return pairs if isinstance(pairs, dict) else {hashable(k): v for k, v in pairs}
    match call:
        case n.Call(n.Name("atob"), [text]) | n.Call(
            n.Member(n.Name("Buffer"), "from"), [text, n.Literal("base64")]
        ):
            return base64.b64decode(fold(text)).decode()
        case n.Call(n.Name("format"), [text]) | n.Call(n.Member(n.Name("Buffer"), "from"), [text]):
            return found if "{" not in (found := fold(text)) else OPAQUE
        case n.Call(n.Member(n.Name("JSON"), "parse"), [text]):
            return json.loads(fold(text))
        case n.Call(_, [_, *_] as arguments) if constructor.fullmatch(name):
            found = tuple(map(fold, arguments))
            return OPAQUE if all(part is OPAQUE for part in found) else found
    return OPAQUE


def spelled(found: Any) -> str:
    """A scalar as these languages print it."""
    if not is_scalar(found):
        raise TypeError("not a scalar")
    return found if isinstance(found, str) else json.dumps(found)


def hashable(found: Any) -> Any:
    if isinstance(found, list | tuple | dict):
        return tuple(map(hashable, found.values() if isinstance(found, dict) else found))
    return found
