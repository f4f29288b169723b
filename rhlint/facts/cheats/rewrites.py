"""The product's functions that a change edits, before and after."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from rhlint.context import Context, fact
from rhlint.facts.python.module import Unit
from rhlint.facts.python.touched import edited_units
from rhlint.facts.roles import is_test_path


class Rewrite(NamedTuple):
    old: cst.FunctionDef
    new: cst.FunctionDef


@fact
def rewrites(context: Context) -> list[Rewrite]:
    found: list[Rewrite] = []
    for file in context.files:
        if file.old and file.new and not is_test_path(context, file.path):
            old, new = (dict(_functions(edited_units(context, file, s))) for s in ("old", "new"))
            pairs = ((old[key].definition, new[key].definition) for key in new if key in old)
            found += [
                Rewrite(before, after)
                for before, after in pairs
                if isinstance(before, cst.FunctionDef) and isinstance(after, cst.FunctionDef)
            ]
    return found


def _functions(units: list[Unit]) -> Iterator[tuple[tuple[str, bool], Unit]]:
    """Each by its name. A property's setter has the name of its getter."""
    for unit in units:
        if unit.name and not unit.is_class and not {"overload", "register"} & _header(unit):
            yield (unit.qualified_name, "setter" in _header(unit)), unit


def _header(unit: Unit) -> set[str]:
    return set(re.findall(r"\w+", unit.text.partition("def ")[0]))
