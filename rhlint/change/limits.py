"""How much input is read. docs/inputs.md lists these."""

from rhlint.errors import InputError

MEGABYTE = 1024 * 1024

MAX_PATCH_BYTES = 64 * MEGABYTE
MAX_PATCH_LINES = 1_000_000
MAX_EDITS_OF_A_FILE = 1_000  # sections of one patch; each costs a pass over the file
MAX_FILE_BYTES = 8 * MEGABYTE
MAX_BINARY_BYTES = 64 * 1024  # no rule reads images or archives, so they need not be held
MAX_CHANGE_BYTES = 256 * MEGABYTE
CACHE_BYTES = 32 * MEGABYTE  # of unchanged files, kept because rules search them again and again

OVERSIZED = f"it is larger than {MAX_FILE_BYTES // MEGABYTE} MB"


class Allowance:
    """Counts the content of one change. A small patch can unpack to any size."""

    def __init__(self) -> None:
        self._left = MAX_CHANGE_BYTES

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            limit = MAX_CHANGE_BYTES // MEGABYTE
            raise InputError(f"the changed files hold more than the limit of {limit} MB")
