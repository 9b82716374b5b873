"""Sentences out of running text, and other people's words made safe to stand in our Markdown."""

import re
from collections.abc import Iterable

from memorykit.notes.references import Reference, read_references
from memorykit.text.words import CODE_SPAN

_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<![\s.])[.!?]+[\"'”)*]*(?=\s|$)|[。！？]+[”」）]*|\n"
)
_COMMENT = re.compile(r"<!--.{0,2000}?-->", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")


def sentences(text: str) -> list[str]:
    """Each as it was written. A line's end closes one; nothing inside a code span does."""
    masked = CODE_SPAN.sub(lambda span: "`" * len(span[0]), text) if "`" in text else text
    ends = [found.end() for found in _SENTENCE_END.finditer(masked)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece.strip() for piece in pieces if piece.strip()]


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub("\ufffd", text).split())


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def escape_markdown(text: str) -> str:
    """`text` on one line, where it can be no comment, HTML, image or reference to a note."""
    line = one_line(text)
    line = as_code(line, read_references(line))
    line = re.sub(rf"{CODE_SPAN.pattern}|(?<!\\)(?:<(?=[A-Za-z/?])|(?<=!)\[)", _escaped, line)
    return line.replace("<!--", "&lt;!--")


def as_code(line: str, references: Iterable[Reference]) -> str:
    """`line` with these references of its own in backticks, where they lead nowhere."""
    for reference in sorted(references, reverse=True):
        written = line[reference.start : reference.end].replace("`", "")
        line = f"{line[: reference.start]}`{written}`{line[reference.end :]}"
    return line


def _escaped(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith("`") else f"\\{found[0]}"
