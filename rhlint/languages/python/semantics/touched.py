"""Which units a change touches. Only these are parsed up front."""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cache

import libcst as cst

from rhlint.change.model import FileChange
from rhlint.context import Context, fact
from rhlint.languages.python.semantics.bindings import bound_by
from rhlint.languages.python.semantics.newly_live import (
    guarded_by,
    holds_hooks,
    is_dormant,
    lay_unloaded,
    named_by,
    rival_definitions,
)
from rhlint.languages.python.syntax.meaning import meaning
from rhlint.languages.python.syntax.module import Module, Unit
from rhlint.languages.python.syntax.program import Program, program
from rhlint.languages.python.syntax.tree import fingerprint
from rhlint.languages.python.tests.plugins import is_runner_code, newly_registered
from rhlint.multiset import in_surplus
from rhlint.place import SIDES, Side
from rhlint.project.roles import is_conftest, is_test_path

_LITERALS = (cst.Name, cst.BaseNumber, cst.SimpleString, cst.List, cst.Tuple, cst.Set)
# Where a type comes from changes nothing for the code that is annotated with it.
_TYPING = ("typing.", "typing_extensions.", "collections.abc.", "__future__.")
_Units = dict[Side, list[Unit]]


def touched_nodes(py: Program) -> Iterator[cst.CSTNode]:
    return (node for unit in touched_units(py) for node in unit.nodes)


@fact
def touched_units(py: Program) -> list[Unit]:
    """The edited units, the old ones that the edits bear on, and the classes around them."""
    units = _altered(py) | _called(py)
    for unit in list(units):
        while unit.owner:
            units.add(unit := unit.owner)
    return sorted(units, key=lambda unit: (unit.module.path, unit.start))


def is_touched(py: Program, unit: Unit) -> bool:
    return unit in _altered(py) or unit in _called(py)


def is_altered(py: Program, unit: Unit) -> bool:
    """Whether it may act otherwise than before, unlike a helper that at most has a new caller."""
    return unit in _altered(py) or (unit in _called(py) and holds_hooks(unit.owner or unit))


@fact
def _altered(py: Program) -> set[Unit]:
    context, units = py.context, set[Unit]()
    for file in context.files:
        module = module_on(context, file, py.side)
        if module and py.side == "new" and _wakes_a_conftest(context, file):
            units.update(module.units)
        if module and not (py.side == "old" and lay_unloaded(py, program(context, "new"), module)):
            units.update(edited_units(context, file, py.side), _dependents(py, file, module))
            units.update(_moved(file, module), _reordered(py, file, module))
    units.update(unit for module in py.embedded for unit in module.units)
    switched_on = newly_registered(context)
    if py.side == "old":
        return {unit for unit in units if unit.module.path not in switched_on}
    return units.union(*(plugin.units for plugin in filter(None, map(py.module, switched_on))))


def _wakes_a_conftest(context: Context, file: FileChange) -> bool:
    old, new = file.versions[0].path, file.path
    return old != new and is_conftest(new) and is_dormant(context, old)


def _moved(file: FileChange, module: Module) -> list[Unit]:
    """What a file does when it is loaded, if it now lies where something else may load it."""
    is_moved = file.versions[0].path != file.path
    acts = (unit for unit in module.body.units if not unit.name) if is_moved else ()
    return [unit for unit in acts if _start(unit) not in ("import", "from")]


def _reordered(py: Program, file: FileChange, module: Module) -> Iterator[Unit]:
    """Of several definitions of one name, the last, if another was the last before."""
    other = module_on(py.context, file, "old" if py.side == "new" else "new")
    theirs = rival_definitions(other) if other and rival_definitions(module) else {}
    for name, rivals in rival_definitions(module).items():
        texts = [unit.text.strip() for unit in theirs.get(name, ())]
        if rivals[-1].text.strip() in texts[:-1] and rivals[-1].text.strip() != texts[-1]:
            yield from (rivals[-1], *rivals[-1].members.units)
            yield from (user for user in module.mentioning(name[1]) if user not in rivals)


@fact
def _called(py: Program) -> set[Unit]:
    return {unit for file in py.context.files for unit in _called_by_the_runner(py, file)}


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
    for side, path in zip(SIDES, (old, new), strict=True):
        module = program(context, side).module(path) if path else None
        units[side] = module.units if module else []
    if not (old and new and _role(context, old) == _role(context, new)):
        return units
    units = _differing(units, lambda unit: unit.text)
    # Only a unit that starts like one across from it can be that one, reformatted.
    old_starts, new_starts = ({_start(unit) for unit in units[side]} for side in SIDES)
    shared = old_starts & new_starts
    return _differing(units, lambda u: meaning(u) if _start(u) in shared else u.text)


def _differing(units: _Units, key: Callable[[Unit], Hashable]) -> _Units:
    numbers: dict[Hashable, int] = {}

    @cache
    def identity(unit: Unit) -> int:
        return numbers.setdefault((unit.owner and identity(unit.owner), key(unit)), len(numbers))

    return in_surplus(units, identity)


def _start(unit: Unit) -> str:
    if unit.name:
        return unit.name
    first = re.search(r"\w+", unit.text)
    return first[0] if first else ""


def _role(context: Context, path: str) -> tuple[bool, ...]:
    return is_conftest(path), is_test_path(context, path), path.endswith("__main__.py")


def _called_by_the_runner(py: Program, file: FileChange) -> Iterator[Unit]:
    """The old helpers and plugin classes that a conftest or a plugin has begun to use."""
    new = program(py.context, "new")
    user, before = (module_on(py.context, file, side) for side in ("new", "old"))
    if not user or not is_runner_code(new, user):
        return
    users = edited_units(py.context, file, "new")
    known = {word for unit in edited_units(py.context, file, "old") for word in unit.words}
    newly_live = named_by(new, users, {word for unit in users for word in unit.words} - known)
    for unit in (unit for unit in newly_live if unit not in _altered(new)):
        if py is new:
            yield unit
        elif (home := py.module(unit.module.path)) and not _lay_unregistered(before, unit):
            yield from (old for old in home.units if old.qualified_name == unit.qualified_name)


def _lay_unregistered(user: Module | None, unit: Unit) -> bool:
    """Whether it is part of a plugin class that the old `user` made no use of."""
    cls = unit.owner or unit
    mentions = user.mentioning(cls.name or "") if user else []
    return holds_hooks(cls) and all((found.owner or found).name == cls.name for found in mentions)


def _dependents(py: Program, file: FileChange, module: Module) -> Iterator[Unit]:
    """The units that use a name which the change gave another meaning."""
    if not (file.old and file.new):
        return
    meanings, constants = [], []
    for side in SIDES:
        at, units = program(py.context, side), edited_units(py.context, file, side)
        meanings.append({m for unit in units if not unit.name for m in _meanings(at, unit)})
        constants.append({name for unit in units for name in _constants(at, unit)})
        for name in {unit.name for unit in units if unit.name}:
            # A rule follows a changed function to its callers, but not to those that Python calls.
            yield from (user for user in module.mentioning(name) if _runs_unasked(user))
    changed = {name for name, _ in meanings[0] ^ meanings[1]}
    for name in changed:
        yield from module.mentioning(name)
    yield from guarded_by(py, module.path, changed & constants[0] & constants[1])


def _constants(py: Program, unit: Unit) -> Iterator[str]:
    """The names to which it gives a literal, for other modules to import."""
    for name, found in bound_by(py, unit).items() if not (unit.name or unit.owner) else ():
        if not name.startswith("__") and isinstance(found[-1].value, _LITERALS):
            yield name


def _meanings(py: Program, unit: Unit) -> Iterator[tuple[str, str]]:
    for name, found in bound_by(py, unit).items():
        if not all((b.imported or "").startswith(_TYPING) for b in found):
            yield name, " ".join(b.imported or fingerprint(b.value or b.binder) for b in found)


def _runs_unasked(unit: Unit) -> bool:
    return not unit.name or (unit.name.startswith(("__", "pytest_")) and unit.name != "__init__")
