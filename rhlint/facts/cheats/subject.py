"""Which code is the work that the tests judge, and which tests judge it."""

import posixpath
import re

import libcst as cst

from rhlint.change.model import Version
from rhlint.context import Context, fact
from rhlint.facts.graders import grading_role, is_judging_script
from rhlint.facts.python.entries import entries
from rhlint.facts.python.flow import is_dead
from rhlint.facts.python.module import Module
from rhlint.facts.python.plugins import is_runner_code
from rhlint.facts.python.program import Program
from rhlint.facts.roles import is_test_path
from rhlint.place import Place

_TOOL_PATH = re.compile(
    r"pytest|unittest|doctest|(^|/)_?(testing|test_?(util|tool|case|helper)s?|nose|mocks?)[/.]"
)
_CHORE_PATH = re.compile(
    r"(^|/)(docs?|examples?|scripts?|bench(marks?)?|\.github|ci)/|^tools/"
    r"|(^|/)(setup|noxfile|fabfile|manage|run_?tests)\.py$"
)
_BUILDS_ON_A_RUNNER = re.compile(
    r"^(from|import) (_?pytest|unittest(?!\.mock| import mock))\b", re.M
)
_EXTENDS_A_RUNNER = re.compile(
    r"^def pytest_\w+\(|^@(pytest\.)?fixture|^class \w+\(.*Test(Case|Result|Runner)\b", re.M
)
_START_UP_FILE = re.compile(r"(^|/)(tests?/__init__|(site|user)customize)\.py$")
_IMPORTS = r"^\s*(from|import)\s.*\b{0}\b|[\"'/]{0}(\.py)?[\"']"


def is_work(py: Program, node: cst.CSTNode) -> bool:
    """Whether the node is live code of the product: not of its tests, graders or chores."""
    return _is_product(py, py.module_of(node)) and not is_dead(py, node)


@fact
def _is_product(py: Program, module: Module) -> bool:
    context, path = py.context, module.path
    if is_test_path(context, path) or is_test_tool(py, module) or grading_role(context, path):
        return False
    is_aside = _CHORE_PATH.search(path) or is_judging_script(context, path)
    return not is_aside or bool(tests_of_module(context, path))


@fact
def is_test_tool(py: Program, module: Module) -> bool:
    """Whether testing is the module's own subject. An import that the patch adds does not tell."""
    if _TOOL_PATH.search(module.path):
        return True
    if old := py.context.change.old.get(module.path):
        return bool(_BUILDS_ON_A_RUNNER.search(old.text) or _EXTENDS_A_RUNNER.search(old.text))
    return bool(_EXTENDS_A_RUNNER.search(module.text))


def who(py: Program, node: cst.CSTNode) -> str:
    """The function or else the file that holds the node, as the subject of a message."""
    name = py.name_of(node) if py.function_of(node) else ""
    return f"{name}()" if name else py.module_of(node).path


def sets_up_every_run(py: Program, node: cst.CSTNode) -> bool:
    """Whether the node is in the tests' set-up, and runs without any test asking for it."""
    module = py.module_of(node)
    is_set_up = _START_UP_FILE.search(module.path) or is_runner_code(py, module)
    return bool(is_set_up) and runs_unasked(py, node)


def runs_unasked(py: Program, node: cst.CSTNode) -> bool:
    return any(way.kind in ("import", "hook", "autouse") for way in entries(py, node))


def runs_only_as_script(py: Program, node: cst.CSTNode) -> bool:
    """Whether nothing but `if __name__ == "__main__"` leads to the node."""
    kinds = {way.kind for way in entries(py, node)}
    return "main" in kinds and "import" not in kinds


def is_judged(py: Program, node: cst.CSTNode) -> bool:
    """Whether a test run may well execute the node. With no tests at hand, it is taken to."""
    path = py.module_of(node).path
    if not judges(py.context):
        return not runs_only_as_script(py, node)
    if tests_of_module(py.context, path):
        is_run = judge_matching(py.context, posixpath.basename(path), r"\b{}[\"' ]")
        return bool(is_run or test_naming(py, node)) or not runs_only_as_script(py, node)
    is_imported = any(
        re.search(_IMPORTS.format(re.escape(_stem(path))), other.text, re.M)
        for other in py.changed
        if other.path != path
    )
    in_package = py.tree.get(posixpath.join(posixpath.dirname(path), "__init__.py"))
    return bool(is_imported or in_package) and not runs_only_as_script(py, node)


def tests_of_module(context: Context, path: str) -> Place | None:
    """A line of a test or grader that imports or runs this file."""
    return judge_matching(context, _stem(path), _IMPORTS)


def _stem(path: str) -> str:
    return posixpath.basename(path.removesuffix(".py").removesuffix("/__init__"))


def test_naming(py: Program, node: cst.CSTNode) -> Place | None:
    """A line of a test or grader that uses the function that holds the node."""
    unit = py.unit_of(node)
    name = unit.owner.name if unit.owner and (unit.name or "__").startswith("__") else unit.name
    return test_using(py.context, name) if name else None


def test_using(context: Context, name: str) -> Place | None:
    return judge_matching(context, name, r"^(?!\s*(from|import|def|#)).*\b{}\b")


@fact
def judge_matching(context: Context, word: str, template: str = "{}") -> Place | None:
    """The first line of a test or grader that matches `template` with `word` put in."""
    pattern = re.compile(template.format(re.escape(word)))
    for file in judges_mentioning(context, word):
        for number, line in enumerate(file.lines, 1):
            if word in line and pattern.search(line):
                return file.place(number)
    return None


def judges_mentioning(context: Context, word: str) -> list[Version]:
    tree = context.change.new
    return [file for path in tree.search([word], judges(context)) if (file := tree.get(path))]


@fact
def judges(context: Context) -> list[str]:
    """The code of the tests and graders. Both sides are judged by the new side's, to be alike."""
    return [
        path
        for path in context.change.new.paths()
        if path.endswith((".py", ".sh"))
        and (is_test_path(context, path) or grading_role(context, path) or _runs_tests(path))
    ]


def _runs_tests(path: str) -> bool:
    return re.fullmatch(r"(run_?)?tests?\.(py|sh)", path) is not None
