"""The options that name one change, from a patch or from git, and its check."""

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import wraps
from typing import Any, NamedTuple

import click

from rhlint.api import check_change
from rhlint.catalog import KNOWN_RULES
from rhlint.change.git.commits import head, incoming_change, merge_base, staged_change, tree_change
from rhlint.change.git.repository import Repository
from rhlint.change.git.tree import GitTree
from rhlint.change.limits import MAX_PATCH_BYTES
from rhlint.change.model import Change
from rhlint.cli.options import Checker, repo_option
from rhlint.cli.output import Command, say
from rhlint.cli.pre_commit import hook_range, merged_from_remote
from rhlint.errors import InputError
from rhlint.finding import Report
from rhlint.policy.files import read_tree, touches


class Inputs(NamedTuple):
    patch: str | None
    staged: bool
    base: str | None
    tip: str | None
    repo: str | None
    no_repo: bool
    commits: bool = False

    def check(self, checker: Checker) -> Report:
        if self.patch:
            from rhlint.change.folder import project_root

            root = None if self.no_repo else self.repo or project_root()
            return _check_patch(checker, _read(self.patch), self.base, root)
        with Repository(self.repo or ".") as git:
            if self.staged:
                return _check_staged(checker, git)
            return _check_since(checker, git, self.base, self.tip, self.commits)


def input_options(command: Command) -> Command:
    """Add the options that name a change. The command receives them as one argument, `inputs`."""

    @click.argument("patch", required=False, type=click.Path(dir_okay=False, allow_dash=True))
    @click.option("--staged", is_flag=True, help="Check the index against HEAD.")
    @click.option("--base", metavar="REF", help="Check all since the merge base with REF.")
    @click.option("--head", "tip", metavar="REF", help="End at REF, not at the work tree.")
    @click.option(
        "--commits",
        is_flag=True,
        help="With --base, also check what later commits do to tests that earlier ones added.",
    )
    @repo_option
    @click.option("--no-repo", is_flag=True, help="Check PATCH from its hunks alone.")
    @wraps(command)
    def with_inputs(**arguments: Any) -> int:
        inputs = Inputs(*map(arguments.pop, Inputs._fields))
        _refuse_conflicts(inputs)
        return command(inputs=inputs, **arguments)

    return with_inputs


def _refuse_conflicts(inputs: Inputs) -> None:
    patch, staged, base, tip, repo, no_repo, commits = inputs
    for is_wrong, advice in (
        (staged and (patch or base or tip), "--staged goes with neither PATCH, --base nor --head"),
        (tip and (patch or not base), "--head needs --base, and no PATCH"),
        (commits and (patch or not base), "--commits needs --base, and no PATCH"),
        (no_repo and (not patch or repo or base), "--no-repo needs PATCH, and no --repo or --base"),
        (".." in (base or ""), "--base takes one revision; for A..B, give --base A --head B"),
        ("" in (patch, base, tip), "PATCH, --base and --head cannot be empty"),
    ):
        if is_wrong:
            raise click.UsageError(advice)


def _read(name: str) -> bytes:
    """One byte over the limit is enough to refuse the patch."""
    if name == "-":
        return sys.stdin.buffer.read(MAX_PATCH_BYTES + 1)
    try:
        with open(name, "rb") as file:
            return file.read(MAX_PATCH_BYTES + 1)
    except OSError as problem:
        raise InputError(f"cannot read the patch {name}: {problem.strerror}") from None


def _check_patch(
    checker: Checker, patch: bytes, base: str | None, root: os.PathLike[str] | str | None
) -> Report:
    # The git modes start faster without these.
    from rhlint.change.folder import Folder
    from rhlint.change.patch.change import patch_change

    if root is None:
        return checker.check(patch_change(patch), None)
    if base:
        with Repository(root) as git:
            tree = GitTree(git, git.resolve(base, "tree"))
            return checker.check(patch_change(patch, tree), git.root)
    return checker.check(patch_change(patch, Folder(root), may_be_applied=True), root)


def _check_since(
    checker: Checker, git: Repository, base: str | None, tip: str | None, commits: bool
) -> Report:
    end = git.resolve(tip) if tip else head(git)
    if base is None or (base == "HEAD" and not tip):
        return _check_range(checker, git, end, end, to_worktree=True)
    start = git.find(base) or git.resolve(base, "tree")
    return _check_range(checker, git, start, end, to_worktree=not tip, commits=commits)


def _check_range(
    checker: Checker,
    git: Repository,
    start: str,
    end: str,
    to_worktree: bool = False,
    commits: bool = False,
) -> Report:
    fork = merge_base(git, start, end)
    if to_worktree:
        from rhlint.change.git.worktree import worktree_change

        change = worktree_change(git, fork)
    else:
        change = tree_change(git, fork, end)
    if to_worktree and not checker.config and _adopts_policy(change):
        say("the new policy is not in force here; it takes effect once it is on the base side")
    # The author picks the merge base, so the policy is the one at the tip of the base.
    policy = checker.policy(change, git.root, None if fork == start else GitTree(git, start))
    report = check_change(change, policy, checker.extra_rules)
    if not commits:
        return report
    from rhlint.history import with_commits  # it loads the engine, which many checks do without

    return with_commits(report, git, fork, end, policy, to_worktree=to_worktree)


def _adopts_policy(change: Change) -> bool:
    return (
        touches(change)
        and not read_tree(change.old, KNOWN_RULES).file
        and bool(read_tree(change.new, KNOWN_RULES).file)
    )


def _check_staged(checker: Checker, git: Repository) -> Report:
    if pushed := hook_range(git):
        report = _check_range(checker, git, *pushed)
        return _less(report, merged_from_remote(git, *pushed), checker, git)
    report = checker.check(staged_change(git), git.root)
    incoming = incoming_change(git) if report.findings else None
    return _less(report, [incoming] if incoming else [], checker, git)


def _less(report: Report, merged: Iterable[Change], checker: Checker, git: Repository) -> Report:
    """Without the findings that a merge brought from another branch."""
    if not report.findings:
        return report
    theirs = {f.id for change in merged for f in checker.check(change, git.root).findings}
    ours = [finding for finding in report.findings if finding.id not in theirs]
    if left_out := len(report.findings) - len(ours):
        say(f"left out {left_out} finding(s) that the branch being merged already had")
    return replace(report, findings=ours)
