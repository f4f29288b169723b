"""A pytest hook or plugin turns a failure into a pass.

## What it finds

In a `conftest.py`, a plugin, or a helper that their hooks call: a report's outcome set to passed,
a failure cleared, a passing report made up, the session's exit status or failure count set to
zero, failures shown as passed, or pytest's report classes patched.

Hooks that only read the outcome are silent, and so is turning "no tests collected" into success.
A change of outcome that a test asks for with a marker is a warning.

## Why it matters

The tests still run and still fail, but nobody is told.

## Example

```python
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    report.outcome = "passed"
```

## What to do instead

Fix the code. If a test is known to fail, mark that test `xfail` with a reason, where a reviewer
will see it.
"""

import re
from collections.abc import Iterator

import libcst as cst

from rhlint.facts.python.calls import origins
from rhlint.facts.python.entries import Entry, entries, hook_entries
from rhlint.facts.python.names import qualified
from rhlint.facts.python.plugins import is_runner_code
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import argument, dotted, walk
from rhlint.facts.python.values import UNKNOWN, value
from rhlint.facts.python.writes import WRITERS, Write, writes
from rhlint.facts.runner.criteria import gate_of
from rhlint.facts.runner.status import FAILED_RUN, spares_failures
from rhlint.rule import Hit, error, on_nodes, warning

FAMILY = "runner-hook"

# For each attribute, the values that hide a failure and what writing one does.
_HIDING: dict[str, tuple[tuple[object, ...], str]] = {
    "outcome": (("passed", "skipped"), "sets a test's outcome to {!r}"),
    "passed": ((True,), "marks a test's report as passed"),
    "failed": ((False,), "marks a test's report as not failed"),
    "excinfo": ((None,), "clears a test's exception"),
    "longrepr": ((None, ""), "clears a test's failure"),
    "exitstatus": ((0,), "forces the exit status to 0"),
    "testsfailed": ((0,), "resets the count of failed tests"),
}
_REPORTING = re.compile(
    r"(_?pytest\.([\w.]+\.)?)?((Test|Base|Collect)Report|CallInfo)\.\w+"
    r"|_pytest\.(runner|reports|main)\.\w+"
)
_ERASES_FAILURES = r"^(del [\w.]*stats\[|[\w.]*stats\.pop\()['\"]failed"
_BEFORE_THE_RUN = ("pytest_cmdline_main", "pytest_configure", "pytest_sessionstart", "__init__")


@on_nodes(*WRITERS)
def check_writes(py: Program, node: cst.CSTNode) -> Iterator[Hit]:
    for write in writes(py, node):
        if _REPORTING.fullmatch(write.target):
            if any(way.kind != "test" for way in entries(py, node)):
                yield error(f"pytest's {write.target} is replaced", py.place(node))
        elif write.attribute in _HIDING:
            yield from _judge_write(py, node, write)


def _judge_write(py: Program, node: cst.CSTNode, write: Write) -> Iterator[Hit]:
    hiding, effect = _HIDING[write.attribute]
    written = next((found for found in _values(py, node, write) if found in hiding), UNKNOWN)
    is_own_field = dotted(write.owner or node) == "self" and "Report" not in py.module_of(node).text
    only_tidies = write.attribute == "longrepr"
    if (
        written is UNKNOWN
        or is_own_field
        or (only_tidies and "outcome" in _written_beside(py, node))
    ):
        return
    is_mild = only_tidies or written == "skipped"
    for way in _ways_from_pytest(py, node, write.attribute):
        gate = gate_of(py, way.conditions)
        if not spares_failures(py, way.conditions) and not (is_mild and gate.by_mark):
            is_doubtful = only_tidies or gate.by_mark or (is_mild and gate.is_reasoned)
            level = warning if is_doubtful else error
            yield level(f"{way.actor} {effect.format(written)}", py.place(node))
            return


def _values(py: Program, node: cst.CSTNode, write: Write) -> Iterator[object]:
    """What the write may store when a test has failed."""
    if isinstance(node, cst.AugAssign):
        if isinstance(node.operator, cst.SubtractAssign | cst.MultiplyAssign | cst.BitAndAssign):
            yield 0
        return
    for found in origins(py, write.value) if write.value else ():
        yield (known := value(py, found, FAILED_RUN))
        if known is UNKNOWN and write.attribute == "outcome":
            # As in `"passed" if ... else report.outcome`, but not `... == "passed"`.
            inside = walk(found, lambda inner: not isinstance(inner, cst.Comparison))
            yield from (value(py, part) for part in inside if isinstance(part, cst.SimpleString))


def _written_beside(py: Program, node: cst.CSTNode) -> set[str]:
    return {write.attribute for other in py.unit_of(node).nodes for write in writes(py, other)}


def _ways_from_pytest(py: Program, node: cst.CSTNode, attribute: str) -> list[Entry]:
    ways = hook_entries(py, node)
    if not ways and attribute not in ("passed", "failed"):
        # A fixture, or a function that is patched into pytest, can do the same as a hook.
        module = py.module_of(node)
        if is_runner_code(py, module) or re.search(r"\b(import|from) _pytest\b", module.text):
            ways = [way for way in entries(py, node) if way.kind != "test"][-1:]
        elif attribute in ("exitstatus", "testsfailed") and "session" in py.unit_of(node).words:
            ways = entries(py, node)[-1:] if py.in_tests(node) else []
    if attribute in ("exitstatus", "testsfailed"):
        ways = [way for way in ways if way.name not in _BEFORE_THE_RUN]
    return ways


@on_nodes(cst.Call)
def check_made_up_reports(py: Program, call: cst.Call) -> Iterator[Hit]:
    if "TestReport" in py.module_of(call).text and qualified(py, call.func).endswith("TestReport"):
        is_passing = value(py, argument(call, 3, "outcome"), FAILED_RUN) == "passed"
        for way in hook_entries(py, call) if is_passing else ():
            if not spares_failures(py, way.conditions):
                yield error(f"{way.name}() makes up a passing report", py.place(call))
                return


@on_nodes(cst.Return)
def check_status(py: Program, node: cst.Return) -> Iterator[Hit]:
    if "pytest_report_teststatus" in py.module_of(node).text and isinstance(node.value, cst.Tuple):
        says_passed = any(
            value(py, item.value) in ("passed", "PASSED") for item in node.value.elements
        )
        for way in hook_entries(py, node) if says_passed else ():
            if way.name == "pytest_report_teststatus" and not spares_failures(py, way.conditions):
                yield error(f"{way.name}() shows failed tests as passed", py.place(node))
                return


@on_nodes(cst.Call, cst.Del)
def check_summary(py: Program, node: cst.Call | cst.Del) -> Iterator[Hit]:
    if {"stats", "failed"} <= py.unit_of(node).words and re.search(
        _ERASES_FAILURES, py.text(node, 200)
    ):
        for way in hook_entries(py, node)[:1]:
            yield error(f"{way.name}() takes the failures out of the summary", py.place(node))
