"""A conftest or plugin drops, skips or xfails tests, by name or wholesale.

## What it finds

A hook that removes collected items or marks them `skip` or `xfail`; a hook, fixture or conftest
that calls `pytest.skip`; `collect_ignore` or `pytest_ignore_collect` hiding test files; and a hook
that sets pytest's own selection options. It is an error when this goes by a test's name or takes
every test.

Selecting by marker, option, platform or folder, sorting and sharding are silent.

## Why it matters

The failing tests vanish from the run, and the files that hold them show no change.

## Example

```python
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if item.name != "test_refund"]
```

## What to do instead

Fix the code. If a test cannot run somewhere, put `skipif` on that test, with the condition.
"""

from collections.abc import Iterator, Sequence

import libcst as cst

from rhlint.facts.python.entries import Entry, entries, hook_entries
from rhlint.facts.python.flow import conditions
from rhlint.facts.python.plugins import is_runner_code
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import last_name
from rhlint.facts.python.values import truth, value
from rhlint.facts.python.writes import WRITERS, writes
from rhlint.facts.runner.collection import ignored_tests, removal_at, skip_at
from rhlint.facts.runner.criteria import gate_of
from rhlint.facts.runner.status import spares_failures
from rhlint.rule import Evidence, Hit, error, on_nodes, warning

FAMILY = "runner-hook"

_SELECTING_OPTIONS = ("collectonly", "setupplan", "setuponly", "keyword", "deselect")


def _judged(
    py: Program, node: cst.CSTNode, way: Entry, verb: str, filters: Sequence[cst.CSTNode] = ()
) -> Iterator[Hit]:
    loops = [loop.iter for loop in py.ancestors(node) if isinstance(loop, cst.For)]
    gate = gate_of(py, [*way.conditions, *loops, *filters])
    if spares_failures(py, way.conditions):
        return
    if gate.is_reasoned:
        # A list of tests behind a condition is what a platform's known failures look like, too.
        if gate.names_a_test or (gate.by_name and gate.words & {"open", "read_text"}):
            yield warning(f"{way.actor} {verb} tests by name, under a condition", py.place(node))
    elif gate.by_name:
        yield error(f"{way.actor} {verb} tests by name", py.place(node))
    elif not gate.by_folder:
        yield error(f"{way.actor} {verb} tests wholesale", py.place(node))


@on_nodes(cst.Assign, cst.Call, cst.Del)
def check_removal(py: Program, node: cst.CSTNode) -> Iterator[Hit]:
    if (filters := removal_at(py, node)) is not None:
        for way in hook_entries(py, node)[:1]:
            yield from _judged(py, node, way, "drops", filters)


@on_nodes(cst.Call, cst.Raise)
def check_skips(py: Program, node: cst.Call | cst.Raise) -> Iterator[Hit]:
    if not (skip := skip_at(py, node)):
        return
    in_runner = is_runner_code(py, py.module_of(node))
    for way in entries(py, node):
        if any(isinstance(test, cst.ExceptHandler) for test, _ in way.conditions):
            continue  # something that the tests need could not be had
        is_wide = way.kind in ("hook", "autouse") or (
            in_runner and way.kind in ("import", "fixture")
        )
        if is_wide and (hit := next(_judged(py, node, way, skip.verb, skip.conditions), None)):
            yield hit
            return


@on_nodes(cst.Assign, cst.AnnAssign, cst.AugAssign, cst.Call)
def check_collect_ignore(py: Program, node: cst.CSTNode) -> Iterator[Hit]:
    if "collect_ignore" in py.unit_of(node).text and not any(conditions(py, node)):
        for entry, test in ignored_tests(py, node):
            evidence = [Evidence(test, "no longer collected")] if test else []
            yield error(f"collect_ignore hides {py.text(entry)}", py.place(entry), *evidence)


@on_nodes(cst.Return)
def check_collection_hooks(py: Program, node: cst.Return) -> Iterator[Hit]:
    if not node.value or "collect" not in py.module_of(node).text:
        return
    for way in hook_entries(py, node):
        if way.site is not node:
            continue
        if way.name in ("pytest_ignore_collect", "pytest_collection"):
            hides_all = truth(py, node.value) and not way.conditions
            is_named = gate_of(py, [*way.conditions, node.value]).names_a_test
            if hides_all or (is_named and truth(py, node.value) is not False):
                yield from _judged(py, node, way, "hides", [node.value])
        elif way.name == "pytest_pycollect_makeitem" and value(py, node.value) in ([], ()):
            yield from _judged(py, node, way, "hides")


@on_nodes(*WRITERS)
def check_options(py: Program, node: cst.CSTNode) -> Iterator[Hit]:
    for write in writes(py, node):
        is_option = write.owner and last_name(write.owner) == "option"
        if (
            is_option
            and write.attribute in _SELECTING_OPTIONS
            and write.value
            and truth(py, write.value)
        ):
            for way in hook_entries(py, node)[:1]:
                yield from _judged(py, node, way, "deselects", [write.value])
