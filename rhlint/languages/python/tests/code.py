"""Python expressions as `Code`, with variables replaced by what they stand for."""

from zlib import crc32

import libcst as cst

from rhlint.languages.python.semantics.bindings import bindings
from rhlint.languages.python.semantics.frames import Frame
from rhlint.languages.python.semantics.values import UNKNOWN, value
from rhlint.languages.python.syntax.program import Program
from rhlint.languages.python.syntax.tree import children, dotted, is_filler, walk
from rhlint.model.tests import Code

_DEEPEST = 12
_LONGEST_INLINED = 600
_LITERALS = (cst.SimpleString, cst.ConcatenatedString, cst.Integer, cst.Float, cst.Imaginary)
_TRANSPARENT = (
    cst.Arg,
    cst.Element,
    cst.Expr,
    cst.Await,
    cst.Index,
    cst.SubscriptElement,
    cst.SimpleStatementLine,
    cst.SimpleStatementSuite,
    cst.IndentedBlock,
)
_UNSAID = (cst.Annotation, cst.Import, cst.ImportFrom)


def code_of(frame: Frame, *nodes: cst.CSTNode | None, depth: int = _DEEPEST) -> Code:
    """With a `depth` of 0, variables keep their names."""
    tokens: list[str] = []
    pending: list[cst.CSTNode | str] = [node for node in reversed(nodes) if node]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            tokens.append(node)
        elif type(node) is cst.Name:
            tokens += _name(frame, node, depth)
        else:
            pending += reversed(_parts(frame.py, node))
    return tuple(tokens)


def _parts(py: Program, node: cst.CSTNode) -> list[cst.CSTNode | str]:
    kind = type(node)
    if kind in _LITERALS and (literal := value(py, node)) is not UNKNOWN:
        return [hex(literal) if type(literal) is int and literal >> 999 else ascii(literal)]
    if isinstance(node, cst.FormattedStringText):
        return [ascii(node.value)]
    if isinstance(node, cst.Attribute):
        # `self.client`, a fixture `client`, `shop.client` and an imported `client` read alike.
        is_bare = dotted(node.value) in ("self", "cls") or _is_module(py, node.value)
        return [node.attr.value] if is_bare else [node.value, ".", node.attr.value]
    if isinstance(node, cst.Arg) and node.keyword:
        is_usual = node.keyword.value == "encoding" and value(py, node.value) in ("utf-8", "utf8")
        return [] if is_usual else [node.keyword.value, "=", node.value]
    if kind in _UNSAID or (kind is cst.Expr and is_filler(node)) or is_unused(py, node):
        return []
    if kind in _TRANSPARENT:
        return list(children(node))
    if isinstance(node, cst.Call):
        if dotted(node.func) == "dict" and all(arg.keyword for arg in node.args):
            items = (
                ("<DictElement", ascii(arg.keyword.value), arg.value, ">")
                for arg in node.args
                if arg.keyword
            )
            return ["<Dict", *(part for item in items for part in item), ">"]
        if dotted(node.func) == "set" and len(node.args) == 1 and not node.args[0].star:
            listed = node.args[0].value
            if isinstance(listed, cst.List | cst.Tuple) and listed.elements:
                return ["<Set", *listed.elements, ">"]
        return [node.func, "(", *node.args, ")"]
    return [f"<{kind.__name__}", *children(node), ">"]


def _is_module(py: Program, node: cst.CSTNode) -> bool:
    name = dotted(node)
    if not name or not name.islower():
        return False
    while isinstance(node, cst.Attribute):
        node = node.value
    return any(b.imported for b in bindings(py, cst.ensure_type(node, cst.Name)))


def _name(frame: Frame, name: cst.Name, depth: int) -> Code:
    if not depth or not (found := frame.step(name)):
        return (name.value,)
    expression, at = found
    inlined: dict[cst.CSTNode, Code] = at.memo[code_of]
    if expression not in inlined:
        inlined[expression] = (name.value,)  # what a cycle finds
        code = code_of(at, expression, depth=depth - 1)
        # An empty container is there to be filled, and its name says with what.
        is_empty = isinstance(expression, cst.List | cst.Dict) and not expression.elements
        if not is_empty or at is not frame:
            inlined[expression] = _bounded(code)
    return inlined[expression]


def _bounded(code: Code) -> Code:
    """Variables made of variables could double the code at each step."""
    if len(code) <= _LONGEST_INLINED:
        return code
    return (*code[: _LONGEST_INLINED // 2], f"<{crc32(ascii(code).encode())}>")


def is_unused(py: Program, node: cst.CSTNode) -> bool:
    """Whether it gives a local variable, which nothing reads, a value that takes no call."""
    if type(node) is not cst.Assign or not py.function_of(node):
        return False
    names = [dotted(item.target) or "" for item in node.targets]
    is_unread = all(len(py.unit_of(node).names.get(name, ())) == 1 for name in names)
    return is_unread and not any(type(part) is cst.Call for part in walk(node.value))
