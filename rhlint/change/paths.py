"""One spelling for each path, so that no other spelling gets past a glob or out of the tree."""

import posixpath

from rhlint.errors import InputError

_MAX_LENGTH = 4096


def inside_path(path: str) -> str:
    """`path` made relative and plain. An absolute path counts from the top of the repository."""
    plain = posixpath.normpath(path.lstrip("/"))
    if plain == "." or "\0" in plain or len(plain) > _MAX_LENGTH:
        raise InputError(f"{path[:100]!r} is not a file name")
    if plain.partition("/")[0] == "..":
        raise InputError(f"the path {path!r} leads outside the repository")
    return plain
