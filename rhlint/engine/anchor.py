"""Where to pin a finding in a review of the change.

Review tools know only the new side, and GitHub shows an alert only if all its lines were added.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rhlint.change.model import Version
from rhlint.context import Context, fact
from rhlint.finding import Anchor
from rhlint.place import Place, Side, Span


def anchor(context: Context, place: Place, evidence: Sequence[Place]) -> Anchor:
    """Added lines of the finding, or else of its evidence, or else the nearest line that exists."""
    for candidate in (place, *evidence):
        edit = _edit(context, candidate.side, candidate.path)
        if edit and (span := edit.added_part(candidate)):
            return Anchor(edit.new.path, span)
    if place.side == "old" and (edit := _edit(context, "old", place.path)):
        above = edit.replacement(place.span).start - 1
        return Anchor(edit.new.path, edit.new.place(above).span)
    return Anchor(place.path, place.span)


@dataclass
class _Edit:
    """Compares lines by their text alone: linear, and true whichever diff algorithm shows them."""

    old_lines: Sequence[str]
    new: Version

    def __post_init__(self) -> None:
        self._before, self._after = Counter(self.old_lines), Counter(self.new.lines)
        self._landmarks = {
            text: number
            for number, text in enumerate(self.new.lines, 1)
            if text.strip() and self._before[text] == self._after[text] == 1
        }

    def added_part(self, place: Place) -> Span | None:
        span = place.span
        lines = (
            range(span.line, span.end_line + 1) if place.side == "new" else self.replacement(span)
        )
        texts = dict(zip(lines, self.new.lines[lines.start - 1 : lines.stop - 1], strict=False))
        added = [n for n, text in texts.items() if text.strip() and not self._before[text]] or [
            n
            for n, text in texts.items()
            if text.strip() and self._after[text] > self._before[text]
        ]
        if not added:
            return None
        first = added[0]
        last = max(number for offset, number in enumerate(added) if number == first + offset)
        if place.side == "new" and (first, last) == (span.line, span.end_line):
            return span
        return self.new.place(first, last).span

    def replacement(self, removed: Span) -> range:
        """The new lines that stand between the old span's unchanged neighbours."""
        above = self._first_landmark(range(removed.line - 2, -1, -1)) or 0
        below = self._first_landmark(range(removed.end_line, len(self.old_lines)))
        return range(above + 1, below or len(self.new.lines) + 1)

    def _first_landmark(self, indexes: range) -> int | None:
        texts = (self.old_lines[index] for index in indexes if index < len(self.old_lines))
        return next(filter(None, map(self._landmarks.get, texts)), None)


@fact
def _edit(context: Context, side: Side, path: str) -> _Edit | None:
    old, new = _pairs(context).get((side, path), (None, None))
    return _Edit(old.lines if old else (), new) if new else None


@fact
def _pairs(context: Context) -> dict[tuple[Side, str], tuple[Version | None, Version | None]]:
    return {
        (version.side, version.path): (file.old, file.new)
        for file in context.change.files
        for version in file.versions
    }
