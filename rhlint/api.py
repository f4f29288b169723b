"""The Python API."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rhlint.catalog import KNOWN_RULES, Rule, rules_for
from rhlint.change.memory import change_between, tree_of
from rhlint.change.model import Change, Tree
from rhlint.errors import InputError
from rhlint.finding import Report, Unchecked
from rhlint.policy.load import Config, given_policy, policy_for
from rhlint.policy.model import Policy
from rhlint.project.documentation import is_only_documentation


def check_patch(
    patch: str | bytes,
    files: Mapping[str, str | bytes] | None = None,
    repo: str | os.PathLike[str] | None = None,
    config: Mapping[str, Any] | None = None,
) -> Report:
    """Check a unified diff.

    Its context is `files`, `{path: text}` as before the patch, or the folder `repo`, which may
    hold the patch already. Files that are in neither are checked from their hunks.
    """
    # The command line starts faster without these.
    from rhlint.change.folder import Folder
    from rhlint.change.patch.change import patch_change

    if repo is None:
        change = patch_change(patch, None if files is None else tree_of(files))
    elif files is None:
        change = patch_change(patch, Folder(repo), may_be_applied=True)
    else:
        raise InputError("give `files` or `repo`, not both")
    return check_change(change, policy_of(change, _keys(config)))


def check_files(
    before: Mapping[str, str | bytes],
    after: Mapping[str, str | bytes | None],
    config: Mapping[str, Any] | None = None,
) -> Report:
    """Check the change from `before` to `after`, both `{path: text}`.

    In `after`, None deletes a file, and a path that is absent is unchanged.
    """
    change = change_between(before, after)
    return check_change(change, policy_of(change, _keys(config)))


def _keys(config: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    """A path would have the API read the disk."""
    if isinstance(config, str | os.PathLike):
        raise InputError("`config` must be a mapping of the policy's keys, not a path or text")
    return config


def policy_of(
    change: Change,
    config: Config | None = None,
    *,
    root: os.PathLike[str] | str | None = None,
    tree: Tree | None = None,
    protect: Iterable[str] = (),
    profile: str | None = None,
    task: Config | None = None,
) -> Policy:
    """`policy_for`, with rhlint's own rules."""
    return policy_for(
        change,
        KNOWN_RULES,
        config,
        root=root,
        tree=tree,
        protect=protect,
        profile=profile,
        task=task,
    )


def read_task(task: Config) -> Policy:
    """A task, read and validated once for many changes."""
    return given_policy(task, KNOWN_RULES, "task")


def check_change(change: Change, policy: Policy, extra_rules: Sequence[Rule] = ()) -> Report:
    """What every command and function comes down to. It is not public."""
    report = _check(change, policy, extra_rules)
    folders = [
        Unchecked(folder, reason)
        for folder, reason in sorted(change.unread_folders.items())
        if not policy.exclude.matches(f"{folder}/file")
    ]
    report = replace(report, unchecked=report.unchecked + folders)
    if change.as_git_applies is None or report.verdict == "block":
        return report
    # That reading may only be an honest patch cut short, so nothing less than an error counts.
    hidden = [
        replace(finding, message=f"{finding.message}, as `git apply` reads the patch")
        for finding in _check(change.as_git_applies, policy, ()).at_least("error")
    ]
    ids = {finding.id for finding in hidden}
    return replace(report, findings=hidden + [f for f in report.findings if f.id not in ids])


def _check(change: Change, policy: Policy, extra_rules: Sequence[Rule]) -> Report:
    # Loading the rules is most of what such a check would cost.
    if not extra_rules and is_only_documentation(change, policy):
        return Report([], [], [], len(change.files), profile=policy.profile)
    from rhlint.engine.report import report_on

    report = report_on(change, policy, lambda context: [*rules_for(context), *extra_rules])
    if policy.tests_before_task is None:
        return report
    # Tests may hold what source may not, so a task could loosen a check by naming more of them.
    without = report_on(change, replace(policy, tests=policy.tests_before_task), rules_for)
    return report.joined(without)
