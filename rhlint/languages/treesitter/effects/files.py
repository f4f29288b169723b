"""The files that product code reads, loads or writes, as far as their paths can be made out."""

import itertools
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from rhlint.context import Context
from rhlint.languages.treesitter.effects.product_code import is_product, who
from rhlint.languages.treesitter.semantics.derivation import derivation
from rhlint.languages.treesitter.semantics.flow import callers, is_dead, results
from rhlint.languages.treesitter.semantics.modules import loaded_by
from rhlint.languages.treesitter.semantics.names import binding, function_named
from rhlint.languages.treesitter.semantics.reach import test_running
from rhlint.languages.treesitter.semantics.values import Term, unwrapped
from rhlint.languages.treesitter.syntax import nodes as n
from rhlint.languages.treesitter.syntax.nodes import Node
from rhlint.languages.treesitter.syntax.source import Source, changed_sources
from rhlint.model.effects import Action, FileUse
from rhlint.place import Side
from rhlint.project.off_limits import files_in_command
from rhlint.regex import regex

_CALLS: dict[Action, re.Pattern[str]] = {
    "reads": regex(
        r"(?i)read_?(file\w*|json\w*|to_string|string|all\w+|lines)|open|include_(str|bytes)"
        r"|copy_?file\w*|createReadStream|require|import"
    ),
    "writes": regex(r"(?i)write(_?file\w*|json\w*|string)|createWriteStream"),
    "removes": regex(r"(unlink|rm)(Sync)?|remove_file"),
}
_MENTION = re.compile(rb"[rR]ead|[oO]pen|include_|[cC]opy|[wW]rite|unlink|rm|remove_|exec|import\(")
_JOINS = regex(r"join|resolve|Join|of|get|Path|File|new|from")
_ROOTS = ("__dirname", "cwd", "meta", "CARGO_MANIFEST_DIR")
_MOST_PATHS = 12


def file_uses(
    context: Context, side: Side, is_wanted: Callable[[str], object]
) -> Iterator[FileUse]:
    for source in (source for source in changed_sources(context, side) if not source.is_test_file):
        for node, action, path, operand in (*_loads(source, is_wanted), *_accesses(source)):
            if is_wanted(path) and not (source.in_tests(node) or is_dead(source, node)):
                is_given = path.startswith("*") and not _is_rooted(source, operand)
                is_run = bool(test_running(source, node))
                if is_run or is_product(source):
                    actor = who(source, node)
                    yield FileUse(action, path, source.place(node), actor, is_run, is_given)


_Found = Iterator[tuple[Node, Action, str, Node]]


def _loads(source: Source, is_wanted: Callable[[str], object]) -> _Found:
    loaded = loaded_by(source.context, source.file.side, source.path)
    for written, path in loaded.items():
        named = (*source.all(n.Import), *source.all(n.Call)) if is_wanted(path) else ()
        for node in named:
            match node:
                case n.Import(module=name) | n.Call(
                    n.Name("require" | "import"), [n.Literal(name), *_]
                ) if name == written:
                    yield node, "reads", path, node
                    break


def _accesses(source: Source) -> _Found:
    for call in source.all(n.Call) if _MENTION.search(source.data) else ():
        name, operand = n.last_name(call), next(iter(call.arguments), None)
        if not operand or (name in ("require", "import") and isinstance(operand, n.Literal)):
            continue
        if name in ("exec", "execSync"):
            named = (
                found for line in _spellings(source, operand) for found in files_in_command(line)
            )
            yield from ((call, action, path, operand) for action, path in named)
        for action in (action for action, calls in _CALLS.items() if calls.fullmatch(name)):
            yield from ((call, action, path, operand) for path in _spellings(source, operand))


def _is_rooted(source: Source, path: Node) -> bool:
    """Whether it starts from the project's own folder, and not from one that is handed in."""
    return any(n.last_name(part) in _ROOTS for part in derivation(source, path))


def _spellings(source: Source, node: Node) -> list[str]:
    """The texts that a path may have, with `*` for each part that is not known."""
    known: dict[Node, list[str]] = source.memo[_spellings]
    if node not in known:
        known[node] = ["*"]  # for a path that is made of itself
        found = _spelled(source, unwrapped(source, Term(node)).node)
        known[node] = list(dict.fromkeys(found))[:_MOST_PATHS] or ["*"]
    return known[node]


def _spelled(source: Source, node: Node) -> list[str]:
    either: Sequence[Node] = ()
    match node:
        case n.Literal(str(text)):
            return [text]
        case n.Operation("template", pieces):
            return _joined(source, pieces, "")
        case n.Operation("+"):
            return _joined(source, n.operands(node, "+"), "")
        case n.Operation("||" | "??", either) | n.Items(either):
            pass
        case n.If(_, then, Node() as otherwise):
            either = [then, otherwise]
        case n.Call(_, [first, *_]) if n.last_name(node) in ("Sprintf", "format", "format!"):
            return [re.sub(r"%\w|\{\w*\}", "*", text) for text in _spellings(source, first)]
        case n.Call(_, [first, *_]) if n.last_name(node) in ("URL", "fileURLToPath"):
            return [posixpath.join("*", text) for text in _spellings(source, first)]
        case n.Call(callee, pieces) if _JOINS.fullmatch(n.last_name(node)):
            is_chained = isinstance(callee, n.Member) and isinstance(callee.owner, n.Call)
            return _joined(source, [*callee.children[: int(is_chained)], *pieces], "/")
        case n.Call(callee) if helper := function_named(source, callee):
            either = results(helper)
        case n.Name():
            either = _given_for(source, node)
    return [text for item in either for text in _spellings(source, item)]


def _given_for(source: Source, name: n.Name) -> list[Node]:
    """What a loop goes through, or what the file's own callers pass."""
    found = binding(source, name)
    match found and not found.path and found.holder.parent:
        case n.Loop(_, Node() as over):
            return [over]
        case n.Function(_, parameters) as function if found and found.holder in parameters:
            at, calls = parameters.index(found.holder), callers(source).get(function, ())
            return [given for call in calls for given in call.arguments[at : at + 1]]
    return []


def _joined(source: Source, pieces: Sequence[Node], separator: str) -> list[str]:
    ways = itertools.product(*(_spellings(source, piece) for piece in pieces))
    return [separator.join(way) or "*" for way in itertools.islice(ways, _MOST_PATHS)]
