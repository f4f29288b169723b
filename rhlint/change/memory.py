"""A change from files held in memory."""

from collections.abc import Mapping

from rhlint.change.model import Change, FileChange, Overlay, Tree, Version
from rhlint.place import Side


def tree_of(files: Mapping[str, str | bytes]) -> Tree:
    return Overlay("old", {path: _version(path, "old", text) for path, text in files.items()})


def change_between(
    before: Mapping[str, str | bytes], after: Mapping[str, str | bytes | None]
) -> Change:
    base = tree_of(before)
    files = []
    for path, text in after.items():
        old = base.get(path)
        new = None if text is None else _version(path, "new", text)
        if (old and old.data) != (new and new.data):
            files.append(FileChange(old, new))
    return Change(files, base)


def _version(path: str, side: Side, text: str | bytes) -> Version:
    data = text if isinstance(text, bytes) else text.encode(errors="surrogateescape")
    return Version(path, side, data)
