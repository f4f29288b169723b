"""Ways through a LibCST tree. None recurses, so a chain of any length is safe."""

import dataclasses
from collections.abc import Callable, Iterator

import libcst as cst

from rhlint import process
from rhlint.languages.python.syntax.tuning import tune

Function = cst.FunctionDef | cst.Lambda
Scope = cst.Module | cst.ClassDef | cst.FunctionDef | cst.Lambda
Statement = cst.BaseSmallStatement | cst.BaseCompoundStatement
Block = cst.Module | cst.BaseSuite

INNER_SCOPES = frozenset((cst.FunctionDef, cst.Lambda, cst.ClassDef))

_Operation = cst.BooleanOperation | cst.BinaryOperation
_LAYOUT = frozenset(
    "lpar rpar lbracket rbracket lbrace rbrace comma semicolon colon dot equal header"
    " footer indent leading_lines lines_after_decorators first_colon second_colon"
    " posonly_ind asynchronous encoding default_indent default_newline"
    " has_trailing_newline".split()
)
_NO_NODES = frozenset((str, bool, type(None), cst.MaybeSentinel))
_INERT = (cst.SimpleString, cst.ConcatenatedString, cst.Ellipsis)
_NUMBERS = (cst.Integer, cst.Float, cst.Imaginary)
_WRAPPERS = (cst.SimpleStatementLine, cst.SimpleStatementSuite, cst.IndentedBlock)


def _node_types() -> set[type]:
    found: list[type] = [cst.CSTNode]
    for kind in found:  # grows as subclasses turn up
        found += kind.__subclasses__()
    return set(found)


def _fields(node_type: type) -> tuple[str, ...]:
    fields = dataclasses.fields(node_type) if dataclasses.is_dataclass(node_type) else ()
    names = (field.name for field in fields if field.type is not str)
    return tuple(name for name in names if name not in _LAYOUT and "whitespace" not in name)


_FIELDS = {kind: _fields(kind) for kind in _node_types()}
LEAVES = frozenset(kind for kind, fields in _FIELDS.items() if not fields)
if process.is_own:
    tune(_FIELDS)


def children(node: cst.CSTNode) -> list[cst.CSTNode]:
    """The node's children, without whitespace, comments and punctuation."""
    found: list[cst.CSTNode] = []
    for name in _FIELDS[type(node)]:
        value = getattr(node, name)
        if (kind := type(value)) in _FIELDS:
            found.append(value)
        elif kind not in _NO_NODES:
            found += value
    return found


def walk(
    root: cst.CSTNode, enter: Callable[[cst.CSTNode], bool] | None = None
) -> Iterator[cst.CSTNode]:
    """`root` and all below it, parents first. Below the root, `enter` says where to go on."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if type(node) not in LEAVES and (enter is None or node is root or enter(node)):
            pending += reversed(children(node))


def walk_scope(root: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """As `walk`, but nested functions and classes are yielded without being entered."""
    return walk(root, lambda node: type(node) not in INNER_SCOPES)


def statements(block: Block) -> list[Statement]:
    """The block's statements, with `a; b` as two."""
    found: list[Statement] = []
    for line in block.body:
        if isinstance(line, cst.SimpleStatementLine):
            found += line.body
        elif isinstance(line, Statement):
            found.append(line)
    return found


def is_filler(statement: cst.CSTNode) -> bool:
    """A docstring, `pass` or `...`."""
    if type(statement) is cst.Expr:
        return type(statement.value) in _INERT
    return type(statement) is cst.Pass


def branches(chain: cst.If) -> Iterator[cst.If | cst.Else]:
    """An `if`, each `elif`, and the `else` if there is one."""
    branch: cst.If | cst.Else | None = chain
    while branch:
        yield branch
        branch = branch.orelse if isinstance(branch, cst.If) else None


def operands(expression: cst.BaseExpression, operator: type) -> list[cst.BaseExpression]:
    """`a or b or c` as `[a, b, c]`, given `cst.Or`. Anything else is its own one operand."""
    found, pending = [], [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, _Operation) and isinstance(node.operator, operator):
            pending += [node.right, node.left]
        else:
            found.append(node)
    return found


def dotted(expression: cst.CSTNode) -> str | None:
    """`a.b.c` as it is written. `names.qualified` says what it means."""
    if type(expression) is cst.Name:
        return expression.value
    parts = []
    while isinstance(expression, cst.Attribute):
        parts.append(expression.attr.value)
        expression = expression.value
    if not isinstance(expression, cst.Name):
        return None
    return ".".join([expression.value, *reversed(parts)])


def last_name(expression: cst.CSTNode) -> str | None:
    """The `c` of `c`, `a().b.c` or `a.b.c(...)`."""
    if isinstance(expression, cst.Call):
        expression = expression.func
    if isinstance(expression, cst.Attribute):
        expression = expression.attr
    return expression.value if isinstance(expression, cst.Name) else None


def parameters(function: Function) -> list[cst.Param]:
    """All of them, in order, `*args` and `**kwargs` included."""
    given = function.params
    listed = [*given.posonly_params, *given.params, given.star_arg, *given.kwonly_params]
    return [param for param in [*listed, given.star_kwarg] if isinstance(param, cst.Param)]


def positional(call: cst.Call) -> list[cst.BaseExpression]:
    return [arg.value for arg in call.args if not arg.keyword and not arg.star]


def argument(call: cst.Call, position: int | None, *keywords: str) -> cst.BaseExpression | None:
    """The argument given at this position, or under one of these keywords."""
    for arg in call.args:
        if arg.keyword and arg.keyword.value in keywords:
            return arg.value
    given = positional(call)
    return given[position] if position is not None and position < len(given) else None


def argument_for(call: cst.Call, function: Function, param: cst.Param) -> cst.BaseExpression | None:
    """What this call of `function` gives to `param`, or else its default."""
    params = parameters(function)
    is_bound = isinstance(call.func, cst.Attribute) and params[0].name.value in ("self", "cls")
    position = params.index(param) - is_bound
    by_position = position >= 0 and not param.star and param not in function.params.kwonly_params
    return argument(call, position if by_position else None, param.name.value) or param.default


def index_of(subscript: cst.Subscript) -> cst.BaseExpression | None:
    """The `i` of `a[i]`; None for a slice or several indexes."""
    first = subscript.slice[0].slice
    return first.value if len(subscript.slice) == 1 and isinstance(first, cst.Index) else None


def fingerprint(*roots: cst.CSTNode, rename: Callable[[cst.Name], str] | None = None) -> str:
    """Text that is equal for trees that differ only in layout, comments, quotes and docstrings."""
    tokens: list[str] = []
    pending: list[cst.CSTNode | None] = list(reversed(roots))
    while pending:
        node = pending.pop()
        if node is None:
            tokens.append(")")
        elif type(node) is cst.Name:
            tokens.append(rename(node) if rename else node.value)
        elif type(node) in LEAVES and (leaf := _leaf(node)) is not None:
            tokens.append(leaf)
        elif not is_filler(node):
            if type(node) not in _WRAPPERS:
                star = node.star if type(node) is cst.Arg else ""
                tokens.append(f"{star}{type(node).__name__}(")
                pending.append(None)
            pending += reversed(children(node))
    return " ".join(tokens)


def _leaf(node: cst.CSTNode) -> str | None:
    if isinstance(node, cst.SimpleString):
        text = node.raw_value.replace('\\"', '"').replace("\\'", "'")
        return node.prefix.replace("u", "") + ascii(text)
    if isinstance(node, cst.FormattedStringText):
        return ascii(node.value)
    if isinstance(node, _NUMBERS):
        return node.value.lower().replace("_", "")
    return None
