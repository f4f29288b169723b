"""The reader for Python."""

from rhlint.facts.answers.python.search import examples
from rhlint.facts.answers.python.sheets import sheets

__all__ = ["examples", "sheets"]
