"""Bytes to text, the way that the program which consumes the file would do it."""

import codecs
import io
import re
import tokenize

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode(path: str, data: bytes) -> str:
    try:
        text = data.decode(_encoding(path, data))
    except (SyntaxError, LookupError, ValueError):
        text = data.decode("utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n")


def _encoding(path: str, data: bytes) -> str:
    if data.startswith(UTF16_MARKS):
        return "utf-16"
    if path.endswith((".py", ".pyw")) and b"coding" in data:
        # Under a coding cookie such as utf-7, text that looks like a comment is code.
        # Python finds the cookie among bytes that are not UTF-8, where `tokenize` gives up.
        lines = re.split(rb"\r\n?|\n", data, maxsplit=2)[:2]
        head = b"\n".join(lines).decode(errors="replace").encode()
        return tokenize.detect_encoding(io.BytesIO(head).readline)[0]
    return "utf-8-sig"
