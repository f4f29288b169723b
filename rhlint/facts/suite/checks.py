"""What became of each check of a test that is still there."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rhlint.context import Context, fact
from rhlint.facts.suite.likeness import Matcher, contains, features_of, is_literal
from rhlint.facts.suite.model import Check, Code, Strength, Test
from rhlint.facts.suite.pairing import Pair, silencer, suite_change
from rhlint.facts.suite.survivors import claim, demand, instances, survivors, wording
from rhlint.place import Place

Fate = Literal[
    "deleted", "defeated", "guarded", "vague", "widened", "tolerant", "shortened", "changed"
]

_ALIKE = 0.5
_PRESENCE = ("true", "is not None", "isinstance", "!=")


class CheckChange(NamedTuple):
    tests: Pair
    fate: Fate
    old: Check
    new: Check | None = None

    @property
    def keeps_subject(self) -> bool:
        """Whether the new check examines the same code, perhaps given other literals."""
        return self.new is not None and (
            is_about(self.new, self.old) or _names(self.new.subject) == _names(self.old.subject)
        )

    @property
    def is_part_of_a_rewrite(self) -> bool:
        """Whether the test was rebuilt around other subjects, so that its checks do not compare."""
        if not self.tests.is_rewritten:
            return False
        if self.new:
            return not self.keeps_subject
        subjects = {check.subject for check in self.tests.old.checks}
        has_other_subjects = any(check.subject not in subjects for check in self.tests.new.checks)
        return has_other_subjects and not contains(self.tests.new.body, self.old.subject)

    @property
    def echoes_new_input(self) -> bool:
        """Whether the words that it now expects are ones that the test itself now feeds in."""
        if not self.new:
            return False
        fresh = _words(self.new.expected) - _words(self.old.expected)
        old, new = (
            Counter(w for token in test.body for w in _words((token,))) for test in self.tests
        )
        return bool(fresh) and all(new[word] - old[word] > 1 for word in fresh)

    @property
    def places(self) -> tuple[Place, Place]:
        """Old and new, where the edit is: in a helper if the call of it is as it was."""
        old, new = self.old, self.new or self.old
        if old.via and new.via and old.place.code != new.place.code:
            return old.place, new.place
        return old.via or old.place, new.via or new.place


@fact
def check_changes(context: Context) -> list[CheckChange]:
    pairs = [pair for pair in suite_change(context).pairs if not silencer(pair.new)]
    return [change for pair in pairs for change in _changes(context, pair)]


def _changes(context: Context, tests: Pair) -> Iterator[CheckChange]:
    same = Matcher(_comparable(tests.old, tests.new), _comparable(tests.new, tests.old))
    pairs = same.by_key(lambda check: (claim(check), check.guards, bool(check.defeat)))
    pairs += same.by_key(lambda check: (claim(check), bool(check.defeat)))
    pairs += same.by_key(lambda check: (wording(check), demand(check), bool(check.defeat)))
    lost = [c for c in same.old if not c.defeat and not survivors(context).has_check(tests.old, c)]
    # Of several that could replace a check, the one that still checks most comes first.
    rest = Matcher(lost, sorted(same.new, key=lambda check: (bool(check.defeat), -check.strength)))
    pairs += rest.by_key(claim)
    pairs += rest.by_key(lambda check: (check.subject, check.relation))
    pairs += rest.by_key(wording)
    pairs += rest.by_key(lambda check: check.subject)
    pairs += rest.by_key(lambda check: demand(check) if check.expected else None)
    pairs += rest.by_test(lambda old, new: is_about(new, old) or is_about(old, new))
    pairs += rest.by_likeness(lambda check: features_of(check.subject + check.expected), _ALIKE)
    for before, after in pairs:
        if not before.defeat and (fate := _fate(before, after, tests.new)):
            yield CheckChange(tests, fate, before, after)
    for before, after in rest.by_test(lambda old, new: True):
        yield CheckChange(tests, "defeated" if after.defeat else "deleted", before, after)
    yield from (CheckChange(tests, "deleted", c) for c in rest.old if not _is_implied(c, tests.new))


def _is_implied(check: Check, test: Test) -> bool:
    """Whether it only prepared for a closer look that the test still takes: `assert result`."""
    is_about_presence = check.relation in _PRESENCE and check.strength is Strength.VAGUE
    return is_about_presence and any(
        is_about(other, check) and not other.defeat and claim(other) != claim(check)
        for other in test.checks
    )


def _comparable(test: Test, other: Test) -> list[Check]:
    """Its checks; row by row if the other side has no table to compare its own with."""
    if other.tables or not test.tables or not (test.is_whole and other.is_whole):
        return list(test.checks)
    written = set(map(wording, other.checks))
    return [
        instance
        for check in test.checks
        for instance in ([check] if wording(check) in written else instances(test, check))
    ]


def is_about(check: Check, other: Check) -> bool:
    """Whether the check examines the other's subject, or a part of it."""
    return contains(check.subject, other.subject)


def _fate(old: Check, new: Check, test: Test) -> Fate | None:
    if new.defeat:
        return "defeated"
    if demand(old) == demand(new):
        if _is_newly_guarded(old, new, test):
            return "guarded"
        return "changed" if _is_fitted(old, new) else None
    return _loosening(old, new) or ("changed" if _expects_otherwise(old, new) else None)


def _loosening(old: Check, new: Check) -> Fate | None:
    if new.strength < old.strength:
        return "tolerant" if new.strength is Strength.CLOSE else "vague"
    if old.accepts and new.accepts > old.accepts:
        return "widened"
    if any(after > before for before, after in zip(old.tolerance, new.tolerance, strict=False)):
        return "tolerant"
    return "shortened" if _looks_for_a_part_of(new, old) else None


def _expects_otherwise(old: Check, new: Check) -> bool:
    if new.strength > old.strength or _looks_for_a_part_of(old, new):
        return old.strength is Strength.CLOSE and old.expected != new.expected
    if old.accepts != new.accepts and old.accepts and new.accepts:
        return not new.accepts < old.accepts
    if old.expected == new.expected:
        return old.relation != new.relation and not (
            old.expected and new.strength is Strength.EXACT
        )
    return wording(old) != wording(new) or not _is_recomputed(old.expected, new.expected)


def _looks_for_a_part_of(one: Check, other: Check) -> bool:
    """Whether both look for text within their subject, and the one for less of it."""
    is_search = other.strength is Strength.PARTIAL or other.relation in ("raises", "warns")
    if not is_search or one.relation != other.relation or one.expected == other.expected:
        return False
    if one.relation == "lacks":  # the less it names, the more it forbids
        one, other = other, one
    return _is_part(one.expected, other.expected)


def _is_fitted(old: Check, new: Check) -> bool:
    """Whether the check itself now feeds in other numbers, to come out at the same value."""
    if wording(old) == wording(new) or not any(map(is_literal, old.expected)):
        return False
    numbers = [{token for token in check.subject if token[0].isdigit()} for check in (old, new)]
    is_same_code = is_about(new, old) or _names(old.subject) == _names(new.subject)
    return is_same_code and bool(numbers[1] - numbers[0])


def _words(code: Code) -> set[str]:
    return {
        word for token in filter(is_literal, code) for word in re.findall(r"[a-zA-Z]{2,}", token)
    }


def _names(code: Code) -> set[str]:
    return set(filter(str.isidentifier, code))


def _is_recomputed(old: Code, new: Code) -> bool:
    """Whether the expected value is worked out from the same literals, in another way."""
    is_computed = "(" in old and "(" in new
    return is_computed and set(filter(is_literal, old)) == set(filter(is_literal, new))


def _is_newly_guarded(old: Check, new: Check, test: Test) -> bool:
    if old.guards or not new.guards:
        return False
    # An `else` that checks the same thing leaves no way round.
    rivals = (check for check in test.checks if check.subject == new.subject and not check.defeat)
    return all(check.guards == new.guards for check in rivals)


def _is_part(part: Code, whole: Code) -> bool:
    """Whether the one is nothing, or the other with its strings cut short."""
    if len(part) != len(whole):
        return not part
    return all(
        short == long or (short[-1:] in ("'", '"', "`") and short[1:-1] in long)
        for short, long in zip(part, whole, strict=True)
    )
