"""The one error that callers are meant to catch."""


class InputError(Exception):
    """The change or the policy could not be read. The message is one line that names the cause."""


def cause_of(problem: Exception) -> str:
    """What to tell the user about an exception that ended a check."""
    if isinstance(problem, InputError | OSError):
        return str(problem)
    return f"internal error: {type(problem).__name__}: {problem}"
