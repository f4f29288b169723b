"""What one list has that another does not account for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import compress
from typing import TypeVar

from rhlint.place import SIDES, Side

Item = TypeVar("Item")


def leftover(
    items: Sequence[Item], others: Sequence[Item], *likenesses: Callable[[Item], Hashable]
) -> list[Item]:
    """The items with no counterpart. Each other excuses one item, by the first likeness first."""
    for key in likenesses:
        if items and others:
            items, others = _unmatched(items, others, key), _unmatched(others, items, key)
    return list(items)


def _unmatched(
    items: Sequence[Item], others: Sequence[Item], key: Callable[[Item], Hashable]
) -> list[Item]:
    spare = Counter(map(key, others))
    left = []
    for item in items:
        if spare[key(item)]:
            spare[key(item)] -= 1
        else:
            left.append(item)
    return left


def in_surplus(
    sides: Mapping[Side, Sequence[Item]], key: Callable[[Item], Hashable]
) -> dict[Side, list[Item]]:
    """On each side, all the items of any key that is more frequent there than on the other."""
    keys = {side: list(map(key, sides[side])) for side in SIDES}
    counts = {side: Counter(keys[side]) for side in SIDES}
    return {
        side: list(compress(sides[side], (counts[side][k] > counts[other][k] for k in keys[side])))
        for side, other in (SIDES, SIDES[::-1])
    }


def paired_off(
    items: Sequence[Item], others: Sequence[Item], *likenesses: Callable[[Item], Hashable]
) -> dict[Item, Item]:
    """Each item's counterpart, where it has one. A likeness that gives None has no opinion."""
    pairs: dict[Item, Item] = {}
    for key in likenesses:
        taken = set(pairs.values())
        spare = defaultdict(list)
        for other in reversed(others):
            if other not in taken:
                spare[key(other)].append(other)
        spare.pop(None, None)
        for item in items:
            if item not in pairs and (alike := spare.get(key(item))):
                pairs[item] = alike.pop()
    return pairs
