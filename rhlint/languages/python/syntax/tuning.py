"""Makes LibCST's trees quicker and smaller. Only rhlint's own programs do this, and no library."""

from abc import ABCMeta
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import libcst as cst

# No rule looks at these, and no position depends on which of two equal ones a node has.
_SHARED = (
    "SimpleWhitespace ParenthesizedWhitespace TrailingWhitespace Newline EmptyLine Comma Dot Colon"
    " AssignEqual LeftParen LeftSquareBracket RightSquareBracket LeftCurlyBrace RightCurlyBrace"
).split()


class _NodeType(ABCMeta):
    __instancecheck__ = type.__instancecheck__


def tune(node_types: Iterable[Any]) -> None:
    # Nodes are equal only to themselves, but LibCST says so in Python, which is slow. So is asking
    # an abstract class for its instances. Together they were a fifth of a check.
    for node_type in node_types:
        node_type.__eq__, node_type.__hash__ = object.__eq__, object.__hash__
        node_type.__class__ = _NodeType
    # Over half of the parser's nodes are layout, and it looks their classes up here by name.
    for name in _SHARED:
        setattr(cst, name, lru_cache(256)(getattr(cst, name)))
