"""What pre-commit asks of a hook. It says so only through the environment."""

import os

from rhlint.change.git.repository import Repository


def hook_range(git: Repository) -> tuple[str, str] | None:
    """The ids to check between, if pre-commit runs for a push or with --from-ref and --to-ref."""
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if start and end:
        return git.resolve(start), git.resolve(end)
    if pushed := os.environ.get("PRE_COMMIT_LOCAL_BRANCH"):  # the push holds the first commit
        return git.empty_tree, git.resolve(pushed)
    return None
