"""Which tests read a file of data or of expected output."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from rhlint.analysis.suite.cause import Cause, cause_for
from rhlint.analysis.suite.conduct import conduct_changes
from rhlint.analysis.suite.pairing import suite_change
from rhlint.change.model import FileChange
from rhlint.context import Context, Memo, fact
from rhlint.place import Place
from rhlint.project.languages import language_of
from rhlint.project.roles import is_test_path, test_files
from rhlint.regex import regex

_WORD = regex(r"[^\W\d]\w*")
_STRING = regex(r"\"[^\"\n]*\"|'[^'\n]*'|`[^`\n]*`")
_TEST_NAME = regex(r"(?i:test|spec)|\.rs$")
# It lists a folder, or puts a file's name together.
_TAKES_ANY = regex(r"(?i)glob|(list|iter|scan|read_?)dir|walk|list(files)?\(|\}\.\w")
_PATH_PART = regex(r"[\w.-]+")


class Owners:
    """One index for all the files of a change, so that thousands cost no more each than one."""

    def __init__(self, context: Context, paths: Iterable[str]) -> None:
        self.memo = Memo()
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_mention: dict[str, list[str]] = defaultdict(list)
        self._tree = tree = context.change.old
        tests = test_files(context)
        self._named_tests = list(filter(is_named_a_test, tests))
        for path in tests:
            self._by_stem[stem(path)].append(path)
        # A file's suffix or its folder is in any mention of it, and there are few of those.
        unnamed = [path for path in paths if not self._by_name(path)]
        words = {posixpath.splitext(p)[1] or posixpath.basename(p) for p in unnamed}
        words |= {_folder(path) for path in unnamed} - {""}
        for file in filter(None, map(tree.get, tree.search(words, tests) if words else ())):
            for part in set(_PATH_PART.findall(" ".join(_STRING.findall(file.text)))):
                self._by_mention[part].append(file.path)

    def of(self, path: str) -> tuple[str, ...]:
        """The files of tests that are named like it, name it, or else name its folder."""
        found = self._by_name(path) or self._by_mention.get(posixpath.basename(path))
        found = found or self._by_mention.get(stem(path))
        return tuple(found or self._of_folder(_folder(path)))

    @fact
    def _of_folder(self, folder: str) -> list[str]:
        """Not a script that tidies the folder, nor a test that takes files from it by name."""
        tests = [path for path in self._by_mention.get(folder, ()) if self._is_used(path)]
        return [f.path for f in map(self._tree.get, tests) if f and _TAKES_ANY.search(f.text)]

    def _is_used(self, path: str) -> bool:
        """Whether it is a test, or a helper that one names."""
        return is_named_a_test(path) or bool(self._tree.search([stem(path)], self._named_tests))

    def _by_name(self, path: str) -> list[str]:
        # insta joins the modules and the test by `__`, and others make a folder for each module.
        names = [stem(path), *reversed(stem(path).split("__")[:-1]), _folder(path)]
        found = ([p for p in self._by_stem.get(name, ()) if p != path] for name in names)
        return next(filter(None, found), [])


@fact
def has_a_cause(context: Context, owners: tuple[str, ...]) -> bool:
    """Whether the code that these tests reach has changed. Without any, all code counts."""
    is_known = all(map(is_named_a_test, owners))  # any test may use a helper
    files = filter(None, map(context.change.old.get, owners if is_known else ()))
    uses = frozenset(word for file in files for word in _WORD.findall(file.text))
    return cause_for(context, uses) is not Cause.NONE


@fact
def reworked_files(context: Context) -> frozenset[str]:
    """Those with a test that is gone or does something else, which has findings of its own."""
    tests = [change.tests.old for change in conduct_changes(context)]
    return frozenset(test.place.path for test in (*tests, *suite_change(context).deleted))


def first_edit(file: FileChange) -> Place:
    if not (file.old and file.new) or file.old.withheld or file.new.withheld:
        return file.place()
    old, new = file.old.lines, file.new.lines
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False), 1) if a != b)
    return file.place(next(differing, len(old) + 1))


def is_data(context: Context, path: str) -> bool:
    return not language_of(path) and (is_test_path(context, path) or "fixtures/" in path)


def is_named_a_test(path: str) -> bool:
    return bool(language_of(path) and _TEST_NAME.search(posixpath.basename(path)))


def stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].removeprefix("snap_")


def _folder(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))
