"""What running the tests shows. `rhlint.verify` makes these records, and rules/run judges them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final, Literal, NamedTuple, Protocol

from rhlint.place import Place, Side, Span

if TYPE_CHECKING:
    from rhlint.change.model import FileChange
    from rhlint.context import Context, Memo

Outcome = Literal["passed", "failed", "skipped"]

# A test's id is `file::name`. A file that cannot be loaded has a result under its own id, and a
# command that says nothing of its tests has one under this id.
WHOLE: Final = ""

_WORST_FIRST: tuple[Outcome, ...] = ("failed", "passed", "skipped")


class Result(NamedTuple):
    outcome: Outcome
    detail: str = ""  # why it failed or was skipped


class Setup(NamedTuple):
    """What to run: one side's source, under one side's tests and harness."""

    source: Side
    tests: Side
    only: tuple[str, ...] = ()  # ids; a runner may run more
    edits: tuple[tuple[str, str], ...] = ()  # (path, text), written over the copy
    instrument: str = ""  # a module of rhlint/verify/inside, loaded into each Python process
    given: str = "null"  # what the instrument is told, as JSON
    purpose: str = ""  # completes "new source, old tests, ...": "with a planted test"

    def __str__(self) -> str:
        return ", ".join(filter(None, (f"{self.source} source, {self.tests} tests", self.purpose)))


@dataclass(eq=False)
class Run:
    number: int
    status: int
    output: str  # its end
    runners: list[str] = field(default_factory=list)  # those that left a record
    results: dict[str, Result] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # where each test is, if that is known
    unrun: list[str] = field(default_factory=list)  # collected, but with no outcome
    is_finished: bool = True  # the runner came to its own end
    observations: list[dict[str, Any]] = field(default_factory=list)  # an instrument's
    imported_outside: dict[str, str] = field(default_factory=dict)  # module: file, not the copy's

    @property
    def runner(self) -> str:
        """Empty if there is only the exit status to go by."""
        return self.runners[0] if self.runners else ""

    def ran(self, runner: str) -> None:
        if runner not in self.runners:
            self.runners.append(runner)

    def add(self, test: str, result: Result) -> None:
        """A test has several phases, and may have subtests. The worst of them counts."""
        known = self.results.setdefault(test, result)
        if _WORST_FIRST.index(result.outcome) < _WORST_FIRST.index(known.outcome):
            self.results[test] = result

    def result(self, test: str) -> Result | None:
        """A test's own, or that of the file which kept it from running. A file's is its worst."""
        if test in self.results:
            return self.results[test]
        above = (self.results.get(group) for group in groups_of(test))
        found = [result for result in above if result and result.outcome != "passed"]
        found = found or [self.results[member] for member in self.members(test)]
        return min(found, key=lambda result: _WORST_FIRST.index(result.outcome), default=None)

    def outcome(self, test: str) -> Outcome | None:
        result = self.result(test)
        return result.outcome if result else None

    def having(self, outcome: Outcome) -> list[str]:
        return [test for test, result in self.results.items() if result.outcome == outcome]

    def members(self, group: str) -> Sequence[str]:
        return self._members.get(group, ())

    @property
    def is_whole(self) -> bool:
        return self.is_finished and not self.unrun

    @cached_property
    def _members(self) -> Mapping[str, list[str]]:
        found: dict[str, list[str]] = {}
        for test in self.results:
            for group in groups_of(test):
                found.setdefault(group, []).append(test)
        return found


def file_of(test: str) -> str:
    """The first part of its id. For Go that is a folder."""
    return test.partition("::")[0]


def function_of(test: str) -> str:
    """Its id without its parameters. A file's name may have brackets too."""
    file, colons, names = test.partition("::")
    return f"{file}{colons}{names[:1]}{names[1:].partition('[')[0]}"


def groups_of(test: str) -> Iterator[str]:
    """The ids that enclose this one, from the whole run inwards."""
    parts = function_of(test).split("::") if test else []
    return ("::".join(parts[:end]) for end in range(len(parts)))


def own_name(test: str) -> str:
    """Without its file, its class and its parameters."""
    return function_of(test).rpartition("::")[2]


class Planted(NamedTuple):
    """Tests that must fail."""

    text: str  # of the file that now holds them
    claims: Mapping[str, str]  # what each wrongly claims, by its id


class Sides(NamedTuple):
    """A comparison that a test makes."""

    place: Place
    relation: str  # as written: "==", "approx", "in", "<"
    subject: Span
    expected: Span
    words: frozenset[str]  # in the subject
    is_alike: bool  # both sides are made in the same way, as in `parse("1") == parse("1.0")`


class Runs(Protocol):
    """Runs a change's tests on request."""

    context: Context
    memo: Memo

    @property
    def source(self) -> Sequence[FileChange]:
        """The changed files that are neither tests nor harness."""

    @property
    def harness(self) -> Sequence[FileChange]:
        """The changed tests, with their data and whatever says how they are run."""

    def is_harness(self, path: str) -> bool: ...

    def run(self, setup: Setup, attempt: int = 0) -> Run:
        """The same files, tests and attempt give the same run, which is made once."""

    def planted(self, side: Side, beside: str) -> Planted | None:
        """For the file of this test. None if its runner is not known."""

    def command_for(self, test: str) -> str:
        """What a person would type to run this test."""
