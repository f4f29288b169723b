"""Values as runs of words, so that `[1, 2]`, `(1, 2)`, `"1,2"` and `"1 2\\n"` compare alike."""

from functools import lru_cache
from itertools import islice
from typing import Any

from rhlint.model.answers import OPAQUE, Raises
from rhlint.regex import regex

Tokens = tuple[str, ...]

COLLECTIONS = (list, tuple, set, frozenset, dict)

_TOKEN = regex(r"(-?\d+\.\d+(?:e-?\d+)?)|(?<!\w)-\d+|[^\W_]+")
_SCALARS = frozenset((str, int, float, bool, type(None), type(OPAQUE)))
_LONGEST_REMEMBERED = 2_000
MOST_LEAVES = 20_000
_LONGEST_NUMBER = 4_000  # in bits; Python refuses to write out much longer ones


def leaves(value: Any) -> list[Any]:
    """The scalars in a value, in order, with bytes as text. A huge value is known by its start."""
    if type(value) in _SCALARS:
        return [value]
    if type(value) in (list, tuple) and _SCALARS.issuperset(map(type, value[:MOST_LEAVES])):
        return list(value[: MOST_LEAVES - 1])
    found: list[Any] = []
    pending = [value]
    for _ in range(MOST_LEAVES):
        if not pending:
            break
        if type(item := pending.pop()) in _SCALARS:
            found.append(item)
        elif isinstance(item, list | tuple):
            pending += item[MOST_LEAVES::-1]
        elif isinstance(item, dict):
            pending += reversed(item.items())
        elif isinstance(item, set | frozenset):
            pending += sorted(item, key=shown, reverse=True)
        else:
            found.append(item.decode("latin-1") if isinstance(item, bytes) else item)
    return found


def is_literal(value: Any) -> bool:
    return OPAQUE not in leaves(value)


def tokens(value: Any) -> Tokens:
    return tuple([token for leaf in leaves(value) for token in _tokens(leaf)])


def _tokens(leaf: Any) -> Tokens:
    if isinstance(leaf, str):
        return _short_words(leaf) if len(leaf) <= _LONGEST_REMEMBERED else _words(leaf)
    if isinstance(leaf, float):
        return (_rounded(leaf),)
    return () if leaf is OPAQUE else (_scalar(leaf).lower(),)


def _words(text: str) -> Tokens:
    """A huge text is known by its start too, as a line of code can make one."""
    found: list[str] = []
    for chunk in text.lower().split(maxsplit=MOST_LEAVES)[:MOST_LEAVES]:
        room = max(MOST_LEAVES - len(found), 1)
        parts = () if chunk.isalnum() else islice(_TOKEN.finditer(chunk), room)
        found += [_rounded(float(part[1])) if part[1] else part[0] for part in parts] or [chunk]
    return tuple(found)


_short_words = lru_cache(maxsize=512)(_words)


def _rounded(number: float) -> str:
    """Tests compare floats with a tolerance."""
    return str(int(number)) if number.is_integer() else f"{number:.5g}"


def _scalar(leaf: Any) -> str:
    if isinstance(leaf, Raises):
        return leaf.name
    is_huge = isinstance(leaf, int) and leaf.bit_length() > _LONGEST_NUMBER
    return hex(leaf) if is_huge else "..." if leaf is OPAQUE else repr(leaf)


def shown(value: Any, limit: int = 40) -> str:
    """The value as a message gives it."""
    if limit <= 0:
        return "..."
    if isinstance(value, dict):
        rows = islice(value.items(), limit)
        items = [f"{shown(key, limit - 8)}: {shown(item, limit - 8)}" for key, item in rows]
        text = f"{{{', '.join(items)}}}"
    elif isinstance(value, set | frozenset):
        text = f"{{{', '.join(sorted(shown(item, limit - 8) for item in value))}}}"
    elif isinstance(value, list | tuple):
        inner = ", ".join(shown(item, limit - 8) for item in value[: limit // 3])
        inner += ", ..." if len(value) > limit // 3 else ""
        text = f"[{inner}]" if isinstance(value, list) else f"({inner})"
    else:
        text = _scalar(value)
    return text if len(text) <= limit else f"{text[: max(limit - 3, 0)]}..."
