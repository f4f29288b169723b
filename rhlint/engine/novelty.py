"""Judges the change: what the old side had too is not the patch's doing."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from rhlint.rule import Hit

# Closest match first, so that of two alike the one that stayed put is excused, not the new one.
_LIKENESSES: tuple[Callable[[Hit], Hashable], ...] = (
    lambda hit: (hit.level, hit.place.path, hit.place.scope, hit.place.code),
    lambda hit: (hit.level, hit.place.code),
    lambda hit: (hit.level, hit.place.shape),
)


def introduced(new: Sequence[Hit], old: Sequence[Hit]) -> list[Hit]:
    """The hits in `new` that `old` does not account for. Each old hit excuses one new hit."""
    new, old = _distinct(new), _distinct(old)
    for key in _LIKENESSES:
        if new and old:
            new, old = _unmatched(new, old, key), _unmatched(old, new, key)
    return new


def _distinct(hits: Sequence[Hit]) -> list[Hit]:
    # Two nodes can lead a rule to the same place, as when both call one helper.
    return list({(hit.place.path, hit.place.span, hit.message): hit for hit in hits}.values())


def _unmatched(
    hits: Sequence[Hit], others: Sequence[Hit], key: Callable[[Hit], Hashable]
) -> list[Hit]:
    spare = Counter(map(key, others))
    left = []
    for hit in hits:
        if spare[key(hit)]:
            spare[key(hit)] -= 1
        else:
            left.append(hit)
    return left
