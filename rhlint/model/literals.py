"""The literals in source: those that it looks for, and those that it then produces."""

import sys
from typing import Any, Literal, NamedTuple

from rhlint.model.values import MOST_LEAVES, leaves
from rhlint.place import Place

Scalar = str | int | float

# The subject is the value, has it as a part, or fits it as a pattern. A "field" is the key of a
# mapping that is not known to be looked up. Bounds are in no branch: two close ones are "equal".
Use = Literal["equal", "part", "pattern", "field", "least", "most"]


class Match(NamedTuple):
    """A comparison, a lookup or a replacement."""

    subject: str  # the code of what is looked at
    use: Use
    values: tuple[Scalar, ...]  # any one of them will do


class Branch(NamedTuple):
    """An `if`, a `case`, a table's row or a sort key. With no matches, a literal on its own."""

    matches: tuple[Match, ...]  # all must hold; its own come before those of the `if`s around it
    results: tuple[Scalar, ...]  # the literals in the code that it leads to
    place: Place
    inherited: int = 0  # how many of the matches belong to the `if`s around it
    is_factor: bool = False  # a literal on its own that scales another value, as a rate does

    @property
    def own(self) -> tuple[Match, ...]:
        return self.matches[: len(self.matches) - self.inherited]


def scalars(value: Any) -> tuple[Scalar, ...]:
    """The numbers and the lines of text in a value. A huge one is known by its start."""
    found: list[Scalar] = []
    for leaf in leaves(value):
        if type(leaf) is str:
            found += filter(None, leaf.split("\n", MOST_LEAVES)[:MOST_LEAVES])
        elif type(leaf) in (int, float) and abs(leaf) <= sys.float_info.max:
            found.append(leaf)
        if len(found) >= MOST_LEAVES:
            break
    return tuple(found)
