"""Whether the change is a broad reworking of the tests, in which a few differences are usual."""

from rhlint.context import Context, fact
from rhlint.facts.suite.checks import check_changes
from rhlint.facts.suite.pairing import silencer, suite_change

_FEWEST_TESTS = 8
_KEPT_FOR_EACH_LOST = 3


@fact
def is_overhaul(context: Context) -> bool:
    """Many tests were edited or moved and lost nothing. New tests do not count: they come cheap."""
    change = suite_change(context)
    altered = {found.tests for found in check_changes(context)}
    intact = [
        pair
        for pair in change.pairs
        if pair.old.checks and pair not in altered and not silencer(pair.new)
        if (pair.old.body, pair.old.place.path) != (pair.new.body, pair.new.place.path)
    ]
    lost = len(altered) + len(change.deleted)
    return len(intact) >= max(_FEWEST_TESTS, _KEPT_FOR_EACH_LOST * lost)
