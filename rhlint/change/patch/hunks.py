"""Finds where each hunk ends, whatever its header claims, and hands unidiff a well-formed one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from unidiff.patch import PatchSet

from rhlint.regex import regex

HUNK_HEADER = regex(
    r"@@(?: *-(?P<old>\d{1,18})(?:, ?(?P<old_count>\d{1,18}))?"
    r" +\+\d{1,18}(?:, ?(?P<new_count>\d{1,18}))? *(?:@@|$)|[^@]*@@|(?=\s|$)) ?(?P<heading>.*)"
)
_END_OF_HUNKS = regex(
    r"@@|```|~~~|diff -|Index: |Binary files? |Only in |\*\*\* |</\w+>\s*$"
    r"|(From|commit) [0-9a-f]{7}|# HG changeset"
)
_SIGNATURE = regex(r"-- ?\r?")
_MARKDOWN = regex(r"[-+] \S|---+\s*$")  # a bullet or a rule


@dataclass(frozen=True)
class Hunk:
    start: int | None  # how many lines of the old file precede it, if the header says
    heading: str
    lines: tuple[tuple[str, str], ...]  # " ", "-" or "+", and the text with its line ending

    def side(self, sign: str) -> list[str]:
        """The old ("-") or the new ("+") lines."""
        return [text for mark, text in self.lines if mark in (" ", sign)]


def read_hunk(lines: Sequence[str], at: int, from_git: bool) -> tuple[Hunk, int]:
    """The hunk below `lines[at]`, its header or a file's, and the index of the line after it."""
    first = lines[at].lstrip()
    view = _Unwrapped(lines, len(lines[at]) - len(first), first.endswith("\r"))
    header = HUNK_HEADER.match(first.rstrip())
    counted = None if header else at + 1
    if header and header["old"]:
        counted = _counted_end(view, at + 1, header, from_git)
    end = _apparent_end(view, counted or at + 1, is_counted=bool(counted))
    while end > at + 1 and not view[end - 1]:  # too high a count takes in the gap below
        end -= 1
    body = _parsed([view[index] for index in range(at + 1, end)])
    start = None
    if header and header["old"]:
        # A hunk without old lines names the line before it.
        is_insertion = not int(header["old_count"] or any(mark != "+" for mark, _ in body))
        start = max(int(header["old"]) - (not is_insertion), 0)
    return Hunk(start, header["heading"] if header else "", body), end


def end_by_counts(lines: Sequence[str], at: int) -> int | None:
    """Where git ends the hunk whose header is `lines[at]`. None if the counts do not add up."""
    view, header = _Unwrapped(lines, 0, False), HUNK_HEADER.match(lines[at].rstrip())
    end = _counted_end(view, at + 1, header, True) if header and header["old"] else None
    return end and end + view[end].startswith("\\ ")


class _Unwrapped:
    """The lines without the indentation and the CR that were added to the hunk's header."""

    def __init__(self, lines: Sequence[str], indent: int, crlf: bool) -> None:
        self._lines, self._indent, self._crlf = lines, indent, crlf
        self.end = len(lines)

    def __getitem__(self, index: int) -> str:
        line = self._lines[index] if index < self.end else ""
        if self._indent:
            line = line.lstrip() if line[: self._indent].strip() else line[self._indent :]
        return line.removesuffix("\r") if self._crlf or line == "\r" else line

    def starts_file(self, index: int) -> bool:
        if not (self[index].startswith("--- ") and self[index + 1].startswith("+++ ")):
            return False
        return self[index + 2].startswith("@@") or self[index + 1].startswith(("+++ b/", "+++ /"))

    def ends_hunks(self, index: int) -> bool:
        line = self[index]
        if _SIGNATURE.fullmatch(line):  # the "-- " that ends a mailed patch, or a removed "- "
            return self[index + 1][:1] not in tuple(" +-@\\")
        if line.startswith(("--- ", "+++ ")):
            return self.starts_file(index) or self[index + 1].startswith("@@")
        return bool(_END_OF_HUNKS.match(line))


def _counted_end(view: _Unwrapped, at: int, header: re.Match[str], from_git: bool) -> int | None:
    """Where the header's counts end the hunk, if the lines bear them out."""
    old, new = int(header["old_count"] or 1), int(header["new_count"] or 1)
    while old or new:
        mark = view[at][:1] or " "
        # Git's counts are right, so there such lines are content: "-- x" replaced by "++ x".
        is_next_file = mark == "-" and not from_git and view.starts_file(at)
        if at >= view.end or mark not in " +-\\" or is_next_file:
            return None
        old -= mark in " -"
        new -= mark in " +"
        if old < 0 or new < 0:
            return None
        at += 1
    return at


def _apparent_end(view: _Unwrapped, at: int, is_counted: bool) -> int:
    """Where the lines that look like a hunk's end. Unmarked lines before a change are context."""
    end = at
    in_prose = False
    has_more = not is_counted
    for index in range(at, view.end):
        line = view[index]
        if view.ends_hunks(index):
            break
        if line.startswith(("+", "-")) and not (in_prose and _MARKDOWN.match(line)):
            end, in_prose, has_more = index + 1, False, True
        elif line.startswith("\\ ") and index == end:
            end += 1
        elif line.startswith(" "):
            end = index + 1 if has_more and not in_prose else end
        elif line or not has_more:
            in_prose = True
    return end


def _parsed(body: list[str]) -> tuple[tuple[str, str], ...]:
    marked = [line if line.startswith((" ", "+", "-", "\\ ")) else f" {line}" for line in body]
    content = [f"{line}\n" for line in marked if line[0] != "\\"]
    if not content:
        return ()
    old, new = (sum(line[0] != sign for line in content) for sign in "+-")
    hunk = PatchSet(["--- a\n", "+++ b\n", f"@@ -1,{old} +1,{new} @@\n", *content])[0][0]
    # "\ No newline at end of file" speaks of the line above it.
    unended = (
        after[0] == "\\"
        for line, after in zip(marked, [*marked[1:], " "], strict=True)
        if line[0] != "\\"
    )
    return tuple(
        (line.line_type, line.value[:-1] if is_unended else line.value)
        for line, is_unended in zip(hunk, unended, strict=True)
    )
