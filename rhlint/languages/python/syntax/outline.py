"""Finds the statements of a file without parsing it, so it is quick and survives syntax errors."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rhlint.regex import regex

# Names that start with this stand for code that is not at hand or could not be read.
UNSEEN = "_unseen_"

STRING = "|".join(
    [
        *(rf"{q * 3}[^{q}\\]*(?:(?:\\.|{q}(?!{q * 2}))[^{q}\\]*)*{q * 3}" for q in "\"'"),
        *(rf"{q}(?!{q * 2})[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}" for q in "\"'"),
    ]
)
# The last alternative takes an unclosed string to the end of its line.
TOKEN = regex(rf"{STRING}|#[^\n]*|\\\n|[][(){{}}\n]|[\"'][^\n]*", re.DOTALL)
_PROSE = regex(rf"{STRING}|#[^\n]*", re.DOTALL)
_FORMAT_PREFIX = regex(r"(?i)(?<!\w)(r?[ft]|[ft]r)$")
_FIELD = regex(r"\{([^{}\"']*)")
_NEVER_IN_BRACKETS = regex(
    r"[ \t]*(?:def|class|import|return|raise|assert|try|except|while|with|elif|del|pass)\b"
)
_FIRST_WORD = regex(r"\s*(?:async\s+)?(\w+|[^#\s])")
_CLAUSES = ("elif", "else", "except", "finally")


class Line(NamedTuple):
    number: int
    text: str


@dataclass(slots=True, eq=False, repr=False)
class LogicalLine:
    """A statement or a clause's header, and the logical lines indented under it."""

    start: int  # indexes into the physical lines
    stop: int
    indent: int
    keyword: str  # its first word, not counting `async`; "@" for a decorator
    children: list[LogicalLine] = field(default_factory=list)

    @property
    def end(self) -> int:
        """Where the last of its children stops."""
        last = self
        while last.children:
            last = last.children[-1]
        return last.stop


def indent_of(text: str) -> int:
    return len(text[: len(text) - len(text.lstrip(" \t"))].expandtabs())


def outline(lines: Sequence[Line]) -> list[LogicalLine]:
    root = LogicalLine(0, 0, -1, "")
    open_blocks = [root]
    for start, stop in _extents(lines):
        text = lines[start].text
        if first := _FIRST_WORD.match(text):
            line = LogicalLine(start, stop, indent_of(text), first[1])
            while open_blocks[-1].indent >= line.indent:
                open_blocks.pop()
            open_blocks[-1].children.append(line)
            open_blocks.append(line)
    return root.children


def grouped(block: Sequence[LogicalLine]) -> list[list[LogicalLine]]:
    """The block's statements: decorators with their definition, clauses with what they follow."""
    groups: list[list[LogicalLine]] = []
    for line in block:
        if groups and (line.keyword in _CLAUSES or groups[-1][-1].keyword == "@"):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _extents(lines: Sequence[Line]) -> Iterator[tuple[int, int]]:
    text = "".join(f"{line.text}\n" for line in lines)
    start = row = depth = 0
    for match in TOKEN.finditer(text):
        token = match[0]
        if token in "([{":
            depth += 1
        elif token in ")]}":
            depth = max(depth - 1, 0)
        elif token != "\n":
            row += token.count("\n")
        else:
            row += 1
            if depth == 0:
                yield start, row
                start = row
            elif row == len(lines) or _NEVER_IN_BRACKETS.match(text, match.end()):
                yield from _split_unclosed(lines, start, row)
                start, depth = row, 0
    if start < len(lines):
        yield start, len(lines)


def _split_unclosed(lines: Sequence[Line], start: int, stop: int) -> Iterator[tuple[int, int]]:
    """A bracket was never closed, so only indentation says where these statements end."""
    for row in range(start + 1, stop):
        text, first = lines[row].text, lines[start].text
        continues = indent_of(text) > indent_of(first) and not first.rstrip().endswith(":")
        if first.lstrip()[:1] in "#" or not (continues or text.lstrip()[:1] in ")]}#"):
            yield start, row
            start = row
    yield start, stop


def without_prose(text: str) -> str:
    """The text with no comments, and nothing in its strings but the fields of an f-string."""

    def emptied(found: re.Match[str]) -> str:
        if found[0][0] == "#":
            return ""
        is_format = _FORMAT_PREFIX.search(text, max(found.start() - 2, 0), found.start())
        fields = _FIELD.findall(found[0].replace("{{", "")) if is_format else ()
        return f'"{" ".join(fields)}"'

    return _PROSE.sub(emptied, text)
