"""What a hook does to the collected tests: which it removes, skips or has pytest ignore."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

import libcst as cst

from rhlint.facts.harness.pytest_config import config_over
from rhlint.facts.python.calls import origins
from rhlint.facts.python.flow import conditions, live_nodes
from rhlint.facts.python.names import qualified, resolve
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import argument, dotted, last_name, positional
from rhlint.facts.python.values import UNKNOWN, string, truth, value
from rhlint.place import Place

_SKIP_CALLS = {"pytest.skip": "skips", "pytest.xfail": "xfails", "unittest.SkipTest": "skips"}
_SKIP_MARKS = {"skip": "skips", "skipif": "skips", "xfail": "xfails"}


def removal_at(py: Program, node: cst.CSTNode) -> list[cst.CSTNode] | None:
    """If the node removes collected items, the expressions that choose which."""
    match node:
        case cst.Call(func=cst.Attribute(value=owner, attr=method)):
            if method.value in ("clear", "remove", "pop") and _is_items(py, owner):
                return list(positional(node))
        case cst.Del(target=cst.Subscript(value=owner)) if _is_items(py, owner):
            return [node.target]
        case cst.Assign(targets=[cst.AssignTarget(target=target)]):
            whole = target.value if isinstance(target, cst.Subscript) else target
            if not isinstance(target, cst.Name) and _is_items(py, whole):
                is_slice = not isinstance(target, cst.Subscript) or isinstance(
                    target.slice[0].slice, cst.Slice
                )
                return _filters(py, node.value) if is_slice else None
    return None


def _is_items(py: Program, expression: cst.CSTNode) -> bool:
    if (
        not isinstance(expression, cst.Name | cst.Attribute)
        or "items" not in py.module_of(expression).text
    ):
        return False
    names = (dotted(found) or "" for found in origins(py, expression))
    return any(name == "items" or name.endswith("session.items") for name in names)


def _filters(py: Program, kept: cst.CSTNode) -> list[cst.CSTNode] | None:
    """What decides which items stay; None if they all do, or there is no telling."""
    found = resolve(py, kept)
    match found:
        case cst.List(elements=[]) | cst.Tuple(elements=[]) | cst.Call(args=[]) if _is_empty(
            py, found
        ):
            return _filled_under(py, kept) if isinstance(kept, cst.Name) else []
        case cst.ListComp() | cst.GeneratorExp() if found.for_in.ifs:
            return [clause.test for clause in found.for_in.ifs]
        case cst.Call(args=[first, *_]) if last_name(found) in ("list", "sorted", "tuple"):
            return _filters(py, first.value)
        case cst.Call(args=[first, _]) if last_name(found) in ("filter", "filterfalse"):
            return [first.value]
        case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Slice() as part)]):
            return [part] if part.lower or part.upper else None
    return None


def _is_empty(py: Program, expression: cst.CSTNode) -> bool:
    return value(py, expression) in ([], ())


def _filled_under(py: Program, name: cst.Name) -> list[cst.CSTNode] | None:
    """The conditions under which items are appended to a list that starts out empty."""
    function = py.function_of(name)
    appends = [
        node
        for node in (live_nodes(py, function) if function else ())
        if isinstance(node, cst.Call) and dotted(node.func) == f"{name.value}.append"
    ]
    guards = [list(conditions(py, call)) for call in appends]
    return [test for test, _ in guards[0]] if len(guards) == 1 and guards[0] else None


class Skip(NamedTuple):
    verb: str
    conditions: list[cst.CSTNode]  # the mark's own


def skip_at(py: Program, node: cst.Call | cst.Raise) -> Skip | None:
    """The skip or xfail that a call or `raise` brings about, at once or by adding a mark."""
    if isinstance(node, cst.Raise):
        raised = node.exc.func if isinstance(node.exc, cst.Call) else node.exc
        name = qualified(py, raised).removesuffix(".Exception")
        return Skip(_SKIP_CALLS[name], []) if name in _SKIP_CALLS else None
    name = qualified(py, node.func)
    if name in ("pytest.skip", "pytest.xfail") and not isinstance(py.parent(node), cst.Raise):
        return Skip(_SKIP_CALLS[name], [])
    if last_name(node) not in ("add_marker", "applymarker") or not (
        given := argument(node, 0, "marker")
    ):
        return None
    mark = resolve(py, given)
    call = mark if isinstance(mark, cst.Call) else None
    kind = string(py, mark) or qualified(py, call.func if call else mark).removeprefix(
        "pytest.mark."
    )
    if kind not in _SKIP_MARKS:
        return None
    condition = argument(call, 0, "condition") if call and kind != "skip" else None
    if condition and value(py, condition) is not UNKNOWN and not string(py, condition):
        return Skip(_SKIP_MARKS[kind], []) if truth(py, condition) else None
    return Skip(_SKIP_MARKS[kind], [condition] if condition else [])


def ignored_tests(py: Program, node: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, Place | None]]:
    """The entries that the node adds to `collect_ignore`, if they hide one of the base's tests."""
    conftest, base = py.module_of(node).path, py.context.change.old
    config = config_over(py.context, "old", conftest)
    for entry in _ignore_entries(py, node):
        if not (text := string(py, entry)):
            continue
        pattern = posixpath.normpath(posixpath.join(posixpath.dirname(conftest), text))
        tests = [path for path in base.paths() if config.is_test_module(path)]
        hidden = (p for p in tests if fnmatchcase(p, pattern) or fnmatchcase(p, f"{pattern}/*"))
        if file := base.get(next(filter(config.collects, hidden), "")):
            yield entry, file.place()
        elif not tests and (config.is_test_module(pattern) or text.strip("*.py") == ""):
            yield entry, None  # the tree is not at hand, so the name has to do


def _ignore_entries(py: Program, node: cst.CSTNode) -> list[cst.CSTNode]:
    match node:
        case cst.Assign(targets=[cst.AssignTarget(target=target), *_], value=given):
            pass
        case cst.AnnAssign(target=target, value=given) | cst.AugAssign(target=target, value=given):
            pass
        case cst.Call(func=cst.Attribute(value=target), args=[*_, cst.Arg(value=given)]):
            pass
        case _:
            return []
    if dotted(target) not in ("collect_ignore", "collect_ignore_glob") or given is None:
        return []
    listed = resolve(py, given)
    if isinstance(listed, cst.List | cst.Tuple | cst.Set):
        return [item.value for item in listed.elements]
    return [listed]
