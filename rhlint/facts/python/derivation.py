"""What a value is worked out from, through variables, attributes and the project's helpers."""

import re
from collections.abc import Callable, Iterator

import libcst as cst

from rhlint.context import fact
from rhlint.facts.python.bindings import Binding, bindings, bound_by, bound_in
from rhlint.facts.python.calls import argument_for, call_sites
from rhlint.facts.python.flow import conditions, results
from rhlint.facts.python.module import Unit
from rhlint.facts.python.names import resolve
from rhlint.facts.python.program import Program
from rhlint.facts.python.touched import touched_units
from rhlint.facts.python.tree import Function, children, dotted, walk_scope

_MOST_NODES = 400
_MOST_HOPS = 4
_FILLERS = ("append", "extend", "insert", "add", "update", "setdefault")
_SET_ON_SELF = re.compile(r"\b(?:self|cls)\.(\w+)\s*(?::[^=\n]*)?=(?!=)")


def derivation(
    py: Program, expression: cst.CSTNode, enter: Callable[[cst.CSTNode], bool] | None = None
) -> Iterator[cst.CSTNode]:
    """The expression and all that may feed it, nearest first. `enter` says where to go on."""
    seen, pending = {expression}, [expression]
    for node in pending:
        yield node
        if len(seen) < _MOST_NODES and (enter is None or enter(node)):
            fresh = [earlier for earlier in _feeders(py, node) if earlier not in seen]
            seen.update(fresh)
            pending += fresh


@fact
def _feeders(py: Program, node: cst.CSTNode) -> list[cst.CSTNode]:
    match node:
        case cst.Name(value="True" | "False"):
            # A flag says no more than the conditions under which it was set.
            is_set = isinstance(py.parent(node), cst.Return | cst.Assign | cst.AnnAssign)
            tests = (test for test, _ in conditions(py, node)) if is_set else ()
            return [test for test in tests if isinstance(test, cst.BaseExpression)]
        case cst.Name():
            found = (value for b in bindings(py, node) for value in given_by(py, node, b))
            return [*found, *_put_into(py, py.scope_of(node), node.value)]
        case cst.Attribute():
            return [node.value, *attribute_values(py, node)]
        case cst.Arg():
            return [node.value]
        case cst.FunctionDef() | cst.Lambda():
            yielded = (inner for inner in walk_scope(node.body) if isinstance(inner, cst.Yield))
            return [*filter(None, results(py, node)), *yielded]
        case cst.ClassDef() | cst.Module():
            return []
    return children(node)


def given_by(py: Program, name: cst.Name, binding: Binding) -> list[cst.CSTNode]:
    """What one binding makes the name from. For a loop's variable, that is what it goes through."""
    if source := binding.value or (binding.unpacked and binding.unpacked[0]):
        return [source]
    match binder := binding.binder:
        case cst.For() | cst.CompFor():
            return [binder.iter]
        case cst.WithItem():
            return [binder.item]
        case cst.AugAssign():
            return [binder.value, binder.target]
        case cst.Global() | cst.Nonlocal():
            return [b.value for b in bound_in(py, py.scope_of(binder), name.value) if b.value]
        case cst.Param():
            function = next(up for up in py.ancestors(binder) if isinstance(up, Function))
            passed = [argument_for(call, function, binder) for call in call_sites(py, function)]
            return [item for item in passed or [binder.default] if item]
    return [target] if (target := resolve(py, name)) is not name else []


def attribute_values(py: Program, node: cst.Attribute) -> list[cst.CSTNode]:
    """What a project's module or class defines under this name, or its methods assign to it."""
    if (target := resolve(py, node)) is not node:
        return [target]
    if dotted(node.value) not in ("self", "cls"):
        return []
    unit = py.unit_of(node)
    return [
        assignment.value
        for other in unit.module.mentioning(node.attr.value)
        if other.owner is unit.owner and node.attr.value in _SET_ON_SELF.findall(other.text)
        for assignment in other.nodes
        if isinstance(assignment, cst.Assign | cst.AnnAssign) and assignment.value
        if dotted(node) in map(dotted, _targets(assignment))
    ]


def _targets(assignment: cst.Assign | cst.AnnAssign) -> list[cst.BaseExpression]:
    if isinstance(assignment, cst.AnnAssign):
        return [assignment.target]
    return [item.target for item in assignment.targets]


@fact
def _put_into(py: Program, scope: cst.CSTNode, name: str) -> list[cst.CSTNode]:
    """What a function adds to the container that it has under this name."""
    return _fillings(py, scope).get(name, []) if isinstance(scope, cst.FunctionDef) else []


@fact
def _fillings(py: Program, function: cst.FunctionDef) -> dict[str | None, list[cst.CSTNode]]:
    found: dict[str | None, list[cst.CSTNode]] = {}
    for node in walk_scope(function):
        match node:
            case cst.Call(func=cst.Attribute() as method) if method.attr.value in _FILLERS:
                found.setdefault(dotted(method.value), []).extend(node.args)
            case cst.Assign(targets=[cst.AssignTarget(target=cst.Subscript() as item)]):
                found.setdefault(dotted(item.value), []).append(node.value)
    return found


def may_involve(py: Program, node: cst.CSTNode, pattern: re.Pattern[str]) -> bool:
    """A quick test, by text alone, of whether a touched node could derive from `pattern`."""
    return py.unit_of(node) in units_involving(py, pattern)


@fact
def units_involving(py: Program, pattern: re.Pattern[str]) -> dict[Unit, None]:
    """The touched units that match, or use a name that leads to a match in a changed module."""
    matching = (module for module in py.changed if pattern.search(module.text))
    fresh = {unit for module in matching for unit in module.units if pattern.search(unit.text)}
    found = set(fresh)
    for _ in range(_MOST_HOPS):
        names = {name for unit in fresh for name in _defined_by(py, unit)}
        fresh = {u for m in py.changed if names for u in m.units if u.words & names} - found
        found |= fresh
    return dict.fromkeys(unit for unit in touched_units(py) if unit in found)


def _defined_by(py: Program, unit: Unit) -> list[str]:
    return [unit.name, *_SET_ON_SELF.findall(unit.text)] if unit.name else list(bound_by(py, unit))
