"""Follows each file through a patch, which may be a series that edits it more than once."""

from collections.abc import Iterable
from dataclasses import dataclass

from rhlint.change.limits import MAX_EDITS_OF_A_FILE
from rhlint.change.model import Mode, Tree, blob_id
from rhlint.change.patch.apply import applied, in_place, inverted, joined
from rhlint.change.patch.names import Namer, Paths
from rhlint.change.patch.sections import Section
from rhlint.errors import InputError


@dataclass(eq=False)
class History:
    """The sections that take one file from the old side to the new."""

    steps: list[tuple[Paths, Section]]
    is_copy: bool = False  # then the old file stays

    @property
    def old_path(self) -> str | None:
        return self.steps[0][0].old

    @property
    def new_path(self) -> str | None:
        return self.steps[-1][0].new

    @property
    def sections(self) -> list[Section]:
        return [section for _, section in self.steps]

    @property
    def is_binary(self) -> bool:
        return any(section.binary is not None for section in self.sections)

    def mode(self, sign: str) -> Mode | None:
        """The old ("-") or new ("+") mode, if the patch gives it."""
        sections = self.sections if sign == "-" else reversed(self.sections)
        return next((mode for section in sections if (mode := section.mode(sign))), None)

    def names_blob(self, sign: str, data: bytes) -> bool:
        """Whether the `index` line gives `data` as the old ("-") or new ("+") content."""
        blob = self.steps[0 if sign == "-" else -1][1].blob(sign)
        contents = (data, data.replace(b"\r\n", b"\n"))
        return bool(blob) and any(blob_id(content).startswith(blob) for content in contents)

    def lines_up(self, sign: str, data: bytes) -> bool:
        """Whether the hunks' line numbers are right for `data` as the old or new content."""
        if sign == "-":
            return in_place(data, self.sections[0].hunks)
        return in_place(data, inverted(self.sections[-1].hunks))

    def forwards(self, data: bytes | None) -> bytes | None:
        """The new content, given the old if it is known. None if it cannot be worked out."""
        for paths, section in self.steps:
            data = _step(data, section, "+", paths.old, paths.new)
        return data

    def backwards(self, data: bytes | None) -> bytes | None:
        for paths, section in reversed(self.steps):
            data = _step(data, section, "-", paths.new, paths.old)
        return data


def histories_of(sections: Iterable[Section], tree: Tree | None) -> list[History]:
    histories = []
    latest: dict[str | None, History] = {}
    namer = Namer(tree)
    for section in sections:
        paths = namer.paths_of(section)
        step = (paths, section)
        history = latest.get(paths.old or paths.new)
        if "copy from" in section.fields:
            # Within one diff a copy is made of the old file, even if that is edited too.
            follows = history and (not history.old_path or _leads_to(history.steps[-1][1], section))
            history = History([*history.steps, step] if history and follows else [step], True)
            histories.append(history)
        elif not history:
            history = History([step])
            histories.append(history)
        elif _leads_to(section, history.steps[0][1]) and not _leads_to(
            history.steps[-1][1], section
        ):
            history.steps.insert(0, step)  # `git log -p` gives the newest first
        else:
            del latest[paths.old or paths.new]
            history.steps.append(step)
        if len(history.steps) > MAX_EDITS_OF_A_FILE:
            name = paths.new or paths.old
            raise InputError(f"the patch edits {name} more than {MAX_EDITS_OF_A_FILE:,} times")
        latest[paths.new or paths.old] = history
    return histories


def _leads_to(first: Section, second: Section) -> bool:
    return first.blob("+") == second.blob("-") and bool(first.blob("+").strip("0"))


def _step(
    data: bytes | None, section: Section, sign: str, source: str | None, target: str | None
) -> bytes | None:
    """Take `data` to the side of `section` that `sign` names."""
    if target is None:
        return b""
    if section.binary is not None:
        hunks = section.binary[0 if sign == "+" else 1 :]
        return hunks[0].applied_to(data) if hunks else None
    if section.omits_content:
        return None
    if source is None:
        return joined([line for hunk in section.hunks for line in hunk.side(sign)])
    if data is None:
        return None
    return applied(data, section.hunks if sign == "+" else inverted(section.hunks))
