"""Splits a patch into one section a file. Text between the sections is passed over."""

import re
from dataclasses import dataclass, field

from rhlint.change.model import Mode, mode_named
from rhlint.change.patch.binary import BinaryHunk, read_binary_hunks
from rhlint.change.patch.hunks import HUNK_HEADER, Hunk, read_hunk
from rhlint.errors import InputError

_GIT_FIELD = re.compile(
    r"(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to|old|new)"
    r"|(?:dis)?similarity index|index) (.+)"
)
_INDEX = re.compile(r"([0-9a-f]+)\.\.([0-9a-f]+)(?: (\d+))?")
_BINARY = re.compile(r"Binary files (.{1,4096}) and (.{1,4096}) differ")
# `patch` would apply these, so to pass over one would be to call it clean.
_OTHER_FORMATS = {
    "a combined diff of a merge": re.compile(r"diff --(cc|combined) |@@@+ -\d"),
    "a context diff": re.compile(r"\*\*\* \d+(,\d+)? \*\*\*\*"),
    "a diff in the old default format": re.compile(r"\d+(,\d+)?[acd]\d+(,\d+)?\n\s*[<>]"),
}


@dataclass
class Section:
    """What the patch says of one file. Names are as written, with their prefixes and quotes."""

    git_names: str | None = None  # what follows "diff --git"
    old_name: str | None = None
    new_name: str | None = None
    fields: dict[str, str] = field(default_factory=dict)  # git's "rename from" and the like
    hunks: list[Hunk] = field(default_factory=list)
    binary: list[BinaryHunk] | None = None  # empty if the patch only says that the file differs

    def blob(self, sign: str) -> str:
        """The start of the old ("-") or new ("+") content's id, or nothing."""
        index = _INDEX.match(self.fields.get("index", ""))
        return index[1 if sign == "-" else 2] if index else ""

    def mode(self, sign: str) -> Mode | None:
        keys = ("old mode", "deleted file mode") if sign == "-" else ("new mode", "new file mode")
        index = _INDEX.match(self.fields.get("index", ""))
        octal = self.fields.get(keys[0]) or self.fields.get(keys[1]) or (index and index[3])
        return mode_named(octal) if octal else None


def sections_of(lines: list[str]) -> list[Section]:
    sections: list[Section] = []
    at = 0
    while at < len(lines):
        line = lines[at].strip()
        _refuse_other_formats(f"{line}\n{_line(lines, at + 1)}", at)
        if line.startswith("diff --git "):
            sections.append(Section(git_names=line.removeprefix("diff --git ")))
            at = _read_git_header(lines, at + 1, sections[-1])
        elif _names_files(lines, at) and HUNK_HEADER.match(_next_text(lines, at + 2)):
            sections.append(Section())
            at = _read_names(lines, at, sections[-1])
        elif binary := _BINARY.fullmatch(line):
            sections.append(Section(None, binary[1], binary[2], binary=[]))
            at += 1
        elif (header := HUNK_HEADER.match(line)) and (sections or header["old"]):
            if not sections:
                raise InputError(f"the hunk at line {at + 1} of the patch names no file")
            hunk, at = read_hunk(lines, at, from_git="index" in sections[-1].fields)
            sections[-1].hunks += [hunk] if hunk.lines else []
        else:
            at += 1
    if not sections and any(line.strip() for line in lines):
        raise InputError("the input holds no diff: no `diff --git` line, nor `---`, `+++` and `@@`")
    return sections


def _refuse_other_formats(text: str, at: int) -> None:
    for name, pattern in _OTHER_FORMATS.items():
        if pattern.match(text):
            raise InputError(f"line {at + 1} is part of {name}; give a unified diff (diff -u)")


def _read_git_header(lines: list[str], at: int, section: Section) -> int:
    while found := _GIT_FIELD.fullmatch(_line(lines, at)):
        section.fields[
            found[1].replace("rename old", "rename from").replace("rename new", "rename to")
        ] = found[2]
        at += 1
    if _names_files(lines, at):
        at = _read_names(lines, at, section)
    if _BINARY.fullmatch(_line(lines, at)):
        section.binary = []
        return at + 1
    if _line(lines, at) == "GIT binary patch":
        section.binary, at = read_binary_hunks(lines, at + 1)
    return at


def _names_files(lines: list[str], at: int) -> bool:
    return _line(lines, at).startswith("--- ") and _line(lines, at + 1).startswith("+++ ")


def _read_names(lines: list[str], at: int, section: Section) -> int:
    section.old_name, section.new_name = _line(lines, at)[4:], _line(lines, at + 1)[4:]
    return at + 2


def _line(lines: list[str], at: int) -> str:
    return lines[at].strip(" \t\r") if at < len(lines) else ""


def _next_text(lines: list[str], at: int) -> str:
    while at < len(lines) and not _line(lines, at):
        at += 1
    return _line(lines, at)
