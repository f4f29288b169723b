"""How much input is read. docs/inputs.md lists these."""

MEGABYTE = 1024 * 1024

MAX_PATCH_BYTES = 64 * MEGABYTE
MAX_PATCH_LINES = 1_000_000
MAX_FILE_BYTES = 8 * MEGABYTE

OVERSIZED = f"it is larger than {MAX_FILE_BYTES // MEGABYTE} MB"
