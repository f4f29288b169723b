"""The one error that callers are meant to catch."""


class InputError(Exception):
    """The change or the policy could not be read. The message is one line that names the cause."""
