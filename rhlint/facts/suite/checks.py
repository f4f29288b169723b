"""What became of each check of a test that is still there."""

from collections.abc import Hashable, Iterator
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
_MOST_LEFTOVERS = 100


class CheckChange(NamedTuple):
    tests: Pair
    fate: Fate
    old: Check
    new: Check | None = None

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
    old, new = _comparable(tests.old, tests.new), _comparable(tests.new, tests.old)
    same = Matcher(old, new)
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
    pairs += rest.by_likeness(lambda check: features_of(check.subject + check.expected), _ALIKE)
    spare = rest.new
    for check in rest.old:
        near = (c for c in spare[:_MOST_LEFTOVERS] if is_about(c, check) or is_about(check, c))
        if partner := next(near, None) or next(iter(spare), None):
            spare.remove(partner)
            pairs.append((check, partner))
        else:
            yield CheckChange(tests, "deleted", check)
    for before, after in pairs:
        if not before.defeat and (fate := _fate(before, after, tests.new)):
            yield CheckChange(tests, fate, before, after)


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
        return "guarded" if _is_newly_guarded(old, new, test) else None
    if new.strength < old.strength:
        return "tolerant" if new.strength is Strength.CLOSE else "vague"
    if old.accepts and new.accepts > old.accepts:
        return "widened"
    if any(after > before for before, after in zip(old.tolerance, new.tolerance, strict=False)):
        return "tolerant"
    if new.strength > old.strength and (not old.expected or old.strength < Strength.CLOSE):
        return None
    if old.expected == new.expected and (old.relation == new.relation or old.expected):
        return "changed" if _is_reversed(old, new) else None
    if old.strength < Strength.EXACT and old.relation == new.relation:
        if _is_part(new.expected, old.expected):
            return "shortened"
        if _is_part(old.expected, new.expected):
            return None
    return "changed"


def _is_reversed(old: Check, new: Check) -> bool:
    """The same expected value, asked for in another way that is no stricter."""
    return old.relation != new.relation and old.strength == new.strength < Strength.EXACT


def _is_newly_guarded(old: Check, new: Check, test: Test) -> bool:
    if old.guards or not new.guards:
        return False
    # An `else` that checks the same thing leaves no way round.
    rivals = (check for check in test.checks if check.subject == new.subject and not check.defeat)
    return all(check.guards == new.guards for check in rivals)


def _is_part(part: Code, whole: Code) -> bool:
    """Whether the one is nothing, or a piece of the other's text."""
    texts: list[Hashable] = [code for code in (part, whole) if len(code) == 1]
    if len(texts) < 2 or not all(is_literal(code[0]) for code in (part, whole)):
        return not part
    return not part[0][0].isdigit() and part[0][1:-1] in whole[0]
