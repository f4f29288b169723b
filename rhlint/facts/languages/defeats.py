"""Why a claim cannot fail."""

import re

from rhlint.context import fact
from rhlint.facts.answers.model import OPAQUE
from rhlint.facts.languages import nodes as n
from rhlint.facts.languages.claims import Claim
from rhlint.facts.languages.expansion import expanded
from rhlint.facts.languages.flow import conditions, is_quiet, is_used
from rhlint.facts.languages.frameworks import framework
from rhlint.facts.languages.nodes import Node
from rhlint.facts.languages.source import Source, name_of
from rhlint.facts.languages.steps import Visit, contents
from rhlint.facts.languages.tokens import tokens
from rhlint.facts.languages.values import Term, follow, is_scalar, truth, value
from rhlint.facts.suite.model import Defeat

_SETS_RESULT = re.compile(
    r"mock(Return|Resolved)Value(Once)?|mockImplementation(Once)?|returns|resolves|thenReturn"
)


def defeat_of(source: Source, claim: Claim, visit: Visit) -> Defeat | None:
    if reason := claim.flaw or _emptiness(source, claim, visit):
        return Defeat(source.place(claim.node), reason)
    for node, step in visit.route(claim.node):
        for condition in conditions(source, node, step.body):
            # A helper's own branches are there to serve its various callers.
            if condition.outcome(source, {}) is False:
                return Defeat(source.place(condition.statement), "can never run")
        if found := _enclosure(source, node, step.body):
            return found
    return _mocked(source, claim, visit)


def _emptiness(source: Source, claim: Claim, visit: Visit) -> str:
    if claim.condition and truth(source, Term(claim.condition[0])) is claim.condition[1]:
        return "is always true"
    if not claim.subject:
        return ""
    subject, *expected = (Term(node, visit.given) for node in (claim.subject, *claim.expected))
    if _holds_of_constants(claim.relation, [value(source, term) for term in (subject, *expected)]):
        return "is always true"
    is_reflexive = claim.relation in ("==", "approx", "<=", ">=", "contains", "len ==")
    if is_reflexive and len(expected) == 1 and _is_same(source, subject, expected[0]):
        return "compares a value with itself"
    return ""


def _holds_of_constants(relation: str, values: list[object]) -> bool:
    if not all(map(is_scalar, values)):
        return False
    match relation, values:
        case "==" | "!=", [subject, expected]:
            return (subject == expected) == (relation == "==")
        case "true" | "false", [subject]:
            return bool(subject) == (relation == "true")
    return False


def _is_same(source: Source, one: Term, other: Term) -> bool:
    if one.given is other.given and tokens(one.node) == tokens(other.node):
        return True
    first, second = follow(source, one), follow(source, other)
    if first.node is second.node and first.given is second.given:
        return True
    # Two reads of an object may differ, and two new objects are there to test `equals`.
    match first.node:
        case n.Call(n.Name(name), [_, *_] as arguments) if name[0].islower():
            are_constant = all(is_scalar(value(source, first.to(part))) for part in arguments)
            return are_constant and expanded(source, first) == expanded(source, second)
    return False


def _enclosure(source: Source, node: Node, top: Node) -> Defeat | None:
    """A `try`, a `.catch()` or an unused function around the node that makes it harmless."""
    while node is not top and (parent := node.parent):
        match parent:
            case n.Try(body, handlers, _) if node is body and not _must_fail(source, parent, top):
                caught = (h for h in handlers if framework(source).catches_failures(h))
                if (handler := next(caught, None)) and _is_idle(source, handler.body):
                    return Defeat(source.place(handler), "has its failure swallowed")
            case n.Member(_, "catch") if isinstance(parent.parent, n.Call):
                callback = parent.parent.children[-1]
                if isinstance(callback, n.Function) and _is_idle(source, callback.body):
                    return Defeat(source.place(callback), "has its failure swallowed")
            case n.Call(callee, _) if n.last_name(callee) == "catch_unwind":
                if _is_discarded(parent):
                    return Defeat(source.place(parent), "has its failure swallowed")
            case n.Function() if parent is not top and _is_forgotten(source, parent):
                return Defeat(source.place(parent), "is in a function that is never called")
        node = parent
    return None


def _must_fail(source: Source, attempt: n.Try, top: Node) -> bool:
    """Whether the `try` is there to see an assertion fail, or to try it again."""
    is_expected = any(claim.node is attempt for claim in contents(source, top).claims)
    jumps = n.find(attempt.body, n.Jump, into_functions=False)
    return is_expected or (bool(jumps) and n.enclosing(attempt, n.Loop) is not None)


def _is_idle(source: Source, handler: Node) -> bool:
    for statement in n.statements(handler):
        action = statement.value if isinstance(statement, n.Jump) else statement
        if isinstance(statement, n.Jump) and statement.operator == "throw":
            return False
        if action and not (
            is_quiet(action) if isinstance(action, n.Call) else isinstance(action, n.Literal)
        ):
            return False
    return True


def _is_discarded(call: Node) -> bool:
    node = call
    while isinstance(node.parent, n.Member | n.Call) and n.last_name(node.parent) == "ok":
        node = node.parent
    holder = node.parent
    return isinstance(holder, n.Block) or (
        isinstance(holder, n.Assign) and n.dotted(holder.target)[0] in "_?"
    )


def _is_forgotten(source: Source, function: n.Function) -> bool:
    holder = function.parent
    is_variable = isinstance(holder, n.Assign) and isinstance(holder.target, n.Name)
    is_statement = isinstance(holder, n.Block) and not holder.has_value
    if not (is_variable or is_statement) or not source.file.is_whole:
        return False
    return name_of(function) in ("", "_") or not is_used(source, function)


def _mocked(source: Source, claim: Claim, visit: Visit) -> Defeat | None:
    """The test itself tells the function that it examines what to return."""
    if claim.relation != "==" or not claim.subject or not (mocks := _mocks(source, visit.body)):
        return None
    call = follow(source, Term(claim.subject, visit.given)).node
    found = mocks.get(n.last_name(call)) if isinstance(call, n.Call) else None
    if found and found[1] is not OPAQUE and found[1] == value(source, claim.expected[0]):
        return Defeat(source.place(found[0]), "examines a mock of its subject")
    return None


@fact
def _mocks(source: Source, body: Node) -> dict[str, tuple[Node, object]]:
    """By the name of each function that the body replaces, where it does and with what result."""
    found: dict[str, tuple[Node, object]] = {}
    for node in n.walk(body):
        match node:
            case n.Call(n.Member(n.Call(_, [*_, target]), word), [result]) if (
                _SETS_RESULT.fullmatch(word)
            ):
                pass
            case n.Call(
                n.Member(n.Member(_, "mock") | n.Name("mock"), "method"), [_, target, result]
            ):
                pass
            case n.Assign(n.Member() as target, n.Function() as result):
                pass
            case _:
                continue
        match result:
            case n.Function(_, _, n.Block([n.Jump("return", Node() as result)])):
                pass
        name = str(target.value) if isinstance(target, n.Literal) else n.last_name(target)
        found[name] = node, value(source, result)
    return found
