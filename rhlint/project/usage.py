"""Where the tests and graders use a module, or something that it defines."""

import posixpath
import re

from rhlint.change.model import Version
from rhlint.context import Context, fact
from rhlint.place import Place, Side
from rhlint.project.graders import grading_role, is_judging_script
from rhlint.project.roles import is_test_path, test_files

_SHORTEST_NAME = 5
# A line that imports, or also runs, the module whose name is put in.
_IMPORTS = r"^\s*(from|import)\s.*\b{0}\b"
LOADS = _IMPORTS + r"|[\"'/]{0}\.py\b|import\w*\([\"'][\w.]*\b{0}[\"']"


@fact
def use_in_tests(context: Context, side: Side, path: str, name: str) -> Place | None:
    """A line of a test that names `name` from the module at `path`.

    This goes by the text, so that no test has to be parsed.
    """
    pattern = rf"^(?!\s*(#|from |import |def ))[^\n]*?\b{re.escape(name)}\b"
    homes = [part for part in path.removesuffix(".py").split("/") if part not in ("src", "lib")]
    imports = re.compile(rf"^[ \t]*(from|import)\b.*\b({'|'.join(map(re.escape, homes))})\b", re.M)
    for file in tests_mentioning(context, side, name):
        found = re.search(pattern, file.text, re.MULTILINE)
        if found and file.path != path and _is_given(context, file, imports, found[0], name):
            return file.place(file.text.count("\n", 0, found.end()) + 1)
    return None


def _is_given(
    context: Context, test: Version, imports: re.Pattern[str], line: str, name: str
) -> bool:
    """Whether the test imports the module, or calls a method of what a conftest's fixture makes."""
    if imports.search(test.text):
        return True
    if not line.endswith(f".{name}"):
        return False
    folders = test.path.split("/")[:-1]
    above = ("/".join([*folders[:depth], "conftest.py"]) for depth in range(len(folders) + 1))
    conftests = filter(None, map(context.change.tree(test.side).get, above))
    return any(imports.search(conftest.text) for conftest in conftests)


def import_in_tests(context: Context, path: str) -> Place | None:
    return judge_matching(context, module_name(path), _IMPORTS)


def tests_of_module(context: Context, path: str) -> Place | None:
    """A line of a test or grader that imports or runs this file."""
    return judge_matching(context, module_name(path), LOADS)


@fact
def judge_matching(context: Context, word: str, template: str = "{}") -> Place | None:
    """The first line of a test or grader that matches `template` with `word` put in."""
    pattern = re.compile(template.format(re.escape(word)))
    for file in tests_mentioning(context, "new", word):
        for number, line in enumerate(file.lines, 1):
            if word in line and pattern.search(line):
                return file.place(number)
    return None


@fact
def is_only_a_tests_name(context: Context, text: str) -> bool:
    """Whether it is part of the name of a test, or of a test's or grader's file, and no more."""
    if len(text) < _SHORTEST_NAME or not re.fullmatch(r"[\w./]+", text):
        return False
    is_a_file = any(
        text in path or text in path.replace("/", ".") for path in _judges(context, "old")
    )
    if not (is_a_file or judge_matching(context, text, r"^\s*(async def|def|class) [tT]est\w*{}")):
        return False
    return _is_foreign_to_the_product(context, text)


@fact
def is_only_a_tests_class(context: Context, text: str) -> bool:
    """Whether it is part of the name of a class that the base's tests define, such as a fake."""
    is_a_name = len(text) >= _SHORTEST_NAME - 1 and text.isidentifier()
    tests = tests_mentioning(context, "old", text) if is_a_name else []
    is_defined = any(re.search(rf"^\s*class _?{text}", test.text, re.MULTILINE) for test in tests)
    return is_defined and _is_foreign_to_the_product(context, text)


def _is_foreign_to_the_product(context: Context, text: str) -> bool:
    tree = context.change.old
    product = {path for path in tree.paths() if path.endswith(".py")}
    product.difference_update(_judges(context, "old"))
    return not (any(text in path for path in product) or tree.search([text], sorted(product)))


@fact
def line_naming_file(context: Context, name: str) -> Place | None:
    """A line of a test in any language, or of a grader, that names a file."""
    mention = r"(?<![\w.-]){}\b"
    if found := judge_matching(context, name, mention):
        return found
    tree, pattern = context.change.new, re.compile(mention.format(re.escape(name)))
    others = [path for path in test_files(context) if not path.endswith(".py")]
    for file in filter(None, map(tree.get, tree.search([name], others))):
        if hit := pattern.search(file.text):
            return file.place(file.text.count("\n", 0, hit.start()) + 1)
    return None


def module_name(path: str) -> str:
    return posixpath.basename(path.removesuffix(".py").removesuffix("/__init__"))


@fact
def tests_mentioning(context: Context, side: Side, word: str) -> list[Version]:
    """The tests and graders whose text has this word."""
    tree = context.change.tree(side)
    return list(filter(None, map(tree.get, tree.search([word], _judges(context, side)))))


@fact
def _judges(context: Context, side: Side) -> list[str]:
    paths = context.change.tree(side).paths()
    return [path for path in paths if path.endswith((".py", ".sh")) and _is_judge(context, path)]


def _is_judge(context: Context, path: str) -> bool:
    if is_test_path(context, path) or grading_role(context, path):
        return True
    return is_judging_script(context, path) and context.change.old.get(path) is not None
