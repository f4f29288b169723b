"""Reads TOML, whole or in the pieces that hunks and broken files leave."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rhlint.catalog import rule_ids
from rhlint.change.model import Fragment, Version

_HEADER = re.compile(r"""\s*\[\[?\s*([\w-]+(\s*\.\s*[\w"'-]+)*)\s*\]\]?\s*(#.*)?$""")
_KEY = re.compile(r"""\s*["']?([\w-]+)[\w"'. -]*=""")
_OURS = ("tool", "rhlint")
_LIST_KEYS = ("protect", "exclude", "tests")


def parse(text: str) -> dict[str, Any]:
    """Raises ValueError."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def salvage(file: Version, shared: bool) -> dict[str, Any]:
    """The policy keys that can be made out, one statement at a time.

    `shared` says that other tools keep their settings in the file too.
    """
    keys: dict[str, Any] = {}
    for fragment in file.fragments or [Fragment(range(1, len(file.lines) + 1))]:
        lines = file.lines[fragment.lines.start - 1 : fragment.lines.stop - 1]
        table: dict[str, Any] | None = None
        guessing = True  # until a header says which table we are in
        for statement in _statements(lines, fragment.heading):
            if header := _HEADER.match(statement):
                table, guessing = _open(keys, header[1], shared), False
                continue
            for key, value in _parse_loosely(statement).items():
                if guessing:
                    table = _guess_table(keys, key, shared)
                if table is not None:
                    both_lists = isinstance(value, list) and isinstance(table.get(key), list)
                    table[key] = table[key] + value if both_lists else value
    return keys


def _statements(lines: list[str], heading: str) -> Iterator[str]:
    # Git heads a hunk with the last key above it, which names a list that the hunk starts inside.
    statement = [heading] if heading.rstrip().endswith("[") or _HEADER.match(heading) else []
    for line in lines:
        if _HEADER.match(line) or _KEY.match(line):
            yield "\n".join(statement).strip()
            statement = []
        statement.append(line)
    yield "\n".join(statement).strip()


def _parse_loosely(statement: str) -> dict[str, Any]:
    for ending in ("", "\n]"):
        with suppress(ValueError):
            return parse(statement + ending)
    return {}


def _open(keys: dict[str, Any], header: str, shared: bool) -> dict[str, Any] | None:
    """The table that a header opens, or None for another tool's."""
    names = tuple(re.findall(r"[\w-]+", header))
    if names[:2] == _OURS:
        names = names[2:]
    elif shared:
        return None
    if not names:
        return keys
    table: dict[str, Any] = {}
    if names in (("require",), ("accept",)):
        earlier = keys.get(names[0])
        keys[names[0]] = [*earlier, table] if isinstance(earlier, list) else [table]
    elif names == ("levels",):
        earlier = keys.get("levels")
        table = keys["levels"] = earlier if isinstance(earlier, dict) else table
    return table


def _guess_table(keys: dict[str, Any], key: str, shared: bool) -> dict[str, Any] | None:
    """The table that a key belongs to when its header is out of sight."""
    if key in rule_ids():
        return _open(keys, "tool.rhlint.levels", shared)
    if key in ("protect", "levels") or (key in _LIST_KEYS and not shared):
        return keys
    return None
