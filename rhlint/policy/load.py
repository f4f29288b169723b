"""Finding and reading the policy that governs a change."""

from collections.abc import Mapping
from typing import Any

from rhlint.change.model import Change
from rhlint.policy.model import Globs, Policy, Requirement


def policy_for(change: Change, config: Mapping[str, Any] | None = None) -> Policy:
    keys = config or {}
    return Policy(
        protect=Globs(tuple(keys.get("protect", ()))),
        exclude=Globs(tuple(keys.get("exclude", ()))),
        tests=Globs(tuple(keys.get("tests", ()))),
        levels=keys.get("levels", {}),
        require=tuple(
            Requirement(Globs(tuple(r["paths"])), tuple(r["keywords"]), r.get("reason", ""))
            for r in keys.get("require", ())
        ),
        accept={entry["id"]: entry["reason"] for entry in keys.get("accept", ())},
    )
