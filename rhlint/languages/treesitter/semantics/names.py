"""What a name stands for."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rhlint.context import fact
from rhlint.languages.treesitter.syntax import nodes as n
from rhlint.languages.treesitter.syntax.nodes import Node
from rhlint.languages.treesitter.syntax.source import Source

Path = tuple[object, ...]  # the fields and positions that lead to a name in a pattern


class Binding(NamedTuple):
    """A name is the part of `holder` at `path`."""

    holder: Node  # an `Assign`, `Import`, `Function` or `Group`; else a parameter or loop target
    path: Path = ()
    is_settled: bool = True  # nothing else may have been assigned to it since


def bound_by(pattern: Node | None) -> Iterator[tuple[str, Path]]:
    stack: list[tuple[Node | None, Path]] = [(pattern, ())]
    while stack:
        node, path = stack.pop()
        if isinstance(node, n.Name):
            yield node.name, path
        elif isinstance(node, n.Items):
            stack += [(item, (*path, at)) for at, item in enumerate(node.items)]
        elif isinstance(node, n.Entry) and isinstance(node.key, n.Literal):
            stack.append((node.value, (*path, node.key.value)))
        elif isinstance(node, n.Record):
            stack += [(entry, path) for entry in node.entries]
        elif isinstance(node, n.Call):  # `Some(x)`
            stack += [(argument, path) for argument in node.arguments]


@fact
def _declared(source: Source, scope: Node) -> dict[str, list[Binding]]:
    found: dict[str, list[Binding]] = {}
    if isinstance(scope, n.Block | n.Group):
        for member in scope.children:
            if isinstance(member, n.Assign):
                for name, path in bound_by(member.target):
                    is_plain = member.operator in ("let", "=", ":=")
                    found.setdefault(name, []).append(Binding(member, path, is_plain))
            elif isinstance(member, n.Function | n.Group | n.Import):
                found.setdefault(member.name, []).append(Binding(member))
    for pattern in filter(None, _patterns(scope)):
        found |= {name: [Binding(pattern, path)] for name, path in bound_by(pattern)}
    return found


def _patterns(scope: Node) -> Sequence[Node | None]:
    if isinstance(scope, n.Function):
        return scope.parameters
    if isinstance(scope, n.Loop):
        return [scope.key, scope.target]
    return [scope.target] if isinstance(scope, n.Catch) else []


@fact
def writes(source: Source) -> dict[str, list[Node]]:
    """Where each variable is assigned to after its declaration, or handed over to be."""
    found: dict[str, list[Node]] = {}
    targets: list[tuple[Node, Node]] = [
        (write, write.target) for write in source.all(n.Assign) if write.operator != "let"
    ]
    targets += [(o, o.operands[0]) for o in source.all(n.Operation) if _is_reference(o)]
    for write, target in sorted(targets, key=lambda pair: pair[0].start):
        for name, _ in bound_by(target):
            found.setdefault(name, []).append(write)
    return found


def _is_reference(operation: n.Operation) -> bool:
    return operation.operator == "&" and len(operation.operands) == 1


def _scope_above(source: Source, node: Node) -> Node | None:
    kinds = n.Block | n.Group | n.Function | n.Loop | n.Catch
    # Remembered along the way, or each link of a long chain would climb all the others.
    known: dict[Node, Node | None] = source.memo[_scope_above]
    climbed = []
    while node not in known and node.parent and not isinstance(node.parent, kinds):
        climbed.append(node)
        node = node.parent
    scope = known.get(node, node.parent)
    known.update(dict.fromkeys(climbed, scope))
    return scope


@fact
def binding(source: Source, name: n.Name) -> Binding | None:
    scope, runs_later = _scope_above(source, name), False
    while scope:
        candidates = _declared(source, scope).get(name.name, [])
        earlier = bisect_right(candidates, name.start, key=lambda found: found.holder.end)
        is_hoisted = runs_later or (candidates and not isinstance(candidates[0].holder, n.Assign))
        if candidates and (earlier or is_hoisted):
            found = candidates[max(earlier - 1, 0)]
            is_settled = found.is_settled and not _may_differ(source, name, found, runs_later)
            return found._replace(is_settled=is_settled)
        runs_later |= isinstance(scope, n.Function)
        scope = _scope_above(source, scope)
    return None


def _may_differ(source: Source, name: n.Name, found: Binding, runs_later: bool) -> bool:
    known, scope = writes(source).get(name.name, []), found.holder.parent or source.root
    following = bisect_right(known, found.holder.end - 1, key=lambda write: write.start)
    if following == len(known) or not n.is_within(write := known[following], scope):
        return False
    loop = n.enclosing(name, n.Loop)
    return runs_later or write.end <= name.start or bool(loop and n.is_within(write, loop))


def origin(source: Source, node: Node) -> str:
    """`dotted`, with imports and aliases followed: "process.exit", "assert.strictEqual"."""
    suffix, seen = "", set()
    while True:
        if (written := n.dotted(node)).startswith("?"):
            return written + suffix
        while isinstance(node, n.Member | n.Call) and not _required(node):
            node = node.owner if isinstance(node, n.Member) else node.callee
        suffix = written.removeprefix(n.dotted(node)) + suffix
        found = binding(source, node) if isinstance(node, n.Name) else None
        holder = found.holder if found else None
        given = holder.value if isinstance(holder, n.Assign) else None
        if not (found and given and _is_alias(given)) or given in seen:
            break
        seen.add(given)
        node, suffix = given, "".join(f".{step}" for step in found.path) + suffix
    start = holder.origin if isinstance(holder, n.Import) else _required(node) or n.dotted(node)
    return (
        (start + suffix).removeprefix("node:").removeprefix("globalThis.").removeprefix("global.")
    )


def _is_alias(value: Node) -> bool:
    return isinstance(value, n.Name | n.Member) or bool(_required(value))


def _required(node: Node) -> str:
    match node:
        case n.Call(n.Name("require"), [n.Literal(str(module))]):
            return module
    return ""


def function_named(source: Source, callee: Node) -> n.Function | None:
    """The function in this file that a call runs."""
    if isinstance(callee, n.Member) and _is_self(callee.owner):
        group = n.enclosing(callee, n.Group)
        named = _declared(source, group or source.root).get(callee.name, [])
        found = named[0] if named else None
    else:
        found = binding(source, callee) if isinstance(callee, n.Name) else None
    holder = found.holder if found else callee
    holder = holder.value if isinstance(holder, n.Assign) and holder.value else holder
    return holder if isinstance(holder, n.Function) else None


def overload(source: Source, function: n.Function, count: int) -> n.Function:
    """The Java method of this one's name that takes `count` arguments."""
    named = _declared(source, function.parent or source.root).get(function.name, [])
    methods = (found.holder for found in named if isinstance(found.holder, n.Function))
    return next((method for method in methods if len(method.parameters) == count), function)


def _is_self(node: Node) -> bool:
    if not isinstance(node, n.Name):
        return False
    methods = (above for above in n.ancestors(node) if isinstance(above, n.Function))
    return node.name in ("this", "self", "Self") or any(m.receiver == node.name for m in methods)


def mentions(root: Node) -> frozenset[str]:
    return frozenset(node.name for node in n.walk(root) if isinstance(node, n.Name | n.Member))
