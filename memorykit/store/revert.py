"""What undoing a recorded change means for a file as it is now."""

from memorykit.notes.lines import Edit, Text
from memorykit.notes.note import Note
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


def with_generated_text_of(current: bytes | None, file: FileChange) -> FileChange:
    """`file` as if it had not touched the summary or MEMORY.md's block, if those changed since."""
    if current is None or file.after is None or current == file.after:
        return file
    now, after = Note(file.path, current), Note(file.path, file.after)
    span, written = _generated_span(now), _generated_span(after)
    if not span or not written or now.text.span(*span) == after.text.span(*written):
        return file

    def aligned(data: bytes | None) -> bytes | None:
        note = Note(file.path, data or b"")
        old_span = None if note.unwritable else _generated_span(note)
        return note.edited([Edit(*old_span, now.text.span(*span))]) if old_span else data

    return FileChange(file.path, aligned(file.before), aligned(file.after))


def _generated_span(note: Note) -> tuple[int, int] | None:
    """The lines of the summary or of MEMORY.md's block; None if a person has written in them."""
    if block := note.managed_block:
        return None if any(note.written[block.first : block.last]) else block
    summary = note.summary
    is_ours_alone = summary and summary.auto and summary.last - summary.first == 1
    return (summary.first, summary.last) if summary and is_ours_alone else None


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
    """The change that undoes a file's creation. What was added since stays, under its title."""
    text = Text.decode(first)
    title = list(text.lines[:1]) if text.lines and text.line(1).startswith("# ") else []
    title += [line for line in text.lines[1:2] if title and line.isspace()]
    merged = merge(first, text.bom + "".join(title).encode(text.encoding, "replace"), current)
    if merged is None:
        raise Irreversible("has been edited since it was made")
    return FileChange(path, current, merged)
