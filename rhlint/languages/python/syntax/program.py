"""The Python code on one side of the change. Rules and facts call it `py`."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import libcst as cst

from rhlint.context import Context, Limit, Memo, fact
from rhlint.languages.python.syntax.module import Link, Module, Unit
from rhlint.languages.python.syntax.tree import Function, Scope, fingerprint
from rhlint.place import Side, Span
from rhlint.project.embedded import embedded_python
from rhlint.project.languages import language_of
from rhlint.project.roles import is_test_path

_SOURCE_ROOTS = ("src", "lib", "python")


@fact
def program(context: Context, side: Side) -> Program:
    return Program(context, side)


class Program:
    """Loads modules on demand, and knows where each node that it has parsed stands."""

    def __init__(self, context: Context, side: Side) -> None:
        self.context = context
        self.side: Side = side
        self.tree = context.change.tree(side)
        self.memo = Memo()
        self._links: dict[cst.CSTNode, Link] = {}
        self._modules: dict[str, Module | None] = {}
        self._by_node: dict[cst.CSTNode, Module] = {}
        self._enclosing: dict[tuple[type, ...], dict[cst.CSTNode, cst.CSTNode | None]] = {}

    def module(self, path: str) -> Module | None:
        if path not in self._modules:
            file = self.tree.get(path) if language_of(path) == "python" else None
            is_code = file and not file.withheld and file.mode in ("file", "executable")
            module = Module(self.context, file, self._links) if file and is_code else None
            self._modules[path] = module
            if module:
                self._by_node[module.node] = module
        return self._modules[path]

    @cached_property
    def changed(self) -> list[Module]:
        modules = (self.module(file.path) for file in self.context.versions(self.side))
        return [module for module in modules if module]

    @cached_property
    def embedded(self) -> list[Module]:
        """The doctests of the changed files, and the changed files that are given to `exec`."""
        found = embedded_python(self.context, self.side)
        modules = [Module(self.context, code, self._links, doctest) for code, doctest in found]
        self._by_node.update({module.node: module for module in modules})
        return modules

    @cached_property
    def _changed(self) -> set[Module]:
        return {*self.changed, *self.embedded}

    def is_changed(self, module: Module) -> bool:
        return module in self._changed

    def changed_with(self, word: str) -> list[Module]:
        """The changed modules whose text has this word."""
        return self._by_word.get(word, [])

    @cached_property
    def _by_word(self) -> dict[str, list[Module]]:
        found = defaultdict(list)
        for module in self.changed:
            for word in module.words:
                found[word].append(module)
        return dict(found)

    def imported(self, name: str, importer: Module) -> Module | None:
        """The project's module that `importer` gets by this dotted, perhaps relative, name."""
        return next(filter(None, map(self.module, import_paths(name, importer.path))), None)

    def parent(self, node: cst.CSTNode) -> cst.CSTNode | None:
        link = self._links.get(node)
        return link.parent if link else None

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """From the parent up to the `cst.Module`."""
        while link := self._links.get(node):
            node = link.parent
            yield node

    def enclosing(self, node: cst.CSTNode, kinds: tuple[type, ...]) -> cst.CSTNode | None:
        """The nearest ancestor of these kinds. It climbs each link once."""
        known = self._enclosing.setdefault(kinds, {})
        climbed = []
        while node not in known:
            climbed.append(node)
            parent = self.parent(node)
            if parent is None or isinstance(parent, kinds):
                known[node] = parent
            else:
                node = parent
        known.update(dict.fromkeys(climbed, known[node]))
        return known[node]

    def scope_of(self, node: cst.CSTNode) -> Scope:
        """The function, class or module whose body holds the node."""
        link = self._links.get(node)
        return link.scope if link else cst.ensure_type(node, cst.Module)

    def function_of(self, node: cst.CSTNode) -> Function | None:
        """The function whose call runs the node; None if importing the module does."""
        scope = self.scope_of(node)
        while isinstance(scope, cst.ClassDef):
            scope = self.scope_of(scope)
        return None if isinstance(scope, cst.Module) else scope

    def unit_of(self, node: cst.CSTNode) -> Unit:
        return self._links[node].unit

    def module_of(self, node: cst.CSTNode) -> Module:
        link = self._links.get(node)
        return link.unit.module if link else self._by_node[node]

    def order(self, node: cst.CSTNode) -> tuple[int, int]:
        """Sorts the statements of one module as they stand in it."""
        link = self._links[node]
        return link.unit.start, link.order

    def in_tests(self, node: cst.CSTNode) -> bool:
        module = self.module_of(node)
        return module.is_doctest or is_test_path(self.context, module.path)

    def give_up(self, limit: Limit, node: cst.CSTNode, following: str = "") -> None:
        """As `Context.give_up`, if the node is in a file that the change leaves changed."""
        if self.side == "new" and self.is_changed(self.module_of(node)):
            self.context.give_up(limit, self.place(node), following)

    def name_of(self, scope: cst.CSTNode) -> str:
        """The dotted name of a function or class within its module."""
        parts = []
        while not isinstance(scope, cst.Module):
            if isinstance(scope, cst.FunctionDef | cst.ClassDef):
                parts.append(scope.name.value)
            scope = self.scope_of(scope)
        return ".".join(reversed(parts))

    def text(self, node: cst.CSTNode, limit: int = 60) -> str:
        """The node's source on one line, cut to `limit` characters: for messages."""
        span, lines = self.place(node).span, self.module_of(node).file.lines
        shown = lines[span.line - 1 : span.end_line] or [""]
        shown[-1] = shown[-1][: span.end_column - 1]
        shown[0] = shown[0][span.column - 1 :]
        text = " ".join(" ".join(shown).split())
        return text if len(text) <= limit else f"{text[: limit - 3]}..."

    def place(self, node: cst.CSTNode, through: cst.CSTNode | None = None) -> NodePlace:
        """Where the node is, or from it `through` a later one. A definition shows as its header."""
        return NodePlace(self, node, through)


def import_paths(name: str, importer: str) -> Iterator[str]:
    """Where in the project the module of this dotted name could be, likeliest first."""
    absolute = name.lstrip(".")
    folders = importer.split("/")[:-1]
    if level := len(name) - len(absolute):
        roots = ["/".join(folders[: max(len(folders) - level + 1, 0)])]
    else:
        roots = ["", *_SOURCE_ROOTS, *("/".join(folders[: n + 1]) for n in range(len(folders)))]
    for root in dict.fromkeys(roots):
        stem = posixpath.join(root, *filter(None, absolute.split(".")))
        for path in (f"{stem}.py", posixpath.join(stem, "__init__.py")):
            if path != importer or level:
                yield path


@dataclass(frozen=True)
class NodePlace:
    py: Program
    node: cst.CSTNode
    through: cst.CSTNode | None

    @property
    def path(self) -> str:
        return self.py.module_of(self.node).path

    @property
    def side(self) -> Side:
        return self.py.side

    @cached_property
    def span(self) -> Span:
        span = self.py.unit_of(self.node).span(self.node)
        if self.through:
            end = self.py.unit_of(self.through).span(self.through)
            return Span(*span[:2], *max(span[2:], end[2:]))
        if isinstance(self.node, cst.FunctionDef | cst.ClassDef):
            header = self.py.module_of(self.node).file.place(span.line).span
            return Span(*span[:2], span.line, max(header.end_column, span.column))
        return span

    @property
    def scope(self) -> str:
        return self.py.name_of(self.node)

    @property
    def code(self) -> str:
        return _code(self.py, self.node, self.through)

    @cached_property
    def shape(self) -> str:
        def erased(name: cst.Name) -> str:
            parent = self.py.parent(name)
            is_attribute = isinstance(parent, cst.Attribute) and parent.attr is name
            return name.value if is_attribute or name.value in ("True", "False", "None") else "_"

        # A function's header may gain annotations, and it is still the same code.
        node = self.node.body if isinstance(self.node, cst.FunctionDef) else self.node
        return fingerprint(*filter(None, (node, self.through)), rename=erased)


@fact
def _code(py: Program, node: cst.CSTNode, through: cst.CSTNode | None) -> str:
    """Shared set-up is a step of each test that uses it."""
    return fingerprint(node, through) if through else fingerprint(node)
