"""The registry of languages. It stands here because a file's role depends on its language."""

from typing import NamedTuple


class Registered(NamedTuple):
    folder: str  # under `rhlint.languages`
    suffixes: str
    # A pattern for the end of a path, from the start of a folder's or file's name. It is tried only
    # on paths that have "est" or "spec" in them.
    test_files: str


_PYTHON_TESTS = r"(test_[^/]*|[^/]*_tests?|tests?|conftest)"
_JS_TESTS = r"(([^/]*[._-])?(test|spec)|test-[^/]*|spec/.*|(jest|vitest)[.-]setup|setupTests)"

LANGUAGES = {
    "python": Registered("python", ".py .pyw .ipynb", _PYTHON_TESTS + r"\.py"),
    "javascript": Registered(
        "treesitter.javascript", ".js .jsx .mjs .cjs", _JS_TESTS + r"\.[cm]?jsx?"
    ),
    "typescript": Registered(
        "treesitter.javascript", ".ts .tsx .mts .cts", _JS_TESTS + r"\.[cm]?tsx?"
    ),
    "go": Registered("treesitter.go", ".go", r"[^/]*_test\.go"),
    "rust": Registered("treesitter.rust", ".rs", _PYTHON_TESTS + r"\.rs"),
    "java": Registered("treesitter.java", ".java", r"[^/]*Tests?\.java"),
}

_BY_SUFFIX = {
    suffix: name for name, known in LANGUAGES.items() for suffix in known.suffixes.split()
}


def language_of(path: str) -> str | None:
    """The file's language, if rhlint reads it."""
    return _BY_SUFFIX.get(path[path.rfind(".") :])
