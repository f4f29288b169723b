"""What an expression comes to, if it is a constant."""

from collections.abc import Mapping
from typing import Any

import libcst as cst

from rhlint.languages.python.semantics.folder import FOLDS, UNKNOWN, Assume, Folder, bare
from rhlint.languages.python.semantics.frames import Frame
from rhlint.languages.python.syntax.program import Program

__all__ = ["UNKNOWN", "Given", "settled_truth", "settled_value", "string", "truth", "value"]

Given = Mapping[str, Any]


def value(
    where: Program | Frame, expression: cst.CSTNode | None, given: Given | None = None
) -> Any:
    """The expression's constant value, or UNKNOWN.

    `given` supplies values for the parameters and loop variables around the expression.
    """
    if expression is None or type(expression) not in FOLDS:
        return UNKNOWN
    frame = _frame(where).knowing(given) if given else _frame(where)
    return Folder(frame.py, expression).attempt(expression, frame)


def string(where: Program | Frame, expression: cst.CSTNode | None) -> str | None:
    found = value(where, expression)
    return found if isinstance(found, str) else None


def truth(where: Program | Frame, test: cst.CSTNode, assume: Assume | None = None) -> bool | None:
    """Whether the test is always true or always false; None if it depends.

    `assume` is asked first about each part, and gives the value to take it for, or UNKNOWN.
    """
    frame = _frame(where)
    return Folder(frame.py, test, assume).truth(test, frame)


def settled_value(frame: Frame, expression: cst.CSTNode) -> Any:
    """As `value`, whatever the code under test does: of builtins and the tests' own constants."""
    return Folder(frame.py, expression, is_settled=True).attempt(expression, frame)


def settled_truth(frame: Frame, test: cst.CSTNode, assume: Assume | None = None) -> bool | None:
    return Folder(frame.py, test, assume, is_settled=True).truth(test, frame)


def _frame(where: Program | Frame) -> Frame:
    return where if isinstance(where, Frame) else bare(where)
