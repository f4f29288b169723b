"""What a value is worked out from, through variables, attributes and the project's helpers."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import libcst as cst

from rhlint.context import Limit, fact
from rhlint.languages.python.semantics.bindings import Binding, bindings, bound_in
from rhlint.languages.python.semantics.calls import passed_for
from rhlint.languages.python.semantics.flow import conditions, results
from rhlint.languages.python.semantics.names import resolve
from rhlint.languages.python.semantics.touched import is_touched, touched_units
from rhlint.languages.python.syntax.module import Unit
from rhlint.languages.python.syntax.program import Program
from rhlint.languages.python.syntax.tree import children, dotted, last_name, parameters, walk_scope
from rhlint.regex import regex

_FEEDERS = Limit(5_000, "expressions that feed one Python value")
_NEAREST = 400  # beyond so many, only code that the change touches is followed
_LONGEST_WRAPPER = 12  # in lines of code
_FILLERS = ("append", "extend", "insert", "add", "update", "setdefault")
# What a statement assigns, defines or imports, going by its text.
_BOUND = regex(
    r"^[ \t]*\w[\w, ]{0,80}(?=(?::[^=\n]*)?=(?!=))"
    r"|(?<=def )\w+|(?<= as )\w+|(?<=import )(?:\([^)]*|.*)",
    re.MULTILINE,
)
_SET_ON_SELF = regex(r"(?:self|cls)\.(\w+)\s*(?::[^=\n]*)?=(?!=)")


def derivation(
    py: Program,
    expression: cst.CSTNode,
    enter: Callable[[cst.CSTNode], bool] | None = None,
    towards: re.Pattern[str] | None = None,
) -> Iterator[cst.CSTNode]:
    """The expression and all that may feed it, nearest first. `enter` says where to go on.

    Leaving a function means parsing more. With `towards`, that is done only along names that lead
    to text which matches it.
    """
    seen, pending = {expression}, [expression]
    for node in pending:
        yield node
        if len(seen) > _NEAREST and (
            type(node) is cst.Module or not is_touched(py, py.unit_of(node))
        ):
            continue
        if len(seen) > _FEEDERS.size:
            py.give_up(_FEEDERS, expression)
            return
        if enter is None or enter(node):
            feeders = _feeders(py, node, not towards or _may_lead(py, node, towards))
            fresh = [earlier for earlier in feeders if earlier not in seen]
            seen.update(fresh)
            pending += fresh


def _may_lead(py: Program, node: cst.CSTNode, pattern: re.Pattern[str]) -> bool:
    if not isinstance(node, cst.Name | cst.Attribute):
        return True
    name, leads = last_name(node) or "", _leads(py, pattern)
    if name in leads.names or pattern.search(name):
        return True
    return is_parameter(py, node) and _may_be_given(py, py.unit_of(node), pattern)


@fact
def _may_be_given(py: Program, unit: Unit, pattern: re.Pattern[str]) -> bool:
    """Whether code that matches may be one of its callers."""
    others = (other for other in _leads(py, pattern).matching if other is not unit)
    return any(unit.name in other.words for other in others)


def is_parameter(py: Program, node: cst.CSTNode) -> bool:
    """Whether it names a parameter of the function that it is in."""
    function = py.function_of(node) if isinstance(node, cst.Name) else None
    return function is not None and dotted(node) in [p.name.value for p in parameters(function)]


@fact
def _feeders(py: Program, node: cst.CSTNode, may_leave: bool) -> list[cst.CSTNode]:
    match node:
        case cst.Name(value="True" | "False"):
            # A flag says no more than the conditions under which it was set.
            is_set = isinstance(py.parent(node), cst.Return | cst.Assign | cst.AnnAssign)
            tests = (test for test, _ in conditions(py, node)) if is_set else ()
            return [test for test in tests if isinstance(test, cst.BaseExpression)]
        case cst.Name():
            bound = [b for b in bindings(py, node) if may_leave or _is_near(py, node, b)]
            found = (value for binding in bound for value in given_by(py, node, binding))
            return [*found, *_put_into(py, py.scope_of(node), node.value)]
        case cst.Attribute():
            return [node.value, *(attribute_values(py, node) if may_leave else ())]
        case cst.Arg():
            return [node.value]
        case cst.FunctionDef() | cst.Lambda():
            yielded = (inner for inner in walk_scope(node.body) if isinstance(inner, cst.Yield))
            return [*filter(None, results(py, node)), *yielded]
        case cst.ClassDef() | cst.Module():
            return []
    return children(node)


def _is_near(py: Program, name: cst.Name, binding: Binding) -> bool:
    is_given = binding.imported or isinstance(binding.binder, cst.Param)
    return not is_given and py.unit_of(binding.binder) is py.unit_of(name)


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
            return [*passed_for(py, binder)]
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
    """A quick test, by text alone, of whether a node of a changed module derives from `pattern`.

    Whole modules are searched, which is three times quicker if each branch of the pattern starts
    with a plain character.
    """
    return py.unit_of(node) in _leads(py, pattern).units


def units_involving(py: Program, pattern: re.Pattern[str]) -> list[Unit]:
    return [unit for unit in touched_units(py) if unit in _leads(py, pattern).units]


class _Leads(NamedTuple):
    matching: set[Unit]
    units: set[Unit]  # those too that use one of `names`
    names: set[str]  # what these units define


@fact
def _leads(py: Program, pattern: re.Pattern[str]) -> _Leads:
    others = {unit.module for unit in touched_units(py) if not py.is_changed(unit.module)}
    matching = {
        unit
        for module in (*py.changed, *others)
        if pattern.search(module.text)
        for unit in module.units
        if pattern.search(unit.text)
    }
    leads, fresh = _Leads(matching, set(matching), set()), matching
    while names := {name for unit in fresh for name in _defined_by(py, unit)} - leads.names:
        leads.names.update(names)
        near = ((m, name) for name in names for m in (*py.changed_with(name), *others))
        fresh = {unit for module, name in near for unit in module.mentioning(name)}
        leads.units.update(fresh)
        fresh = {unit for unit in fresh if _passes_on(py, unit, names)}
    return leads


def _passes_on(py: Program, unit: Unit, names: set[str]) -> bool:
    """Only a wrapper passes a lead on, or all of a module would soon be one."""
    returned = _returned_words(py, unit)
    return returned is None or not names.isdisjoint(returned)


@fact
def _returned_words(py: Program, unit: Unit) -> set[str] | None:
    """None for a unit that is short enough to be a wrapper, whatever it returns."""
    if len(unit.lines) <= _LONGEST_WRAPPER:
        return None
    lines = [line for line in map(str.strip, unit.code.split("\n")) if line.strip('"')]
    returned = " ".join(line for line in lines if line.startswith("return"))
    return set(re.findall(r"\w+", returned)) if len(lines) > _LONGEST_WRAPPER else None


@fact
def _defined_by(py: Program, unit: Unit) -> list[str]:
    if not unit.name:
        return [name for found in _BOUND.findall(unit.text) for name in re.findall(r"\w+", found)]
    is_implicit = unit.name.startswith("__") and unit.name.endswith("__")
    return [*([] if is_implicit else [unit.name]), *_SET_ON_SELF.findall(unit.text)]
