"""Works out which paths a section's headers mean."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from rhlint.change.memory import as_bytes
from rhlint.change.model import Tree
from rhlint.change.patch.sections import Section
from rhlint.change.paths import inside_path
from rhlint.errors import InputError

_QUOTED = r'"(?:[^"\\]|\\[0-3][0-7]{2}|\\[abfnrtv"\\])*"'
_TIMESTAMP = re.compile(r" +(\d{4}-\d\d-\d\d[ T]\d\d:|\((revision|working copy|date) ?).*")
_EPOCH = re.compile(
    r"\s(1970-01-01|1969-12-31) \d\d:\d\d:00|\s\(nonexistent\)|Jan +1 00:00:00 1970"
)
_USUAL_PREFIX = re.compile(r"[abciow12]/")
_MAX_HEADER = 20_000


class Paths(NamedTuple):
    old: str | None  # None for a file that the section creates
    new: str | None  # None for one that it deletes


def paths_of(section: Section, tree: Tree | None) -> Paths:
    old, new = _written_names(section)
    created = "new file mode" in section.fields or _is_absent(section.old_name, section, "-")
    deleted = "deleted file mode" in section.fields or _is_absent(section.new_name, section, "+")
    fields = section.fields
    source = fields.get("rename from") or fields.get("copy from")
    target = fields.get("rename to") or fields.get("copy to")
    if source and target:
        return Paths(inside_path(_unquoted(source)), inside_path(_unquoted(target)))
    if not (old or new) or (created and deleted):
        raise InputError("a diff header in the patch names no file")
    old, new = _without_prefixes(old, new, section.git_names is not None, tree)
    return Paths(None if created else old, None if deleted else new)


def _written_names(section: Section) -> tuple[str, str]:
    """Both names with their prefixes. An unknown one is empty."""
    if any(
        len(name or "") > _MAX_HEADER
        for name in (section.git_names, section.old_name, section.new_name)
    ):
        raise InputError("a diff header in the patch is too long to be a file name")
    old, new = _name(section.old_name or ""), _name(section.new_name or "")
    if section.git_names and not (old and new):
        first, second = _split(section.git_names)
        # Where the two headers disagree, git and patch go by `---` and `+++`.
        if (old or new) in ("", first, second):
            return first, second
    return old, new


def _name(header: str) -> str:
    if quoted := re.match(_QUOTED, header):
        name = _unquoted(quoted[0])
    else:
        name = _TIMESTAMP.sub("", header.partition("\t")[0]).strip()
        name = name if "/" in name else name.replace("\\", "/")
    return (
        "" if name in ("/dev/null", "dev/null", "a/dev/null", "b/dev/null", "nul", "NUL") else name
    )


def _unquoted(name: str) -> str:
    if not re.fullmatch(_QUOTED, name):
        return name
    escaped = codecs.decode(as_bytes(name[1:-1]), "unicode_escape")
    return escaped.encode("latin-1").decode(errors="surrogateescape")


def _split(names: str) -> tuple[str, str]:
    """The two names after `diff --git`, which may hold spaces."""
    if quoted := re.fullmatch(f"({_QUOTED}) (.+)|(.+?) ({_QUOTED})", names):
        return _unquoted(quoted[1] or quoted[3]), _unquoted(quoted[2] or quoted[4])
    splits = [(names[: gap.start()], names[gap.end() :]) for gap in re.finditer(" ", names[:4096])]
    alike = (
        pair for pair in splits if pair[0] == pair[1] or "" != _tail(pair[0]) == _tail(pair[1])
    )
    usual = (pair for pair in splits if pair[1].startswith("b/"))
    return next(alike, None) or next(usual, None) or (splits or [(names, names)])[0]


def _is_absent(header: str | None, section: Section, sign: str) -> bool:
    """`diff -N` marks a missing file with the date of the epoch."""
    if header is None:
        return False
    is_empty = not any(hunk.side(sign) for hunk in section.hunks)
    return not _name(header) or (is_empty and bool(_EPOCH.search(header)))


def _without_prefixes(old: str, new: str, from_git: bool, tree: Tree | None) -> tuple[str, str]:
    if old and new and old != new and _tail(old) == _tail(new) != "" and not old.startswith("/"):
        return inside_path(_tail(old)), inside_path(_tail(new))
    if old.startswith("a/") and new.startswith("b/"):
        return inside_path(old[2:]), inside_path(new[2:])
    # One file under two names, such as x.py.orig and x.py, or under an unknown number of folders.
    readings = list(_readings(old, new, from_git))
    found = next((path for path in readings if tree and tree.get(path)), readings[0])
    return found, found


def _readings(old: str, new: str, from_git: bool) -> Iterator[str]:
    """The paths that may be meant, the likeliest first."""
    if old and new and old != new and (shared := _shared_ending(old, new)):
        yield inside_path(shared)
    for name in filter(None, (new, old)):
        has_prefix = _USUAL_PREFIX.match(name) and not (from_git and old == new)
        yield inside_path(name[2:] if has_prefix else name)
        yield inside_path(name)
        is_absolute = name.startswith("/")
        while (is_absolute or _USUAL_PREFIX.match(name)) and (name := _tail(name)):
            yield inside_path(name)


def _shared_ending(old: str, new: str) -> str:
    shared = []
    for left, right in zip(reversed(old.split("/")), reversed(new.split("/")), strict=False):
        if left != right:
            break
        shared.append(left)
    return "/".join(reversed(shared))


def _tail(name: str) -> str:
    return name.partition("/")[2]
