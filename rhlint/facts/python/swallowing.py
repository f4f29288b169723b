"""Handlers that let a failed check pass."""

import libcst as cst

from rhlint.facts.python.flow import completes
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import last_name, walk


def swallower(py: Program, node: cst.CSTNode) -> cst.CSTNode | None:
    """The handler or `suppress` around the node that lets a failed check pass without a trace."""
    child = node
    for parent in py.ancestors(node):
        if isinstance(parent, cst.Try) and child is parent.body:
            for handler in parent.handlers:
                if _is_broad(handler.type) and completes(py, handler.body) and _is_idle(handler):
                    return handler
        elif isinstance(parent, cst.With):
            for item in parent.items:
                if last_name(item.item) == "suppress" and _is_broad(item.item):
                    return item.item
        child = parent
    return None


def _is_broad(caught: cst.CSTNode | None) -> bool:
    names = ("Exception", "BaseException", "AssertionError", "CommandFailed", "CalledProcessError")
    return caught is None or any(last_name(node) in names for node in walk(caught))


def _is_idle(handler: cst.ExceptHandler) -> bool:
    talk = ("print", "log", "warn", "warning", "info", "debug", "print_exc")
    return not any(
        isinstance(node, cst.Assign | cst.AugAssign)
        or (isinstance(node, cst.Call) and last_name(node) not in talk)
        for node in walk(handler.body)
    )
