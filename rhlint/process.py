"""Settings of the whole process. Only rhlint's own programs make them, and never the library."""

import atexit
import dataclasses
import gc
import os
from dataclasses import dataclass
from typing import Any

is_own = False
may_fork = False  # it checks one change, and has no threads


def claim() -> None:
    """Say that this process runs nothing but rhlint."""
    global is_own
    is_own = True
    # A check makes many objects and frees few. Looking for cycles among them at Python's usual
    # pace, and once more at exit, would be a quarter of the run.
    gc.set_threshold(50_000, 5, 2)
    atexit.register(gc.freeze)
    dataclasses.dataclass = _lean


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _lean(cls: type | None = None, /, **options: Any) -> Any:
    """`dataclass`, less the methods that LibCST's nodes replace, and those that freeze a record.

    Generating them is a sixth of a typical check, and a frozen record is slower to build. mypy
    sees to it that none is changed.
    """

    def decorate(cls: type) -> type:
        if cls.__module__.startswith("libcst._nodes.") and hasattr(cls, "deep_equals"):
            return dataclass(eq=False, repr=False)(cls)
        if cls.__module__.startswith(("rhlint.", "libcst.")) and options.get("frozen"):
            is_hashed = options.get("eq", True) and "__hash__" not in vars(cls)
            cls.__doc__ = cls.__doc__ or cls.__name__  # or else one is made from its signature
            return dataclass(**options | {"frozen": False, "unsafe_hash": is_hashed})(cls)
        return dataclass(**options)(cls)

    return decorate(cls) if cls else decorate
