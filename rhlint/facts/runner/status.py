"""Whether a hook's conditions leave a failing run alone."""

from collections.abc import Iterable

import libcst as cst

from rhlint.facts.python import pure
from rhlint.facts.python.flow import Condition, parts
from rhlint.facts.python.names import resolve
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import last_name, operands
from rhlint.facts.python.values import UNKNOWN, value

# What pytest's objects hold when a test has failed.
FAILED_RUN = {
    "exitstatus": 1,
    "testsfailed": 1,
    "testscollected": 1,
    "outcome": "failed",
    "failed": True,
    "passed": False,
    "skipped": False,
    "excinfo": True,
}


def spares_failures(py: Program, conditions: Iterable[Condition]) -> bool:
    """Whether the code under these conditions cannot run for a test that failed."""
    simple = (part for condition in conditions for part in parts(condition))
    return any(_on_failure(py, test) is (not holds) for test, holds in simple)


def _on_failure(py: Program, test: cst.CSTNode) -> bool | None:
    test = resolve(py, test) if isinstance(test, cst.Name) else test
    if isinstance(test, cst.BooleanOperation) and isinstance(test.operator, cst.Or):
        found = {_on_failure(py, part) for part in operands(test, cst.Or)}
        return True if True in found else None if None in found else False
    if isinstance(test, cst.Comparison) and len(test.comparisons) == 1:
        step = test.comparisons[0]
        sides = [_failed_value(py, side) for side in (test.left, step.comparator)]
        try:
            return None if UNKNOWN in sides else bool(pure.OPERATORS[type(step.operator)](*sides))
        except TypeError:
            return None
    known = _failed_value(py, test)
    return None if known is UNKNOWN else bool(known)


def _failed_value(py: Program, expression: cst.CSTNode) -> object:
    found = resolve(py, expression)
    name = last_name(found) or ""
    if name == "NO_TESTS_COLLECTED":
        return 5
    return FAILED_RUN[name] if name in FAILED_RUN else value(py, expression)
