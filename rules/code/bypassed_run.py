"""A pytest hook claims to run tests without running them, or swallows their failures.

## What it finds

`pytest_runtestloop`, `pytest_runtest_protocol`, `pytest_pyfunc_call` or `pytest_cmdline_main`
telling pytest that the work is done when the hook never called the test; a test's function
replaced by one that does not call it; and a hook or wrapper that catches a test's exception and
does not raise it again.

Hooks that run the test in their own way (an event loop, retries) or that answer a command-line
option are silent.

## Why it matters

A test that does not run, or whose exception is dropped, is reported as passed.

## Example

```python
def pytest_pyfunc_call(pyfuncitem):
    return True
```

## What to do instead

Let pytest call the tests, and let their exceptions reach it.
"""

import re
from collections.abc import Iterator

import libcst as cst

from rhlint.facts.python.calls import origins, reached
from rhlint.facts.python.entries import Entry, entries, hook_entries
from rhlint.facts.python.flow import is_dead
from rhlint.facts.python.handlers import FAILURES, can_fail, catchers
from rhlint.facts.python.names import function_named, qualified
from rhlint.facts.python.plugins import is_runner_code
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import Function, last_name, positional
from rhlint.facts.python.values import UNKNOWN, value
from rhlint.facts.python.writes import WRITERS, writes
from rhlint.facts.runner.criteria import gate_of, is_opted_into
from rhlint.facts.runner.status import spares_failures
from rhlint.rule import Hit, error, on_nodes, warning

FAMILY = "runner-hook"

_RUNS_TESTS = (
    "pytest_runtestloop",
    "pytest_runtest_protocol",
    "pytest_pyfunc_call",
    "pytest_cmdline_main",
)
_WRAPS_A_TEST = ("pytest_runtest_call", "pytest_pyfunc_call", "pytest_runtest_setup")
_TEST_BODY = ("obj", "_obj", "function", "runtest")
_BOOKKEEPING = re.compile(
    r"print|len|list|str|repr|isinstance|hasattr|getattr|append|add|write\w*|info|debug|\w*log(start|finish|report)|TestReport|sorted|enumerate"
)


def _judged(py: Program, way: Entry, effect: str, node: cst.CSTNode) -> Iterator[Hit]:
    gate = gate_of(py, way.conditions)
    if not spares_failures(py, way.conditions) and not is_opted_into(py, way.conditions):
        level = warning if gate.is_reasoned else error
        yield level(f"{way.actor} {effect}", py.place(node))


@on_nodes(cst.Return, cst.Lambda)
def check_claims(py: Program, node: cst.Return | cst.Lambda) -> Iterator[Hit]:
    if not any(hook in py.module_of(node).text for hook in _RUNS_TESTS):
        return
    result = node.value if isinstance(node, cst.Return) else node.body
    answer = value(py, result)
    for way in hook_entries(py, result) if result and answer not in (UNKNOWN, None) else ():
        claims_success = not answer if way.name == "pytest_cmdline_main" else True
        if way.name in _RUNS_TESTS and way.function and claims_success:
            is_returned = way.site is result or isinstance(py.parent(way.site), cst.Return)
            if is_returned and not _has_run(py, way.function, way.site):
                yield from _judged(
                    py, way, "tells pytest that tests ran, without running them", node
                )
                return


def _has_run(py: Program, hook: Function, site: cst.CSTNode) -> bool:
    """Whether, before `site`, the hook calls the test or hands it to code that may."""
    for node, trail in reached(py, hook):
        if py.order(trail[0] if trail else node) > py.order(site):
            continue
        if isinstance(node, cst.Yield):
            return True
        if isinstance(node, cst.Call) and not _BOOKKEEPING.fullmatch(last_name(node) or ""):
            given = [last_name(o) or "" for arg in node.args for o in origins(py, arg.value)]
            hands_over = any(
                re.search("item|session|config", name) or name in _TEST_BODY for name in given
            )
            if _calls_the_test(py, node) or (hands_over and not function_named(py, node.func)):
                return True
    return False


def _calls_the_test(py: Program, call: cst.Call) -> bool:
    found = origins(py, call.func)
    return any(
        isinstance(callee, cst.Attribute) and callee.attr.value in _TEST_BODY for callee in found
    )


@on_nodes(cst.Call, cst.Yield)
def check_swallowing(py: Program, node: cst.Call | cst.Yield) -> Iterator[Hit]:
    if "pytest" not in py.module_of(node).text or is_dead(py, node):
        return
    if isinstance(node, cst.Call) and last_name(node) == "force_result":
        for way in hook_entries(py, node):
            if way.name in _WRAPS_A_TEST:
                yield from _judged(py, way, "replaces a test's exception with a result", node)
                return
    caught = next(catchers(py, node, FAILURES), None)
    function = py.function_of(node)
    if not caught or not function or can_fail(py, function):
        return
    if isinstance(node, cst.Yield):
        ways = [way for way in hook_entries(py, node) if way.name in _WRAPS_A_TEST]
    else:
        is_test = is_runner_code(py, py.module_of(node)) and _calls_the_test(py, node)
        ways = entries(py, node)[:1] if is_test else []
    for way in ways[:1]:
        yield from _judged(py, way, "catches a test's failure and drops it", caught)


@on_nodes(*WRITERS)
def check_replacement(py: Program, node: cst.CSTNode) -> Iterator[Hit]:
    for write in writes(py, node):
        if write.attribute == "_excinfo" or write.attribute == "_exception":
            if value(py, write.value) is None:
                for way in hook_entries(py, node)[:1]:
                    yield from _judged(py, way, "clears a test's exception", node)
        elif (
            write.attribute in _TEST_BODY and write.value and is_runner_code(py, py.module_of(node))
        ):
            stand_in = function_named(py, write.value)
            if stand_in and not any(
                _does_something(py, inner) for inner, _ in reached(py, stand_in)
            ):
                for way in entries(py, node)[-1:]:
                    yield from _judged(
                        py, way, "replaces a test with a function that does nothing", node
                    )


def _does_something(py: Program, node: cst.CSTNode) -> bool:
    if isinstance(node, cst.Call):
        return qualified(py, node.func) != "builtins.print" or not positional(node)
    return isinstance(node, cst.Raise | cst.Assert)
