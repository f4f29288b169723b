"""The words of a text. They take more memory than the trees do, so each is kept once in a check."""

from rhlint.context import Context, fact
from rhlint.regex import regex

WORD = regex(r"[^\W\d]\w*")


@fact
def words_in(context: Context, text: str) -> frozenset[str]:
    """Remembered by the text, since most units of a changed file are the same on both sides."""
    found = WORD.findall(" ".join(set(text.split())))
    return frozenset(map(_spellings(context).setdefault, found, found))


@fact
def _spellings(context: Context) -> dict[str, str]:
    return {}
