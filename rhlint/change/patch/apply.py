"""Applies hunks to a whole file, forwards or backwards."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from rhlint.change.memory import as_bytes
from rhlint.change.patch.hunks import Hunk

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_OPPOSITE = {"+": "-", "-": "+", " ": " "}


def applied(data: bytes, hunks: Sequence[Hunk]) -> bytes | None:
    """`data` after the hunks, or None if one of them does not fit."""
    if not hunks:
        return data
    lines = re.findall(r"[^\n]*\n|[^\n]+", data.decode(errors="surrogateescape"))
    finder = _Finder(lines)
    placed = []
    drift = end = 0
    for hunk in hunks:
        old = hunk.side("-")
        if hunk.start is None:
            floor = finder.line_with(hunk.heading, end)
            at = finder.nearest(old, floor, floor) if old else len(lines)
        else:
            at = finder.nearest(old, hunk.start + drift, floor=end)
        if at is None:
            return None
        drift = 0 if hunk.start is None else at - hunk.start
        end = at + len(old)
        placed.append((at, hunk))
    return _spliced(lines, sorted(placed, key=lambda pair: pair[0]))


def inverted(hunks: Sequence[Hunk]) -> list[Hunk]:
    undoing = []
    growth = 0
    for hunk in hunks:
        start = None if hunk.start is None else max(hunk.start + growth, 0)
        lines = tuple((_OPPOSITE[mark], text) for mark, text in hunk.lines)
        undoing.append(Hunk(start, hunk.heading, lines))
        growth += len(hunk.side("+")) - len(hunk.side("-"))
    return undoing


def joined(lines: Sequence[str]) -> bytes:
    """The lines as a file. Only the last may lack its line ending."""
    ended = [line if line.endswith("\n") else f"{line}\n" for line in lines[:-1]]
    return as_bytes("".join([*ended, *lines[-1:]]))


def essence(line: str) -> str:
    """What is left of a line after trimming and re-encoding, which patches suffer in transit."""
    return (line if line.isascii() else _NOT_ASCII.sub("", line)).rstrip()


def _spliced(lines: list[str], placed: list[tuple[int, Hunk]]) -> bytes | None:
    result: list[str] = []
    taken = kept_from = 0
    for at, hunk in placed:
        if at < kept_from:
            return None
        # Hunks may share context, as long as neither changes what the other shows.
        for mark, text in hunk.lines:
            if mark != " ":
                result += lines[taken:at]
                result += [text] if mark == "+" else []
                taken = kept_from = at + (mark == "-")
            at += mark != "+"
    return joined(result + lines[taken:])


class _Finder:
    """Finds runs of lines with a substring search, which is linear where comparing lists is not."""

    def __init__(self, lines: Sequence[str]) -> None:
        keys = [f"\n{essence(line)}" for line in lines]
        self._text = "".join(keys) + "\n"
        self._offsets = [0, *accumulate(map(len, keys))]

    def line_with(self, words: str, floor: int) -> int:
        """The first line from `floor` on that holds `words`, or else `floor`."""
        found = self._text.find(essence(words).strip(), self._offsets[floor])
        return max(bisect_left(self._offsets, found) - 1, floor)

    def nearest(self, lines: Sequence[str], expected: int, floor: int) -> int | None:
        """Where `lines` stand, nearest to `expected`, and not before `floor` if they can."""
        count = len(self._offsets) - 1
        if not lines:
            return expected if 0 <= expected <= count else None
        needle = "".join(f"\n{essence(line)}" for line in lines) + "\n"
        origin = self._offsets[min(max(expected, floor), count)]
        after = self._text.find(needle, origin)
        lowest = max(self._offsets[floor], 0 if after < 0 else 2 * origin - after)
        before = -1 if after == origin else self._text.rfind(needle, lowest, origin + len(needle))
        found = before if before >= 0 else after if after >= 0 else self._text.find(needle)
        return bisect_left(self._offsets, found) if found >= 0 else None
