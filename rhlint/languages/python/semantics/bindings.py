"""Which statements give a name its value."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from rhlint.context import fact
from rhlint.languages.python.syntax.module import Body, Unit
from rhlint.languages.python.syntax.program import Program
from rhlint.languages.python.syntax.tree import (
    Function,
    Scope,
    dotted,
    parameters,
    walk,
    walk_scope,
)

_MOST_BINDINGS = 64  # more than anyone can reason about; keeps long functions linear


class Binding(NamedTuple):
    name: str
    binder: cst.CSTNode  # the statement, `Param`, `CompFor`, `WithItem` or handler
    value: cst.CSTNode | None = None  # the expression assigned, or the function or class defined
    imported: str | None = None  # the dotted name; a relative one keeps its dots
    unpacked: tuple[cst.BaseExpression, int] | None = None  # it is this item of this expression


@fact
def bindings(py: Program, name: cst.Name) -> list[Binding]:
    """The bindings that can reach this use of a name; none for a builtin or an unknown name."""
    if clause := _comprehension_variables(py, py.unit_of(name)).get(name):
        return [Binding(name.value, clause)]
    own = scope = py.scope_of(name)
    while True:
        if scope is own or not isinstance(scope, cst.ClassDef):
            found = bound_in(py, scope, name.value)
            if found and not _is_global(py, scope, name.value):
                is_deferred = py.function_of(name) not in (None, scope)
                reaching = _reaching(py, found, scope, None if is_deferred else name)
                if reaching or isinstance(scope, Function):
                    return [*(reaching or found), *_rebound_elsewhere(py, scope, name.value)]
        if isinstance(scope, cst.Module):
            return _rebound_elsewhere(py, scope, name.value)
        scope = py.scope_of(scope)


@fact
def _is_global(py: Program, scope: Scope, name: str) -> bool:
    return any(isinstance(item.binder, cst.Global) for item in bound_in(py, scope, name))


def final_bindings(py: Program, scope: Scope, name: str) -> list[Binding]:
    """The bindings that can hold once the module or class has run."""
    reaching = _reaching(py, bound_in(py, scope, name), scope, None)
    return [*reaching, *_rebound_elsewhere(py, scope, name)]


@fact
def bound_in(py: Program, scope: Scope, name: str) -> list[Binding]:
    """Every binding of the name directly in this scope, in order."""
    body = scope.body if isinstance(scope, cst.Module) else getattr(scope.body, "body", None)
    if isinstance(body, Body):
        return [b for unit in body.binders.get(name, ()) for b in bound_by(py, unit).get(name, ())]
    return _bound_in_scope(py, scope).get(name, [])


@fact
def bound_by(py: Program, unit: Unit) -> dict[str, list[Binding]]:
    """What one statement of a module or class binds there."""
    nodes = (
        node
        for line in unit.statements
        for node in ([line] if isinstance(line, cst.ClassDef | Function) else walk_scope(line))
    )
    return _by_name(binding for node in nodes for binding in _bound_at(node))


@fact
def _bound_in_scope(py: Program, scope: Scope) -> dict[str, list[Binding]]:
    given = parameters(scope) if isinstance(scope, Function) else []
    nodes = walk_scope(scope)
    return _by_name(
        [
            *(Binding(param.name.value, param) for param in given),
            *(binding for node in nodes if node is not scope for binding in _bound_at(node)),
        ]
    )


def _by_name(found: Iterable[Binding]) -> dict[str, list[Binding]]:
    named = defaultdict(list)
    for binding in found:
        named[binding.name].append(binding)
    return dict(named)


def _bound_at(node: cst.CSTNode) -> Iterable[Binding]:
    if type(node) not in _BINDERS:
        return ()
    match node:
        case cst.Assign():
            return [b for item in node.targets for b in _assigned(node, item.target, node.value)]
        case cst.AnnAssign() | cst.NamedExpr() if node.value:
            return _assigned(node, node.target, node.value)
        case cst.AugAssign() | cst.For() | cst.Del():
            return _assigned(node, node.target, None)
        case cst.WithItem() | cst.ExceptHandler() | cst.ExceptStarHandler():
            alias = node.asname if isinstance(node, cst.WithItem) else node.name
            return _assigned(node, alias.name, None) if alias else ()
        case cst.FunctionDef() | cst.ClassDef():
            return [Binding(node.name.value, node, node)]
        case cst.Import() | cst.ImportFrom():
            return _imported(node)
        case cst.Global() | cst.Nonlocal():
            return [Binding(item.name.value, node) for item in node.names]
        case cst.MatchAs() | cst.MatchStar() if node.name:
            return [Binding(node.name.value, node)]
    return ()


_BINDERS = frozenset(
    getattr(cst, name)
    for name in (
        "Assign AnnAssign NamedExpr AugAssign For Del WithItem ExceptHandler MatchAs Import"
        " ExceptStarHandler FunctionDef ClassDef ImportFrom Global Nonlocal MatchStar"
    ).split()
)


def _assigned(
    binder: cst.CSTNode, target: cst.BaseExpression, value: cst.BaseExpression | None
) -> Iterator[Binding]:
    if isinstance(target, cst.Name):
        yield Binding(target.value, binder, value)
    elif isinstance(target, cst.Tuple | cst.List):
        given = value.elements if isinstance(value, cst.Tuple | cst.List) else ()
        is_plain = all(isinstance(item, cst.Element) for item in [*target.elements, *given])
        for index, item in enumerate(target.elements):
            if is_plain and len(given) == len(target.elements):
                yield from _assigned(binder, item.value, given[index].value)
            elif is_plain and value and isinstance(item.value, cst.Name):
                yield Binding(item.value.value, binder, unpacked=(value, index))
            else:
                yield from _assigned(binder, item.value, None)


def _imported(node: cst.Import | cst.ImportFrom) -> Iterator[Binding]:
    prefix = ""
    if isinstance(node, cst.ImportFrom):
        prefix = "." * len(node.relative) + (f"{dotted(node.module)}." if node.module else "")
    if isinstance(node.names, cst.ImportStar):
        yield Binding("*", node, imported=prefix)
        return
    for alias in node.names:
        name = dotted(alias.name) or ""
        if alias.asname:
            yield Binding(dotted(alias.asname.name) or "", node, imported=prefix + name)
        else:
            first = name.partition(".")[0]
            yield Binding(first, node, imported=prefix + first)


@fact
def _comprehension_variables(py: Program, unit: Unit) -> dict[cst.CSTNode, cst.CompFor]:
    """The `for` clause that each use of a comprehension's variable comes from."""
    found: dict[cst.CSTNode, cst.CompFor] = {}
    for node in unit.nodes if "for" in unit.words else ():
        if type(node) is cst.CompFor:
            whole = next(up for up in py.ancestors(node) if type(up) is not cst.CompFor)
            names = {binding.name for binding in _assigned(node, node.target, None)}
            outside = set(walk(node.iter))
            for use in walk(whole):
                if type(use) is cst.Name and use.value in names and use not in outside:
                    found[use] = node
    return found


def _reaching(
    py: Program, found: list[Binding], scope: Scope, use: cst.Name | None
) -> list[Binding]:
    """Those not overwritten for certain by the time of `use`, or of the scope's end."""
    if len(found) == 1 and not (use and isinstance(scope, cst.Module | cst.ClassDef)):
        return found
    around: set[cst.CSTNode] = {scope if isinstance(scope, cst.Module) else scope.body}
    count = len(found)
    if use:
        around.update(py.ancestors(use))
        count = bisect_left(found, py.order(use), key=lambda binding: py.order(binding.binder))
    reaching = []
    for binding in reversed(found[max(count - _MOST_BINDINGS, 0) : count]):
        if binding.binder in around and not isinstance(binding.binder, cst.For):
            continue  # `x = x + 1` reads the old `x`
        reaching.append(binding)
        if (block := _block_of(py, binding.binder)) in around:
            around -= set(py.ancestors(block))
            break
    # Round a loop, a later binding comes first.
    if loops := {node for node in around if isinstance(node, cst.For | cst.While)}:
        later = found[max(count - 1, 0) : count + _MOST_BINDINGS]
        reaching += [b for b in later if b not in reaching and loops & set(py.ancestors(b.binder))]
    return reaching


def _block_of(py: Program, binder: cst.CSTNode) -> cst.CSTNode:
    """The block whose remaining statements all come after the binding."""
    if isinstance(binder, cst.For | cst.ExceptHandler):
        return binder.body
    kinds = cst.BaseSuite | cst.Module | cst.MatchCase | Function
    return next(node for node in py.ancestors(binder) if isinstance(node, kinds))


@fact
def _rebound_elsewhere(py: Program, scope: Scope, name: str) -> list[Binding]:
    """The `global` or `nonlocal` statements through which other functions can change the name."""
    module = py.module_of(scope)
    if isinstance(scope, cst.Module):
        units = [unit for unit in module.mentioning("global") if name in unit.words]
    else:
        units = [unit for unit in [py.unit_of(scope)] if "nonlocal" in unit.words]
    kind = cst.Global if isinstance(scope, cst.Module) else cst.Nonlocal
    declarations = (node for unit in units for node in unit.nodes if isinstance(node, kind))
    return [b for node in declarations for b in _bound_at(node) if b.name == name]
