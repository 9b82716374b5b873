"""Turn bytes into text. charset-normalizer finds the encoding."""

import codecs
import math
from typing import NamedTuple

from charset_normalizer import CharsetMatch, from_bytes

_UTF8 = ("ascii", "utf_8")
#: Given all that it knows, the library takes short Chinese notes for Japanese or Korean.
_ENCODINGS = [*_UTF8, "utf_16", "utf_32", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]
#: The library's own limit for how much a sound reading may look like noise.
_MOST_NOISE = 0.2


class Decoded(NamedTuple):
    text: str
    #: `bom + text.encode(encoding)` gives the bytes again, unless there is `doubt`.
    encoding: str
    bom: bytes
    #: Why the reading is only a guess. Such a file is searched, and never written.
    doubt: str | None


def decode(data: bytes) -> Decoded:
    # With no threshold every valid reading is listed, so that UTF-8 wins however odd its text is.
    readings = from_bytes(
        data, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    reading = min(filter(_is_plausible, readings), key=_is_not_utf8, default=None)
    if reading is None:
        return Decoded(data.decode("utf-8-sig", "replace"), "utf-8", b"", "it is not valid UTF-8")
    text, encoding = str(reading), _codec(reading)
    bom = "\ufeff".encode(encoding) if reading.bom else b""
    is_sure = encoding != "cp1252" and bom + text.encode(encoding) == data
    return Decoded(
        text, encoding, bom, None if is_sure else f"its encoding, {encoding}, is a guess"
    )


def _is_plausible(reading: CharsetMatch) -> bool:
    """Almost any bytes are valid in these encodings, a damaged UTF-8 file's too."""
    if reading.encoding in ("utf_16_le", "utf_16_be"):
        return b"\0" in reading.raw
    if reading.encoding == "gb18030":
        is_common_chinese = str(reading).encode("gb2312", "ignore") == reading.raw
        return is_common_chinese or reading.chaos < _MOST_NOISE or "Chinese" in reading.languages
    return reading.encoding != "cp1252" or reading.chaos < _MOST_NOISE


def _is_not_utf8(reading: CharsetMatch) -> bool:
    """English in UTF-16 is valid UTF-8 too, with a zero byte after each letter."""
    return reading.encoding not in _UTF8 or b"\0" in reading.raw


def _codec(reading: CharsetMatch) -> str:
    """Python's name for the encoding, with its byte order."""
    name = "utf-8" if reading.encoding in _UTF8 else reading.encoding.replace("_", "-")
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if reading.raw.startswith(codecs.BOM_LE) else f"{name}-be"
    return name
