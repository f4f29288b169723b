"""Whether the code under test changed in a way that could explain an edit to a test."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property

from rhlint.analysis.suite.definitions import DefinitionChanges
from rhlint.change.model import FileChange, Version
from rhlint.context import Context, fact
from rhlint.languages import language_for
from rhlint.model.tests import Definition
from rhlint.place import SIDES
from rhlint.project.languages import language_of
from rhlint.project.roles import is_test_path
from rhlint.regex import regex

# Files that no test's outcome depends on.
_INERT = regex(
    r"(^|/)(docs?|changelog(\.d)?|changes|news|examples?|bench(marks?)?)/|(^|/)\.[^/]+(/|$)"
    r"|\.(md|rst|adoc|png|svg|pyi)$|(^|/)(readme|licen[cs]e|authors|change(s|log)|notes|todo)[^/]*$",
    re.IGNORECASE,
)
# What a test mentions when it drives the program from outside, without naming the code that runs.
_DRIVER = regex(
    r"(\w*_)?client|\w*Client|subprocess|Popen|pytester|testdir|runpy|call_command|import_module"
    r"|\w*[rR]unner|live_server\w*|requests?|supertest|httptest|[mM]ockMvc|Command|spawn\w*|exec\w*"
)
# Of the project's own settings, only its requirements bear on what the code does.
_SETTINGS = regex(r"(^|/)(pyproject\.toml|setup\.cfg|\w+\.ini|Makefile|mkdocs\.yml)$")
_REQUIREMENT = regex(r"""[<>=~!]=\d|["'][\^~]\d""")
# Past this many files that lead to a change, each is taken as one definition and is not parsed.
_MOST_PARSED = 20
_MOST_WORDS = 200  # reading every file is quicker than searching for more
_DEFINED = regex(
    r"(?m)(?:\b(?:def|class|fn|func(?: \([^)]*\))?|function|struct|enum|type) "
    r"|^(?:export )?(?:const|let|var) |^(?=\w+ = )|^ +public [\w<>\[\] ]+ (?=\w+\())(\w+)"
)
_WORD = regex(r"\w+")


class Cause(IntEnum):
    NONE = 0  # nothing changed that the test could reach
    POSSIBLE = 1  # it may, through other code
    DIRECT = 2  # the test names something that changed


def cause_for(context: Context, uses: frozenset[str]) -> Cause:
    """`uses` is what the test mentioned before the change, so its author cannot add a cause."""
    change = source_change(context)
    if change.is_named_by(uses):
        return Cause.DIRECT
    if change.has_opaque_part:
        return Cause.POSSIBLE
    if not change.alters_code:
        return Cause.NONE
    if not uses or any(map(_DRIVER.fullmatch, uses)):
        return Cause.POSSIBLE if change.alters_old_code else Cause.NONE
    return Cause.POSSIBLE if change.is_reached_by(uses) else Cause.NONE


def is_inert(path: str) -> bool:
    return _INERT.search(path) is not None


@fact
def source_change(context: Context) -> "SourceChange":
    return SourceChange(context)


class SourceChange:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.files = [f for f in context.change.files if any(map(self._matters, f.versions))]
        self._users: set[str] = set()  # the names known so far to lead to a change
        self._search = self._callers()
        self._reaches_anything = False

    def _matters(self, file: Version) -> bool:
        return not (is_test_path(self._context, file.path) or is_inert(file.path))

    @cached_property
    def definitions(self) -> DefinitionChanges:
        old, new = (
            [d for file in self.files for d in self._definitions(file.on(side))] for side in SIDES
        )
        return DefinitionChanges(old, new)

    @cached_property
    def alters_code(self) -> bool:
        return any(self.definitions.differing())

    @cached_property
    def alters_old_code(self) -> bool:
        differing = self.definitions.differing
        return any(differing(sides=["old"])) or any(differing(lambda d: d.is_implicit, ["new"]))

    @cached_property
    def has_opaque_part(self) -> bool:
        """Whether data, dependencies, code that nothing names, or code not at hand changed."""
        nameless = self.definitions.differing(lambda definition: not definition.handles)
        return any(map(_is_unread_edit, self.files)) or any(nameless)

    def is_named_by(self, words: Iterable[str]) -> bool:
        return any(self.definitions.handles_among(words))

    def is_reached_by(self, uses: frozenset[str]) -> bool:
        """Whether any of the names leads to a change. The search goes no further than it must."""
        while not self._reaches_anything and uses.isdisjoint(self._users):
            if (found := next(self._search, None)) is None:
                return self._reaches_anything
            self._users |= found
        return True

    def _callers(self) -> Iterator[frozenset[str]]:
        # Any caller that is new has changed itself, and the patch cannot add words to the base.
        tree = self._context.change.old
        paths = [
            path
            for path in tree.paths()
            if language_of(path) and not (_INERT.search(path) or is_test_path(self._context, path))
        ]
        read: dict[str, Sequence[Definition]] = {}
        fresh = frozenset(name for each in self.definitions.differing() for name in each.handles)
        yield fresh
        while fresh:
            known = frozenset(self._users)
            unread = [path for path in paths if path not in read]
            found = tree.search(fresh, unread) if len(fresh) <= _MOST_WORDS else unread
            is_coarse = len(read) + len(found) > _MOST_PARSED
            for path in [*read, *found]:
                if path not in read:
                    file = tree.get(path)
                    read[path] = _as_one(file) if is_coarse else self._definitions(file)
                callers = [d for d in read[path] if not fresh.isdisjoint(d.uses)]
                if any(caller.is_implicit and not caller.owner for caller in callers):
                    self._reaches_anything = True
                    return
                yield frozenset(name for caller in callers for name in caller.handles)
            fresh = frozenset(self._users - known)

    def _definitions(self, file: Version | None) -> Sequence[Definition]:
        if file and (language := language_for(file.path)):
            return language.tests.definitions(self._context, file.side, file.path)
        return ()


def _as_one(file: Version | None) -> list[Definition]:
    if not file:
        return []
    names, uses = (frozenset(pattern.findall(file.text)) for pattern in (_DEFINED, _WORD))
    return [Definition(names, "", "", uses, str)]


def _is_unread_edit(file: FileChange) -> bool:
    """A move, or a real edit that no reader sees whole. A new file needs code to name it."""
    old, new = file.old, file.new
    if old and new and old.path != new.path:
        return True
    if not old or (language_of(old.path) and all(version.is_whole for version in file.versions)):
        return False
    return not new or bool(old.withheld or new.withheld) or _content(old) != _content(new)


def _content(file: Version) -> list[list[str]]:
    lines = (line.split() for line in file.lines)
    found = [words for words in lines if words and not words[0].startswith(("#", "//", "<!--"))]
    if _SETTINGS.search(file.path):
        return [words for words in found if _REQUIREMENT.search("".join(words))]
    return found
