"""A tree in git's object store, read on demand."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rhlint.change.git.repository import Repository
from rhlint.change.limits import OVERSIZED
from rhlint.change.model import Tree, Version, mode_named
from rhlint.place import Side

RAW_DIFF = ("--raw", "-z", "-r", "--no-renames", "--no-abbrev")


class Entry(NamedTuple):
    path: str
    side: Side
    mode: str  # in octal, as git writes it
    blob: str


class GitTree(Tree):
    def __init__(self, git: Repository, tree: str) -> None:
        """`tree` is the id of a tree or of a commit."""
        self._git = git
        self._tree = tree

    def get(self, path: str) -> Version | None:
        if path not in self._listing:
            return None
        mode, _, blob = self._listing[path].split()
        return next(read_entries(self._git, [Entry(path, "old", mode, blob)]))

    def paths(self) -> Collection[str]:
        return self._listing.keys()

    def search(self, words: Collection[str], paths: Iterable[str]) -> list[str]:
        needles = [word.encode(errors="replace") for word in words]
        blobs = {
            path: row[12:] for path in paths if " blob " in (row := self._listing.get(path, ""))
        }
        contents = self._git.blobs(list(blobs.values()))
        return [
            path
            for path, data in zip(blobs, contents, strict=True)
            if data and any(needle in data for needle in needles)
        ]

    @cached_property
    def _listing(self) -> dict[str, str]:
        """Each path's "mode type id"."""
        rows = self._git.records("ls-tree", "-r", "-z", "--full-tree", self._tree)
        return {path: about for about, _, path in (row.partition("\t") for row in rows)}


def read_entries(git: Repository, entries: Sequence[Entry]) -> Iterator[Version]:
    contents = git.blobs([entry.blob for entry in entries if mode_named(entry.mode) != "submodule"])
    for path, side, octal, blob in entries:
        mode = mode_named(octal)
        # A submodule reads as it does in a patch.
        data = f"Subproject commit {blob}\n".encode() if mode == "submodule" else next(contents)
        if data is None:
            yield Version(path, side, blob.encode(), mode, withheld=OVERSIZED)
        else:
            yield Version(path, side, data, mode)


def differing_entries(records: Sequence[str]) -> Iterator[Entry]:
    """Both sides of each row of a diff made with `RAW_DIFF`."""
    for about, path in zip(records[::2], records[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = about[1:].split()
        if int(old_mode):
            yield Entry(path, "old", old_mode, old_blob)
        if int(new_mode):
            yield Entry(path, "new", new_mode, new_blob)
