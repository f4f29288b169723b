"""A proposed change to one file, which keeps the file's encoding mark and line endings."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rhlint.errors import InputError

_BOM = "\ufeff"


@dataclass(frozen=True)
class Edit:
    path: str
    old: str
    new: str

    def diff(self) -> list[str]:
        before = f"a/{self.path}" if self.old else "/dev/null"
        old, new = (text.removeprefix(_BOM).splitlines() for text in (self.old, self.new))
        return list(difflib.unified_diff(old, new, before, f"b/{self.path}", lineterm=""))

    def apply(self, root: Path) -> None:
        (root / self.path).parent.mkdir(parents=True, exist_ok=True)
        (root / self.path).write_bytes(self.new.encode())


def propose(root: Path, path: str, rewrite: Callable[[str], str]) -> list[Edit]:
    """The edit that `rewrite` makes, if any. It raises ValueError for a file it cannot extend."""
    file = root / path
    if not file.resolve().is_relative_to(root.resolve()):
        raise InputError(f"cannot edit {path}: it leads outside the repository")
    try:
        old = file.read_bytes().decode() if file.exists() else ""
        text = old.removeprefix(_BOM).replace("\r\n", "\n")
        new = rewrite(text)
    except ValueError as problem:
        raise InputError(f"cannot edit {path}: {problem}; nothing was written") from None
    if new == text:
        return []
    new = new.replace("\n", "\r\n") if "\r\n" in old else new
    return [Edit(path, old, _BOM * old.startswith(_BOM) + new)]


def appended(text: str, block: str) -> str:
    """`text`, then an empty line, then `block`."""
    return text.rstrip("\n") + "\n\n" + block if text.strip() else block
