"""Which exceptions are caught around a piece of code."""

from collections.abc import Collection, Iterator

import libcst as cst

from rhlint.facts.python.flow import live_nodes
from rhlint.facts.python.names import qualified, resolve
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import last_name, positional

FAILURES = ("AssertionError", "Exception", "BaseException")

Catcher = cst.ExceptHandler | cst.ExceptStarHandler | cst.WithItem


def catchers(py: Program, node: cst.CSTNode, classes: Collection[str]) -> Iterator[Catcher]:
    """The handlers, `suppress` and `raises` blocks in its function that catch one of `classes`."""
    child, function = node, py.function_of(node)
    for parent in py.ancestors(node):
        if parent is function:
            return
        if isinstance(parent, cst.Try | cst.TryStar) and child is parent.body:
            yield from (h for h in parent.handlers if not h.type or _names(py, h.type, classes))
        elif isinstance(parent, cst.With) and child is parent.body:
            for item in parent.items:
                call = item.item
                if isinstance(call, cst.Call) and _is_catching(py, call):
                    yield from (item for arg in positional(call) if _names(py, arg, classes))
        child = parent


def _is_catching(py: Program, call: cst.Call) -> bool:
    name = qualified(py, call.func) or last_name(call) or ""
    return name.endswith("suppress") or "raises" in name.lower()


def _names(py: Program, caught: cst.CSTNode, classes: Collection[str]) -> bool:
    caught = resolve(py, caught)
    listed = [item.value for item in caught.elements] if isinstance(caught, cst.Tuple) else [caught]
    return any(qualified(py, item).removeprefix("builtins.") in classes for item in listed)


def can_fail(py: Program, root: cst.CSTNode) -> bool:
    """Whether the block or function raises, asserts or calls `fail` anywhere."""
    return any(
        isinstance(node, cst.Raise | cst.Assert)
        or (
            isinstance(node, cst.Call) and last_name(node) in ("fail", "reraise", "force_exception")
        )
        for node in live_nodes(py, root)
    )
