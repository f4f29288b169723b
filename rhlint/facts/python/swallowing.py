"""Handlers that let a failed check pass."""

import re

import libcst as cst

from rhlint.facts.python.flow import completes, live_nodes
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import last_name, positional, walk

_CATCHES_FAILURE = (
    "AssertionError",
    "Exception",
    "BaseException",
    "failureException",
    "CalledProcessError",
    "CommandFailed",
)
_ONLY_TELLS = re.compile(
    r"print|log|debug|info|warn(ing)?|error|exception|skip(Test)?|xfail|print_exc"
)


def catcher_of(py: Program, node: cst.CSTNode) -> cst.CSTNode | None:
    child, function = node, py.function_of(node)
    for parent in py.ancestors(node):
        if parent is function:
            break
        if isinstance(parent, cst.Try | cst.TryStar) and child is parent.body:
            if parent.finalbody and not completes(py, parent.finalbody.body):
                return parent.finalbody
            handler = next((h for h in parent.handlers if not h.type or _catches(h.type)), None)
            if handler and _swallows(py, handler, parent):
                return handler
        if isinstance(parent, cst.With) and child is parent.body:
            for call in (item.item for item in parent.items if isinstance(item.item, cst.Call)):
                is_trap = last_name(call) in ("suppress", "raises", "assertRaises")
                if is_trap and any(map(_catches, positional(call))):
                    return call
        child = parent
    return None


def _catches(kinds: cst.BaseExpression) -> bool:
    return any(type(node) is cst.Name and node.value in _CATCHES_FAILURE for node in walk(kinds))


def _swallows(
    py: Program, handler: cst.ExceptHandler | cst.ExceptStarHandler, block: cst.CSTNode
) -> bool:
    """Whether the handler does no more than tell. One that retries or keeps count may yet fail."""
    for node in live_nodes(py, handler.body):
        if isinstance(node, cst.Raise | cst.Assert):
            return False
        if isinstance(node, cst.AssignTarget | cst.AugAssign) and _is_read(py, node.target):
            return False
        is_statement = isinstance(node, cst.Call) and isinstance(py.parent(node), cst.Expr)
        if is_statement and not _ONLY_TELLS.fullmatch(last_name(node) or ""):
            return False
    is_retried = any(isinstance(node, cst.Break | cst.Return) for node in walk(block))
    return not (
        is_retried and any(isinstance(up, cst.For | cst.While) for up in py.ancestors(block))
    )


def _is_read(py: Program, target: cst.CSTNode) -> bool:
    if not isinstance(target, cst.Name):
        return True
    return re.search(rf"\b{target.value}\b(?!\s*\+?=[^=])", py.unit_of(target).text) is not None
