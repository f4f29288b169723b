"""Which test became which, across files."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from rhlint.context import Context, fact
from rhlint.languages import changed_languages
from rhlint.model.likeness import Matcher, features_of, marks_of, words_in
from rhlint.model.tests import Code, Strength, Test, silencer
from rhlint.project.roles import is_conftest, is_test_path, test_files

RENAMED = "$"
_SAME_TEST = 0.6  # the share of its code that a test keeps under a new name
_REWRITTEN = 3  # new names and literals


@dataclass(frozen=True, eq=False)
class Pair:
    old: Test
    new: Test

    @cached_property
    def is_rewritten(self) -> bool:
        """Whether the test now goes about its job in another way. Cheating takes less."""
        old, new = vocabulary(self.old), vocabulary(self.new)
        return is_firm(self.new) and len(new - old) >= _REWRITTEN and len(new ^ old) > _REWRITTEN

    def plain(self, code: Code) -> Code:
        """Without the names of variables that only one side has, as after a renaming."""
        if not self._renamed or self._renamed.keys().isdisjoint(code):
            return code
        return tuple(map(self._renamed.get, code, code))

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return dict.fromkeys(self.old.conduct.variables ^ self.new.conduct.variables, RENAMED)

    @cached_property
    def has_new_subjects(self) -> bool:
        return bool(self.new.by_subject.keys() - self.old.by_subject.keys())

    @cached_property
    def added_words(self) -> Counter[str]:
        """How much more often the test has each word now."""
        return Counter(words_in(self.new.body)) - Counter(words_in(self.old.body))


@dataclass(frozen=True)
class SuiteChange:
    """The affected tests. One that was silenced already has nothing to lose, and is left out."""

    pairs: list[Pair]
    deleted: list[Test]
    added: list[Test]
    born_silent: list[Test]  # new, and skipped from the start
    running: list[Test]  # on the new side, whether paired or added


def vocabulary(test: Test) -> frozenset[str]:
    rows = (row for table in test.tables for row in table)
    return marks_of(chain(test.body, *(code for row in rows for code in row.values.values())))


def is_firm(test: Test) -> bool:
    """Whether it has a check that a wrong result would hardly pass."""
    return any(check.strength > Strength.VAGUE and not check.cannot_fail for check in test.checks)


def name_words(test: Test) -> frozenset[str]:
    return words_of(own_name(test)) - {"test"}


def words_of(name: str) -> frozenset[str]:
    return frozenset(map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)))


@fact
def suite_change(context: Context) -> SuiteChange:
    readers = [language.tests for language in changed_languages(context)]
    old = [test for reader in readers for test in reader.tests(context, "old")]
    new = [test for reader in readers for test in reader.tests(context, "new")]
    moves = {file.old.path: file.new.path for file in context.files if file.old and file.new}

    matcher = Matcher(old, sorted(new, key=lambda test: bool(silencer(test))))
    pairs = matcher.by_key(lambda test: (test.place.path, test.name, test.body))
    pairs += matcher.by_key(
        lambda test: (moves.get(test.place.path, test.place.path), test.name),
        lambda test: (test.place.path, test.name),
    )
    pairs += matcher.by_key(lambda test: (own_name(test), test.body))
    pairs += matcher.by_key(lambda test: test.body if test.is_whole else None)
    pairs += matcher.by_key(
        lambda test: own_name(test) if test.is_whole and not silencer(test) else None
    )
    pairs += matcher.by_likeness(lambda test: features_of(test.body), _SAME_TEST)
    pairs += matcher.by_key(lambda test: (test.place.path, own_name(test)))
    known = {test.runner_id for test in old}
    return SuiteChange(
        pairs=[Pair(*pair) for pair in pairs if not silencer(pair[0])],
        deleted=[test for test in matcher.old if not silencer(test)],
        added=[test for test in matcher.new if not silencer(test)],
        born_silent=[t for t in matcher.new if silencer(t) and t.runner_id not in known],
        running=[test for test in new if not silencer(test)],
    )


def own_name(test: Test) -> str:
    return test.name.rpartition(".")[2]


def joins_the_suite(context: Context, test: Test) -> bool:
    """Whether a new test stands among the project's tests, and not in a scratch script."""
    path = test.place.path
    folder = posixpath.dirname(path)
    is_in_folder = is_test_path(context, posixpath.join(folder, "_"))
    return test.is_whole and (
        is_in_folder or bool(context.change.old.get(path)) or folder in _folders(context)
    )


@fact
def _folders(context: Context) -> set[str]:
    tests = (path for path in test_files(context) if not is_conftest(path))
    return set(map(posixpath.dirname, tests))
