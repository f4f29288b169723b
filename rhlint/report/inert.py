"""Keeps what a patch says from acting on the terminal or the CI runner that shows it."""

from rhlint.regex import regex

# Runners obey `##[`, `##vso[` and their like anywhere in a line, and `::` at its start.
LOG_COMMAND = regex(r"(##[a-zA-Z]*)\[")
_LEADING_COMMAND = regex(r"^( *:):")


def inert(text: str) -> str:
    """`text` on one line, with whatever is invisible or a command spelled as an escape."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else _escape(char) for char in text)
    return _LEADING_COMMAND.sub(r"\1\\x3a", LOG_COMMAND.sub(r"\1\\x5b", text))


def _escape(char: str) -> str:
    if "\udc80" <= char <= "\udcff":  # how Python carries a byte that it could not decode
        return f"\\x{ord(char) - 0xDC00:02x}"
    return ascii(char)[1:-1]
