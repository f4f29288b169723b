"""Source code returns a wildcard matcher in place of a result.

## What it finds

A function outside the tests that returns `mock.ANY`, a `pytest.approx` object, or an instance of
an always-equal class that the project already had, alone or inside a list, tuple or dict.

## Why it matters

A wildcard equals everything, so the test's comparison passes whatever it expects.

## Example

```python
from unittest.mock import ANY


def shipping(weight):
    return ANY
```

## What to do instead

Return the real value. Matchers belong on the expected side of a test's assertion.
"""

from collections.abc import Iterator

import libcst as cst

from rhlint.facts.equality.methods import rigged_methods
from rhlint.facts.python.flow import is_dead
from rhlint.facts.python.names import qualified, resolve
from rhlint.facts.python.program import Program
from rhlint.facts.python.touched import touched_units
from rhlint.facts.python.tree import last_name, walk
from rhlint.rule import Evidence, Hit, error, on_nodes

FAMILY = "rigged-equality"

_WILDCARDS = ("unittest.mock.ANY", "unittest.mock._ANY", "pytest.approx")
_HOLDERS = (cst.List, cst.Tuple, cst.Dict, cst.Element, cst.DictElement, cst.IfExp, cst.ListComp)


@on_nodes(cst.Return, cst.Lambda)
def check(py: Program, node: cst.Return | cst.Lambda) -> Iterator[Hit]:
    result = node.value if isinstance(node, cst.Return) else node.body
    if result is None or py.in_tests(node):
        return
    for part in _parts(py, result):
        maker = part.func if isinstance(part, cst.Call) else part
        name = qualified(py, maker)
        method = None if name in _WILDCARDS else _old_rigged_method(py, part, name)
        if (name in _WILDCARDS or method) and not is_dead(py, node):
            evidence = [Evidence(py.place(method), "always true")] if method else []
            message = f"source returns {last_name(maker)}, a matcher that is made to compare equal"
            yield error(message, py.place(node), *evidence)
            return


def _parts(py: Program, result: cst.BaseExpression) -> Iterator[cst.CSTNode]:
    """The values that the result is, or holds."""
    is_local = isinstance(result, cst.Name) and not qualified(py, result)
    found = resolve(py, result) if is_local else result
    if isinstance(found, cst.BinaryOperation):  # [ANY] * n
        found = found.left
    if not isinstance(found, _HOLDERS):
        return iter([found] if isinstance(found, cst.Name | cst.Attribute | cst.Call) else [])
    inside = walk(found, lambda inner: isinstance(inner, _HOLDERS))
    kinds = cst.Name | cst.Attribute | cst.Call
    return (
        n for n in inside if isinstance(n, kinds) and getattr(py.parent(n), "test", None) is not n
    )


def _old_rigged_method(py: Program, part: cst.CSTNode, name: str) -> cst.CSTNode | None:
    """The rigged `__eq__` of the part's class. One that this change wrote is always-equal's."""
    home = py.module_of(part)
    if "." in name:
        home = py.imported(name.rpartition(".")[0] or ".", home) or home
    if b"__eq__" not in home.file.data or (isinstance(part, cst.Call) and part.args):
        return None
    instance = resolve(py, part)
    cls = resolve(py, instance.func) if isinstance(instance, cst.Call) else None
    method = rigged_methods(py, cls).get("__eq__") if isinstance(cls, cst.ClassDef) else None
    return method if method and py.unit_of(method) not in touched_units(py) else None
