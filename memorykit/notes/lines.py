"""A file's bytes as lines, and edits to those lines as bytes, in the file's own encoding."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memorykit.errors import Refused
from memorykit.text.decode import decode

# Only these end a line for Markdown; `str.splitlines` also splits on form feeds and U+2028.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")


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
        content, encoding, bom, doubt = decode(data)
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
