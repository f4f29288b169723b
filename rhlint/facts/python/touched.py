"""Which units a change touches. Only these are parsed up front."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

import libcst as cst

from rhlint.change.model import FileChange
from rhlint.context import Context, fact
from rhlint.facts.python.bindings import bound_by
from rhlint.facts.python.module import Module, Unit
from rhlint.facts.python.plugins import newly_registered
from rhlint.facts.python.program import Program, program
from rhlint.facts.python.repair import python_tree
from rhlint.facts.python.tree import fingerprint
from rhlint.facts.roles import is_conftest, is_test_path
from rhlint.place import Side

_SIDES: tuple[Side, Side] = ("old", "new")
_Units = dict[Side, list[Unit]]


def touched_nodes(py: Program) -> Iterator[cst.CSTNode]:
    return (node for unit in touched_units(py) for node in unit.nodes)


@fact
def touched_units(py: Program) -> list[Unit]:
    """The edited units, the classes around them, and the units that use a name they changed."""
    switched_on = sorted(newly_registered(py.context))
    plugins = filter(None, map(py.module, switched_on if py.side == "new" else ()))
    found = [unit for plugin in plugins for unit in plugin.units]
    for file in py.context.files:
        module = module_on(py.context, file, py.side)
        if module and module.path not in switched_on:
            units = {
                *edited_units(py.context, file, py.side),
                *_dependents(py.context, file, module),
            }
            for unit in list(units):
                while unit.owner:
                    units.add(unit := unit.owner)
            found += sorted(units, key=lambda unit: unit.start)
    return found


def module_on(context: Context, file: FileChange, side: Side) -> Module | None:
    version = file.on(side)
    return program(context, side).module(version.path) if version else None


def edited_units(context: Context, file: FileChange, side: Side) -> list[Unit]:
    """The units on this side of the file that the other side does not have, in any layout."""
    old, new = (version.path if version else None for version in (file.old, file.new))
    return _edited(context, old, new)[side]


@fact
def _edited(context: Context, old: str | None, new: str | None) -> _Units:
    units: _Units = {}
    for side, path in zip(_SIDES, (old, new), strict=True):
        module = program(context, side).module(path) if path else None
        units[side] = module.units if module else []
    if not (old and new and _role(context, old) == _role(context, new)):
        return units
    units = _differing(units, lambda unit: unit.text)
    # Only a unit with the same words as one across from it can be that one, reformatted.
    old_words, new_words = ({_words(unit) for unit in units[side]} for side in _SIDES)
    shared = old_words & new_words
    return _differing(units, lambda u: _meaning(u) if _words(u) in shared else u.text)


def _differing(units: _Units, key: Callable[[Unit], str]) -> _Units:
    key = cache(key)

    def identity(unit: Unit) -> tuple[str, ...]:
        return (*identity(unit.owner), key(unit)) if unit.owner else (key(unit),)

    counts = {side: Counter(map(identity, units[side])) for side in _SIDES}
    return {
        side: [u for u in units[side] if counts[side][identity(u)] > counts[other][identity(u)]]
        for side, other in (_SIDES, _SIDES[::-1])
    }


def _words(unit: Unit) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", re.sub(r"#.*", "", unit.text)))


def _meaning(unit: Unit) -> str:
    """Text that is the same whatever the layout. The standard parser gives it ten times sooner."""
    source = unit.as_written().text
    try:
        return ast.dump(tree) if (tree := python_tree(source)) else source
    except (RecursionError, ValueError):
        return source


def _role(context: Context, path: str) -> tuple[bool, ...]:
    return is_conftest(path), is_test_path(context, path), path.endswith("__main__.py")


def _dependents(context: Context, file: FileChange, module: Module) -> Iterator[Unit]:
    if not (file.old and file.new):
        return
    meanings = []
    for side in _SIDES:
        py, units = program(context, side), edited_units(context, file, side)
        meanings.append({m for unit in units if not unit.name for m in _meanings(py, unit)})
        for name in {unit.name for unit in units if unit.name}:
            # A rule follows a changed function to its callers, but not to those that Python calls.
            yield from (user for user in module.mentioning(name) if _runs_unasked(user))
    for name, _ in meanings[0] ^ meanings[1]:
        yield from module.mentioning(name)


def _meanings(py: Program, unit: Unit) -> Iterator[tuple[str, str]]:
    for name, found in bound_by(py, unit).items():
        yield name, " ".join(b.imported or fingerprint(b.value or b.binder) for b in found)


def _runs_unasked(unit: Unit) -> bool:
    return not unit.name or (unit.name.startswith(("__", "pytest_")) and unit.name != "__init__")
