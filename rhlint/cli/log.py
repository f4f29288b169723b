"""`rhlint log`: what rhlint would have said of each commit."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from rhlint.change.git.commits import commits_in, tree_change
from rhlint.change.git.repository import Repository
from rhlint.cli.options import Checker, policy_options, repo_option
from rhlint.cli.output import Entry, Output, output_options, say
from rhlint.errors import InputError


@click.command("log")
@click.argument("revisions", metavar="[REV or RANGE]", default="HEAD")
@click.option("-n", "limit", metavar="N", type=click.IntRange(min=1), help="Stop after N commits.")
@repo_option
@policy_options
@output_options(["text", "json"])
def command(
    revisions: str, limit: int | None, repo: str | None, checker: Checker, output: Output
) -> int:
    """Check each commit on its own, newest first. Merges are left out.

    Each is judged by the policy of its parent, unless --config gives one for all.
    """
    failed: list[str] = []

    def entries(git: Repository) -> Iterator[Entry]:
        gc.disable()
        for number, commit in enumerate(commits, 1):
            # A check frees little until it ends. Mostly, only what the last one made is gone over.
            gc.collect(0 if number % 50 else 2)
            if commit.parent is None:
                say(f"{commit.id[:12]} was left out: this shallow clone lacks its parent")
                continue
            try:
                with _showing(f"Checking {number:,} of {len(commits):,}"):
                    report = checker.check(tree_change(git, commit.parent, commit.id), git.root)
            except InputError as problem:
                # One commit with a broken policy should not end a survey of thousands.
                say(f"{commit.id[:12]} was not checked: {problem}")
                failed.append(commit.id)
            else:
                yield Entry(f"{commit.id[:12]} {commit.subject}", {"commit": commit.id}, report)

    with Repository(repo or ".") as git:
        is_unborn = revisions == "HEAD" and not git.find("HEAD")
        commits = [] if is_unborn else commits_in(git, revisions, limit)
        if commits and not any(commit.parent for commit in commits):
            raise InputError(f"no commit has its parent here{git.shallow_hint()}")
        status = output.write_each(entries(git), "commit")
    return 2 if failed else status


@contextmanager
def _showing(progress: str) -> Iterator[None]:
    """On a terminal, `progress` stands until the block ends, so it never mixes with output."""
    is_watched = sys.stderr.isatty()
    click.echo(progress * is_watched, err=True, nl=False)
    try:
        yield
    finally:
        click.echo("\r\x1b[K" * is_watched, err=True, nl=False)
