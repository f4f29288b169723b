"""Which changed code was seen only in part."""

from collections.abc import Iterator

from rhlint.context import Context
from rhlint.facts.roles import language_of
from rhlint.finding import Unchecked


def unchecked(context: Context) -> Iterator[Unchecked]:
    for file in context.versions("new"):
        if language_of(file.path) and file.withheld:
            yield Unchecked(file.path, file.withheld)
        elif language_of(file.path) and file.fragments:
            yield Unchecked(file.path, "only the patch's hunks were at hand")
