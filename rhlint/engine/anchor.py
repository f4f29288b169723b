"""Where to pin a finding in a review of the change.

Review tools know only the new side, and GitHub shows an alert only if all its lines were added.
"""

import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence

from rhlint.change.model import Version
from rhlint.context import Context, fact
from rhlint.finding import Anchor
from rhlint.place import Place, Side, Span

_LONGEST_RUN = 20


def anchor(context: Context, place: Place, evidence: Sequence[Place]) -> Anchor:
    """Added lines in the finding, in its evidence or around it; or else a line that exists."""
    for candidate in (place, *evidence):
        edit = _edit(context, candidate.side, candidate.path)
        if edit and (span := edit.added_in(edit.lines_of(candidate))):
            own = candidate.span
            is_whole = (span.line, span.end_line) == (own.line, own.end_line)
            return Anchor(edit.new.path, own if is_whole and candidate.side == "new" else span)
    edit = _edit(context, place.side, place.path)
    if edit and place.side == "old":
        return Anchor(edit.new.path, edit.new.place(edit.lines_of(place).start - 1).span)
    return Anchor(place.path, (edit and edit.added_around(place.span.line)) or place.span)


class _Edit:
    """Compares lines by their text alone: linear, and true whichever diff algorithm shows them."""

    def __init__(self, old_lines: Sequence[str], new: Version) -> None:
        self.new = new
        before, after = Counter(old_lines), Counter(new.lines)
        written = [(number, text) for number, text in enumerate(new.lines, 1) if text.strip()]
        self._surely_added = [number for number, text in written if not before[text]]
        self._maybe_added = [number for number, text in written if after[text] > before[text]]
        unindented = (number for number, text in written if not text[0].isspace())
        self._block_starts = [0, *unindented, sys.maxsize]
        # The old and new numbers of the lines that each side has exactly once.
        once = {text: number for number, text in written if before[text] == after[text] == 1}
        self._landmarks = [
            (0, 0),
            *((number, once[text]) for number, text in enumerate(old_lines, 1) if text in once),
            (sys.maxsize, len(new.lines) + 1),
        ]

    def lines_of(self, place: Place) -> range:
        """The place's new lines. For an old place, those between its unchanged neighbours."""
        first, _, last, _ = place.span
        if place.side == "new":
            return range(first, last + 1)
        _, above = self._landmarks[bisect_left(self._landmarks, (first, 0)) - 1]
        _, below = self._landmarks[bisect_left(self._landmarks, (last + 1, 0))]
        return range(above + 1, below)

    def added_in(self, lines: range) -> Span | None:
        """The first run of added lines among these."""
        for added in (self._surely_added, self._maybe_added):
            start = bisect_left(added, lines.start)
            run = added[start : min(bisect_left(added, lines.stop), start + _LONGEST_RUN)]
            if run:
                last = max(line for offset, line in enumerate(run) if line == run[0] + offset)
                return self.new.place(run[0], last).span
        return None

    def added_around(self, line: int) -> Span | None:
        """Added lines in the top-level block that holds `line`, by preference below it."""
        after = bisect_right(self._block_starts, line)
        start, end = self._block_starts[after - 1 : after + 1]
        return self.added_in(range(line, end)) or self.added_in(range(start, line))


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
