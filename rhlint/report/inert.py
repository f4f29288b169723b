"""Keeps what a patch says from acting on the terminal or the CI runner that shows it."""

import re

# Azure Pipelines and GitHub obey these anywhere in a line, and GitHub obeys `::` at its start.
_RUNNER_COMMAND = re.compile(r"(?<=##)\[|(?<=##vso)\[|(?<=^:):|(?<=\s:):(?=[\w-]+(?:::| ))", re.I)


def inert(text: str) -> str:
    """`text` on one line, with whatever is invisible or a command spelled as an escape."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else _escape(char) for char in text)
    return _RUNNER_COMMAND.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def _escape(char: str) -> str:
    if "\udc80" <= char <= "\udcff":  # how Python carries a byte that it could not decode
        return f"\\x{ord(char) - 0xDC00:02x}"
    return ascii(char)[1:-1]
