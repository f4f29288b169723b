"""The one error that callers are meant to catch."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """The change or the policy could not be read. The message is one line that names the cause."""


def cause_of(problem: Exception) -> str:
    """What to tell the user about an exception that ended a check."""
    if isinstance(problem, InputError | OSError):
        return str(problem)
    return f"internal error: {type(problem).__name__}: {str(problem)[:200]}"


@contextmanager
def writing(path: str) -> Iterator[None]:
    """Name the file in an error, which the system does not do for a full disk."""
    try:
        yield
    except OSError as problem:
        raise InputError(f"cannot write {path}: {problem.strerror or problem}") from None
