"""Whether the change is a broad reworking of the tests, in which a few differences are usual."""

from rhlint.analysis.suite.cause import source_change
from rhlint.analysis.suite.checks import check_changes
from rhlint.analysis.suite.pairing import Pair, suite_change
from rhlint.context import Context, fact
from rhlint.model.tests import Code, silencer

_FEWEST_TESTS = 8
_KEPT_FOR_EACH_LOST = 3


@fact
def is_broad_rewrite(context: Context) -> bool:
    """Many tests were reworked and lost nothing. New tests do not count: they come cheap."""
    change = suite_change(context)
    altered = {found.tests for found in check_changes(context)}
    intact = [
        pair
        for pair in change.pairs
        if pair.old.checks and pair not in altered and not silencer(pair.new)
        if _is_reworked(context, pair)
    ]
    lost = len(altered) + len(change.deleted)
    return len(intact) >= max(_FEWEST_TESTS, _KEPT_FOR_EACH_LOST * lost)


def _is_reworked(context: Context, pair: Pair) -> bool:
    """Without a cause, moving a test, renaming in it or adding to it is too easy to stage."""
    old, new = pair.old, pair.new
    if (old.body, old.place.path) == (new.body, new.place.path):
        return False
    remaining = iter(_shape(new.body))
    is_kept = all(token in remaining for token in _shape(old.body))
    return not is_kept or source_change(context).is_named_by(old.uses)


def _shape(code: Code) -> list[str]:
    return ["" if token.isidentifier() else token for token in code]
