"""What agents are told, and the managed block that holds it in a file such as AGENTS.md."""

import re
from pathlib import Path

from memorykit.errors import Refused
from memorykit.notes.lines import Edit, Text, split_lines

DATA = Path(__file__).with_name("data")
START = "<!-- memorykit-guidance:start -->"
END = "<!-- memorykit-guidance:end -->"
#: For files whose comments start with `#`.
HASH_MARKERS = ("# memorykit:start", "# memorykit:end")

_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")


def guidance() -> str:
    """The instructions for agents: the same for every host and machine, so fit to commit."""
    return (DATA / "guidance.md").read_text(encoding="utf-8")


def with_block(
    data: bytes | None, body: str | None = None, markers: tuple[str, str] = (START, END)
) -> bytes:
    """`data` with the block renewed where it stands, or else added at the end."""
    text = Text.decode(data or b"")
    content = guidance() if body is None else body
    block = [markers[0], *split_lines(content.rstrip("\n")), markers[1]]
    if span := _find(text, markers):
        return text.edited([Edit(*span, block)])
    if not text.lines:
        return text.edited([Edit.insert_after(0, block)])
    added = text.edited([Edit.insert_after(len(text.lines), ["", *block])])
    # A file with no final line end keeps that trait, by which removal gives back its exact bytes.
    return added if _ends_its_line(text) else _without_final_line_end(added)


def without_block(data: bytes, markers: tuple[str, str] = (START, END)) -> bytes:
    """`data` without the block, byte for byte as it was before `with_block`."""
    text = Text.decode(data)
    span = _find(text, markers)
    if span is None:
        return data
    first, last = span
    is_last = last == len(text.lines)
    if first > 1 and not text.line(first - 1) and (is_last or not text.line(last + 1)):
        first -= 1
    removed = text.edited([Edit(first, last)])
    return _without_final_line_end(removed) if is_last and not _ends_its_line(text) else removed


def block_lines(data: bytes, markers: tuple[str, str] = (START, END)) -> list[str]:
    text = Text.decode(data)
    span = _find(text, markers)
    return text.span(span[0] + 1, span[1] - 1) if span else []


def _find(text: Text, markers: tuple[str, str]) -> tuple[int, int] | None:
    quoted = _fenced_lines(text)
    starts, ends = (
        [
            number
            for number, line in enumerate(text.lines, 1)
            if line.strip() == marker and number not in quoted
        ]
        for marker in markers
    )
    if not starts and not ends:
        return None
    if len(starts) != 1 or len(ends) != 1 or ends < starts:
        raise Refused(
            f"line {min(starts + ends)}: the markers `{markers[0]}` and `{markers[1]}` do not "
            "make one pair. Fix them, or delete the block."
        )
    return starts[0], ends[0]


def _fenced_lines(text: Text) -> set[int]:
    """The numbers of the lines in closed code blocks, where markers are only examples."""
    fenced: set[int] = set()
    opened, fence = 0, ""
    for number, line in enumerate(text.lines, 1):
        found = _FENCE.match(line)
        if found and not opened:
            opened, fence = number, found[1]
        elif found and found[1].startswith(fence) and line.strip() == found[1]:
            fenced.update(range(opened, number))
            opened = 0
    return fenced


def _ends_its_line(text: Text) -> bool:
    return text.lines[-1].endswith(("\n", "\r"))


def _without_final_line_end(data: bytes) -> bytes:
    text = Text.decode(data)
    if not text.lines:
        return data
    line_end = text.lines[-1].removeprefix(text.line(len(text.lines)))
    return data.removesuffix(line_end.encode(text.encoding))
