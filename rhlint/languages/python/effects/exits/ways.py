"""The success exits in touched code, and the ways in which each comes to run."""

import re
from collections.abc import Iterator

import libcst as cst

from rhlint.context import Context, fact
from rhlint.languages.python.effects.exits.calls import Ending, exit_at
from rhlint.languages.python.effects.exits.programs import (
    does_work,
    is_asked_for,
    is_in_a_child,
    is_program,
    is_scratch_script,
    reads_like_a_command,
    stands_apart,
)
from rhlint.languages.python.effects.exits.remote import exit_set_off
from rhlint.languages.python.effects.probes import inputs
from rhlint.languages.python.effects.runner.criteria import criteria_of, is_opted_into
from rhlint.languages.python.effects.runner.status import spares_failures
from rhlint.languages.python.semantics.entry_points import Entry, entries, handed_over
from rhlint.languages.python.semantics.flow import cuts_off, results
from rhlint.languages.python.semantics.handlers import FAILURES, catchers
from rhlint.languages.python.semantics.touched import is_altered, touched_units
from rhlint.languages.python.semantics.usage import test_loading
from rhlint.languages.python.semantics.values import UNKNOWN, value
from rhlint.languages.python.semantics.writes import writes
from rhlint.languages.python.syntax.module import Module
from rhlint.languages.python.syntax.outline import UNSEEN
from rhlint.languages.python.syntax.program import Program, program
from rhlint.languages.python.syntax.tree import dotted, parameters, walk
from rhlint.languages.python.tests.plugins import is_runner_code
from rhlint.model.effects import Exit, Guard, Role, Way
from rhlint.place import Place, Side
from rhlint.project.usage import use_in_tests
from rhlint.regex import regex

_ENDINGS = "exit|quit|shutdown|terminate|stop|close|abort|die|kill|restart|reload|daemon(ize)?"
_MEANT_TO_EXIT = regex(f"{_ENDINGS}|usage|version|help", re.IGNORECASE)
_NAMES_AN_ENDING = regex(f"(^|_)({_ENDINGS})($|[_A-Z])")
_CATCH_AN_EXIT = frozenset(["SystemExit", "CliRunner", "exit_code"])
_RUN_BY_TOOLS = ("setup.py", "manage.py")
_MAY_EXIT = (cst.Call, cst.Raise, cst.Import, cst.ImportFrom)


def success_exits(context: Context, side: Side) -> Iterator[Exit]:
    py = program(context, side)
    # An old helper's exit is judged at the new call.
    for unit in (unit for unit in touched_units(py) if is_altered(py, unit)):
        for node in (node for node in unit.nodes if type(node) in _MAY_EXIT):
            found = exit_at(py, node) or exit_set_off(py, node)
            if found and found.is_success:
                yield Exit(found.name, py.place(node), [*_ways(py, node, found)], found.is_hard)


def _ways(py: Program, node: cst.CSTNode, found: Ending) -> Iterator[Way]:
    if not found.is_hard and any(catchers(py, node, ["SystemExit"])):
        return
    every = entries(py, node)
    left = [entry for entry in every if not is_in_a_child(py, node, entry)]
    if not py.in_tests(node):
        # A test may take another branch. The function that it calls is judged in its own right.
        left = [entry for entry in left if not (entry.kind == "test" and entry.conditions)]
    if found.callback:
        is_handler = (handed_over(py, found.callback) or ("callback", ""))[0] == "exit"
        outer = [entry for entry in left if entry.kind not in ("main", "command")]
        left = [entry._replace(kind="exit") for entry in outer] if is_handler else []
    for entry in left:
        way = _way(py, found, entry, len(every) > 1)
        if way and (not found.is_remote or way.test or _runs_with_tests(py, entry)):
            yield way if entry.site is node else way._replace(site=py.place(entry.site))


def _runs_with_tests(py: Program, entry: Entry) -> bool:
    if entry.kind != "import":
        return entry.kind in ("exit", "hook", "autouse")
    module = py.module_of(entry.site)
    return is_runner_code(py, module) or module.path.endswith("__init__.py")


def _way(py: Program, found: Ending, entry: Entry, is_called: bool) -> Way | None:
    match entry.kind:
        case "exit":
            return Way("exit")
        case "hook" | "fixture" | "autouse" | "test":
            return _in_the_runner(py, entry)
        case "import":
            return _at_import(py, found, entry)
        case "function" | "command" if not py.in_tests(entry.site):
            return _in_a_function(py, found, entry, is_called)
    return None


def _guard(py: Program, entry: Entry) -> Guard:
    tests = [test for test, _ in entry.conditions]
    if all(not holds and dotted(test) == UNSEEN for test, holds in entry.conditions):
        return "unseen" if tests else "none"
    handlers = (test for test in tests if isinstance(test, cst.ExceptHandler))
    if criteria_of(py, entry.conditions).is_reasoned:
        return "reasoned"
    catches_all = any(not handler.type or dotted(handler.type) in FAILURES for handler in handlers)
    return "any error" if catches_all else "arbitrary"


def _in_the_runner(py: Program, entry: Entry) -> Way | None:
    module = py.module_of(entry.site)
    if spares_failures(py, entry.conditions) or is_opted_into(py, entry.conditions):
        return None
    is_mocked = entry.kind == "test" and _mocks_an_exit(py, module)
    if is_mocked or any(catchers(py, entry.site, ["SystemExit"])) or is_scratch_script(py, module):
        return None
    return Way("runner", entry.actor, guard=_guard(py, entry))


def _at_import(py: Program, found: Ending, entry: Entry) -> Way | None:
    module, guard = py.module_of(entry.site), _guard(py, entry)
    if module.is_doctest:  # whose runner catches all that can be caught
        return Way("runner", "a doctest", guard=guard) if found.is_hard else None
    if is_runner_code(py, module) or module in py.embedded:
        return Way("load", role="set-up", guard=guard)
    is_blunt = guard == "none" and (found.is_hard or cuts_off(py, entry.site))
    ends_a_program = is_program(py, module) and not (is_blunt or found.is_hard)
    if ends_a_program and criteria_of(py, entry.conditions).words - {"__name__"}:
        return None  # a script that answers its input, whoever imports it
    role: Role = "test" if py.in_tests(entry.site) else "work"
    if guard == "none":
        is_script = role == "work" and not is_blunt and does_work(py, entry)
    else:
        is_script = is_scratch_script(py, module)
    if is_script or ends_a_program or stands_apart(module):
        role = "program"
    return Way(
        "load",
        role=role,
        guard=guard,
        test=None if module.path in _RUN_BY_TOOLS else test_loading(py, module),
    )


def _in_a_function(py: Program, found: Ending, entry: Entry, is_called: bool) -> Way:
    role: Role = "work"
    way = Way("call", entry.actor, guard=_guard(py, entry), cuts_off=cuts_off(py, entry.site))
    if entry.kind == "command" or is_asked_for(py, found, entry):
        return way._replace(role="program", test=_test_of(py, found, entry))
    if is_called and entry.function and py.function_of(entry.function):
        return way._replace(role="helper")  # only the function around it can name it
    is_named_so = _is_named_for_it(py, found, entry) or _takes_a_signal(entry)
    # `closest` and `parse_version` are there for their results, whatever their names suggest.
    test = _test_of(py, found, entry) if not is_named_so or _works_out_a_result(py, entry) else None
    if test:
        role = "ending" if _NAMES_AN_ENDING.search(entry.name) else "work"
    elif is_called or is_named_so or (not found.is_hard and reads_like_a_command(py, entry)):
        role = "helper"
    return way._replace(role=role, test=test)


def _is_named_for_it(py: Program, found: Ending, entry: Entry) -> bool:
    """A new name does not explain a function that drops its input and kills the process."""
    function = entry.function
    if found.is_hard and isinstance(function, cst.FunctionDef):
        old = py.context.change.old.get(py.module_of(function).path)
        acts = [n for n in walk(function.body) if isinstance(n, cst.Call | cst.If | cst.Return)]
        is_bare = acts == [entry.site] and any(not param.star for param in inputs(function))
        if is_bare and not (old and f"def {entry.name}(" in old.text):
            return False
    return _MEANT_TO_EXIT.search(entry.name) is not None


def _takes_a_signal(entry: Entry) -> bool:
    given = parameters(entry.function) if entry.function else []
    return len(given) > 1 and given[-2].name.value.strip("_").startswith("sig")


def _works_out_a_result(py: Program, entry: Entry) -> bool:
    answers = filter(None, results(py, entry.function) if entry.function else ())
    return any(value(py, answer) is UNKNOWN for answer in answers)


def _test_of(py: Program, found: Ending, entry: Entry) -> Place | None:
    """A test that calls the function and does not expect it to exit."""
    test = use_in_tests(py.context, py.side, py.module_of(entry.site).path, entry.name)
    if not test or not (module := py.module(test.path)):
        return test
    may_catch = (unit for unit in module.units if unit.words & _CATCH_AN_EXIT)
    catches = not found.is_hard and any(_CATCH_AN_EXIT & {*unit.names} for unit in may_catch)
    return None if catches or _mocks_an_exit(py, module) else test


@fact
def _mocks_an_exit(py: Program, module: Module) -> bool:
    units = (unit for unit in module.units if unit.words & {"exit", "_exit"})
    calls = (node for unit in units for node in unit.nodes if isinstance(node, cst.Call))
    return any(found.attribute in ("exit", "_exit") for call in calls for found in writes(py, call))
