"""Find a memory again after its file was edited: its heading or its line may have changed."""

from difflib import SequenceMatcher

from memorykit.entries.refs import Location, locate
from memorykit.errors import NotFound
from memorykit.notes.entries import Entry
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.store.draft import Draft
from memorykit.text.compare import word_overlap

#: The share of their words from which an edited text is taken for the same memory.
_SHARED_WORDS = 0.25


def follow(draft: Draft, before: Location) -> Location:
    """Where the memory that was at `before` is now. Raises NotFound if it is gone."""
    note = draft.note(before.note.path)
    if note and note.version == before.note.version:
        return before
    if before.entry:
        return locate(draft, _entry_ref(before.entry, before.note, note))
    if note and before.ref.startswith(f"{note.path}:"):
        return locate(draft, f"{note.path}:{_line_now(before, note)}")
    return locate(draft, before.ref)


def _entry_ref(entry: Entry, old: Note, new: Note | None) -> str:
    """Its ref if that stays, else the new entry most like it, else its title: it may have moved."""
    entries = new.entries if new else ()
    if any(other.ref == entry.ref for other in entries):
        return entry.ref
    old_refs = [other.ref for other in old.entries]
    place, known = old_refs.index(entry.ref), set(old_refs)
    # One that was rewritten whole still follows the entry that it followed before.
    previous = old_refs[place - 1] if place else None
    scores = {
        other.ref: word_overlap("\n".join(entry.lines), "\n".join(other.lines))
        + _SHARED_WORDS * (previous == (entries[position - 1].ref if position else None))
        for position, other in enumerate(entries)
        if other.ref not in known
    }
    best = max(scores, key=scores.__getitem__, default="")
    return best if best and scores[best] >= _SHARED_WORDS else entry.title


def _line_now(before: Location, note: Note) -> int:
    old, new = ([without_mark(line) for line in each.lines] for each in (before.note, note))
    at = before.line - 1
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    kind, old_start, _, start, end = next(code for code in opcodes if code[1] <= at < code[2])
    if kind == "equal":
        return start + at - old_start + 1
    if old[at] in new and old.count(old[at]) == 1:  # it was moved
        return new.index(old[at]) + 1
    scores = {line: word_overlap(old[at], new[line]) for line in range(start, end)}
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or scores[best] < _SHARED_WORDS:
        raise NotFound(f"This memory is no longer in {note.path}.")
    return best + 1
