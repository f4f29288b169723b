"""Skips that depend on a condition."""

from rhlint.facts.languages.flow import Condition
from rhlint.facts.languages.nodes import Node
from rhlint.facts.languages.source import Source
from rhlint.facts.suite.model import Skip


def skip_if(
    source: Source, node: Node, when: tuple[Node, bool], effect: str = "is skipped"
) -> list[Skip]:
    """The skip at `node`: none if its condition never holds, and a plain one if it always does."""
    condition = Condition(node, *when)
    outcome = condition.outcome(source, {})
    code = () if outcome else condition.code(source, {})
    return [] if outcome is False else [Skip(source.place(node), effect, code)]
