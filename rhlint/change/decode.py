"""Bytes to text, the way that the program which consumes the file would do it."""

import codecs
import io
import tokenize


def decode(path: str, data: bytes) -> str:
    try:
        text = data.decode(_encoding(path, data))
    except (SyntaxError, LookupError, ValueError):
        text = data.decode("utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n")


def _encoding(path: str, data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if path.endswith((".py", ".pyw")):
        # Under a coding cookie such as utf-7, text that looks like a comment is code.
        head = io.BytesIO(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
        return tokenize.detect_encoding(head.readline)[0]
    return "utf-8-sig"
