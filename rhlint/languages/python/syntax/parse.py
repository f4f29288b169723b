"""LibCST's parser and positions, made safe: both recurse, and a stack overflow is fatal."""

import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import libcst as cst

from rhlint import process
from rhlint.languages.python.syntax.outline import STRING
from rhlint.languages.python.syntax.positions import Positions
from rhlint.regex import regex

MAX_BRACKETS = 200  # Python's own limit
MAX_CHAIN = 50_000

_LINK = r"[-+*/%@&|^~.<>]|\b(?:or|and|not|if|elif|lambda|await)\b"
_TOKEN = regex(rf"{STRING}|#[^\n]*|\\\n|[][(){{}},\n]|{_LINK}", re.DOTALL)
_ANY_LINK = regex(rf"{_LINK}|[(\[{{\"']")
_FORMAT_PREFIX = regex("[fFtT]")
_FITS_ANY_STACK = 60
_STACK_BYTES = 16 << 20
_STACK_BYTES_PER_LINK = 8 << 10

_Result = TypeVar("_Result")
_recursion_limit = threading.Lock()
_stack_size = threading.Lock()


def parse(text: str) -> cst.Module | None:
    """None if LibCST rejects the text, or it is nested beyond the limits."""
    depth = _depth(text)
    if depth > MAX_CHAIN:
        return None
    try:
        return _with_room(depth, lambda: cst.parse_module(text))
    except MemoryError:
        raise
    except Exception:  # LibCST has half a dozen ways to say no
        return None


def positions(module: cst.Module, text: str) -> Positions:
    return _with_room(_depth(text), lambda: Positions(module))


def _fitting() -> int:
    """How deep a tree this thread has room for. Only rhlint's own main thread is known."""
    is_main = process.is_own and threading.current_thread() is threading.main_thread()
    return MAX_BRACKETS if is_main and sys.platform != "win32" else _FITS_ANY_STACK


def _depth(text: str) -> int:
    """An upper bound on how deep the text's tree is."""
    if len(text) <= _fitting():
        return len(text)
    rough = len(_ANY_LINK.findall(text))
    if rough <= _fitting():
        return rough
    chains = [0]  # at each open bracket, the links since the last comma
    total = deepest = stacked = 0
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token in ("elif", "lambda"):  # these nest across lines and commas
            stacked += 1
        elif token in "([{":
            chains[-1] += 1
            chains.append(0)
            total += 1
            if len(chains) > MAX_BRACKETS + 1:
                return sys.maxsize
        elif token in ")]}":
            if len(chains) > 1:
                # What was inside still hangs below the rest of the outer chain.
                inner = chains.pop()
                chains[-1] += inner
        elif token == "," or (token == "\n" and len(chains) == 1):
            total -= chains[-1]
            chains[-1] = 0
        elif token[0] not in "#\\\n":
            # An f-string holds code of its own.
            is_format = token[0] in "\"'" and _FORMAT_PREFIX.search(
                text, max(match.start() - 2, 0), match.start()
            )
            links = len(_ANY_LINK.findall(token)) if is_format else 1
            chains[-1] += links
            total += links
        deepest = max(deepest, total)
    return deepest + stacked


def _with_room(depth: int, work: Callable[[], _Result]) -> _Result:
    """Run `work` with a stack and a recursion limit that suit a tree of this depth.

    Both settings are the whole process's, so each is changed only while it must be.
    """
    with suppress(RecursionError):
        return work() if depth <= _fitting() else _in_a_thread(depth, work)
    with _recursion_limit:
        before = sys.getrecursionlimit()
        sys.setrecursionlimit(raised := before + 20 * depth + 100)
        try:
            return _in_a_thread(depth, work)
        finally:
            if sys.getrecursionlimit() == raised:  # or else the host has set its own meanwhile
                sys.setrecursionlimit(before)


def _in_a_thread(depth: int, work: Callable[[], _Result]) -> _Result:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        with _stack_size:
            before = threading.stack_size(_STACK_BYTES + depth * _STACK_BYTES_PER_LINK)
            try:
                outcome = pool.submit(work)
            finally:
                threading.stack_size(before)
        return outcome.result()
