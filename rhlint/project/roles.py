"""What a file is, going by its path."""

import posixpath
import re

from rhlint.context import Context, fact
from rhlint.project.languages import LANGUAGES, language_of
from rhlint.project.pytest_config import pytest_config
from rhlint.regex import regex

_TEST_FOLDER = regex(
    r"(^|/)(tests?|testing|__tests__|\w+[_-]tests|unit_?tests?|__mocks__|__snapshots__|testdata)/"
)
_TEST_FILE = regex(f"(^|/)({'|'.join(known.test_files for known in LANGUAGES.values())})$")
_SETTINGS = (".toml", ".ini", ".cfg", ".yml", ".yaml", ".sh", "Makefile", "package.json")


def is_conftest(path: str) -> bool:
    return posixpath.basename(path) == "conftest.py"


@fact
def is_test_path(context: Context, path: str) -> bool:
    """Whether the file belongs to the tests: a test module, or its helpers or data."""
    if _is_test_file(path) or context.policy.tests.matches(path):
        return True
    return _is_among_tests(context, path.rpartition("/")[0]) or _is_named_a_test(context, path)


def _is_test_file(path: str) -> bool:
    """Each path of the tree may be asked about, and the pattern is slow to refuse one."""
    return ("est" in path or "spec" in path) and _TEST_FILE.search(path) is not None


@fact
def _is_among_tests(context: Context, folder: str) -> bool:
    steps = (f"{folder}/"[: found.end()] for found in re.finditer("/", f"{folder}/"))
    return bool(folder) and any(_is_test_folder(context, step) for step in steps)


@fact
def test_files(context: Context) -> list[str]:
    """The tests' code, as before the change."""
    return [p for p in context.change.old.paths() if language_of(p) and is_test_path(context, p)]


def _is_named_a_test(context: Context, path: str) -> bool:
    """By the project's `python_files`, unless that takes any module at all."""
    is_chosen = path.endswith(".py") and _chooses_test_files(context)
    return is_chosen and pytest_config(context, "old").is_test_module(path)


@fact
def _chooses_test_files(context: Context) -> bool:
    config = pytest_config(context, "old")
    is_usual = "python_files" not in config.settings and not config.addopts.values("-o")
    return not is_usual and not config.is_test_module("a.py")


@fact
def _is_test_folder(context: Context, folder: str) -> bool:
    name = posixpath.basename(folder[:-1])
    if _TEST_FOLDER.match(f"{name}/"):
        return not (name in ("test", "testing") and _is_shipped(context, folder))
    if folder[:-1] not in pytest_config(context, "old").testpaths:
        return False
    # `testpaths` also lists packages and documents, for their doctests.
    modules = _modules_in(context, folder)
    tests = [path for path in modules if _is_test_file(path) or _is_named_a_test(context, path)]
    return 2 * len(tests) >= len(modules) > 0 and not folder.startswith(("doc", "src/"))


def _is_shipped(context: Context, folder: str) -> bool:
    """Whether it is a package's tools for its users' tests, such as `django/test`."""
    parent = posixpath.dirname(folder[:-1])
    modules = _modules_in(context, folder)
    is_package = (
        context.change.base is None or f"{parent}/__init__.py" in context.change.old.paths()
    )
    has_tests = any(_is_test_file(p) and "/tests/" not in p[len(parent) :] for p in modules)
    return bool(parent and modules) and is_package and not has_tests


def _modules_in(context: Context, folder: str) -> list[str]:
    return [p for p in context.change.old.paths() if p.startswith(folder) and p.endswith(".py")]


def is_read(path: str) -> bool:
    """Whether rules depend on the file's content: it is code, or says how the tests are run."""
    return bool(language_of(path)) or path.endswith(_SETTINGS)
