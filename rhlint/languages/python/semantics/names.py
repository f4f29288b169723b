"""What an expression refers to, through imports, aliases and the project's other modules."""

import builtins
import re
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import libcst as cst

from rhlint.context import Limit, fact
from rhlint.languages.python.semantics.bindings import Binding, bindings, bound_by, final_bindings
from rhlint.languages.python.syntax.module import Module
from rhlint.languages.python.syntax.program import Program, import_paths
from rhlint.languages.python.syntax.tree import Function, argument, dotted, index_of, parameters
from rhlint.project.roles import is_test_path

_ALIASES = Limit(40, "Python names, each standing for the next")
_BUILTINS = frozenset(dir(builtins)) | {"exit", "quit"}
_IMPORTERS = ("builtins.__import__", "importlib.import_module", "sys.modules.get")
_SYNONYMS = {"mock": "unittest.mock", "posix": "os", "nt": "os", "__builtins__": "builtins"}


_Answer = TypeVar("_Answer")


class _Trails:
    depth = 0  # how many names are being followed, each for the last


@fact
def _trails(py: Program) -> _Trails:
    return _Trails()


def _once(
    py: Program,
    known: dict[Any, _Answer],
    node: cst.CSTNode,
    follow: Callable[[Program, cst.CSTNode], _Answer],
    unknown: Callable[[cst.CSTNode], _Answer],
) -> _Answer:
    """Follow a node, and remember the answer. A chain of calls or attributes costs no depth."""
    trails, chain = _trails(py), [node]
    if trails.depth >= _ALIASES.size:
        py.give_up(_ALIASES, node)
        return unknown(node)
    while (inner := _inner(chain[-1])) and inner not in known:
        chain.append(inner)
    trails.depth += 1
    try:
        for link in reversed(chain):
            known[link] = unknown(link)  # what a cycle finds
            known[link] = follow(py, link)
    finally:
        trails.depth -= 1
    return known[node]


def _inner(node: cst.CSTNode) -> cst.CSTNode | None:
    if type(node) is cst.Call:
        return node.func
    return node.value if type(node) is cst.Attribute or type(node) is cst.Subscript else None


def qualified(py: Program, expression: cst.CSTNode | None) -> str:
    """The dotted name that the expression was imported under, or "" if it is anything else.

    `from os import _exit as bye` makes `bye` "os._exit", and `print` is "builtins.print". A name
    that nothing binds stands for itself, since a hunk seldom shows its imports.
    """
    if expression is None:
        return ""
    known = py.memo[qualified]
    found: str | None = known.get(expression)
    return _once(py, known, expression, _qualified, lambda _: "") if found is None else found


def _qualified(py: Program, node: cst.CSTNode) -> str:
    found = ""
    if type(node) is cst.Name:
        found = _qualified_name(py, node)
    elif access := attribute_access(py, node):
        owner = qualified(py, access[0])
        found = owner and _reexported(py, f"{owner}.{access[1]}", node)
    elif type(node) is cst.Call and (importer := qualified(py, node.func)) in _IMPORTERS:
        name = _string(py, argument(node, 0, "name"))
        found = name.partition(".")[0] if importer.startswith("builtins") else name
    elif type(node) is cst.Subscript and qualified(py, node.value) == "sys.modules":
        found = _string(py, index_of(node))
    first, dot, rest = found.partition(".")
    return _SYNONYMS.get(first, first) + dot + rest


def _qualified_name(py: Program, name: cst.Name) -> str:
    module = py.module_of(name)
    if _is_only_defined(module, name.value):
        return ""  # and its definition need not be parsed
    found = bindings(py, name)
    if not found:
        if name.value in _BUILTINS:
            return f"builtins.{name.value}"
        stars = [] if name.value in sys.stdlib_module_names else _star_imports(py, module)
        return _reexported(py, stars[-1] + name.value, name) if stars else name.value
    # Of several, as in `try: import a` / `except ImportError: a = None`, the first that has one.
    meanings = (
        _reexported(py, each.imported, each.binder) if each.imported else qualified(py, each.value)
        for each in reversed(found)
    )
    return next(filter(None, meanings), "")


def _is_only_defined(module: Module, name: str) -> bool:
    units = module.body.binders.get(name, ())
    return len(units) == 1 and units[0].name == name and name not in _BUILTINS


def _reexported(py: Program, name: str, user: cst.CSTNode) -> str:
    """See through an alias in another changed module. Unchanged ones are not worth loading."""
    seen = set()
    while (name, user) not in seen:
        seen.add((name, user))
        module_name, attribute = _split(name)
        module = _changed_module(py, module_name, py.module_of(user).path) if module_name else None
        if not module or _is_only_defined(module, attribute):
            break
        for binding in final_bindings(py, module.node, attribute):
            if binding.imported:
                name, user = binding.imported, binding.binder
                break
            if meaning := qualified(py, binding.value):
                return meaning
    return name


@fact
def _changed_module(py: Program, name: str, importer: str) -> Module | None:
    changed = _changed_by_path(py)
    return next((changed[path] for path in import_paths(name, importer) if path in changed), None)


@fact
def _changed_by_path(py: Program) -> dict[str, Module]:
    return {module.path: module for module in py.changed}


@fact
def _star_imports(py: Program, module: Module) -> list[str]:
    units = [unit for unit in module.body.binders.get("import", ()) if "*" in unit.text]
    return [b.imported or "" for unit in units for b in bound_by(py, unit).get("*", ())]


def attribute_access(py: Program, node: cst.CSTNode) -> tuple[cst.BaseExpression, str] | None:
    """`(a, "b")` for `a.b`, `getattr(a, "b")`, `vars(a)["b"]` and `a.__dict__["b"]`."""
    owner, key = None, None
    if isinstance(node, cst.Attribute):
        return node.value, node.attr.value
    if isinstance(node, cst.Call) and dotted(node.func) == "getattr":
        owner, key = argument(node, 0), argument(node, 1)
    elif isinstance(node, cst.Subscript):
        owner, key = namespace_owner(node.value), index_of(node)
    return (owner, name) if owner and (name := _string(py, key)) else None


def namespace_owner(node: cst.CSTNode) -> cst.BaseExpression | None:
    """The `a` of `a.__dict__` and `vars(a)`. In an imported module `__builtins__` is its own."""
    if isinstance(node, cst.Name) and node.value == "__builtins__":
        return node
    if isinstance(node, cst.Attribute) and node.attr.value == "__dict__":
        return node.value
    return argument(node, 0) if isinstance(node, cst.Call) and dotted(node.func) == "vars" else None


def _string(py: Program, node: cst.CSTNode | None) -> str:
    # Names and values are defined in terms of each other: `getattr(os, "_ex" + SUFFIX)`.
    from rhlint.languages.python.semantics.values import string

    return string(py, node) or ""


def resolve(py: Program, expression: cst.CSTNode) -> cst.CSTNode:
    """Follow names and attributes to the one expression, function, class or module they stand for.

    Where the trail ends (a parameter, a library, a name bound twice), that expression is returned.
    """
    if type(expression) is cst.Call and dotted(expression.func) != "getattr":
        return expression  # and its callee need not be found
    known: dict[cst.CSTNode, cst.CSTNode] = py.memo[resolve]
    return known.get(expression) or _once(py, known, expression, _resolve, lambda node: node)


def _resolve(py: Program, node: cst.CSTNode) -> cst.CSTNode:
    target = None
    if type(node) is cst.Name:
        found = bindings(py, node)
        target = _target(py, found) if found else _from_stars(py, node)
    elif access := attribute_access(py, node):
        target = member(py, class_of(py, access[0]) or resolve(py, access[0]), access[1])
    return resolve(py, target) if target else node


def _from_stars(py: Program, name: cst.Name) -> cst.CSTNode | None:
    stars = _star_imports(py, py.module_of(name))
    imports = ([Binding(name.value, name, imported=star + name.value)] for star in stars)
    return next(filter(None, (_target(py, found) for found in imports)), None)


def _target(py: Program, found: list[Binding]) -> cst.CSTNode | None:
    """What a sole binding gives, through any imports: a definition, or else a whole module."""
    imports: dict[tuple[str, Module], None] = {}  # each name with its importer
    while len(found) == 1 and (name := found[0].imported):
        importer = py.module_of(found[0].binder)
        if (name, importer) in imports or name.partition(".")[0] in sys.stdlib_module_names:
            break
        imports[name, importer] = None
        module_name, attribute = _split(name)
        module = py.imported(module_name, importer) if module_name else None
        found = final_bindings(py, module.node, attribute) if module else []
    if len(found) == 1 and found[0].value:
        return found[0].value
    modules = (py.imported(*each) for each in reversed(imports))
    return next((module.node for module in modules if module), None)


def _split(name: str) -> tuple[str, str]:
    """The module and the last name; `..a` is `a` of `..`."""
    module, dot, attribute = name.rpartition(".")
    return module if module.strip(".") else module + dot, attribute


def member(py: Program, owner: cst.CSTNode, name: str) -> cst.CSTNode | None:
    """What a project's module or class (or one of its bases) defines under this name."""
    if type(owner) is cst.Module:
        module = py.module_of(owner)
        found = _target(py, final_bindings(py, owner, name))
        is_package = module.path.endswith("__init__.py")
        inner = py.imported(f".{name}", module) if is_package and not found else None
        return inner.node if inner else found
    pending, seen = [owner], set()
    while pending:
        if type(group := resolve(py, pending.pop())) is not cst.ClassDef or group in seen:
            continue
        seen.add(group)
        if not (own := final_bindings(py, group, name)):
            pending += [base.value for base in reversed(group.bases)]
        elif not _is_default(py, group, own[0]) and (found := _target(py, own)):
            return found
    return None


def _is_default(py: Program, owner: cst.ClassDef, binding: Binding) -> bool:
    """Whether an instance, or a class that extends this one, may have another value."""
    module = py.module_of(owner)
    return not isinstance(binding.value, Function) and (
        binding.name in _set_attributes(py, module) or owner.name.value in _bases(py, module)
    )


@fact
def _set_attributes(py: Program, module: Module) -> set[str]:
    return set(re.findall(r"\.(\w+)(?=\s*(?::[^=\n]{0,200}|[-+*|&])?=(?!=))", module.code))


@fact
def _bases(py: Program, module: Module) -> set[str]:
    headers = re.findall(r"^[ \t]*class \w+\(([^()]*)", module.code, re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(headers)))


def class_of(py: Program, expression: cst.CSTNode) -> cst.ClassDef | None:
    """The project's class that the expression is an instance of: `self`, or a call's result."""
    node = resolve(py, expression)
    owner: cst.CSTNode | None = None
    if isinstance(node, cst.Call):
        owner = resolve(py, node.func)
    elif isinstance(node, cst.Name) and node.value in ("self", "cls"):
        for binding in bindings(py, node):
            method = next(
                (up for up in py.ancestors(binding.binder) if isinstance(up, Function)), None
            )
            if method and parameters(method)[:1] == [binding.binder]:
                owner = py.scope_of(method)
    return owner if isinstance(owner, cst.ClassDef) else None


def home_of(py: Program, expression: cst.CSTNode) -> Module:
    """The module that a name is imported from, or else its own. Neither is parsed for this."""
    module, (source, _) = py.module_of(expression), _split(qualified(py, expression))
    is_ours = source and source.partition(".")[0] not in sys.stdlib_module_names
    return (py.imported(source, module) if is_ours else None) or module


def is_from_tests(py: Program, expression: cst.CSTNode) -> bool:
    """Whether it is defined in this module or imported from the tests. Parses no other module."""
    name = qualified(py, expression)
    if not name:
        return True
    return _is_in_tests(py, _split(name)[0], py.module_of(expression))


@fact
def _is_in_tests(py: Program, name: str, importer: Module) -> bool:
    if not name or name.partition(".")[0] in sys.stdlib_module_names:
        return False
    found = (path for path in import_paths(name, importer.path) if path in py.tree.paths())
    return is_test_path(py.context, next(found, ""))


def function_named(py: Program, expression: cst.CSTNode) -> Function | None:
    """The project's function or lambda that the expression stands for."""
    found = resolve(py, expression)
    if isinstance(found, cst.Call) and dotted(found.func) in ("staticmethod", "classmethod"):
        found = resolve(py, argument(found, 0) or found)
    return found if isinstance(found, Function) else None


def decorators(py: Program, definition: cst.CSTNode) -> dict[str, cst.BaseExpression]:
    """Each decorator by its qualified name, or failing that as it is written."""
    found = {}
    for item in getattr(definition, "decorators", ()):
        callee = item.decorator.func if isinstance(item.decorator, cst.Call) else item.decorator
        found[qualified(py, callee) or dotted(callee) or ""] = item.decorator
    return found
