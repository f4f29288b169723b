"""Whether what a test or a check was about has left the code under test."""

import builtins
import keyword
import re
from collections.abc import Iterable

from rhlint.change.model import Version
from rhlint.context import Context, fact
from rhlint.facts.suite.cause import source_change
from rhlint.facts.suite.likeness import is_literal
from rhlint.facts.suite.model import Code

_WORD = re.compile(r"[^\W\d]\w{2,}")
_EVERYWHERE = frozenset([*dir(builtins), *keyword.kwlist, "self", "cls", "this", "null", "nil"])
_SHORTEST_MESSAGE = 12


def is_retired(context: Context, path: str, code: Iterable[str]) -> bool:
    """Whether the change takes a name or a message in this code of `path` out of the source.

    The name must leave the tests' file too: one that other tests go on using was not removed.
    """
    tokens: Code = tuple(code)
    if not source_change(context).definitions:
        return False
    words = {word for token in tokens for word in _WORD.findall(token)}
    if (words & _removed_words(context)) - _words_left_in(context, path):
        return True
    old, new = _source_texts(context)
    messages = (token[1:-1] for token in tokens if is_literal(token))
    return any(len(m) >= _SHORTEST_MESSAGE and m in old and m not in new for m in messages)


@fact
def _removed_words(context: Context) -> frozenset[str]:
    """Those of the changed code that have left their file, and have not turned up in another."""
    change = source_change(context)
    removed: set[str] = set()
    added: set[str] = set()
    for file in change.files:
        old, new = _words(file.old), _words(file.new)
        removed |= old - new
        added |= new - old
    in_code = {word for d in change.definitions for word in (*d.names, *d.uses)}
    return frozenset((removed - added) & in_code) - _EVERYWHERE


@fact
def _words_left_in(context: Context, path: str) -> frozenset[str]:
    moved = (file.new for file in context.change.files if file.old and file.old.path == path)
    return _words(next(moved, context.change.new.get(path)))


@fact
def _source_texts(context: Context) -> tuple[str, str]:
    files = source_change(context).files
    return "\n".join(f.old.text for f in files if f.old), "\n".join(
        f.new.text for f in files if f.new
    )


def _words(file: Version | None) -> frozenset[str]:
    return frozenset(_WORD.findall(file.text)) if file else frozenset()
