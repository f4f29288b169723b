"""Builds the change: whole files where the tree allows it, and the hunks alone where not."""

import hashlib
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from rhlint.change.memory import version_of
from rhlint.change.model import Change, FileChange, Tree, Version
from rhlint.change.moves import paired
from rhlint.change.patch.history import History, histories_of
from rhlint.change.patch.sections import sections_of
from rhlint.change.patch.sketch import Sketch
from rhlint.change.patch.text import patch_lines
from rhlint.errors import InputError
from rhlint.place import Side

_MAX_UNSEEN_LINES = 3_000_000  # blank lines put between hunks, over the whole patch
_BINARY = "the patch gives it as binary data that cannot be read"


class _Fit(NamedTuple):
    """One way to read a file's history against the tree."""

    old: bytes | None
    new: bytes | None
    tree_side: Side  # which side the tree holds
    file: Version | None  # what it holds


def patch_change(
    patch: str | bytes,
    tree: Tree | None = None,
    *,
    may_be_applied: bool = False,
    policy_paths: Collection[str] = (),
) -> Change:
    """The change that `patch` makes to `tree`.

    With `may_be_applied`, the tree may hold the patch already. If that stays unclear for one of
    `policy_paths`, the patch is refused.
    """
    histories = histories_of(sections_of(patch_lines(patch)), tree)
    options = [_fits(history, tree, may_be_applied) if tree else [] for history in histories]
    votes = Counter(fits[0].tree_side for fits in options if len(fits) == 1 and fits[0].file)
    sources = {history.old_path for history in histories if not history.is_copy}
    whole: list[Version] = []
    partial: list[FileChange] = []
    spare_lines = _MAX_UNSEEN_LINES
    for history, fits in zip(histories, options, strict=True):
        if len(votes) == 1 and len(fits) > 1:
            fits = [fit for fit in fits if fit.tree_side in votes]
        if tree and may_be_applied and len(fits) != 1:
            _refuse_if_unclear(history, tree, policy_paths)
        fit = (
            fits[0] if fits else _Fit(history.backwards(None), history.forwards(None), "old", None)
        )
        sketch = Sketch(spare_lines)
        file = _file_change(history, fit, sketch)
        spare_lines -= sketch.unseen_lines
        if tree and file.new and file.new.path not in sources and fit.tree_side == "old":
            whole += filter(None, [tree.get(file.new.path)])  # the patch writes over it
        if all(version.is_whole for version in file.versions):
            whole += file.versions
        else:
            partial.append(file)
    return Change(paired(whole) + partial, tree)


def _fits(history: History, tree: Tree, may_be_applied: bool) -> list[_Fit]:
    """The readings that agree with the tree, the likelier first."""
    before = tree.get(history.old_path) if history.old_path else None
    after = tree.get(history.new_path) if history.new_path else None
    fits = []
    if before and before.is_whole:
        new = history.forwards(before.data)
        if new is not None or history.names_blob("-", before.data):
            fits.append(_Fit(before.data, new, "old", before))
    if after and after.is_whole and may_be_applied:
        old = history.backwards(after.data)
        is_new = history.names_blob("+", after.data)
        if not history.old_path and not is_new:
            is_new = _same_text(history.forwards(None), after.data)
        if is_new or (old is not None and history.old_path):
            fits.append(_Fit(old, after.data, "new", after))
    named = [
        f
        for f in fits
        if f.file and history.names_blob("-" if f.tree_side == "old" else "+", f.file.data)
    ]
    if len(fits) > 1 and fits[0][:2] == fits[1][:2]:
        return fits[:1]  # only the mode changes
    # Added lines that are there already are better evidence than context that still matches.
    return named[:1] or sorted(fits, key=lambda fit: len(fit.new or b"") + len(fit.old or b""))


def _same_text(left: bytes | None, right: bytes) -> bool:
    return left is not None and left.split() == right.split()


def _refuse_if_unclear(history: History, tree: Tree, policy_paths: Collection[str]) -> None:
    for path in filter(None, (history.old_path, history.new_path)):
        if path in policy_paths and tree.get(path):
            raise InputError(
                f"the patch changes {path}, which can hold the policy, and it is unclear whether"
                " the tree has that change already; name the tree before the patch with --base"
            )


def _file_change(history: History, fit: _Fit, sketch: Sketch) -> FileChange:
    usual_mode = fit.file.mode if fit.file else "file"
    old = new = None
    if history.old_path and not history.is_copy:
        old = version_of(history.old_path, "old", fit.old or b"", history.mode("-") or usual_mode)
    if history.new_path:
        new = version_of(history.new_path, "new", fit.new or b"", history.mode("+") or usual_mode)
    if fit.old is None or fit.new is None:
        for section in history.sections:
            sketch.apply(section.hunks)
    if old and fit.old is None:
        old = _unknown(old, history, sketch)
    if new and fit.new is None:
        new = _unknown(new, history, sketch)
    return FileChange(old, new)


def _unknown(version: Version, history: History, sketch: Sketch) -> Version:
    """A side whose whole content could not be had."""
    if any(section.binary is not None for section in history.sections):
        token = hashlib.sha256(ascii([version.side, history.sections]).encode()).digest()
        return replace(version, data=token, withheld=_BINARY)
    data, fragments = sketch.drawn(version.side)
    sized = version_of(version.path, version.side, data, version.mode)
    return sized if sized.withheld else replace(sized, fragments=fragments)
