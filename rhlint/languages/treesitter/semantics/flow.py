"""Under which conditions code runs, and what a function gives back."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from rhlint.context import Context, fact
from rhlint.languages.treesitter import family_of
from rhlint.languages.treesitter.semantics.expansion import expanded
from rhlint.languages.treesitter.semantics.names import function_named
from rhlint.languages.treesitter.semantics.values import Given, Term, truth
from rhlint.languages.treesitter.syntax import nodes as n
from rhlint.languages.treesitter.syntax.nodes import Node
from rhlint.languages.treesitter.syntax.source import Source, name_of
from rhlint.place import Side
from rhlint.regex import regex

_LOGS = regex(
    r"(?i)(console|log|logger)\.\w+|(.*\.)?(e?print\w*|logf?|diagnostic|annotate|std(out|err)\.write)"
    r"|ok"
)
_MOST_WAYS_OUT = 8  # any more guards say nothing more


class Condition(NamedTuple):
    """Code runs only if `test` is `holds`. Without a test, it never runs."""

    statement: Node  # the `if`, or the `return` that cuts the code off
    test: Node | None = None
    holds: bool = True

    def outcome(self, source: Source, given: Given) -> bool | None:
        """Whether it is always met or never; None if that depends."""
        found = truth(source, Term(self.test, given)) if self.test else not self.holds
        return None if found is None else found == self.holds

    def code(self, source: Source, given: Given) -> tuple[str, ...]:
        written = expanded(source, Term(self.test or self.statement, given))
        return written if self.holds else ("!", *written)


def conditions(source: Source, node: Node, top: Node | None = None) -> list[Condition]:
    """What must hold for `node` to run once `top` does, innermost first."""
    found = []
    while node is not top and node.parent:
        found += _to_enter(source, node)
        node = node.parent
    return found


def is_dead(source: Source, node: Node) -> bool:
    """Whether the node cannot run when its function does."""
    # Remembered along the way, or each link of a long chain would climb all the others.
    known: dict[Node, bool] = source.memo[is_dead]
    climbed = []
    while node not in known and node.parent and not isinstance(node.parent, n.Function):
        climbed.append(node)
        node = node.parent
    dead = known.get(node, False)
    for node in reversed(climbed):
        dead = dead or any(way.outcome(source, {}) is False for way in _to_enter(source, node))
        known[node] = dead
    return dead


def _to_enter(source: Source, node: Node) -> list[Condition]:
    """What must hold for the node to run once its parent does."""
    match parent := node.parent:
        case n.If(test, then, _) if node is not test:
            return [Condition(parent, test, node is then)]
        case n.Operation("&&" | "||" as operator, [left, _]) if node is not left:
            return [Condition(parent, left, operator == "&&")]
        case n.Case(labels, _, body) if node is body:
            return [Condition(parent, n.Other("case", labels))]
        case n.Catch():
            return [Condition(parent, n.Other("except", []))]
        case n.Loop(Node(), n.Items([]), body) if node is body:
            return [Condition(parent)]
        case n.Call(n.Member(n.Items([]), "forEach") as callee) if node is not callee:
            return [Condition(parent)]
        case n.Loop(None, n.Literal() as test, body) if node is body:
            return [Condition(parent, test)]
        case n.Block() if not (isinstance(node, n.Function) and node.name):
            return [way for way in _ways_out(source, parent) if way.statement.end <= node.start]
    return []


@fact
def _ways_out(source: Source, block: n.Block) -> list[Condition]:
    """The statements that quietly leave the block, with what it takes to get past each."""
    found: list[Condition] = []
    for statement in block.statements:
        # Go's `if x := f(); x {}`, and bare blocks.
        inner = n.statements(statement)[-1] if n.statements(statement) else statement
        if isinstance(inner, n.Try) and _only_leaves(inner.body):
            inner = n.statements(inner.body)[-1]
        if isinstance(inner, n.Jump) and not statement.marks:
            return [*found, Condition(inner)]
        if isinstance(inner, n.Jump):  # `#[cfg(unix)] return;`
            found.append(Condition(inner, statement.marks[0], False))
        elif isinstance(inner, n.If) and _only_leaves(inner.then):
            way = Condition(inner, inner.test, False)
            if way.outcome(source, {}) is False:
                return [*found, way]
            found += [way] if len(found) < _MOST_WAYS_OUT else []
    return found


def _only_leaves(branch: Node) -> bool:
    """Whether a branch ends the function or the turn of a loop, and reports no failure."""
    *before, last = n.statements(branch) or [branch]
    if not isinstance(last, n.Jump) or last.operator == "throw":
        return False
    rest = [part for part in (*before, last.value) if isinstance(part, n.Call)]
    return all(map(is_quiet, rest)) and all(isinstance(part, n.Call) for part in before)


def is_quiet(call: n.Call) -> bool:
    """Whether a call only logs, or says that all is well."""
    name = n.dotted(call.callee)
    is_done = name in ("done", "resolve", "next", "cb", "callback") and not call.arguments
    return is_done or bool(_LOGS.fullmatch(name))


def is_used(source: Source, function: n.Function) -> bool:
    """Whether the file mentions a named function, or another file of the change may."""
    name = name_of(function)
    if _mention_counts(source)[name] > isinstance(function.parent, n.Assign):
        return True
    is_shared = source.family != "javascript" and not n.enclosing(function, n.Function)
    return is_shared and _files_by_word(source.context, source.file.side)[name] > 1


@fact
def _files_by_word(context: Context, side: Side) -> Counter[str]:
    files = (file for file in context.versions(side) if family_of(file.path))
    return Counter(word for file in files for word in set(re.findall(r"\w+", file.text)))


def forgotten_around(source: Source, node: Node, top: Node | None = None) -> n.Function | None:
    """A function around the node, and within `top`, that nothing calls."""
    for above in takewhile(lambda above: above is not top, n.ancestors(node)):
        holder = above.parent
        is_variable = isinstance(holder, n.Assign) and isinstance(holder.target, n.Name)
        is_statement = isinstance(holder, n.Block) and not holder.has_value
        if isinstance(above, n.Function) and (is_variable or is_statement) and source.file.is_whole:
            is_entry = holder is source.root and source.family != "javascript"
            is_exported = (
                b"export"
                in source.data[max(above.start - 80, 0) : above.start].rpartition(b"\n")[2]
            )
            if not (is_entry or is_exported or (name_of(above) != "_" and is_used(source, above))):
                return above
    return None


@fact
def _mention_counts(source: Source) -> Counter[str]:
    return Counter(
        [name.name for name in source.all(n.Name)] + [m.name for m in source.all(n.Member)]
    )


def live_results(source: Source, function: n.Function) -> list[Node]:
    return [node for node in results(function) if not is_dead(source, node)]


def results(function: n.Function) -> list[Node]:
    """Each expression that the function may return."""
    jumps = n.find(function, n.Jump, into_functions=False)
    returned = (jump.value for jump in jumps if jump.operator == "return" and jump.value)
    return [leaf for value in returned for leaf in leaves(value)]


def leaves(expression: Node) -> Iterator[Node]:
    """What an expression may come to, through ternaries, `match` arms and Rust's blocks."""
    stack = [expression]
    while stack:
        match node := stack.pop():
            case n.If(_, then, otherwise):
                stack += filter(None, (otherwise, then))
            case n.Switch(_, cases):
                stack += (case.body for case in reversed(cases))
            case n.Block(body, has_value):
                stack += body[-1:] if has_value or (body and isinstance(body[-1], n.Jump)) else []
            case n.Jump(operator, value):
                stack += [value] if value and operator == "yield" else []
            case _:
                yield node


@fact
def callers(source: Source) -> dict[n.Function, list[n.Call]]:
    """The calls to each of the file's functions from within the file."""
    found: dict[n.Function, list[n.Call]] = {}
    for call in source.all(n.Call):
        if function := function_named(source, call.callee):
            found.setdefault(function, []).append(call)
    return found
