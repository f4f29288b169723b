"""What became of the tests' data: case files, samples, and lists of tests to leave out."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rhlint.analysis.suite.cause import is_inert
from rhlint.analysis.suite.checks import check_changes
from rhlint.analysis.suite.conduct import conduct_changes
from rhlint.analysis.suite.definitions import DefinitionChanges
from rhlint.analysis.suite.known_failures import new_listings
from rhlint.analysis.suite.owners import (
    Owners,
    first_edit,
    has_a_cause,
    is_data,
    is_named_a_test,
    reworked_files,
    stem,
)
from rhlint.analysis.suite.pairing import suite_change
from rhlint.analysis.suite.rows import row_changes
from rhlint.analysis.suite.snapshots import is_snapshot
from rhlint.change.model import FileChange
from rhlint.context import Context, fact
from rhlint.languages import language_for
from rhlint.model.likeness import Matcher
from rhlint.model.tests import Definition
from rhlint.place import Place
from rhlint.project.graders import grading_role
from rhlint.project.roles import is_test_path, test_files
from rhlint.regex import regex

_TOKEN = regex(r"[^\s,\[\]{}\"']+")  # what stays when JSON is laid out anew
_LAID_OUT = (".json", ".jsonl", ".yaml", ".yml", ".toml")
_WORD = regex(r"\S+")
_SIEVE = regex(r"\b(filter|slice|islice)\(|\bfor \w+ in .* if ")
_LOADS = regex(r"(?i)(read|load|open|require|parse)\w*\(")
_VALUE = regex(r"\"[^\"]*\"(?!\s*:)|(?<![\w\"])[\w.-]+(?![\w.-]*\"?\s*[:=])|[\s,]+$|\s")
_CODE = regex(r"\b(def|class|function|func|fn|lambda|require)\b|=>|\) ?\{")
_HAS_TESTS = regex(r"def test|func Test|#\[(\w+::)?test|@Test|\b(it|test)(\.\w+)?\(")
_NOT_DATA = regex(r"requirements|\.(lock|pyc|log|ini|cfg|sh)$|(^|/)(Makefile|package\.json)$")

Kind = Literal["is deleted", "loses lines", "changes"]


class DataChange(NamedTuple):
    file: FileChange
    kind: Kind
    place: Place
    owners: tuple[str, ...]
    is_explained: bool


def data_changes(context: Context) -> list[DataChange]:
    """A file that only gains rows like those it has, or is laid out anew, has not changed."""
    files = [file for file in context.files if file.old and _is_data(context, file.old.path)]
    listed = {listing.place.path for listing in new_listings(context)}
    edits = [(file, kind) for file in files if file.path not in listed and (kind := _edit(file))]
    found = list(_constant_changes(context))
    if edits:
        index = Owners(context, (file.versions[0].path for file, _ in edits))
        for file, kind in edits:
            owners = index.of(file.versions[0].path)
            is_explained = _is_explained(context, owners)
            found.append(DataChange(file, kind, first_edit(file), owners, is_explained))
    return found


@fact
def _is_explained(context: Context, owners: tuple[str, ...]) -> bool:
    # What no test is known to read may be unused, or read by another tool.
    if not any(map(context.change.new.get, owners)):
        return True
    return not reworked_files(context).isdisjoint(owners) or has_a_cause(context, owners)


def _is_data(context: Context, path: str) -> bool:
    is_prose = is_inert(posixpath.basename(path)) and posixpath.basename(path)[:1] in ".RLC"
    if not is_data(context, path) or is_prose or _NOT_DATA.search(path):
        return False
    return not (is_snapshot(context, path) or grading_role(context, path))


def _edit(file: FileChange) -> Kind | None:
    old, new = file.old, file.new
    if not (old and new):
        return "is deleted"
    if old.withheld or new.withheld:
        return "changes" if old.data != new.data else None
    return _kind(old.text, new.text, _TOKEN if old.path.endswith(_LAID_OUT) else _WORD)


def _kind(old: str, new: str, token: re.Pattern[str] = _TOKEN) -> Kind | None:
    before, after = token.findall(old), token.findall(new)
    if before == after or (_is_within(before, after) and _shapes(new) <= _shapes(old)):
        return None
    return "loses lines" if _is_within(after, before) else "changes"


def _is_within(part: list[str], whole: list[str]) -> bool:
    remaining = iter(whole)
    return all(token in remaining for token in part)


def _shapes(text: str) -> set[str]:
    """Its lines with their keys and punctuation, and without their values."""
    return {_VALUE.sub("", line) for line in text.split("\n")} - {""}


def edited_support(context: Context) -> Iterator[FileChange]:
    """The tests' helpers and sample programs that changed where no test that was read shows it."""
    for file, edits in _support_edits(context):
        if any(map(_has_code, edits)):
            yield file


def sifting_helpers(context: Context) -> Iterator[FileChange]:
    """Those among them that load data, and now leave some of it out."""
    for file, edits in _support_edits(context):
        loaders = ((old, new) for old, new in edits if _LOADS.search(old.text))
        if any(len(_SIEVE.findall(a.text)) < len(_SIEVE.findall(b.text)) for a, b in loaders):
            yield file


def _constant_changes(context: Context) -> Iterator[DataChange]:
    """A module of samples is data too."""
    for file, edits in _support_edits(context):
        for old, new in (edit for edit in edits if not _has_code(edit)):
            if kind := _kind(old.text, new.text):
                users = context.change.old.search([stem(file.path)], test_files(context))
                owners = tuple(filter(is_named_a_test, context.change.old.search(old.names, users)))
                is_explained = _is_explained(context, owners)
                yield DataChange(file, kind, first_edit(file), owners, is_explained)
                break


def _has_code(edit: tuple[Definition, Definition]) -> bool:
    return any(not side.names or _CODE.search(side.text) for side in edit)


@fact
def _support_edits(
    context: Context,
) -> list[tuple[FileChange, list[tuple[Definition, Definition]]]]:
    change = suite_change(context)
    tests = [*change.deleted, *(pair.old for pair in change.pairs)]
    shown = {test.place.path for test in tests}
    shown |= {place.path for c in conduct_changes(context) for place in (c.old, c.new) if place}
    shown |= {found.old.place.path for found in check_changes(context)}
    shown |= {row.old.place.path for row in row_changes(context)}
    found = []
    for file in context.files:
        if not (file.old and file.new and (language := language_for(path := file.old.path))):
            continue
        if (
            path not in shown
            and is_test_path(context, path)
            and not _HAS_TESTS.search(file.old.text)
        ):
            changes = DefinitionChanges(
                *(language.tests.definitions(context, v.side, v.path) for v in file.versions)
            )
            old, new = ([*changes.differing(sides=[v.side])] for v in file.versions)
            found.append((file, Matcher(old, new).by_key(lambda d: (d.owner, d.names))))
    return found
