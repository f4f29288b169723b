"""The Python API."""

from collections.abc import Mapping
from typing import Any

from rhlint.change.memory import change_between
from rhlint.engine import check_change
from rhlint.finding import Report
from rhlint.policy.load import policy_for


def check_files(
    before: Mapping[str, str | bytes],
    after: Mapping[str, str | bytes | None],
    config: Mapping[str, Any] | None = None,
) -> Report:
    """Check the change from `before` to `after`, both `{path: text}`.

    In `after`, None deletes a file, and a path that is absent is unchanged.
    """
    change = change_between(before, after)
    return check_change(change, policy_for(change, config))
