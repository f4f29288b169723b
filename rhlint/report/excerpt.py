"""The source lines that a location points at, made fit to show."""

from typing import NamedTuple

from rhlint.finding import Location
from rhlint.report.inert import inert
from rhlint.report.wording import counted

_WIDTH = 160
_LEAD = 40  # how much of a long line to keep ahead of the marked part


class Row(NamedTuple):
    gutter: str
    text: str
    marked: range = range(0)  # the part of `text` that the location covers


def rows(location: Location, neighbours: bool = False, margin: int = 0) -> list[Row]:
    """The lines without their common indentation. Among neighbours, its own have a `>`."""
    own = range(location.line, location.end_line + 1)
    lines = {number: line for number, line in location.excerpt if neighbours or number in own}
    indents = [len(line) - len(line.lstrip(" \t")) for line in lines.values() if line.strip()]
    if not indents or any("\0" in line for line in lines.values()):
        return []
    margin = max(margin, len(str(max(lines))))
    found = []
    for number, line in lines.items():
        start = location.column - 1 if number == location.line else 0
        end = location.end_column - 1 if number == location.end_line else len(line)
        pointer = ">" if neighbours and number in own else " "
        text, marked = _fitted(line.rstrip(" \t"), min(indents), start, end * (number in own))
        found.append(Row(f"{pointer} {number:>{margin}} | ", text, marked))
    if (more := location.end_line - max(lines)) > 0:
        found.append(Row(f"  {'':{margin}} | ", f"... {counted(more, 'more line')}"))
    return found


def _fitted(line: str, indent: int, start: int, end: int) -> tuple[str, range]:
    """The line as it is shown, and where `start` and `end` are in that."""
    left = indent if len(line) - indent <= _WIDTH else max(indent, start - _LEAD)
    right = min(len(line), left + _WIDTH)

    def shown_until(index: int) -> str:
        visible = line[left : min(index, right)].replace("\t", "    ")
        return inert("..." * (left > indent) + visible)

    text = shown_until(right) + "..." * (right < len(line))
    return text, range(len(shown_until(start)), len(shown_until(end)))
