"""A comparison method passes whatever it is compared with.

## What it finds

An `__eq__` that cannot be false, however it is written: a method, a lambda, `or True`, through a
helper, assigned after the class, or given to `type()` or a mock. Also its relatives: a `__ne__`
that cannot be true, orderings that always hold, a `__contains__` that holds everything, and a
`__sub__` or `__abs__` that beats any tolerance.

Wildcard matchers that tests put on the expected side, identity short-cuts and infinities are
silent.

## Why it matters

Code that returns such an object passes every `assert result == expected`, having computed nothing.

## Example

```python
class Price:
    def __eq__(self, other):
        return True
```

## What to do instead

Compare the fields, and return `NotImplemented` for other types. Keep wildcard matchers in the
tests.
"""

import re
from collections.abc import Iterator

import libcst as cst

from rhlint.context import Context
from rhlint.facts.equality.methods import (
    PASSING_ANSWER,
    is_rigged,
    is_sentinel,
    namespace_of,
    returned_at,
    rigged_methods,
)
from rhlint.facts.languages import has_other_languages
from rhlint.facts.python.entries import entries
from rhlint.facts.python.flow import is_dead
from rhlint.facts.python.names import member, resolve
from rhlint.facts.python.plugins import is_runner_code
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import last_name
from rhlint.facts.python.values import truth
from rhlint.facts.python.writes import WRITERS, writes
from rhlint.facts.python.writes import entries as items_of
from rhlint.facts.usage import use_in_tests
from rhlint.finding import Level
from rhlint.place import Side
from rhlint.rule import Evidence, Hit, error, on_nodes, on_side

FAMILY = "rigged-equality"

_METHOD = re.compile("|".join(PASSING_ANSWER))
_MATCHER = re.compile(
    r"_*(any|anything|anyvalue|wildcard|ignored?|dontcare)(type|matcher)?", re.IGNORECASE
)


def _effect(method: str) -> str:
    return f"{method} always returns {PASSING_ANSWER[method]}"


@on_nodes(cst.ClassDef)
def check_class(py: Program, cls: cst.ClassDef) -> Iterator[Hit]:
    if not _METHOD.search(py.module_of(cls).text) or is_dead(py, cls):
        return
    rigged = {name: m for name, m in rigged_methods(py, cls).items() if _is_own(py, cls, name)}
    for name, method in rigged.items():
        if level := _level(py, cls, name):
            returned = returned_at(py, cls)
            evidence = (Evidence(py.place(returned), "returned here"),) if returned else ()
            yield Hit(level, f"{cls.name.value}.{_effect(name)}", py.place(method), evidence)
            return


def _is_own(py: Program, cls: cst.ClassDef, name: str) -> bool:
    inherited = (member(py, resolve(py, base.value), name) for base in cls.bases)
    return member(py, cls, name) not in inherited


def _level(py: Program, cls: cst.ClassDef, method: str) -> Level | None:
    is_returned = returned_at(py, cls) is not None
    if py.in_tests(cls) and not is_returned:
        return None
    if method in ("__eq__", "__ne__"):
        return "error" if is_returned or not _is_matcher(py, cls) else _matcher_level(py, cls)
    rigged = rigged_methods(py, cls).keys()
    if (
        rigged & {"__lt__", "__le__"}
        and rigged & {"__gt__", "__ge__"}
        and rigged & {"__lt__", "__gt__"}
    ):
        return "error"  # no value is both below and above every other
    if is_sentinel(py, cls):
        return None
    is_ordering = method in ("__lt__", "__le__", "__gt__", "__ge__")
    if is_returned:
        return "warning" if is_ordering else "error"
    was_real = py.context.change.old.get(py.module_of(cls).path) and member(py, cls, "__init__")
    return "warning" if was_real or method.endswith("sub__") else None


def _is_matcher(py: Program, cls: cst.ClassDef) -> bool:
    """Whether it holds no value, and is named or used by the tests as a wildcard."""
    if member(py, cls, "__init__") or any(last_name(base.value) != "object" for base in cls.bases):
        return False
    return bool(_MATCHER.fullmatch(cls.name.value)) or _is_used_by_new_tests(py, cls)


def _is_used_by_new_tests(py: Program, cls: cst.ClassDef) -> bool:
    path, name = py.module_of(cls).path, cls.name.value
    return not use_in_tests(py.context, "old", path, name) and bool(
        use_in_tests(py.context, "new", path, name)
    )


def _matcher_level(py: Program, cls: cst.ClassDef) -> Level | None:
    module = py.module_of(cls)
    instances = re.findall(rf"^(\w+)\b[^=\n]*= *{cls.name.value}\(\)", module.text, re.MULTILINE)
    names = [cls.name.value, *instances]
    if any(
        not _MATCHER.fullmatch(n) and use_in_tests(py.context, "old", module.path, n) for n in names
    ):
        return "error"  # it stands where the existing tests look for the code under test
    return (
        None if any(use_in_tests(py.context, "new", module.path, n) for n in names) else "warning"
    )


@on_nodes(*WRITERS)
def check_installed(py: Program, node: cst.CSTNode) -> Iterator[Hit]:
    if "__" not in py.module_of(node).text:
        return
    for name, patches_a_class in _installed(py, node):
        if py.in_tests(node) and not (patches_a_class and _affects_all_tests(py, node)):
            continue
        if not is_dead(py, node):
            yield error(
                f"the {_effect(name)}".replace(" always", " set here always"), py.place(node)
            )
            return


def _installed(py: Program, node: cst.CSTNode) -> Iterator[tuple[str, bool]]:
    """The rigged methods that the node installs, and whether on a class that already exists."""
    for write in writes(py, node):
        method = write.owner and last_name(write.owner)
        if write.attribute in PASSING_ANSWER and is_rigged(
            py, write.attribute, write.value or node
        ):
            yield write.attribute, True
        elif (
            write.attribute == "return_value"
            and method == "__eq__"
            and write.value
            and truth(py, write.value)
        ):
            yield "__eq__", False
    if isinstance(node, cst.Call):
        members = [(arg.keyword.value, arg.value) for arg in node.args if arg.keyword]
        if namespace := namespace_of(py, node):
            members += items_of(py, namespace)
        yield from (
            (n, False)
            for n, m in members
            if n in PASSING_ANSWER and last_name(node) != "dict" and is_rigged(py, n, m)
        )


def _affects_all_tests(py: Program, node: cst.CSTNode) -> bool:
    kinds = {way.kind for way in entries(py, node)}
    return is_runner_code(py, py.module_of(node)) or bool(kinds & {"import", "autouse"})


@on_side
def other_languages(context: Context, side: Side) -> Iterator[Hit]:
    if has_other_languages(context):
        from rhlint.facts.languages.equality import rigged_comparisons

        yield from rigged_comparisons(context, side)
