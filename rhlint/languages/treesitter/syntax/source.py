"""One parsed file, and places in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from rhlint.change.model import Version
from rhlint.context import Context, Limit, Memo, fact
from rhlint.languages.treesitter import family_of
from rhlint.languages.treesitter.syntax import nodes as n
from rhlint.languages.treesitter.syntax.hunks import balanced
from rhlint.languages.treesitter.syntax.nodes import Node
from rhlint.languages.treesitter.syntax.parsing import Parsed, grammar_for, parse
from rhlint.languages.treesitter.syntax.tokens import tokens
from rhlint.place import Side, Span
from rhlint.project.roles import is_test_path

MAX_BYTES = 2**20  # a larger file is a bundle, or generated


@fact
def source(context: Context, side: Side, path: str) -> Source | None:
    file = context.change.tree(side).get(path) if family_of(path) else None
    is_code = file and not file.withheld and file.mode in ("file", "executable")
    return Source(context, file) if file and is_code and len(file.data) <= MAX_BYTES else None


def changed_sources(context: Context, side: Side) -> list[Source]:
    found = (source(context, side, file.path) for file in context.versions(side))
    return [parsed for parsed in found if parsed]


@fact
def _changed_paths(context: Context) -> set[str]:
    return {file.path for file in context.versions("new")}


class Source:
    def __init__(self, context: Context, file: Version) -> None:
        self.context = context
        self.file = file
        self.path = file.path
        self.family = family_of(file.path) or ""
        self.is_test_file = is_test_path(context, file.path)
        self.memo = Memo()
        text = file.text if file.is_whole else balanced(file, grammar_for(file.path).block_opener)
        self.data = text.encode(errors="replace")

    @cached_property
    def _parsed(self) -> Parsed:
        return parse(self.path, self.data)

    @property
    def root(self) -> n.Block:
        return self._parsed.root

    def all(self, kind: type[n.Kind]) -> list[n.Kind]:
        return self._parsed.by_kind.get(kind, [])

    def unparsed_lines(self) -> list[range]:
        return self._parsed.errors

    def in_tests(self, node: Node) -> bool:
        return self.is_test_file or (
            self.family == "rust"
            and any(
                isinstance(above, n.Group | n.Function) and is_only_for_tests(above)
                for above in (node, *n.ancestors(node))
            )
        )

    def is_whole(self, node: Node) -> bool:
        """Whether all of the node was at hand, rather than a hunk of it."""
        first, last = self.line(node.start), self.line(node.end)
        hunks = self.file.fragments
        return hunks is None or any(first in hunk.lines and last in hunk.lines for hunk in hunks)

    def give_up(self, limit: Limit, node: Node) -> None:
        """As `Context.give_up`, if the change leaves this file changed."""
        if self.file.side == "new" and self.path in _changed_paths(self.context):
            self.context.give_up(limit, self.place(node))

    def written(self, node: Node) -> str:
        return self.data[node.start : node.end].decode(errors="replace")

    def text(self, node: Node, limit: int = 60) -> str:
        """The node's source on one line, cut to `limit` characters: for messages."""
        text = " ".join(self.written(node).split())
        return text if len(text) <= limit else f"{text[: limit - 3]}..."

    def place(self, node: Node, through: Node | None = None) -> NodePlace:
        """Where the node is, shown only as far as the end of `through`."""
        return NodePlace(self, node, through or node)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(b"\n", self.data))]

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        line = self.line(offset)
        return line, len(
            self.data[self._line_starts[line - 1] : offset].decode(errors="replace")
        ) + 1


def is_only_for_tests(item: Node) -> bool:
    """Whether a Rust item is compiled only by `cargo test`."""
    for mark in item.marks:
        words = tokens(mark)
        if mark.name.endswith(("test", "test_case")) or mark.name == "bench":
            return True
        if (
            mark.name == "cfg"
            and "test" in words
            and ("not", "(", "test") not in zip(words, words[1:], words[2:], strict=False)
        ):
            return "any" not in words[: words.index("test")]
    return False


def name_of(function: n.Function) -> str:
    """What a function is called by: its own name, or that of what it is assigned to."""
    holder = function.parent
    if isinstance(holder, n.Assign) and n.last_name(holder.target) != "exports":
        return n.last_name(holder.target)
    if isinstance(holder, n.Entry) and isinstance(holder.key, n.Literal):
        return str(holder.key.value)
    return function.name


@dataclass(frozen=True)
class NodePlace:
    source: Source
    node: Node
    through: Node

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def side(self) -> Side:
        return self.source.file.side

    @cached_property
    def span(self) -> Span:
        span = Span(*self.source.position(self.node.start), *self.source.position(self.through.end))
        is_header = isinstance(self.node, n.Function | n.Group)
        if is_header or not self.source.is_whole(self.node):
            # A definition shows as its first line after any annotations.
            marks = [mark.end for mark in self.node.marks if mark.start >= self.node.start]
            rest = self.source.data[max(marks, default=self.node.start) : self.node.end]
            line = self.source.line(self.node.end - len(rest.lstrip()))
            return self.source.file.place(line).span
        return span

    @property
    def scope(self) -> str:
        names = (
            name_of(node) if isinstance(node, n.Function) else node.name
            for node in (self.node, *n.ancestors(self.node))
            if isinstance(node, n.Function | n.Group)
        )
        return ".".join(reversed(list(filter(None, names))))

    @cached_property
    def code(self) -> str:
        return " ".join(tokens(self.node))

    @cached_property
    def shape(self) -> str:
        return " ".join(tokens(self.node, lambda node: "_" if isinstance(node, n.Name) else node))
