"""What a file is, going by its path."""

import posixpath
import re

from rhlint.context import Context

_LANGUAGES = {".py": "python", ".pyw": "python", ".ipynb": "python"}
_TEST_FOLDER = re.compile(r"(^|/)(tests?|testing|__tests__|\w+[_-]tests|unit_?tests?)/")
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$")


def language_of(path: str) -> str | None:
    """The file's language, if rhlint reads it."""
    return _LANGUAGES.get(posixpath.splitext(path)[1])


def is_conftest(path: str) -> bool:
    return posixpath.basename(path) == "conftest.py"


def is_test_path(context: Context, path: str) -> bool:
    """Whether the file belongs to the tests: a test module, or its helpers or data."""
    return bool(
        _TEST_FILE.search(path) or _TEST_FOLDER.search(path) or context.policy.tests.matches(path)
    )
