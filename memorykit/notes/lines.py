"""A file's bytes as lines, and edits to those lines as bytes, in the file's own encoding."""

import hashlib
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from memorykit.errors import Refused
from memorykit.text.decode import decode

# Only these end a line for Markdown; `str.splitlines` also splits on form feeds and U+2028.
_LINE_END = re.compile(r"\r\n|\r|\n")
_LARGE = 200_000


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
    content: str
    encoding: str = "utf-8"
    bom: bytes = b""
    #: Why the reading is only a guess, in which case the file is searched and never written.
    doubt: str | None = None

    @classmethod
    def decode(cls, data: bytes) -> "Text":
        return _decode_large(data) if len(data) > _LARGE else cls(*decode(data))

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """With their line ends."""
        lines = self.content.splitlines(keepends=True)
        is_right = len(lines) == len(self.bare_lines)
        return tuple(lines if is_right else io.StringIO(self.content, newline=""))

    @cached_property
    def bare_lines(self) -> list[str]:
        """Without their line ends."""
        lines = split_lines(self.content)
        return lines if lines[-1] else lines[:-1]

    @property
    def newline(self) -> str:
        """The line end that most lines have."""
        if "\r" not in self.content:
            return "\n"
        both = self.content.count("\r\n")
        lf, cr = (self.content.count(end) - both for end in "\n\r")
        return "\n" if lf >= max(both, cr) else "\r\n" if both >= cr else "\r"

    def line(self, number: int) -> str:
        return self.bare_lines[number - 1]

    def span(self, first: int, last: int) -> list[str]:
        return self.bare_lines[first - 1 : last]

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
    return _LINE_END.split(text) if "\r" in text else text.split("\n")


def version_of(data: bytes | str) -> str:
    content = data.encode("utf-8", "replace") if isinstance(data, str) else data
    return hashlib.sha256(content).hexdigest()[:12]


@lru_cache(maxsize=4)
def _decode_large(data: bytes) -> Text:
    """A save asks for each version of its file several times."""
    return Text(*decode(data))


def _line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _with_line_ends(new: Sequence[str], old: Sequence[str], newline: str) -> list[str]:
    """A line that stays, or is rewritten in place, keeps its own end, even in a mixed file."""
    if len(new) == len(old):
        return [line + _line_end(was) for line, was in zip(new, old, strict=True)]
    end_of = {line.rstrip("\r\n"): _line_end(line) for line in old}
    return [line + (end_of.get(line) or newline) for line in new]
