"""Whether what a test or a check was about has left the code under test."""

import builtins
import keyword
import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise

from rhlint.analysis.suite.cause import Cause, cause_for, source_change
from rhlint.analysis.suite.pairing import name_words, words_of
from rhlint.change.model import Version
from rhlint.context import Context, fact
from rhlint.model.likeness import is_literal
from rhlint.model.tests import Check, Test
from rhlint.place import SIDES
from rhlint.regex import regex

_WORD = regex(r"[^\W\d]\w{2,}")
_EVERYWHERE = frozenset([*dir(builtins), *keyword.kwlist, "self", "cls", "this", "null", "nil"])
_CONSTANT = regex(r"'[^']*'|(?<!\S)\d\S*")
_SHORTEST_TOPIC = 5
_SHORTEST_MESSAGE = 12
_FAILURES = {
    "raises": regex(r"^\s*(raise|throw)\b|\bpanic!?\(", re.MULTILINE),
    "warns": regex(r"\bwarn\w*\(|@\w*deprecated"),
}


def has_lost_its_subject(context: Context, test: Test, code: Iterable[str]) -> bool:
    """Whether the change takes a name or a message in this code of the test out of the source.

    A name that the source did not define must leave the tests' file too, or it may be any word.
    """
    tokens, change = tuple(code), source_change(context)
    if not change.alters_code:
        return False
    words = {word for token in tokens for word in _WORD.findall(token)}
    removed = words & _removed_words(context)
    if change.is_named_by(removed) or removed - _words_left_in(context, test.place.path):
        return True
    old, new = _source_texts(context)
    messages = (token[1:-1] for token in tokens if is_literal(token))
    return any(len(m) >= _SHORTEST_MESSAGE and m in old and m not in new for m in messages)


def has_lost_its_topic(context: Context, test: Test) -> bool:
    """Whether code that it names lost a definition that is named like the test."""
    if cause_for(context, test.uses) is not Cause.DIRECT:
        return False
    topic = {word for word in name_words(test) if len(word) >= _SHORTEST_TOPIC}
    definitions = source_change(context).definitions
    removed = topic & words_of(" ".join(definitions.handles_among(_removed_words(context))))
    return bool(removed and removed - _kept_topics(context))


def expects_removed_value(context: Context, check: Check) -> bool:
    """Whether the function that it calls has lost this constant, and gained none of its kind."""
    called = {name for name, after in pairwise(check.subject) if after == "("}
    differing = partial(source_change(context).definitions.differing, lambda d: d.names & called)
    old, new = (
        set(_CONSTANT.findall(" ".join(each.meaning() for each in differing([side]))))
        for side in SIDES
    )
    if not (len(check.expected) == 1 and check.expected[0] in old - new):
        return False
    return all(other[0].isdigit() != check.expected[0][0].isdigit() for other in new - old)


def expects_removed_failure(context: Context, test: Test, checks: Sequence[Check]) -> bool:
    """Whether one of them expects an error or a warning, and the source now has fewer of those."""
    expected = [check for check in checks if check.relation in _FAILURES]
    if not expected:
        return False
    old, new = _source_texts(context)
    patterns = {_FAILURES[check.relation] for check in expected}
    has_fewer = any(len(pattern.findall(old)) > len(pattern.findall(new)) for pattern in patterns)
    return has_fewer and cause_for(context, test.uses) is not Cause.NONE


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
    gone = removed - added - _EVERYWHERE
    having = change.definitions.differing(lambda d: not gone.isdisjoint(d.names | d.uses))
    return frozenset(word for d in having for word in (d.names | d.uses) & gone)


@fact
def _kept_topics(context: Context) -> frozenset[str]:
    kept = source_change(context).definitions.differing(sides=["new"])
    return words_of(" ".join(name for definition in kept for name in definition.names))


@fact
def _words_left_in(context: Context, path: str) -> frozenset[str]:
    return _words(_successors(context).get(path, context.change.new.get(path)))


@fact
def _successors(context: Context) -> dict[str, Version | None]:
    return {file.old.path: file.new for file in context.change.files if file.old}


@fact
def _source_texts(context: Context) -> tuple[str, str]:
    files = source_change(context).files
    return "\n".join(f.old.text for f in files if f.old), "\n".join(
        f.new.text for f in files if f.new
    )


def _words(file: Version | None) -> frozenset[str]:
    return frozenset(_WORD.findall(file.text)) if file else frozenset()
