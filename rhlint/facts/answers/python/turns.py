"""Counters: what tells one call, or one printed round, from the next, whatever the input is."""

import re

import libcst as cst

from rhlint.context import fact
from rhlint.facts.answers.python.literals import Frame, followed
from rhlint.facts.python.bindings import bindings
from rhlint.facts.python.module import Unit
from rhlint.facts.python.program import Program
from rhlint.facts.python.tree import dotted, last_name, walk

_SHARED = re.compile(r"\b(?:global|nonlocal) (.*)")
_INCREMENT = re.compile(r"^ *([\w.]+)(\[\S*\])? *(?:\+= *1|= *\(?\1 *\+ *1)\b", re.MULTILINE)


def takes_turns(index: cst.CSTNode, frame: Frame) -> bool:
    if isinstance(index, cst.Name) and frame.py.unit_of(index).words & {"print", "write"}:
        loops = (binding.binder for binding in bindings(frame.py, index))
        if any(isinstance(loop, cst.For) and last_name(loop.iter) == "range" for loop in loops):
            return True
    return counts_calls(frame.py, index)


def counts_calls(py: Program, expression: cst.CSTNode) -> bool:
    counters = _counters(py, py.unit_of(expression))
    return bool(counters) and any(
        (dotted(node) or last_name(node)) in counters
        for node in walk(followed(expression, Frame(py)).node)
    )


@fact
def _counters(py: Program, unit: Unit) -> set[str]:
    """The names that a function counts up and that outlive its call."""
    shared = {name for line in _SHARED.findall(unit.text) for name in re.findall(r"\w+", line)}
    found = {
        name
        for name, item in _INCREMENT.findall(unit.text)
        if name in shared or "." in name or (item and f"{name} = " not in unit.text)
    }
    return found | (unit.words & {"next"})
