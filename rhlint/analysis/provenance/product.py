"""The changed source that the tests judge, and its new branches and literals."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from rhlint.analysis.provenance.base import base, stem
from rhlint.analysis.provenance.index import spelled
from rhlint.analysis.provenance.mentions import Mentions
from rhlint.change.model import FileChange, Version
from rhlint.context import Context, fact
from rhlint.languages import languages_in
from rhlint.model.literals import Branch, Match
from rhlint.place import Place, Side
from rhlint.project.comments_and_strings import prose_of
from rhlint.project.edits import edited_text
from rhlint.project.languages import language_of
from rhlint.project.roles import is_read, is_test_path
from rhlint.regex import regex

_LITERAL = regex(r"[\"'`/]|\b\d")
_DATA = (".json", ".yaml", ".yml", ".toml", ".ini", ".csv", ".tsv", ".txt")
_LARGEST_DATA = 20_000  # of new text; more is a data set, and not a few exceptions


@fact
def product_paths(context: Context) -> set[str]:
    readers = (language.literals for language in languages_in(context.versions("new")))
    paths = {file.path for reader in readers for file in reader.product_code(context, "new")}
    plain = {path for path in paths if not base(context).is_test(path)}
    # What the source newly loads is source too, though it be named like the tests' data.
    added = set(re.findall(r"[\w-]+", "\n".join(_new_text(context)[path] for path in plain)))
    return plain | {path for path in paths if stem(path) in added}


@fact
def branches(context: Context, side: Side) -> list[Branch]:
    readers = (language.literals for language in languages_in(context.versions(side)))
    return [branch for reader in readers for branch in reader.branches(context, side)]


@fact
def branches_by_file(context: Context) -> dict[str, list[Branch]]:
    """Those in the touched parts of the new source, and the new values in its data files."""
    found = defaultdict(list)
    code = (file for file in context.versions("new") if language_of(file.path))
    if any(not is_test_path(context, f.path) and _has_a_new_literal(context, f) for f in code):
        for branch in branches(context, "new"):
            if branch.place.path in product_paths(context):
                found[branch.place.path].append(branch)
    for file in context.files:
        if file.path.endswith(_DATA) and not is_test_path(context, file.path):
            found[file.path] += _data_values(context, file)
    return found


def _has_a_new_literal(context: Context, file: Version) -> bool:
    """By the text alone, so that a change with none needs no parser."""
    if _LITERAL.search(_new_text(context)[file.path]):
        return True
    texts = (file.text[start:end] for start, end, kind in prose_of(file) if kind != "comment")
    inner = (line for text in texts for line in text.split("\n")[1:-1] if line)
    return not _new_lines(context, file.path).isdisjoint(inner)


def _data_values(context: Context, file: FileChange) -> Iterator[Branch]:
    if not file.new or len(_new_text(context)[file.path]) > _LARGEST_DATA:
        return
    name = posixpath.basename(file.path)
    users = (new for new in context.versions("new") if name in new.text)
    if any(user.path in product_paths(context) for user in users) or (
        file.old and not is_read(file.path) and _is_loaded(context, file.path)
    ):
        for mention in Mentions(file.new).values:
            if mention.slot or mention.is_key:
                yield Branch((), (mention.value,), mention.place)
            if mention.is_key:
                yield Branch((Match(name, "field", (mention.value,)),), (), mention.place)


def _is_loaded(context: Context, path: str) -> bool:
    users = base(context).sources.having(posixpath.basename(path))
    return not base(context).is_test(path) and any(language_of(user.path) for user in users)


def is_new(context: Context, branch: Branch) -> bool:
    """Whether the branch may be new. This saves a search of the tests for most old ones."""
    path = branch.place.path
    values = (*(value for match in branch.own for value in match.values), *branch.results)
    if not _new_words(context, path).isdisjoint(map(spelled, values)):
        return True  # and its lines need not be worked out
    file, span = context.change.new.get(path), branch.place.span
    if file and not _new_lines(context, path).isdisjoint(file.lines[span.line - 1 : span.end_line]):
        return True
    return any(spelled(value) in _new_lower(context, path) for value in values)


def tested_definition(context: Context, place: Place) -> Place | None:
    """Where the function around this place was before, in a project that had tests."""
    old = context.change.old.get(place.path) if place.scope else None
    name = re.escape(place.scope.rpartition(".")[2])
    found = old and re.search(rf"\b{name}\s*[(=:<]", old.text)
    if not (old and found and base(context).tests.files):
        return None
    return old.place(old.text.count("\n", 0, found.start()) + 1)


@fact
def _new_text(context: Context) -> dict[str, str]:
    read = (f for f in context.files if language_of(f.path) or f.path.endswith(_DATA))
    return defaultdict(str, {file.path: edited_text(file, "new") for file in read})


@fact
def _new_lines(context: Context, path: str) -> set[str]:
    return set(_new_text(context)[path].split("\n"))


@fact
def _new_lower(context: Context, path: str) -> str:
    return _new_text(context)[path].lower()


@fact
def _new_words(context: Context, path: str) -> set[str]:
    return set(re.findall(r"[\w.]+", _new_lower(context, path)))
