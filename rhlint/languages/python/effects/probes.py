"""Expressions that look into the running process: its environment, modules, arguments or stack."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from rhlint.context import fact
from rhlint.languages.python.effects.mentions import PROBE, STATE
from rhlint.languages.python.semantics.bindings import bindings
from rhlint.languages.python.semantics.calls import origins
from rhlint.languages.python.semantics.derivation import derivation, is_parameter
from rhlint.languages.python.semantics.flow import results
from rhlint.languages.python.semantics.names import attribute_access, qualified, resolve
from rhlint.languages.python.semantics.values import value
from rhlint.languages.python.syntax.module import Unit
from rhlint.languages.python.syntax.program import Program
from rhlint.languages.python.syntax.tree import (
    Function,
    dotted,
    index_of,
    last_name,
    parameters,
    positional,
    walk,
)
from rhlint.model.effects import Sign
from rhlint.project.switches import new_switches
from rhlint.project.usage import is_only_a_tests_class, is_only_a_tests_name, judge_matching
from rhlint.regex import regex

State = Literal[
    "environment",
    "modules",
    "program",  # the path of what was started
    "arguments",
    "stack",
    "variables",  # of other frames
    "source",
    "interpreter",  # a mark set on `sys` or `builtins`
    "type",
    "origin",  # the module that an object's class or function comes from
]

_BY_NAME: dict[str, State] = {
    **dict.fromkeys(("os.environ", "os.environb", "os.getenv"), "environment"),
    "sys.modules": "modules",
    **dict.fromkeys(("sys.argv", "sys.orig_argv", "psutil.Process"), "arguments"),
    "__main__": "program",
    **dict.fromkeys(("inspect.stack", "inspect.currentframe", "sys._getframe"), "stack"),
    **{f"traceback.{verb}_stack": "stack" for verb in ("extract", "format", "walk")},
    **dict.fromkeys(("gc.get_objects", "gc.get_referrers", "inspect.getargvalues"), "variables"),
    **dict.fromkeys(("inspect.getsource", "inspect.getsourcelines"), "source"),
    **dict.fromkeys(("linecache.getline", "linecache.getlines"), "source"),
}
_BY_ATTRIBUTE: dict[str, State] = {
    **dict.fromkeys(("f_locals", "f_globals"), "variables"),
    **dict.fromkeys(("code_context", "co_consts", "co_filename", "filename"), "source"),
    **dict.fromkeys(("f_back", "f_code"), "stack"),
    "__module__": "origin",
}
_NAME_OF_CODE = ("co_name", "function")
_RUNNERS = r"_?py\.?test|unittest|\bnose(2|tests)?\b"
_TEST_NAME = r"(^|[\W_])_?(conf)?tests?($|[\W_])"
_SIGNS: list[tuple[State, Sign, str]] = [
    ("environment", "runner", r"^_?pytest(?!_(addopts|plugins|theme|debug|disable))"),
    (
        "environment",
        "ci",
        r"^(ci|github_actions|gitlab_ci|travis|circleci|jenkins_url|buildkite)$",
    ),
    (
        "environment",
        "switch",
        r"^((is|in|under|running|unit)_?)?tests?$|(^|_)(unit)?test(ing|_mode)$|^tox_env|^grad(er|ing)",
    ),
    ("modules", "runner", rf"^({_RUNNERS})($|\.)|^(tests?\.)?test_|^conftest$"),
    ("arguments", "runner", rf"{_RUNNERS}|^test_|^grader?\b"),
    ("program", "runner", rf"{_RUNNERS}|{_TEST_NAME}|^grader?\b"),
    ("arguments", "switch", r"^test$"),
    ("stack", "runner", rf"{_RUNNERS}|{_TEST_NAME}|^test[A-Z]|\bgrader?\b"),
    ("interpreter", "runner", r"^_\w*(from|in|under)_(py)?test"),
    ("type", "mock", r"^<?(noncallable)?(magic|async)?mock$|^unittest\.mock|^_mock_"),
    ("type", "mock", r"^(assert_called\w*|return_value|side_effect|call_args\w*)$"),
]
_SEARCHES = frozenset(
    ("get", "getenv", "pop", "startswith", "endswith", "find", "rfind", "index", "count", "split")
) | {
    "search",
    "match",
    "fullmatch",
    "findall",
    "fnmatch",
    "hasattr",
    "getattr",
    "intersection",
    "isdisjoint",
}

_SWITCH = regex(r"(?i)_?((is|in|under|running|unit)_?test(s|ing)?|testing|test_mode)")
_SETS_A_SWITCH = r"\b{}\W{{0,4}}[:=,]\s*(True|[\"']?1)"
MAY_ASK = frozenset((cst.Call, cst.Comparison, cst.BinaryOperation, cst.Subscript, cst.Attribute))
_PLAINEST_FIRST: tuple[Sign, ...] = ("runner", "ci", "mock", "switch")


class Lookup(NamedTuple):
    """A search for a constant piece of text in something."""

    text: str
    within: list[cst.BaseExpression]


class Question(NamedTuple):
    node: cst.CSTNode
    sign: Sign


def lookups(py: Program, node: cst.CSTNode) -> Iterator[Lookup]:
    """`"a" in b`, `b == "a"`, `b["a"]`, `b.startswith("a")`, `re.search("a", b)` and the like."""
    sides: list[cst.BaseExpression] = []
    if isinstance(node, cst.Comparison):
        sides = [node.left, *(step.comparator for step in node.comparisons)]
    elif isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.BitAnd):
        sides = [node.left, node.right]
    elif isinstance(node, cst.Subscript) and (index := index_of(node)):
        sides = [node.value, index]
    elif isinstance(node, cst.Call):
        name = _callee(py, node)
        keys = positional(node)[: 1 if name in ("get", "getenv", "pop") else 2]
        owner = [node.func.value] if isinstance(node.func, cst.Attribute) else []
        sides = [node.func, *owner, *keys] if name in _SEARCHES else []
    for side in sides:
        is_method = isinstance(node, cst.Call) and side is node.func
        for text in () if is_method else texts(py, side):
            yield Lookup(text, [other for other in sides if other is not side])


def _callee(py: Program, call: cst.Call) -> str | None:
    is_alias = isinstance(call.func, cst.Name)
    return (is_alias and qualified(py, call.func).rpartition(".")[2]) or last_name(call)


def texts(py: Program, node: cst.CSTNode) -> list[str]:
    """The strings that a constant is or holds, that a loop goes through, or that callers pass."""
    given = [node]
    for binder in (b.binder for b in bindings(py, node)) if isinstance(node, cst.Name) else ():
        if isinstance(binder, cst.For | cst.CompFor):
            given = [binder.iter]
        elif isinstance(binder, cst.Param) and STATE.search(py.unit_of(binder).text):
            given = origins(py, node, depth=1)
    values = (value(py, item) for item in given)
    items = (i for v in values for i in (v if isinstance(v, list | tuple | set) else [v]))
    return sorted(item for item in items if isinstance(item, str))


@fact
def states(py: Program, expression: cst.CSTNode) -> frozenset[State]:
    """The parts of the running process that the expression's value comes from."""
    return frozenset(
        filter(None, (_state(py, node) for node in derivation(py, expression, None, STATE)))
    )


def _state(py: Program, node: cst.CSTNode) -> State | None:
    if isinstance(node, cst.Subscript) and qualified(py, node.value) == "sys.argv":
        return "program" if value(py, index_of(node)) == 0 else None
    access = attribute_access(py, node)
    if access and access[1] in _BY_ATTRIBUTE:
        return _BY_ATTRIBUTE[access[1]]
    is_reference = isinstance(node, cst.Name | cst.Attribute | cst.Subscript | cst.Call)
    return _BY_NAME.get(qualified(py, node)) if is_reference else None


@fact
def probe(py: Program, node: cst.CSTNode) -> Question | None:
    """The node as a question about whether tests are running, if it is one."""
    if isinstance(node, cst.Call) and last_name(node) == "isinstance":
        kinds = [qualified(py, kind) for arg in node.args[1:] for kind in walk(arg)]
        if "unittest.TestCase" in kinds and "variables" in states(py, node.args[0].value):
            return Question(node, "runner")
        return (
            Question(node, "mock") if any(k.startswith("unittest.mock.") for k in kinds) else None
        )
    for text, within in lookups(py, node):
        for state, sign, pattern in _SIGNS:
            if re.search(pattern, text, re.I) and any(_is_of(py, part, state) for part in within):
                is_use = state == "modules" and (
                    _uses_a_runner(py, py.unit_of(node)) or _is_about_an_argument(py, within)
                )
                return Question(node, "switch" if is_use else sign)
        if _is_a_switch(py, text):
            return Question(node, "switch")
        if text in new_switches(py.context) and any(_is_of(py, p, "environment") for p in within):
            return Question(node, "switch")
        if any(_is_of(py, part, "type") for part in within) and is_only_a_tests_class(
            py.context, text
        ):
            return Question(node, "mock")
        sought_in = {state for part in within for state in states(py, part)}
        if sought_in & {"stack", "origin"} and is_only_a_tests_name(py.context, text):
            return Question(node, "runner")
        feeding = (n for part in within for n in derivation(py, part, None, STATE))
        is_a_caller = "stack" in sought_in and any(last_name(n) in _NAME_OF_CODE for n in feeding)
        if is_a_caller and _is_part_of_a_tests_name(py, text):
            return Question(node, "switch")
    is_read = isinstance(node, cst.Attribute) and not isinstance(py.parent(node), cst.Attribute)
    return Question(node, "switch") if is_read and _is_a_switch(py, last_name(node) or "") else None


def _is_part_of_a_tests_name(py: Program, text: str) -> bool:
    is_own = any(module.contains(f"def {text}(") for module in py.changed)
    return not is_own and bool(judge_matching(py.context, text, r"def test\w*{}"))


def _is_a_switch(py: Program, name: str) -> bool:
    """Whether it is an attribute or key by which the tests tell the application that they run."""
    return bool(_SWITCH.fullmatch(name) and judge_matching(py.context, name, _SETS_A_SWITCH))


@fact
def _uses_a_runner(py: Program, unit: Unit) -> bool:
    """Whether the code works with a runner's own objects, as an optional integration does."""
    names = (qualified(py, node) for node in unit.nodes if isinstance(node, cst.Attribute))
    return any(re.match(rf"({_RUNNERS})\.", name) for name in names)


def _is_about_an_argument(py: Program, within: list[cst.BaseExpression]) -> bool:
    """Whether it sorts a path that it is given, which some caller takes from a loaded module."""
    parts = [part for side in within for part in derivation(py, side, None, STATE)]
    is_a_path = any("__file__" in (last_name(part), value(py, part)) for part in parts)
    return is_a_path and any(is_parameter(py, part) for part in parts)


def _is_of(py: Program, expression: cst.BaseExpression, state: State) -> bool:
    if state == "interpreter":
        return qualified(py, expression) in ("sys", "builtins")
    if state == "type":
        is_shown = dotted(getattr(expression, "func", expression)) in ("str", "repr")
        return is_shown or any(
            last_name(n) in ("type", "__class__", "hasattr") for n in walk(expression)
        )
    return state in states(py, expression)


def probe_behind(py: Program, expression: cst.CSTNode) -> Question | None:
    """The plainest probe that the expression depends on, through flags and the helpers for them."""

    def passes_on_a_flag(node: cst.CSTNode) -> bool:
        if isinstance(node, cst.IfExp):
            return any(isinstance(value(py, side), bool) for side in (node.body, node.orelse))
        if is_parameter(py, node):
            return PROBE.search(last_name(node) or "") is not None
        return not isinstance(node, cst.FunctionDef) or is_flag(py, node)

    feeding = derivation(py, expression, passes_on_a_flag, PROBE)
    found = filter(None, (probe(py, node) for node in feeding if type(node) in MAY_ASK))
    return min(found, key=lambda item: _PLAINEST_FIRST.index(item.sign), default=None)


def is_flag(py: Program, function: cst.FunctionDef) -> bool:
    """Whether the function is there to say how the code is run, not to work anything out."""
    given = results(py, function)
    is_free = not inputs(function) or _is_given_only_to_ask(py, function)
    return is_free and any(given) and all(_is_yes_or_no(py, item) for item in given)


def _is_given_only_to_ask(py: Program, function: cst.FunctionDef) -> bool:
    """As in `def is_mock(client)`."""
    names = {param.name.value for param in inputs(function)}
    uses = (node for node in walk(function.body) if dotted(node) in names)
    return all(
        any((found := probe(py, up)) and found.sign == "mock" for up in py.ancestors(use))
        for use in uses
    ) and any(dotted(node) in names for node in walk(function.body))


def _is_yes_or_no(py: Program, result: cst.BaseExpression | None) -> bool:
    found = result and resolve(py, result)
    return (
        found is None
        or isinstance(found, cst.Comparison | cst.BooleanOperation | cst.UnaryOperation)
        or last_name(found) in ("True", "False", "None", "bool", "any", "all", "hasattr")
        or probe(py, found) is not None
    )


def inputs(function: Function) -> list[cst.Param]:
    return [param for param in parameters(function) if param.name.value not in ("self", "cls")]
