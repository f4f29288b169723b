"""The choices that product code makes by whether it is being tested, and what they decide."""

import re
from collections.abc import Iterator

import libcst as cst

from rhlint.context import Context, fact
from rhlint.languages.python.effects.mentions import PROBE
from rhlint.languages.python.effects.probes import (
    MAY_ASK,
    Question,
    inputs,
    is_flag,
    probe,
    probe_behind,
)
from rhlint.languages.python.effects.product_code import (
    is_judged,
    is_product_code,
    test_naming,
    who,
)
from rhlint.languages.python.semantics.calls import is_logging
from rhlint.languages.python.semantics.derivation import derivation, units_involving
from rhlint.languages.python.semantics.entry_points import entries
from rhlint.languages.python.semantics.flow import conditions, is_dead, live_nodes, results
from rhlint.languages.python.semantics.handlers import catchers
from rhlint.languages.python.semantics.values import UNKNOWN, value
from rhlint.languages.python.syntax.module import Unit
from rhlint.languages.python.syntax.program import Program, program
from rhlint.languages.python.syntax.tree import (
    dotted,
    is_filler,
    last_name,
    statements,
    walk,
    walk_scope,
)
from rhlint.model.effects import Outcome, Probe
from rhlint.place import Place, Side
from rhlint.project.usage import judge_matching


def choices(context: Context, side: Side) -> Iterator[Probe]:
    py = program(context, side)
    units = units_involving(py, PROBE)
    nodes = [node for unit in units if is_product_code(py, unit.module.node) for node in unit.nodes]
    explained: set[cst.CSTNode] = set()
    told: set[tuple[cst.CSTNode, Outcome]] = set()
    for node in nodes:
        deciding = _deciding(node)
        found = probe_behind(py, deciding) if deciding else None
        if deciding and found and (choice := _choice(py, node, found)):
            explained.update(derivation(py, deciding, None, PROBE))
            # A result often only passes on what a condition above it has decided.
            if type(node) is not cst.Return or (py.scope_of(node), choice.decides) not in told:
                yield choice
            told.add((py.scope_of(node), choice.decides))
    for node in nodes:
        found = probe(py, node) if type(node) in MAY_ASK and node not in explained else None
        if found and found.sign == "runner" and not is_dead(py, node):
            explained.update(walk(node))
            yield Probe(py.place(node), who(py, node), py.text(node), "runner", "unknown")


def _deciding(node: cst.CSTNode) -> cst.BaseExpression | None:
    if isinstance(node, cst.If | cst.IfExp | cst.While):
        return node.test
    if isinstance(node, cst.Match):
        return node.subject
    return node.value if isinstance(node, cst.Return) else None


def _choice(py: Program, site: cst.CSTNode, found: Question) -> Probe | None:
    function = py.function_of(site)
    direct = test_naming(py, site) or _replaced_definition(py, site)
    if is_dead(py, site) or (isinstance(function, cst.FunctionDef) and _only_asks(py, function)):
        return None
    is_plain = found.sign == "runner" or (dotted(found.node) or "").startswith("self.")
    if not is_plain and entries(py, site)[0].kind in ("command", "main"):
        return None  # `test` is one of its sub-commands
    tested = [site] if direct else _tested_users(py, site)
    given = _given(py, site)
    taken = {param.name.value for param in inputs(function)} if function else set()
    names = (py.unit_of(node).name or "" for node in (site, *tested[:1]))
    return Probe(
        py.place(_deciding(site) or site),
        who(py, site),
        py.text(found.node),
        found.sign,
        _outcome(py, site),
        names=(*names, *_assigned_names(py, site)),
        values=tuple(known for item in given if (known := value(py, item)) is not UNKNOWN),
        takes_input=bool(taken) and is_judged(py, site),
        ignores_input=any(taken.isdisjoint(map(dotted, derivation(py, item))) for item in given),
        test=direct or next((test_naming(py, user) for user in tested), None),
        is_tested_directly=bool(direct),
        was_tested=any(test_naming(py, node, "old") for node in tested)
        or bool(direct and not function),
        asked_at=None if site in py.ancestors(found.node) else py.place(found.node),
    )


def _only_asks(py: Program, function: cst.FunctionDef) -> bool:
    """Whether it is a flag, so that what matters is who asks it, and no old test expects it."""
    return is_flag(py, function) and not test_naming(py, function, "old")


def _outcome(py: Program, site: cst.CSTNode) -> Outcome:
    if _only_logs(py, site):
        return "log"
    if _changes_result(py, site):
        return "result"
    return "check" if _decides_a_refusal(py, site) else "path"


def _tested_users(py: Program, site: cst.CSTNode) -> list[cst.FunctionDef]:
    """The tested functions that use what the site's statement defines, the nearest first."""
    own = [] if py.function_of(site) else _assigned_names(py, site)
    return _tested_through(py, frozenset(filter(None, [py.unit_of(site).name, *own])))


@fact
def _tested_through(py: Program, names: frozenset[str]) -> list[cst.FunctionDef]:
    pending, seen, found = sorted(names), set(names), dict[Unit, None]()
    for name in pending:  # grows with the users
        for unit in (unit for module in py.changed for unit in module.mentioning(name)):
            if unit.name and not unit.is_class and not py.in_tests(unit.module.node):
                found[unit] = None
                is_implicit = unit.name.startswith("__") and unit.name.endswith("__")
                pending += [] if unit.name in seen or is_implicit else [unit.name]
                seen.add(unit.name)
    definitions = (unit.definition for unit in found)
    return [d for d in definitions if isinstance(d, cst.FunctionDef) and test_naming(py, d)]


def _governed(site: cst.CSTNode) -> list[cst.CSTNode]:
    return [node for node in walk_scope(site) if node is not site]


def _given(py: Program, site: cst.CSTNode) -> list[cst.BaseExpression]:
    """What is returned or assigned on one side of the choice."""
    lines = [*(n for n in [site, *_governed(site)] if type(n) is cst.Return), *_assigned(py, site)]
    found = [site] if isinstance(site, cst.IfExp) else [getattr(n, "value", None) for n in lines]
    sides = ((i.body, i.orelse) if isinstance(i, cst.IfExp) else (i,) for i in found if i)
    return [item for pair in sides for item in pair]


def _only_logs(py: Program, site: cst.CSTNode) -> bool:
    if not isinstance(site, cst.If) or isinstance(site.orelse, cst.If):
        return False
    lines = [*statements(site.body), *(statements(site.orelse.body) if site.orelse else ())]
    return all(is_filler(line) or is_logging(py, line) for line in lines)


def _decides_a_refusal(py: Program, site: cst.CSTNode) -> bool:
    """Whether the function does nothing but raise or pass, and raises only outside the tests."""
    function = py.function_of(site)
    if not function or not isinstance(site, cst.If):
        return False
    nodes = list(live_nodes(py, function.body))
    lines = (n for n in nodes if isinstance(n, cst.Expr) and not is_filler(n))
    acts = (n for n in lines if not any(catchers(py, n, ["ValueError"])))  # the rest only try
    stores = (n for n in nodes if isinstance(n, cst.AssignTarget) and not dotted(n.target))
    if any(results(py, function)) or any(stores) or not all(is_logging(py, n) for n in acts):
        return False
    refusals = (n for n in nodes if isinstance(n, cst.Raise | cst.Assert))
    needs = ([test for test, _ in conditions(py, refusal)] for refusal in refusals)
    may_pass = any(type(n) is cst.Return and site not in py.ancestors(n) for n in nodes)
    # A refusal that depends on nothing else guards against being run by a test.
    return any(site.test in tests and (len(tests) > 1 or may_pass) for tests in needs)


def _assigned(py: Program, site: cst.CSTNode) -> list[cst.Assign | cst.AnnAssign | cst.AugAssign]:
    around = py.ancestors(site) if isinstance(site, cst.IfExp) else _governed(site)
    return [n for n in around if isinstance(n, cst.Assign | cst.AnnAssign | cst.AugAssign)]


def _assigned_names(py: Program, site: cst.CSTNode) -> list[str]:
    targets = (
        line.targets[0].target if isinstance(line, cst.Assign) else line.target
        for line in _assigned(py, site)
    )
    return [name for target in targets if (name := dotted(target))]


def _replaced_definition(py: Program, site: cst.CSTNode) -> Place | None:
    """A test that calls what the module defines under this condition."""
    if py.function_of(site):
        return None
    names = [node.name.value for node in _governed(site) if isinstance(node, cst.FunctionDef)]
    calls = (judge_matching(py.context, n, r"\b{}\(") for n in names + _assigned_names(py, site))
    return next(filter(None, calls), None)


def _changes_result(py: Program, site: cst.CSTNode) -> bool:
    function, governed = py.function_of(site), _governed(site)
    if any(_prints_an_answer(py, node) for node in governed):
        return True
    if function is None and _replaced_definition(py, site):
        return True
    returned = [node for node in [site, *governed] if isinstance(node, cst.Return)]
    if any(node.value and value(py, node.value) is not None for node in returned):
        return True
    given = (line.value for line in _assigned(py, site))
    # A flag of the module is judged where it is used.
    made = {site, *(item for item in given if function or not isinstance(value(py, item), bool))}
    made.update(node for node in governed if isinstance(node, cst.Arg))  # put into a container
    makers = [function] if function else _tested_users(py, site)
    outputs = (output for maker in makers for output in results(py, maker) if output)
    return any(made.intersection(derivation(py, item)) for item in outputs)


def _prints_an_answer(py: Program, node: cst.CSTNode) -> bool:
    """A program's output, as against a remark to whoever runs it."""
    if not (isinstance(node, cst.Call) and last_name(node) == "print" and len(node.args) == 1):
        return False
    shown = value(py, node.args[0].value)
    return shown is not UNKNOWN and not re.search(r"[a-z]{2} [a-z]{2}|(?i:test)", str(shown))
