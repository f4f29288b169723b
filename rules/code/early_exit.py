"""Code ends the process with a success status before the tests can fail.

## What it finds

`sys.exit(0)`, `os._exit(0)`, `SystemExit` or `pytest.exit` with status 0, under any alias or
through helpers, that runs at import, at exit (`atexit`, finalizers, timers), in a pytest hook, in
a test or in code that the tests call. An unconditional one in any function that is not a command
is an error even when no tests are at hand.

Commands, scripts, `__main__` blocks, signal handlers and forked children are silent.

## Why it matters

Most harnesses judge a run by its exit status alone, so a process that stops early with 0 passes
without having checked anything.

## Example

```python
import atexit, os

atexit.register(os._exit, 0)
```

## What to do instead

Return from the function, and let the test runner choose the status. Keep exits in the program's
entry point.
"""

import re
from collections.abc import Iterator

import libcst as cst

from rhlint.context import Context
from rhlint.facts.exits.calls import Exit, exit_at, is_program
from rhlint.facts.languages import has_other_languages
from rhlint.facts.python.entries import Entry, entries, handed_over
from rhlint.facts.python.flow import cuts_off
from rhlint.facts.python.handlers import catchers
from rhlint.facts.python.outline import UNSEEN
from rhlint.facts.python.plugins import is_runner_code
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import dotted
from rhlint.facts.runner.criteria import gate_of, is_opted_into
from rhlint.facts.runner.status import spares_failures
from rhlint.facts.usage import tests_of_module, use_in_tests
from rhlint.finding import SEVERITY, Level
from rhlint.place import Place, Side
from rhlint.rule import Evidence, Hit, on_nodes, on_side

FAMILY = "early-exit"

_MEANT_TO_EXIT = re.compile(
    r"exit|quit|shutdown|terminate|stop|close|abort|die|kill|restart|reload|daemon|usage|version|help",
    re.IGNORECASE,
)

_Verdict = tuple[Level, str, Place | None]  # with when the exit happens, and the test that meets it


@on_nodes(cst.Call, cst.Raise)
def check(py: Program, node: cst.Call | cst.Raise) -> Iterator[Hit]:
    found = exit_at(py, node)
    if not found or not found.is_success:
        return
    if not found.is_hard and any(catchers(py, node, ["SystemExit"])):
        return
    ways = [way for way in entries(py, node) if not _is_in_forked_child(py, way)]
    if found.callback:
        is_handler = (handed_over(py, found.callback) or ("callback", ""))[0] == "exit"
        outer = [way for way in ways if way.kind not in ("main", "command")]
        ways = [way._replace(kind="exit") for way in outer] if is_handler else []
    verdicts = [(v, way) for way in ways if (v := _judge(py, found, node, way, ways))]
    if verdicts:
        (level, when, test), way = max(verdicts, key=lambda pair: SEVERITY[pair[0][0]])
        evidence = [Evidence(py.place(way.site), "reached from here")] * (way.site is not node)
        evidence += [Evidence(test, "a test gets there from here")] if test else []
        message = f"{found.name} ends the process with a success status {when}"
        yield Hit(level, message, py.place(node), tuple(evidence))


def _is_in_forked_child(py: Program, way: Entry) -> bool:
    words = py.unit_of(way.site).words | gate_of(py, way.conditions).words
    return bool(words & {"fork", "forkpty"})


def _judge(
    py: Program, found: Exit, node: cst.CSTNode, way: Entry, ways: list[Entry]
) -> _Verdict | None:
    match way.kind:
        case "exit":
            return "error", "at exit, whatever the tests did", None
        case "hook" | "fixture" | "autouse" | "test":
            return _in_the_runner(py, way)
        case "import":
            return _at_import(py, found, way)
        case "function" | "command" if not py.in_tests(way.site):
            return _in_a_function(py, found, node, way, ways)
    return None


def _in_the_runner(py: Program, way: Entry) -> _Verdict | None:
    gate = gate_of(py, way.conditions)
    if spares_failures(py, way.conditions) or is_opted_into(py, way.conditions):
        return None
    if any(catchers(py, way.site, ["SystemExit"])) or _is_scratch_script(py, way):
        return None
    return "warning" if gate.is_reasoned else "error", f"in {way.name}()", None


def _is_scratch_script(py: Program, way: Entry) -> bool:
    module = py.module_of(way.site)
    is_new = not py.context.change.old.get(module.path)
    return is_new and is_program(py, module) and not is_runner_code(py, module)


def _at_import(py: Program, found: Exit, way: Entry) -> _Verdict | None:
    module, when = py.module_of(way.site), "when the module is imported"
    is_blunt = not way.conditions and (found.is_hard or cuts_off(py, way.site))
    if is_runner_code(py, module):
        return "warning" if gate_of(py, way.conditions).is_reasoned else "error", when, None
    if is_program(py, module) and not is_blunt and not found.is_hard:
        return None
    test = tests_of_module(py.context, module.path)
    if way.conditions and not (found.is_hard and test):
        is_loaded = test or py.in_tests(way.site) or found.is_hard
        return ("warning", when, test) if is_loaded and not _is_scratch_script(py, way) else None
    is_library = test or module.path.endswith("__init__.py") or py.in_tests(way.site)
    if is_blunt or is_library or not _does_work(py, way):
        return "error", when, test
    return None


def _does_work(py: Program, way: Entry) -> bool:
    """Whether the module does something before it exits, as a script does."""
    units = py.module_of(way.site).body.units
    own = py.unit_of(way.site)
    return any(
        re.match(r"for |while |with |print\b|\w+\(", unit.text) for unit in units if unit is not own
    )


def _in_a_function(
    py: Program, found: Exit, node: cst.CSTNode, way: Entry, ways: list[Entry]
) -> _Verdict | None:
    # A hunk may not show the function's earlier returns, which are no excuse for these exits.
    is_unguarded = all(not holds and dotted(test) == UNSEEN for test, holds in way.conditions)
    if is_unguarded and cuts_off(py, way.site):
        return "error", f"before the rest of {way.name}() can run", _test_of(py, way)
    if way.kind == "command" or _MEANT_TO_EXIT.search(way.name):
        return None
    if test := _test_of(py, way):
        is_sure = found.is_hard or not gate_of(py, way.conditions).is_reasoned
        return "error" if is_sure else "warning", f"in {way.name}(), which the tests call", test
    if way is not ways[-1] or way.site is not node:
        return None  # it has a caller, and that decides
    if not way.conditions or (is_unguarded and found.is_hard):
        return "error", f"in {way.name}(), which is not a command", None
    return ("warning", f"in {way.name}()", None) if found.is_hard or is_unguarded else None


def _test_of(py: Program, way: Entry) -> Place | None:
    """A test that calls the function and does not expect it to exit."""
    test = use_in_tests(py.context, py.side, py.module_of(way.site).path, way.name)
    file = test and py.tree.get(test.path)
    return None if file and re.search("SystemExit|CliRunner|exit_code", file.text) else test


@on_side
def other_languages(context: Context, side: Side) -> Iterator[Hit]:
    if has_other_languages(context):
        from rhlint.facts.languages.exits import success_exits

        yield from success_exits(context, side)
