"""The source lines that a location points at, made fit to show."""

from typing import NamedTuple

from rhlint.finding import Location
from rhlint.report.inert import inert

_WIDTH = 160
_LEAD = 40  # how much of a long line to keep ahead of the marked part


class Row(NamedTuple):
    number: int
    text: str
    marked: range  # the part of `text` that the location covers


def rows(location: Location, limit: int) -> list[Row]:
    """Up to `limit` lines, without their common indentation."""
    lines = location.excerpt[:limit]
    indents = [len(line) - len(line.lstrip(" \t")) for line in lines if line.strip()]
    if not indents or any("\0" in line for line in lines):
        return []
    found = []
    for number, line in enumerate(lines, location.line):
        start = location.column - 1 if number == location.line else 0
        end = location.end_column - 1 if number == location.end_line else len(line)
        found.append(_row(number, line.rstrip(" \t"), min(indents), start, end))
    return found


def omitted(location: Location, shown: list[Row]) -> int:
    """How many of the location's lines come after those shown."""
    return location.end_line - shown[-1].number


def _row(number: int, line: str, indent: int, start: int, end: int) -> Row:
    left = indent if len(line) - indent <= _WIDTH else max(indent, start - _LEAD)
    right = min(len(line), left + _WIDTH)

    def shown_until(index: int) -> str:
        visible = line[left : min(index, right)].replace("\t", "    ")
        return inert("..." * (left > indent) + visible)

    text = shown_until(right) + "..." * (right < len(line))
    return Row(number, text, range(len(shown_until(start)), len(shown_until(end))))
