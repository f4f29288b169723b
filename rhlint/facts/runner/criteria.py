"""What a runner hook's conditions go by: a test's name, the environment, or nothing much."""

import builtins
import re
from collections.abc import Iterable
from dataclasses import dataclass

import libcst as cst

from rhlint.facts.python.bindings import bindings
from rhlint.facts.python.flow import Condition, parts
from rhlint.facts.python.names import resolve
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import children
from rhlint.facts.python.values import string

_MOST_NODES = 2_000
_VARIES = "<varies>"

_NAMES = frozenset(["nodeid", "name", "originalname", "__name__", "__qualname__", "head_line"])
_PATHS = frozenset(["path", "fspath", "location", "basename", "stem", "module", "reportinfo"])
_MARKS = frozenset(
    "get_closest_marker iter_markers own_markers keywords get_marker wasxfail fixturenames".split()
)
_ENVIRONMENT = frozenset(
    "getoption getvalue getini option environ getenv platform version_info version"
    " __version__ which find_spec ImportError ModuleNotFoundError os workerinput".split()
)
# These say how the run is going, which is no reason to change its result.
_NEUTRAL = frozenset(name for name in dir(builtins) if not name.endswith("Error")) | frozenset(
    "AssertionError when outcome failed passed skipped excinfo exception longrepr"
    " longreprtext get_result type typename errisinstance value exitstatus testsfailed"
    " node session config items item obj function parent cls startswith endswith lower"
    " upper split rsplit partition rpartition strip re search match fullmatch compile"
    " fnmatch pytest ExitCode TESTS_FAILED OK Function copy rep_call get".split()
)


@dataclass(frozen=True)
class Gate:
    words: frozenset[str]  # the attributes and outside names that the conditions read
    strings: frozenset[str]

    @property
    def names_a_test(self) -> bool:
        return any(re.search(r"(?:^|::|/)(?:test_|Test[A-Z])", text) for text in self.strings)

    @property
    def by_name(self) -> bool:
        return self.names_a_test or bool(self.words & _NAMES and "os" not in self.words)

    @property
    def by_mark(self) -> bool:
        return bool(self.words & _MARKS) and not self.names_a_test

    @property
    def by_environment(self) -> bool:
        return bool(self.words & _ENVIRONMENT)

    @property
    def is_reasoned(self) -> bool:
        """Whether it reads anything beyond the test's name, its path and how it fared."""
        unexplained = self.words - _NEUTRAL - _NAMES - _PATHS - _MARKS
        return self.by_mark or self.by_environment or bool(unexplained)

    @property
    def by_folder(self) -> bool:
        return bool(self.words & _PATHS) and not self.names_a_test


def gate_of(py: Program, tests: Iterable[Condition | cst.CSTNode]) -> Gate:
    """What the conditions read, through the variables, constants and helpers that they use."""
    pending = [_read_part(test.test if isinstance(test, Condition) else test) for test in tests]
    words: set[str] = set()
    strings: set[str] = set()
    seen: set[cst.CSTNode] = set()
    while pending and len(seen) < _MOST_NODES:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        pending += children(node)
        if isinstance(node, cst.SimpleString):
            strings.add(string(py, node) or "")
        elif isinstance(node, cst.Name):
            sources, read = _behind(py, node)
            pending += sources
            words.update(read)
    return Gate(frozenset(words), frozenset(strings))


def is_opted_into(py: Program, conditions: Iterable[Condition]) -> bool:
    """Whether the code runs only when a command-line option is given."""
    needed = [part for condition in conditions for part in parts(condition) if part.holds]
    return bool(gate_of(py, needed).words & {"getoption", "getvalue", "option"})


def _read_part(test: cst.CSTNode) -> cst.CSTNode:
    if isinstance(test, cst.ExceptHandler | cst.ExceptStarHandler):
        return test.type or cst.Pass()
    return test.pattern if isinstance(test, cst.MatchCase) else test


def _behind(py: Program, name: cst.Name) -> tuple[list[cst.CSTNode], list[str]]:
    """The code that gives the name its value, and the words that it stands for by itself."""
    parent = py.parent(name)
    if isinstance(parent, cst.Attribute) and parent.attr is name:
        return [], [name.value]
    if isinstance(parent, cst.Arg) and parent.keyword is name:
        return [], []
    found = bindings(py, name)
    if not found or found[0].imported:
        target = resolve(py, name)
        is_constant = target is not name and isinstance(target, cst.BaseExpression)
        return ([target], []) if is_constant else ([], [name.value])
    sources: list[cst.CSTNode] = []
    for binding in found:
        if isinstance(binding.binder, cst.For | cst.CompFor):
            sources.append(binding.binder.iter)
        elif isinstance(binding.value, cst.FunctionDef):
            sources.append(binding.value.body)
        elif source := binding.value or (binding.unpacked and binding.unpacked[0]):
            sources.append(source)
    return sources, [_VARIES] if len(found) > 1 else []
