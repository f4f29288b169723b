"""What every rule and fact is given."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from inspect import CO_VARARGS
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

from rhlint.change.model import Change, FileChange, Version
from rhlint.place import Place, Side
from rhlint.policy.model import Policy


class Memo(dict[Hashable, dict[Any, Any]]):
    """For each fact, its results so far by their arguments."""

    def __missing__(self, fact: Hashable) -> dict[Any, Any]:
        return self.setdefault(fact, {})


class Limit(NamedTuple):
    """A bound that can end a search. docs/limits.md lists each one."""

    size: int
    what: str  # completes "more than 50 ...": "helpers, each called by the last"

    @property
    def reached(self) -> str:
        return f"a search gave up at more than {self.size:,} {self.what}"


class GaveUp(NamedTuple):
    limit: Limit
    place: Place
    following: str


@dataclass(eq=False)
class Context:
    change: Change
    policy: Policy
    files: list[FileChange]  # `change.files`, less those that the policy excludes
    memo: Memo = field(default_factory=Memo, repr=False)
    gave_up: list[GaveUp] = field(default_factory=list, repr=False)

    def give_up(self, limit: Limit, place: Place, following: str = "") -> None:
        """Say that `limit` ended a search in changed code, which leaves the check incomplete.

        `following` names the sign of a hack that the search had in hand, such as "a success exit".
        It makes this a warning too.
        """
        self.gave_up.append(GaveUp(limit, place, following))

    def versions(self, side: Side) -> Sequence[Version]:
        return _versions(self, side)


class _Remembers(Protocol):
    memo: Memo


Owner = TypeVar("Owner", bound=_Remembers)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_NOT_YET: Any = object()


def fact(
    compute: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Work out `compute(owner, ...)` once per check. The owner is whatever has a `memo`."""

    def any_arguments(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
        known, key = owner.memo[compute], (*args, *kwargs.items()) if kwargs else args
        if (result := known.get(key, _NOT_YET)) is _NOT_YET:
            result = known[key] = compute(owner, *args, **kwargs)
        return result

    def one_argument(owner: Owner, key: Any, /) -> Any:
        known = owner.memo[compute]
        if (result := known.get(key, _NOT_YET)) is _NOT_YET:
            result = known[key] = plain(owner, key)
        return result

    # Most facts are about one node, and are asked millions of times in a large check.
    plain: Any = compute
    code = plain.__code__
    is_plain = not (plain.__defaults__ or code.co_kwonlyargcount or code.co_flags & CO_VARARGS)
    remembered: Any = one_argument if is_plain and code.co_argcount == 2 else any_arguments
    return wraps(compute)(remembered)


@fact
def _versions(context: Context, side: Side) -> list[Version]:
    return [version for file in context.files if (version := file.on(side))]
