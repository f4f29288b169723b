"""Reads the tests of pytest, unittest and Django. LibCST is loaded only once there is a need."""

from collections.abc import Sequence

from rhlint.context import Context
from rhlint.facts.roles import is_test_path
from rhlint.facts.suite.model import Definition, Test
from rhlint.place import Side


def tests(context: Context, side: Side) -> Sequence[Test]:
    if not any(file.old and is_test_path(context, file.old.path) for file in context.files):
        return []
    from rhlint.facts.suite.python.reading import affected_tests, overridden_tests

    return [*affected_tests(context, side), *overridden_tests(context)[side]]


def definitions(context: Context, side: Side, path: str) -> Sequence[Definition]:
    from rhlint.facts.suite.python.source import definitions

    return definitions(context, side, path)
