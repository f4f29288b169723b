"""Which changed files the policy's `exclude` hides."""

from rhlint.change.model import Change, FileChange
from rhlint.facts.roles import is_conftest
from rhlint.policy.model import Policy


def included_files(change: Change, policy: Policy) -> list[FileChange]:
    def is_hidden(path: str) -> bool:
        return policy.exclude.matches(path) and not is_conftest(path)

    # Both ends count, so that a move into an excluded folder is seen.
    return [f for f in change.files if not all(is_hidden(version.path) for version in f.versions)]
