"""A file's bytes as lines, and edits to those lines as bytes, in the file's own encoding."""

import codecs
import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memorykit.errors import Refused

# Only these end a line for Markdown; `str.splitlines` also splits on form feeds and U+2028.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_GUESSABLE = ["gb18030", "big5", "cp932", "cp949", "cp1252", "cp1251"]


@dataclass(frozen=True)
class Edit:
    """Replace lines `first` to `last`, counted from 1 and inclusive, with `lines`."""

    first: int
    last: int
    lines: Sequence[str] = ()

    @classmethod
    def insert_after(cls, line: int, lines: Sequence[str]) -> "Edit":
        return cls(line + 1, line, lines)


@dataclass(frozen=True)
class Text:
    #: With their line ends.
    lines: tuple[str, ...]
    encoding: str = "utf-8"
    bom: bytes = b""
    #: Why the reading is only a guess, in which case the file is searched and never written.
    doubt: str | None = None

    @classmethod
    def decode(cls, data: bytes) -> "Text":
        bom, encoding = next(
            (known for known in _BYTE_ORDER_MARKS if data.startswith(known[0])), (b"", "")
        )
        body = data[len(bom) :]
        encoding, doubt = (encoding, None) if bom else _recognise(body)
        try:
            content = body.decode(encoding)
        except UnicodeDecodeError as error:
            content = body.decode(encoding, "replace")
            doubt = f"byte {len(bom) + error.start} is not valid {encoding.upper()}"
        return cls(tuple(_LINE.findall(content)), encoding, bom, doubt)

    @property
    def newline(self) -> str:
        """The line end that most lines have."""
        return max(("\n", "\r\n", "\r"), key=[_line_end(line) for line in self.lines].count)

    def line(self, number: int) -> str:
        return self.lines[number - 1].rstrip("\r\n")

    def span(self, first: int, last: int) -> list[str]:
        return [line.rstrip("\r\n") for line in self.lines[first - 1 : last]]

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file with `edits` made. They may not overlap, and every other byte stays."""
        if self.doubt:
            raise Refused(f"{self.doubt}, so it is not written to. Save it as UTF-8.")
        newline, lines, kept_from = self.newline, list[str](), 0
        for edit in sorted(edits, key=lambda edit: (edit.first, edit.last)):
            if edit.first <= kept_from:
                raise ValueError(f"edits overlap at line {edit.first}")
            lines += self.lines[kept_from : edit.first - 1]
            if edit.lines and lines and not _line_end(lines[-1]):
                lines[-1] += newline
            lines += _with_line_ends(edit.lines, self.lines[edit.first - 1 : edit.last], newline)
            kept_from = edit.last
        lines += self.lines[kept_from:]
        return self.bom + "".join(lines).encode(self.encoding)


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text)


def version_of(data: bytes | str) -> str:
    content = data.encode("utf-8", "replace") if isinstance(data, str) else data
    return hashlib.sha256(content).hexdigest()[:12]


def _line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _with_line_ends(new: Sequence[str], old: Sequence[str], newline: str) -> list[str]:
    """A line that stays, or is rewritten in place, keeps its own end, even in a mixed file."""
    if len(new) == len(old):
        return [line + _line_end(was) for line, was in zip(new, old, strict=True)]
    end_of = {line.rstrip("\r\n"): _line_end(line) for line in old}
    return [line + (end_of.get(line) or newline) for line in new]


def _recognise(body: bytes) -> tuple[str, str | None]:
    """The encoding of bytes with no byte order mark, and the doubt about it if there is any."""
    if b"\0" in body and len(body) % 2 == 0:
        even, odd = body[0::2].count(0), body[1::2].count(0)
        if max(even, odd) > len(body) / 10 and min(even, odd) < max(even, odd) / 4:
            return "utf-16-le" if odd > even else "utf-16-be", None
    lenient = body.decode("utf-8", "replace")
    flaws = lenient.count("\ufffd") - body.count("\ufffd".encode())
    if flaws == 0:
        return "utf-8", None
    sound = sum(not character.isascii() for character in lenient) - flaws
    # Accented letters in UTF-8 are also common Chinese characters in GB18030.
    if sound < 4 * flaws and _reads_as_chinese(body):
        return "gb18030", None
    if sound >= flaws:
        return "utf-8", None  # mostly UTF-8; decoding will name the bad byte
    from charset_normalizer import from_bytes

    guess = from_bytes(body, cp_isolation=_GUESSABLE).best() if flaws > 8 else None
    encoding = guess.encoding if guess else "cp1252"
    return encoding, f"it is not UTF-8, and {encoding} is a guess"


def _reads_as_chinese(body: bytes) -> bool:
    """Almost any bytes decode as GB18030, but only real Chinese keeps to its common characters."""
    try:
        content = body.decode("gb18030")
    except UnicodeDecodeError:
        return False
    wide = [character.encode("gb18030") for character in content if not character.isascii()]
    common = sum(
        len(pair) == 2 and pair[1] >= 0xA1 and (0xB0 <= pair[0] <= 0xD7 or pair[0] in (0xA1, 0xA3))
        for pair in wide
    )
    return common >= max(2, 0.8 * len(wide)) and content.encode("gb18030") == body
