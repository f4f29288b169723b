"""Decodes the payload of a `GIT binary patch`, which a `-diff` attribute makes of any file."""

import base64
import io
import re
import zlib
from typing import NamedTuple

from rhlint.change.limits import MAX_FILE_BYTES
from rhlint.regex import regex

_HEADER = regex(r"(literal|delta) \d+")


class BinaryHunk(NamedTuple):
    is_delta: bool
    rows: list[str]

    def applied_to(self, source: bytes | None) -> bytes | None:
        """The content that it gives, unless it is damaged, too large or lacks its source."""
        try:
            packed = b"".join(base64.b85decode(row[1:])[: _row_length(row)] for row in self.rows)
            inflater = zlib.decompressobj()
            payload = inflater.decompress(packed, MAX_FILE_BYTES + 1)
            if not inflater.eof:
                return None
            if not self.is_delta:
                return payload
            return None if source is None else _patched(source, io.BytesIO(payload))
        except (ValueError, IndexError, zlib.error):
            return None


def read_binary_hunks(lines: list[str], at: int) -> tuple[list[BinaryHunk], int]:
    """The forward hunk and the reverse one, and the index of the line after them."""
    hunks = []
    while at < len(lines) and (header := _HEADER.fullmatch(lines[at].strip())):
        hunks.append(BinaryHunk(header[1] == "delta", []))
        at += 1
        while at < len(lines) and re.fullmatch(r"[A-Za-z](\S{5})+", row := lines[at].strip()):
            hunks[-1].rows.append(row)
            at += 1
        at += at < len(lines) and not lines[at].strip()
    return hunks, at


def _row_length(row: str) -> int:
    return ord(row[0]) - (ord("A") - 1 if row[0].isupper() else ord("a") - 27)


def _patched(source: bytes, delta: io.BytesIO) -> bytes | None:
    """Run a delta as git's pack format defines it: two sizes, then copies and insertions."""
    source_size, size = _size(delta), _size(delta)
    if source_size != len(source) or size > MAX_FILE_BYTES:
        return None
    result = bytearray()
    while len(result) <= size and (step := delta.read(1)):
        if step[0] < 0x80:
            result += delta.read(step[0])
        else:
            operands = bytes(delta.read(1)[0] if step[0] >> bit & 1 else 0 for bit in range(7))
            start = int.from_bytes(operands[:4], "little")
            result += source[start : start + (int.from_bytes(operands[4:], "little") or 0x10000)]
    return bytes(result) if len(result) == size else None


def _size(delta: io.BytesIO) -> int:
    size = 0
    for shift in range(0, 64, 7):
        byte = delta.read(1)[0]
        size |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return size
