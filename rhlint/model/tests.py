"""What a reader says about tests and source code. Nothing here depends on a language."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from rhlint.place import Place

# Code as tokens, without layout or comments. A literal is one token, and a string is in quotes.
Code = tuple[str, ...]
# In the subject of a check on each item of something, it stands before what is gone through.
EACH = "<each>"
IDLE = "has nothing left to run"  # the effect of an empty body


class Strength(IntEnum):
    """How much a check pins down."""

    VAGUE = 1  # is true, is not null, has a type, differs from, is greater than
    PARTIAL = 2  # contains, matches, starts with, has a length, raises anything at all
    CLOSE = 3  # equal within a tolerance
    EXACT = 4  # equal, identical, is null, raises one particular error


@dataclass(frozen=True)
class Skip:
    """Something that keeps a test or a row from running, or from failing the run."""

    place: Place
    effect: str = "is skipped"  # completes "the test ...": "is expected to fail"
    condition: Code = ()  # empty if it always applies, also when its condition is always true
    is_likely: bool = False  # the condition holds on an ordinary machine, such as Linux
    is_placeholder: bool = False  # it stands for a test that is yet to be written, or a known bug


@dataclass(frozen=True)
class CannotFail:
    """Why a check cannot fail."""

    place: Place
    reason: str  # completes "the check ...": "is always true", "can never run"


class Guard(NamedTuple):
    """A condition, in the terms of the check that would assert it."""

    subject: Code
    relation: str = ""
    expected: Code = ()


@dataclass(frozen=True)
class Check:
    """One claim: `subject relation expected`.

    Local variables and a helper's parameters are replaced by what they stand for, so that the same
    claim reads the same however it is laid out. The subject is bare: `len(f(1)) == 3` has the
    subject `f(1)`, the relation "len ==" and partial strength.
    """

    place: Place
    subject: Code  # what is examined; for "raises", the code that must raise
    relation: str  # the same for all spellings of one comparison: "==", "in", "raises"
    expected: Code
    strength: Strength
    tolerance: tuple[float, ...] = ()  # as (relative, absolute); more is looser
    accepts: frozenset[str] = frozenset()  # alternatives that all pass, such as kinds of error
    guards: frozenset[Guard] = frozenset()  # the conditions under which it runs
    cannot_fail: CannotFail | None = None
    via: Place | None = None  # the call in the test, when the check stands in a helper


@dataclass(frozen=True)
class Row:
    """One case of a table-driven test."""

    place: Place
    values: Mapping[str, Code]  # by the one token that stands for the value in the test's checks
    skips: tuple[Skip, ...] = ()


@dataclass(frozen=True, eq=False)
class Step:
    """A statement that a test, its helpers or its set-up run on the way to a check."""

    place: Place
    code: Code  # with variables replaced, as in a check
    has_effect: bool  # false if only its value counts, wherever that is worked out
    position: int  # how many of the test's checks come before it
    verb: str = ""  # the function or method that it calls, or "=", "return", or "for" (its cases)
    target: Code = ()  # what it calls the method of, or assigns to
    guards: frozenset[Guard] = frozenset()
    is_foreign: bool = False  # it works a library or a mock, and not the code under test
    is_patch: bool = False  # it puts a value or a function of its own into the code under test
    is_canned: bool = False  # it has a function of the code under test give a fixed number


class Conduct(NamedTuple):
    """What a test does besides checking."""

    steps: Sequence[Step] = ()  # in the order in which they run
    variables: frozenset[str] = frozenset()  # the names that the tests' own code chose


@dataclass(frozen=True, eq=False)
class Test:
    name: str  # within its file, with the enclosing classes or groups, joined by dots
    runner_id: str  # `tests/test_cart.py::TestCart::test_total`
    place: Place
    body: Code  # without its name; tells a renamed test from a new one
    checks: tuple[Check, ...]  # with those of its helpers and fixtures
    uses: frozenset[str]  # each name that it, its helpers and its fixtures mention
    tables: tuple[tuple[Row, ...], ...] = ()
    skips: tuple[Skip, ...] = ()  # with those of its groups and its file
    focus: Place | None = None  # an `.only` on it or its group, which silences the other tests
    is_whole: bool = True  # false when only a hunk of it is at hand
    read_conduct: Callable[[], Conduct] = field(default=Conduct, repr=False)

    @cached_property
    def conduct(self) -> Conduct:
        return self.read_conduct()

    @cached_property
    def by_subject(self) -> Mapping[Code, list[Check]]:
        """The checks that can fail."""
        found: dict[Code, list[Check]] = {}
        for check in self.checks:
            if not check.cannot_fail:
                found.setdefault(check.subject, []).append(check)
        return found


@dataclass(frozen=True, eq=False)
class Definition:
    """A function, method, type header or top-level statement of the code under test."""

    names: frozenset[str]  # what its users call it; none for a statement that binds nothing
    owner: str  # the class or type that it belongs to, if any
    text: str  # as written
    uses: frozenset[str]  # each name that it mentions
    # Equal for code that surely does the same. Asked for only when `text` has changed.
    meaning: Callable[[], str] = field(repr=False)
    # It can run without being named: a constructor, an operator, a registered handler.
    is_implicit: bool = False

    @property
    def handles(self) -> frozenset[str]:
        """The names through which other code sets it going."""
        if not self.is_implicit:
            return self.names
        return self.names | {self.owner} if self.owner else frozenset()


def silencer(test: Test) -> Skip | None:
    """What keeps the test from ever failing a run."""
    return next((skip for skip in test.skips if not skip.condition), None)


def is_skipped(test: Test) -> bool:
    """Whether it is written as a test and switched off, unlike a function that no runner finds."""
    effects = {skip.effect for skip in test.skips if not skip.condition}
    return bool(effects) and effects <= {
        "is skipped",
        "is ignored",
        "is expected to fail",
        "is disabled",
        IDLE,
    }
