"""What undoing a recorded change means for a file as it is now."""

from memorykit.notes.text import Text
from memorykit.store.merge import ends_a_line, merge, with_tail
from memorykit.store.plan import FileChange


class Irreversible(Exception):
    """The message says what has happened to the file since."""


def reversal(file: FileChange, current: bytes | None) -> FileChange:
    """The change that takes `file` back and keeps what was written since."""
    if current in (file.after, file.before):
        return FileChange(file.path, current, file.before)
    if current is None:
        raise Irreversible("has been deleted or moved since")
    if file.after is None:
        raise Irreversible("has been made again since")
    if file.before is None:
        return _without_first_version(file.path, file.after, current)
    # A file can start with both versions. It has grown from the longer.
    if len(file.before) > len(file.after) and with_tail(file, current):
        return FileChange(file.path, current, current)
    if grown := with_tail(FileChange(file.path, file.after, file.before), current):
        return grown
    merged = merge(file.after, file.before, current)
    if merged is None and file.before and not ends_a_line(file.before):
        # The line end that we added must stay, since lines now follow it.
        text = Text.decode(file.after)
        merged = merge(file.after, file.before + text.newline.encode(text.encoding), current)
    if merged is None:
        raise Irreversible("has been edited since, in the same lines")
    return FileChange(file.path, current, merged)


def without_lines(path: str, added: bytes, lines_before: int, current: bytes | None) -> FileChange:
    """The change that takes appended lines out again, wherever they have moved to."""
    if current is None:
        raise Irreversible("has been deleted or moved since")
    lines, wanted = current.splitlines(keepends=True), added.splitlines(keepends=True)
    starts = [n for n in range(len(lines)) if lines[n : n + len(wanted)] == wanted]
    if not starts:
        raise Irreversible("has been edited since, in the same lines")
    if len(starts) > 1 and lines_before not in starts:
        raise Irreversible("now holds the added lines more than once")
    start = lines_before if lines_before in starts else starts[0]
    return FileChange(path, current, b"".join(lines[:start] + lines[start + len(wanted) :]))


def _without_first_version(path: str, first: bytes, current: bytes) -> FileChange:
    """What was added to a file that we made stays, under the file's title."""
    text = Text.decode(first)
    title = list(text.lines[:1]) if text.lines and text.line(1).startswith("# ") else []
    title += [line for line in text.lines[1:2] if title and line.isspace()]
    merged = merge(first, text.bom + "".join(title).encode(text.encoding, "replace"), current)
    if merged is None:
        raise Irreversible("has been edited since it was made")
    return FileChange(path, current, merged)
