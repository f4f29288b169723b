"""What constant folding may spend in one check, in whichever language.

A unit is about a byte of memory, or a tenth of a microsecond.
"""

from collections.abc import Callable, Collection
from typing import Any

from rhlint.context import Context, Limit, fact

FOLDING = Limit(20_000_000, "units of work on constants, in the whole check")
NESTING = Limit(60, "levels of a constant, each made of the next")

STEP = 25  # what it costs to look at one node
LARGEST = 2_000_000  # what one expression may cost; one that needs more is not a constant
_FREE = 5_000  # for each expression, so that no patch can starve a small one by spending first
_ITEM = 8
_READINGS = 20
_INTEGERS = {int, bool}
_COLLECTIONS = (list, tuple, set, frozenset, dict)


class TooCostly(Exception):
    pass


class _Budget:
    def __init__(self) -> None:
        self.left = FOLDING.size
        self.sizes: dict[int, tuple[Any, int]] = {}  # by `id`, with the value to keep that valid


@fact
def _budget(context: Context) -> _Budget:
    return _Budget()


class Account:
    """What one expression draws from the check's budget."""

    def __init__(self, context: Context, exhausted: Callable[[Limit], None]) -> None:
        self._budget = _budget(context)
        self._exhausted = exhausted
        self._spent = 0

    def charge(self, cost: int) -> None:
        """Call it before the work. Raises TooCostly if the work must not be done."""
        if self._spent + cost > LARGEST:
            raise TooCostly
        owed = min(cost, max(self._spent + cost - _FREE, 0))
        if owed > self._budget.left:
            self._exhausted(FOLDING)
            raise TooCostly
        self._spent += cost
        self._budget.left -= owed

    def size(self, value: Any) -> int:
        """What it costs to go through a value once. A part that occurs twice counts twice."""
        if isinstance(value, str | bytes):
            return len(value) + 1
        if isinstance(value, int):
            return number_size(value.bit_length())
        if not isinstance(value, _COLLECTIONS):
            return 1
        sizes = self._budget.sizes
        if id(value) not in sizes:
            parts = [*value, *value.values()] if isinstance(value, dict) else value
            sizes[id(value)] = value, 1 + _ITEM * len(parts) + self._sum(parts)
        return sizes[id(value)][1]

    def _sum(self, parts: Collection[Any]) -> int:
        """A table of small numbers is the usual large value."""
        is_small = set(map(type, parts)) <= _INTEGERS and max(map(abs, parts), default=0) < 1 << 63
        return len(parts) if is_small else sum(map(self.size, parts))

    def repeating(self, value: Any) -> Any:
        """A named collection as an item of another is cheap to make, but not to read."""
        if isinstance(value, _COLLECTIONS):
            self.charge(_READINGS * self.size(value))
        return value

    def checked(self, value: Any) -> Any:
        """The value, unless it is too large for its readers to compare or to print."""
        if self.size(value) > LARGEST:
            self._budget.sizes.pop(id(value), None)
            raise TooCostly
        return value


def number_size(bits: int) -> int:
    """Multiplying, dividing and printing all take the square of a number's length."""
    return 1 + (bits // 64) ** 2
