"""Make other people's words safe to stand in our Markdown."""

import re
from collections.abc import Iterable

from memorykit.notes.references import Reference, read_references
from memorykit.text.markup import CODE_SPAN
from memorykit.text.words import one_line

_COMMENT = re.compile(r"<!--.{0,2000}?-->", re.DOTALL)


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
