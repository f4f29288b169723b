"""rhlint catches AI coding agents cheating in their patches."""

from importlib import import_module
from typing import TYPE_CHECKING

from rhlint.errors import InputError
from rhlint.version import __version__

if TYPE_CHECKING:
    from rhlint.api import check_files, check_patch
    from rhlint.finding import Finding, Report
else:
    _HOMES = {"check_files": "api", "check_patch": "api", "Finding": "finding", "Report": "finding"}

    def __getattr__(name: str) -> object:
        """On first use, so that the command line can set its process up before they are loaded."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = ["Finding", "InputError", "Report", "__version__", "check_files", "check_patch"]
