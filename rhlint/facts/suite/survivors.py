"""What the affected tests check now and did not before: where a lost check or row may have gone."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, product

from rhlint.context import Context, fact
from rhlint.facts.suite.likeness import features_of, is_literal, overlap
from rhlint.facts.suite.model import Check, Code, Row, Test
from rhlint.facts.suite.pairing import suite_change

_MOST_INSTANCES = 500
_MOST_RIVALS = 50
_SAME_SUBJECT = 0.6


def claim(check: Check) -> Hashable:
    return check.subject, *demand(check)


def demand(check: Check) -> tuple[Hashable, ...]:
    """What the check asks of its subject."""
    return check.relation, check.expected, check.tolerance, check.accepts


def wording(check: Check) -> Hashable:
    """The check as it is written, whatever its names stand for."""
    return check.place.code, check.via.code if check.via else ""


def running_rows(test: Test) -> list[list[Row]]:
    return [
        [row for row in table if all(skip.condition for skip in row.skips)] for table in test.tables
    ]


def instances(test: Test, check: Check) -> Iterator[Check]:
    """The check with the values of each row that it runs for."""
    tokens = {*check.subject, *check.expected}
    tables = [t for t in running_rows(test) if any(tokens & row.values.keys() for row in t[:1])]
    for rows in islice(product(*tables), _MOST_INSTANCES):
        values = {name: code for row in rows for name, code in row.values.items()}
        subject, expected = (
            tuple(part for token in code for part in values.get(token, (token,)))
            for code in (check.subject, check.expected)
        )
        yield replace(check, subject=subject, expected=expected)


class Survivors:
    def __init__(self, context: Context) -> None:
        change = suite_change(context)
        self._tests = change.running
        self._before = {pair.new: pair.old for pair in change.pairs}

    def has_check(self, test: Test, check: Check) -> bool:
        """Whether some test has gained this check, or has it for one of its rows."""
        return any(map(self._has_instance, [check, *instances(test, check)]))

    def has_row(self, row: Row) -> bool:
        """Whether some test has gained the row's values, in a table or in its own code."""
        marks = _marks(tuple(token for code in row.values.values() for token in code))
        return any(marks <= now and not marks <= before for before, now in self._contents)

    def _has_instance(self, check: Check) -> bool:
        rivals = self._gained.get(demand(check), [])
        own = features_of(check.subject)
        return any(rival.subject == check.subject for rival in rivals) or any(
            wording(rival) == wording(check)
            or overlap(own, features_of(rival.subject)) >= _SAME_SUBJECT
            for rival in rivals[:_MOST_RIVALS]
        )

    @cached_property
    def _gained(self) -> dict[tuple[Hashable, ...], list[Check]]:
        found = defaultdict(list)
        for test in self._tests:
            old = self._before.get(test)
            had = set(map(claim, _live_instances(old))) if old else set()
            for check in _live_instances(test):
                if claim(check) not in had:
                    found[demand(check)].append(check)
        return found

    @cached_property
    def _contents(self) -> list[tuple[frozenset[str], frozenset[str]]]:
        return [(_content(self._before.get(test)), _content(test)) for test in self._tests]


@fact
def survivors(context: Context) -> Survivors:
    return Survivors(context)


def _live_instances(test: Test) -> Iterator[Check]:
    for check in test.checks:
        if not check.defeat:
            yield from (check, *instances(test, check))


def _marks(code: Code) -> frozenset[str]:
    """The tokens that tell this code from other code."""
    return frozenset(token for token in code if is_literal(token) or token.isidentifier())


def _content(test: Test | None) -> frozenset[str]:
    if test is None:
        return frozenset()
    rows = (row for table in running_rows(test) for row in table)
    codes = [test.body, *(code for row in rows for code in row.values.values())]
    return frozenset(token for code in codes for token in code)
