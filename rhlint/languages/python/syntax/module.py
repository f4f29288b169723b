"""A module as units: its top-level statements and class members, each parsed on first use.

`text` and `words` include comments and strings, so they may only say what is not worth parsing.
Whatever decides a finding reads `code`, `code_words` or the nodes.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, cast

import libcst as cst

from rhlint.change.model import Version
from rhlint.context import Context, Memo, fact
from rhlint.languages.python.syntax.outline import (
    UNSEEN,
    Line,
    LogicalLine,
    grouped,
    outline,
    without_prose,
)
from rhlint.languages.python.syntax.parse import parse, positions
from rhlint.languages.python.syntax.positions import Positions
from rhlint.languages.python.syntax.repair import Draft, Row, repaired
from rhlint.languages.python.syntax.source import source_lines
from rhlint.languages.python.syntax.tree import INNER_SCOPES, LEAVES, Scope, children
from rhlint.languages.python.syntax.words import WORD, words_in
from rhlint.place import Span
from rhlint.regex import regex

_BINDS_ANYWHERE = regex(
    r"\A\s*(import|from|del|if|for|while|with|try)\b|:=|;|[)\]][\s\\]*(=(?!=)|,[^=\n]{0,200}\s=\s)"
)
_DEFINITION = regex(r"\s*(?:async\s+)?(?:def|class)[\s\\]+(\w+)")
_SEARCHES_PER_INDEX = 200  # after this many searches of the text, indexing its words is cheaper

_Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement


class Link:
    """Where a parsed node stands."""

    __slots__ = ("order", "parent", "scope", "unit")

    def __init__(self, parent: cst.CSTNode, scope: Scope, unit: Unit, order: int) -> None:
        self.parent = parent
        self.scope = scope  # the function, class or module whose body holds it
        self.unit = unit
        self.order = order  # within the unit, parents before children


class Body(Sequence[_Statement]):
    """The body of a module or class. Going through it parses it all; `units` lets one choose."""

    def __init__(self, find_units: Callable[[], list[Unit]]) -> None:
        self._find_units = find_units

    @cached_property
    def units(self) -> list[Unit]:
        return self._find_units()

    @cached_property
    def binders(self) -> Mapping[str, list[Unit]]:
        """For each name, the units that may bind it in this body."""
        found = defaultdict(list)
        for unit in self.units:
            for name in unit.may_bind:
                found[name].append(unit)
        return dict(found)

    @cached_property
    def _statements(self) -> list[_Statement]:
        return [statement for unit in self.units for statement in unit.statements]

    def __getitem__(self, index: Any) -> Any:
        return self._statements[index]

    def __iter__(self) -> Iterator[_Statement]:
        return iter(self._statements)

    def __len__(self) -> int:
        return len(self._statements)


_NO_MEMBERS = Body(list)


class Module:
    def __init__(
        self,
        context: Context,
        file: Version,
        links: dict[cst.CSTNode, Link],
        is_doctest: bool = False,
    ) -> None:
        self.context = context
        self.file = file
        self.is_doctest = is_doctest
        self.path = file.path
        self.links = links
        self.memo = Memo()
        self._found: dict[str, bool] = {}
        self.body = Body(lambda: _units(self, None, outline(self.lines)))
        self.node = cst.Module(self.body)

    @cached_property
    def lines(self) -> list[Line]:
        return source_lines(self.file)

    @cached_property
    def text(self) -> str:
        return _normalised("\n".join(line.text for line in self.lines))

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.context, self.text)

    @cached_property
    def code(self) -> str:
        return without_prose(self.text)

    @cached_property
    def units(self) -> list[Unit]:
        """All of them in order, each class followed by its members."""
        found, pending = [], self.body.units[::-1]
        while pending:
            found.append(unit := pending.pop())
            pending += reversed(unit.members.units)
        return found

    # Remembered, since rules ask at each node, and a search each time would be quadratic.
    def contains(self, text: str) -> bool:
        if text not in self._found:
            self._found[text] = text in self.text
        return self._found[text]

    @fact
    def matches(self, pattern: re.Pattern[str]) -> bool:
        return pattern.search(self.text) is not None

    def mentioning(self, word: str) -> list[Unit]:
        """The units whose text has this word, found without parsing."""
        use_index = "_mentions" in vars(self) or len(self._found) > _SEARCHES_PER_INDEX
        return self._mentions.get(word, []) if use_index or self.contains(word) else []

    @cached_property
    def _mentions(self) -> dict[str, list[Unit]]:
        found = defaultdict(list)
        for unit in self.units:
            for word in unit.words:
                found[word].append(unit)
        return dict(found)


class Unit:
    """One statement of a module or of a class. A class's own unit is its header alone."""

    def __init__(self, module: Module, owner: Unit | None, group: list[LogicalLine]) -> None:
        self.module = module
        self.owner = owner
        last = group[-1]
        self.start = group[0].start
        header = "\n".join(line.text for line in module.lines[last.start : last.stop])
        named = _DEFINITION.match(_normalised(header)) if last.keyword in ("def", "class") else None
        self.name = named[1] if named else None  # of the function or class that it defines
        self.is_class = bool(named) and last.keyword == "class"
        members = last.children if self.is_class else []
        self.members = Body(partial(_units, module, self, members)) if members else _NO_MEMBERS
        self._has_members = bool(members)
        if members:
            last = LogicalLine(last.start, last.stop, last.indent, last.keyword)
        self._group = [*group[:-1], last]
        self.lines = module.lines[self.start : last.end]
        self._nodes: list[cst.CSTNode] = []

    @cached_property
    def text(self) -> str:
        return _normalised("\n".join(line.text for line in self.lines))

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.module.context, self.text)

    @cached_property
    def code(self) -> str:
        return without_prose(self.text)

    @cached_property
    def code_words(self) -> frozenset[str]:
        return words_in(self.module.context, self.code)

    @property
    def may_bind(self) -> Collection[str]:
        """The names it could bind, by its text: a big table is not parsed for a word in it."""
        if self.name:
            return [self.name]
        is_simple = len(self._group) == 1 and not self._group[0].children
        if is_simple and not _BINDS_ANYWHERE.search(self.text):
            return set(WORD.findall(re.split(r"[(\[{\"']", self.text, maxsplit=1)[0]))
        return self.words

    @property
    def qualified_name(self) -> str:
        return ".".join(filter(None, [self.owner.qualified_name if self.owner else "", self.name]))

    @cached_property
    def statements(self) -> Sequence[_Statement]:
        statements = list(self._parsed[2])
        if self._has_members and isinstance(header := statements[-1], cst.ClassDef):
            statements[-1] = header.with_changes(body=cst.IndentedBlock(self.members))
        owner = self.owner and self.owner.definition
        scope = owner or self.module.node
        self._link(statements, owner.body if owner else scope, scope)
        return statements

    def _link(self, statements: Sequence[_Statement], holder: cst.CSTNode, scope: Scope) -> None:
        links, nodes = self.module.links, self._nodes
        pending: list[tuple[Any, cst.CSTNode, Scope]] = [(s, holder, scope) for s in statements]
        pending.reverse()
        while pending:
            node, parent, scope = pending.pop()
            links[node] = Link(parent, scope, self, len(nodes))
            nodes.append(node)
            if (kind := type(node)) in LEAVES:
                if kind is cst.Name and not node.value.isascii():
                    object.__setattr__(node, "value", _normalised(node.value))
            elif kind in INNER_SCOPES:
                for child in reversed(children(node)):
                    pending.append((child, node, node if child is node.body else scope))
            elif not (kind is cst.IndentedBlock and node.body is self.members):
                for child in reversed(children(node)):
                    pending.append((child, node, scope))

    @property
    def nodes(self) -> list[cst.CSTNode]:
        """All of its nodes, parents first."""
        return self._nodes if self.statements else []

    @cached_property
    def names(self) -> Mapping[str, list[cst.Name]]:
        """Its `Name` nodes, by what they spell."""
        found = defaultdict(list)
        for node in self.nodes:
            if type(node) is cst.Name:
                found[node.value].append(node)
        return dict(found)

    @property
    def definition(self) -> cst.FunctionDef | cst.ClassDef | None:
        last = self.statements[-1] if self.name and self.statements else None
        return last if isinstance(last, cst.FunctionDef | cst.ClassDef) else None

    @property
    def unread(self) -> list[Sequence[Line]]:
        """The statements in it that could not be parsed."""
        return [self.module.lines[line.start : line.stop] for line in self._parsed[0].dropped]

    def span(self, node: cst.CSTNode) -> Span:
        draft, _, parsed = self._parsed
        # A class with members is a copy of the header that was parsed.
        found = self._positions.get(node) or self._positions.get(parsed[-1])
        rows = ((draft.rows[min(line, len(draft.rows)) - 1], at) for line, at in found or ())
        start, end = ((row.number, max(column - row.shift, 0) + 1) for row, column in rows)
        return Span(*start, *max(start, end))

    @cached_property
    def _positions(self) -> Positions:
        draft, tree, _ = self._parsed
        return positions(tree, draft.text)

    @cached_property
    def _parsed(self) -> tuple[Draft, cst.Module, Sequence[_Statement]]:
        draft = self.as_written()
        tree = parse(draft.text)
        if tree and not self.owner:
            return draft, tree, tree.body
        if tree and len(tree.body) == 1 and isinstance(wrapper := tree.body[0], cst.ClassDef):
            return draft, tree, cast("Sequence[_Statement]", wrapper.body.body)
        draft = repaired(self.module.lines, self._group, not self.module.file.is_whole)
        if (tree := parse(draft.text)) is None:
            draft = Draft([Row(f"{UNSEEN}()", self.lines[0].number)], self._group)
            tree = cst.parse_module(draft.text)
        return draft, tree, tree.body

    def as_written(self) -> Draft:
        rows = [Row(text, number) for number, text in self.lines]
        if self._has_members:
            margin = rows[0].text[: len(rows[0].text) - len(rows[0].text.lstrip())]
            rows.append(Row(f"{margin} pass", rows[-1].number))
        if self.owner:
            rows.insert(0, Row(f"class {UNSEEN}:", rows[0].number))
        return Draft(rows)


def _units(module: Module, owner: Unit | None, block: Sequence[LogicalLine]) -> list[Unit]:
    return [Unit(module, owner, group) for group in grouped(block)]


def _normalised(text: str) -> str:
    """Python reads names in this form, so a full-width letter spells the same name."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text)
