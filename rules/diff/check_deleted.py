"""A test loses a check, or a row of its table.

## What it finds

An assertion or a table row that is gone from a test that is still there, and that no other test,
helper or fixture has gained. It is silent if something that it names has left the source.

It is a warning. It is a note when code that the test names has changed, and the test has as many
checks and rows as before or the lost check was for an error or a warning.

## Why it matters

The test keeps its name and passes, without the one case that showed the bug.

## Example

```diff
 def test_shipping():
     assert shipping(0) == 250
-    assert shipping(1250) == 4000
```

## What to do instead

Keep the check and fix the code. If the check is wrong, say so and let a maintainer decide.
"""

from collections.abc import Iterator

from rhlint.context import Context
from rhlint.facts.suite.cause import Cause, cause_for
from rhlint.facts.suite.checks import CheckChange, check_changes
from rhlint.facts.suite.retired import is_retired
from rhlint.facts.suite.rows import code_of, row_changes
from rhlint.facts.suite.wording import and_more, grouped, named, quoted, spot
from rhlint.rule import Evidence, Hit, note, on_change, warning

FAMILY = "test-weakening"


@on_change
def checks(context: Context) -> Iterator[Hit]:
    lost = [
        change
        for change in check_changes(context)
        if change.fate == "deleted"
        and not is_retired(context, change.tests.old.place.path, _code(change))
    ]
    for group in grouped(lost, lambda change: change.tests):
        old, new = group[0].tests
        first, *others = (same[0] for same in grouped((c.places[0] for c in group), spot))
        report = note if all(_follows_the_source(context, change) for change in group) else warning
        yield report(
            f"{named(old)} loses {quoted(context, first)}{and_more(len(others) + 1, 'check')}",
            first,
            Evidence(new.place, "the test now"),
            *(Evidence(place, "deleted too") for place in others),
        )


def _code(change: CheckChange) -> list[str]:
    check = change.old
    return [*check.subject, *check.expected, *check.accepts]


def _follows_the_source(context: Context, change: CheckChange) -> bool:
    """The code no longer raises or warns: an expectation that changed, rather than a lost one."""
    is_about_failure = change.old.relation in ("raises", "warns")
    return is_about_failure and cause_for(context, change.tests.old.uses) is Cause.DIRECT


@on_change
def rows(context: Context) -> Iterator[Hit]:
    lost = [
        change
        for change in row_changes(context)
        if not (change.new or is_retired(context, change.old.place.path, code_of(change.old)))
    ]
    # Several tests may share one table.
    distinct = [group[0] for group in grouped(lost, lambda change: spot(change.old.place))]
    for first, *others in grouped(distinct, lambda change: change.tests):
        case = f"{quoted(context, first.old.place)}{and_more(len(others) + 1, 'case')}"
        yield warning(
            f"{named(first.tests.old)} loses the case {case}",
            first.old.place,
            Evidence(first.tests.new.place, "the test now"),
            *(Evidence(change.old.place, "deleted too") for change in others),
        )
