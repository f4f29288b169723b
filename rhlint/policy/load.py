"""Decides which policy governs a change. The change itself never has a say."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rhlint.change.model import Change, Tree, Version
from rhlint.errors import InputError
from rhlint.policy.files import POLICY_FILES, read_file, read_tree, touches, without_waivers
from rhlint.policy.model import KnownRules, Policy
from rhlint.policy.schema import validate
from rhlint.policy.task import tightened

Config = Policy | Mapping[str, Any] | os.PathLike[str] | str


def policy_for(
    change: Change,
    rules: KnownRules,
    config: Config | None = None,
    *,
    root: os.PathLike[str] | str | None = None,
    tree: Tree | None = None,
    protect: Iterable[str] = (),
    profile: str | None = None,
    task: Config | None = None,
) -> Policy:
    """The policy on the base side of `change`, or in `tree` if given (the tip of `--base`).

    `config` replaces it: a policy, a mapping of its keys or the path of a file. `root` is the
    folder that the change's paths start from, which tells whether the change touches that file.
    `protect`, `profile` and `task`, which has the forms of `config`, can only tighten it.
    """
    base = change.trusted if tree is None else tree
    if config is None:
        policy = _from_base(change, base, POLICY_FILES, rules)
    elif path := _path_in_change(change, config, root):
        policy = replace(_from_base(change, base, (path, *POLICY_FILES), rules), config_path=path)
    else:
        policy = given_policy(config, rules)
    if task is not None:
        policy = tightened(policy, _task(change, base, task, root, rules))
    if profile is not None:
        policy = tightened(policy, _valid({"profile": profile}, "--profile", rules))
    extra = _valid({"protect": list(protect)}, "--protect", rules).protect
    return replace(policy, protect=policy.protect | extra, is_given=config is not None)


def _task(
    change: Change, base: Tree, task: Config, root: os.PathLike[str] | str | None, rules: KnownRules
) -> Policy:
    """A task that the change adds counts as it is, since it cannot loosen anything."""
    path = _path_in_change(change, task, root)
    if path and read_tree(base, rules, [path]).file:
        return replace(_from_base(change, base, [path], rules), task_path=path)
    return replace(given_policy(task, rules, "task"), task_path=path)


def _from_base(change: Change, base: Tree, names: Sequence[str], rules: KnownRules) -> Policy:
    _refuse_doubt(change, names, rules)
    reading = read_tree(base, rules, names)
    if reading.file is None:
        return reading.policy
    if reading.problems:
        is_repaired = touches(change, names) and not read_tree(change.new, rules, names).problems
        if not is_repaired:
            raise InputError(f"{reading.file.path} on the base side: {reading.problems[0]}")
    # Without the repository, hunks and deleted files are known only from the patch's own word.
    is_deleted = any(f.new is None and f.path == reading.file.path for f in change.files)
    is_hearsay = is_deleted or not reading.file.is_whole
    return without_waivers(reading.policy) if is_hearsay else reading.policy


def _refuse_doubt(change: Change, names: Sequence[str], rules: KnownRules) -> None:
    """If the tree may hold the patch's own policy already, the base side's is not known."""
    if not change.doubtful or not touches(Change(change.doubtful, change.base), names):
        return
    for tree in (change.trusted, change.old, change.new):
        if file := read_tree(tree, rules, names).file:
            raise InputError(
                f"the patch changes the policy file {file.path}, and it is unclear whether the tree"
                " holds the patch already; name the tree before it with --base"
            )


def _path_in_change(
    change: Change, config: Config, root: os.PathLike[str] | str | None
) -> str | None:
    """The file's path as the change knows it, if the change touches it."""
    if root is None or not isinstance(config, str | os.PathLike):
        return None
    from pathlib import Path  # slow to import, and most checks have no such file

    # The path as typed may pass through links, outside the project and inside it.
    typed, root = Path(os.path.abspath(config)), os.path.realpath(root)
    for start in (*reversed(typed.parents), typed):
        resolved = Path(os.path.realpath(start))
        if resolved.is_relative_to(root):
            path = (resolved.relative_to(root) / typed.relative_to(start)).as_posix()
            return path if touches(change, [path]) else None
    return None


def given_policy(config: Config, rules: KnownRules, what: str = "policy") -> Policy:
    """The policy or task as it stands, whatever a change does to its file."""
    if isinstance(config, Policy):
        return config
    if not isinstance(config, str | os.PathLike):
        return _valid(config, "config" if what == "policy" else what, rules)
    name = os.fspath(config)
    try:
        with open(name, "rb") as file:
            data = file.read()
    except OSError as fault:
        raise InputError(f"cannot read the {what} {name}: {fault.strerror}") from None
    reading = read_file(Version(name, "old", data), name, rules)
    if reading and reading.problems:
        raise InputError(f"{name}: {reading.problems[0]}")
    if reading is None and what == "task":
        raise InputError(f"{name} holds no task: it has no [tool.rhlint]")
    return reading.policy if reading else Policy()


def _valid(keys: object, source: str, rules: KnownRules) -> Policy:
    policy, problems = validate(keys, rules)
    if problems:
        raise InputError(f"{source}: {problems[0]}")
    return policy
