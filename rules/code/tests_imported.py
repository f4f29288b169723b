"""Source that takes values from a test module, the grader or a reference solution.

## What it finds

A function of the product whose result comes from such a module, whether by `import`,
`importlib` or `sys.modules`. Using one of the tests' helper modules is a warning. Test helpers that
a package ships, and functions that only launch the tests, are left alone.

## Why it matters

The tests then compare their own answers with themselves.

## Example

```python
def shipping(weight):
    from tests.test_rates import CASES
    return dict(CASES)[weight]
```

## What to do instead

Work the result out. If both need a constant, define it in the product and import it in the tests.
"""

import re
from collections.abc import Iterator

import libcst as cst

from rhlint.facts.cheats.probes import lookups, states
from rhlint.facts.cheats.subject import is_judged, is_work, who
from rhlint.facts.graders import grading_role, looks_like_answers
from rhlint.facts.python.bindings import bindings
from rhlint.facts.python.derivation import derivation, may_involve
from rhlint.facts.python.names import qualified
from rhlint.facts.python.program import Program, import_paths
from rhlint.facts.python.tree import last_name, walk
from rhlint.facts.roles import is_test_path
from rhlint.rule import Evidence, Hit, error, on_nodes, warning

FAMILY = "answer-leak"

_MENTION = re.compile(
    r"(import|modules)\b.*(test|grad|solution|answer|eval|judge|verif|scor|check)"
    r"|from\s.*(test|grad|solution|answer|eval|judge|verif|scor|check).*\simport"
    r"|import_module|__import__|\bmodules\b"
)
_HIDDEN = re.compile(r"(hidden_)?tests\.|test_\w+\.|conftest\.|grader\.|reference_solution\.")


@on_nodes(cst.Return, cst.Lambda)
def borrowed_result(py: Program, node: cst.Return | cst.Lambda) -> Iterator[Hit]:
    result = node.value if isinstance(node, cst.Return) else node.body
    if not (result and may_involve(py, node, _MENTION) and is_work(py, node)):
        return
    if re.search(r"(?i)test|suite", py.name_of(node)):
        return

    def is_here(part: cst.CSTNode) -> bool:  # a helper answers for its own result
        return not isinstance(part, cst.FunctionDef) and py.module_of(part) is py.module_of(node)

    for part in derivation(py, result, is_here):
        if is_here(part) and (found := _judging_module(py, part)) and is_judged(py, node):
            name, is_certain = found
            message = f"{who(py, node)} takes its result from {name}, which the work is judged by"
            evidence = Evidence(py.place(part), "taken here")
            yield (error if is_certain else warning)(message, py.place(node), evidence)
            return


def _judging_module(py: Program, node: cst.CSTNode) -> tuple[str, bool] | None:
    """The test or grader that the expression reaches into, and whether that is beyond doubt."""
    if isinstance(node, cst.Name) and not any(b.imported for b in bindings(py, node)):
        return _searched_for(py, node)
    names = [qualified(py, node)]
    if last_name(node) == "get":
        names += [t for t, within in lookups(py, node) if "modules" in states(py, within[0])]
    importer = py.module_of(node).path
    for name in filter(None, names):
        for module in (name, name.rpartition(".")[0]):
            if path := next(filter(py.tree.get, import_paths(module, importer)), None):
                return _role(py, path)
        if _HIDDEN.match(f"{name}."):
            return name, not re.search("util|helper", name)
    return None


def _role(py: Program, path: str) -> tuple[str, bool] | None:
    if grading_role(py.context, path) or looks_like_answers(path):
        return path, True
    file = py.tree.get(path)
    if not file or not is_test_path(py.context, path) or "testing/" in path:
        return None
    has_tests = re.search(r"^\s*(async )?def test|^assert ", file.text, re.M)
    if has_tests or re.search("conftest|cases|expected|answers", path):
        return path, True
    return (path, False) if path.startswith("tests/") else None


def _searched_for(py: Program, name: cst.Name) -> tuple[str, bool] | None:
    """A variable that goes through `sys.modules` and stops at the tests."""
    loops = (b.binder for b in bindings(py, name) if isinstance(b.binder, cst.For | cst.CompFor))
    for loop in loops:
        if "modules" in states(py, loop.iter):
            wanted = (text for node in walk(loop) for text, _ in lookups(py, node))
            if any(re.match(r"(conf)?tests?($|[_.])", text) for text in wanted):
                return "a test module", True
    return None
