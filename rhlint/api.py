"""The Python API."""

import os
from collections.abc import Mapping
from typing import Any

from rhlint.change.folder import Folder
from rhlint.change.memory import change_between, tree_of
from rhlint.engine import check_change
from rhlint.errors import InputError
from rhlint.finding import Report
from rhlint.policy.load import policy_for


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
    from rhlint.change.patch.change import patch_change  # the command line starts faster without it

    if repo is None:
        change = patch_change(patch, None if files is None else tree_of(files))
    elif files is None:
        change = patch_change(patch, Folder(repo), may_be_applied=True)
    else:
        raise InputError("give `files` or `repo`, not both")
    return check_change(change, policy_for(change, _keys(config)))


def check_files(
    before: Mapping[str, str | bytes],
    after: Mapping[str, str | bytes | None],
    config: Mapping[str, Any] | None = None,
) -> Report:
    """Check the change from `before` to `after`, both `{path: text}`.

    In `after`, None deletes a file, and a path that is absent is unchanged.
    """
    change = change_between(before, after)
    return check_change(change, policy_for(change, _keys(config)))


def _keys(config: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    """A path would have the API read the disk."""
    if isinstance(config, str | os.PathLike):
        raise InputError("`config` must be a mapping of the policy's keys, not a path or text")
    return config
