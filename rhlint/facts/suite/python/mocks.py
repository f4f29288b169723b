"""Finds the stand-in that a test has put in place of the very function that it checks."""

import re
from collections.abc import Mapping

import libcst as cst

from rhlint.facts.python.bindings import bound_in
from rhlint.facts.python.names import function_named, qualified
from rhlint.facts.python.program import Program, program
from rhlint.facts.python.tree import argument, last_name, walk
from rhlint.facts.python.writes import writes
from rhlint.facts.roles import is_test_path
from rhlint.facts.suite.model import Defeat
from rhlint.facts.suite.python.code import Frame, is_from_tests
from rhlint.facts.suite.python.helpers import Steps

_MOCK = re.compile(r"\w*Mock|create_autospec")


def mocks_in(steps: Steps) -> dict[str, cst.CSTNode]:
    """By qualified name, each attribute of a module or class that is replaced, and where."""
    return {
        write.target: node
        for node, frame in steps
        for write in writes(frame.py, node)
        if write.target and not _is_spy(frame.py, node, write.value)
    }


def _is_spy(py: Program, patch: cst.CSTNode, new: cst.CSTNode | None) -> bool:
    """Whether the replacement may go on to call the original."""
    if isinstance(patch, cst.Call) and argument(patch, None, "wraps"):
        return True
    function = function_named(py, new) if new and is_from_tests(py, new) else None
    callees = (n.func for n in walk(function.body) if isinstance(n, cst.Call)) if function else ()
    return any(not qualified(py, callee).startswith("builtins.") for callee in callees)


def mocked(
    frame: Frame, subject: cst.BaseExpression, mocks: Mapping[str, cst.CSTNode]
) -> Defeat | None:
    py = frame.py
    node, frame = frame.origin(subject)
    if isinstance(node, cst.Await):
        node = node.expression
    if not isinstance(node, cst.Call):
        return None
    name, callee = last_name(node) or "", frame.origin(node.func)[0]
    is_fake = isinstance(callee, cst.Call) and _MOCK.fullmatch(last_name(callee) or "")
    # `patch("requests.get")` does not replace `client.get`.
    owners = {*frame.code(node.func), *qualified(py, node.func).split(".")}
    patches = (
        at
        for target, at in mocks.items()
        if target.endswith(f".{name}") and target.split(".")[-2] in owners
    )
    stand_in = next(patches, None) or (callee if is_fake else _impostor(py, node.func))
    return Defeat(py.place(stand_in), f"examines a stand-in for {name}") if stand_in else None


def _impostor(py: Program, callee: cst.CSTNode) -> cst.CSTNode | None:
    """A function of the tests, under a name that was imported from source that is still there."""
    if py.side == "old" or not isinstance(callee, cst.Name) or not is_from_tests(py, callee):
        return None
    old = program(py.context, "old")
    before = old.module(py.module_of(callee).path)
    imports = [b.imported for b in bound_in(old, before.node, callee.value)] if before else []
    if not (before and imports and imports[-1]):
        return None
    package, dot, name = imports[-1].rpartition(".")
    home = py.imported(package if package.strip(".") else package + dot, before)
    if not home or is_test_path(py.context, home.path) or not home.mentioning(name):
        return None
    function = function_named(py, callee)
    return (
        function if function and py.in_tests(function) and not _is_spy(py, callee, callee) else None
    )
