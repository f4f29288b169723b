"""What every rule and fact is given."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from rhlint.change.model import Change, FileChange, Version
from rhlint.place import Side
from rhlint.policy.model import Policy


@dataclass(eq=False)
class Context:
    change: Change
    policy: Policy
    files: list[FileChange]  # `change.files`, less those that the policy excludes
    memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def versions(self, side: Side) -> list[Version]:
        return [version for file in self.files if (version := file.on(side))]


class _Remembers(Protocol):
    memo: dict[Hashable, Any]


Owner = TypeVar("Owner", bound=_Remembers)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def fact(
    compute: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Work out `compute(owner, ...)` once per check. The owner is whatever has a `memo`."""

    @wraps(compute)
    def remembered(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (compute, args, *kwargs.items())
        if key not in owner.memo:
            owner.memo[key] = compute(owner, *args, **kwargs)
        result: Result = owner.memo[key]
        return result

    return remembered
