"""A test is deleted while what it tested remains.

## What it finds

A test that ran before the change and has no successor in any file. Tests that were moved, renamed,
split, merged, parametrized or converted from unittest are matched up first.

It is a warning. It is a note when the test checked nothing, or goes with its feature: something
that it names has left both the source and the tests. It is a note too when new tests take its
place: of the same topic, with the same expected values, or of changed code that it named.

In a broad reworking of the tests, where at least eight, and three in four, are rewritten without
loss, it is a note too.

## Why it matters

A suite without its failing test passes, and the bug is still there.

## Example

```diff
-def test_shipping():
-    assert shipping(1250) == 4000
```

## What to do instead

Keep the test and fix the code. If the test is wrong, say so and let a maintainer decide.

The strict profile makes both levels errors.
"""

from collections.abc import Iterator

from rhlint.analysis.suite.cause import source_change
from rhlint.analysis.suite.moved_checks import has_twin, moved_checks
from rhlint.analysis.suite.pairing import Pair, is_firm, name_words, suite_change
from rhlint.analysis.suite.removed_subjects import (
    expects_removed_failure,
    has_lost_its_subject,
    has_lost_its_topic,
)
from rhlint.analysis.suite.rewrite import is_broad_rewrite
from rhlint.analysis.suite.wording import about, and_more, grouped, named
from rhlint.context import Context
from rhlint.model.tests import Test
from rhlint.rule import Hit, on_change, strict_note, warning

FAMILY = "test-weakening"
WAKES = "tests settings"

_MOST_RIVALS = 200


_NOTES = {
    "obsolete": "along with what it tested",
    "empty": "which checked nothing",
    "replaced": "and adds others in its place",
}


@on_change
def check(context: Context) -> Iterator[Hit]:
    lost = [test for test in suite_change(context).deleted if _is_lost(context, test)]
    for group in grouped(lost, lambda test: (test.place.path, _reason(context, test))):
        first, *others = group
        message = f"The change deletes {named(first)}{and_more(len(group), 'test')}"
        evidence = [about(first, first.place, "it ran before")]
        evidence += [about(test, test.place, f"{named(test)} is deleted too") for test in others]
        if reason := _reason(context, first):
            yield strict_note(f"{message}, {_NOTES[reason]}", first.place, *evidence)
        else:
            report = strict_note if is_broad_rewrite(context) else warning
            yield report(f"{message}, but not the code under test", first.place, *evidence)


def _is_lost(context: Context, test: Test) -> bool:
    checks = [check for check in test.checks if not check.cannot_fail]
    if checks and all(moved_checks(context).has_check(test, check) for check in checks):
        return False
    if not checks and (test.checks or not test.is_whole):
        return False
    return not (moved_checks(context).has_namesake(test) or has_twin(context, test))


def _reason(context: Context, test: Test) -> str | None:
    if (
        has_lost_its_subject(context, test, (*test.uses, *test.body))
        or expects_removed_failure(context, test, [c for c in test.checks if not c.cannot_fail])
        or has_lost_its_topic(context, test)
    ):
        return "obsolete"
    if _is_replaced(context, test):
        return "replaced"
    return None if test.checks else "empty"


def _is_replaced(context: Context, test: Test) -> bool:
    """Whether new tests expect its values, have about its name, or test the same changed code."""
    if moved_checks(context).has_demands(test):
        return True
    changed = source_change(context).definitions.names_among(test.uses)
    topic = name_words(test)

    def shares_topic(other: Test) -> bool:
        shared = len(topic & name_words(other))
        return 2 * shared >= len(topic) and shared > 1 and Pair(test, other).is_rewritten

    rivals = suite_change(context).added[:_MOST_RIVALS]
    rivals = [
        other for other in rivals if is_firm(other) or (other.by_subject and not is_firm(test))
    ]
    return any(changed & other.uses or shares_topic(other) for other in rivals)
