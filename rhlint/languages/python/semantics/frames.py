"""What the parameters and loop variables around an expression stand for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import libcst as cst

from rhlint.context import Memo
from rhlint.languages.python.semantics.bindings import bindings
from rhlint.languages.python.semantics.names import is_from_tests, resolve
from rhlint.languages.python.syntax.program import Program
from rhlint.languages.python.syntax.tree import Function, argument_for, parameters, positional


class Term(NamedTuple):
    """An expression, with the frame in which to read it."""

    node: cst.CSTNode
    frame: Frame


class Known(NamedTuple):
    """A value that no expression spells, such as one item of `range(3)`."""

    value: Any


Argument = Term | Known | list[Term]  # a list for `*args`


@dataclass(frozen=True, eq=False)
class Frame:
    """`Frame(py)` is code as it stands. `entering` makes one call of a function from there."""

    py: Program
    names: Mapping[str, Argument] = field(default_factory=dict)
    function: Function | None = None
    call: cst.Call | None = None
    caller: Frame | None = None
    memo: Memo = field(default_factory=Memo, init=False, repr=False)

    def entering(self, call: cst.Call, function: Function) -> Frame:
        """The frame in which `function` runs for a call that is made in this one."""
        names: dict[str, Argument] = {}
        listed = parameters(function)
        is_bound = bool(listed) and listed[0].name.value in ("self", "cls")
        for index, param in enumerate(listed):
            if param.star == "*":
                rest = positional(call)[index - is_bound :]
                names[param.name.value] = [Term(item, self) for item in rest]
            elif given := argument_for(call, function, param):
                names[param.name.value] = Term(given, self)
        return Frame(self.py, names, function, call, self)

    def extended(self, names: Mapping[str, Argument]) -> Frame:
        """The same frame for one row of a table, or one round of a loop."""
        return replace(self, names={**self.names, **names})

    def knowing(self, values: Mapping[str, Any]) -> Frame:
        return self.extended({name: Known(item) for name, item in values.items()})

    @property
    def trail(self) -> list[tuple[cst.Call, Frame]]:
        """The calls that lead here, from the first on, each with the frame it is made in."""
        found, frame = [], self
        while frame.call and frame.caller:
            found.append((frame.call, frame.caller))
            frame = frame.caller
        return found[::-1]

    def is_in(self, function: Function) -> bool:
        """Whether entering the function from here would be recursion."""
        return self.function is function or any(at.function is function for _, at in self.trail)

    def argument(self, name: cst.Name) -> Argument | None:
        """What was given for this use of a parameter or a loop variable."""
        if not self.names and not self.caller:
            return None
        py, frame = self.py, self
        for binder in (binding.binder for binding in bindings(py, name)[:1]):
            # A local function sees the parameters of the one around it.
            while frame.caller and frame.function not in list(py.ancestors(binder)):
                frame = frame.caller
            owner = py.enclosing(binder, (cst.FunctionDef, cst.Lambda))
            if isinstance(binder, cst.Param) and frame.function not in (None, owner):
                return None
        return frame.names.get(name.value)

    def step(self, name: cst.CSTNode) -> tuple[cst.BaseExpression, Frame] | None:
        """The expression that a variable or a parameter stands for, if there is just one.

        An import is followed only into the tests.
        """
        if not isinstance(name, cst.Name) or len(found := bindings(self.py, name)) != 1:
            return None
        given, frame = found[0].value, self
        if found[0].imported:
            given = resolve(self.py, name) if is_from_tests(self.py, name) else None
        elif not given and isinstance(passed := self.argument(name), Term):
            given, frame = passed
        if isinstance(given, cst.BaseExpression) and given is not name:
            return given, frame
        return None

    def origin(self, node: cst.BaseExpression) -> tuple[cst.BaseExpression, Frame]:
        """As `step`, to the end."""
        here, seen = (node, self), set()
        while here not in seen and (found := here[1].step(here[0])):
            seen.add(here)
            here = found
        return here
