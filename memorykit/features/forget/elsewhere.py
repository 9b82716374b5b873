"""Forget, on one side of a sync, what the other side forgot.

Only tombstones arrive, so the wording is found again by hashing what this side holds. A short text
such as "Vegetarian" could be anyone's: it goes only from where the other side took it out.
"""

import re
from collections.abc import Iterable, Iterator

from memorykit.entries.category import removal
from memorykit.entries.tombstones import Tombstones
from memorykit.features.forget.erase import Eraser
from memorykit.features.forget.lines import is_form_bookkeeping, without_prefix
from memorykit.features.forget.purge import Purge, quarantined
from memorykit.features.forget.target import Target, shareable_statements, statement_phrase
from memorykit.notes.entries import Entry
from memorykit.notes.lines import Text
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import parse_item
from memorykit.notes.passages import passages
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.draft import Draft
from memorykit.store.mirror import Files
from memorykit.store.traces import Traces
from memorykit.text.phrases import Phrase, phrase_of
from memorykit.workspace.workspace import Workspace


def erase_here(workspace: Workspace, hashes: set[str], base: Files, remote: Files) -> Files:
    """Erase from this vault and its history what the remote forgot. Returns `base` without it."""
    view = workspace.draft()
    texts = [*_texts(view.notes([*view.paths(), *quarantined(workspace)])), *_old_lines(workspace)]
    target = _find_target(view, Tombstones(view, hashes), texts, base, remote)
    purge = Purge(workspace, view, target)
    purge.copies()
    purge.apply(())
    return _erased_base(purge.eraser, target, base, remote)


def erase_incoming(
    workspace: Workspace, hashes: set[str], base: Files, remote: Files
) -> tuple[Files, Files]:
    """`base` and the `remote` files, without what was forgotten here."""
    view = workspace.draft()  # never applied: it only lets the remote's links be resolved
    local = {note.path: note.data for note in view.notes()}
    for path in {*local, *filter(workspace.store.counts, remote)}:
        view.write(path, remote.get(path))
    notes = list(view.notes())
    target = _find_target(view, Tombstones(view, hashes), _texts(notes), base, local)
    eraser = Eraser(target, notes, workspace.config.files.log_folders)
    erased = dict(remote)
    for note in notes:
        if note.path in target.files:
            del erased[note.path]
        elif (erasure := eraser.in_vault(note)).lines and not note.unwritable:
            erased[note.path] = erasure.result()
    return _erased_base(eraser, target, base, local), erased


def _find_target(
    view: Draft, tombstones: Tombstones, texts: Iterable[str], base: Files, other: Files
) -> Target:
    """What `view` holds of the forgotten wording. `other` is the side that forgot it."""
    phrases = {phrase for text in set(texts) for phrase in tombstones.phrases_in(text)}
    entries: list[Entry] = []
    lines: dict[str, set[int]] = {}
    files = set()
    for note in view.notes(path for path in base if base[path] != other.get(path)):
        if not note.path.lower().endswith(".md"):
            continue
        before, after = Note(note.path, base[note.path]), Note(note.path, other.get(note.path, b""))
        staying = {entry.title for entry in after.entries}
        gone = {entry.title: entry for entry in before.entries if entry.title not in staying}
        entries += [
            entry
            for entry in note.entries
            if entry.title in gone and _is_forgotten(entry, gone[entry.title], tombstones)
        ]
        removed = {phrase for _, phrase in _line_phrases(before) if phrase in tombstones}
        removed -= {phrase for _, phrase in _line_phrases(after)}
        if numbers := {number for number, phrase in _line_phrases(note) if phrase in removed}:
            lines[note.path] = numbers
        if (
            note.path not in other
            and note.data == before.data
            and _is_all_forgotten(note, tombstones)
        ):
            files.add(note.path)
    target = Target.of_wording(view, phrases, entries)
    target.files |= files
    for path, numbers in lines.items():
        target.lines[path] |= numbers
    return target


def _is_forgotten(entry: Entry, old: Entry, tombstones: Tombstones) -> bool:
    """Whether all that an entry says was forgotten. `old` is the entry at the last sync.

    A problem or a fix that other entries share has no tombstone, so it counts if it is not new.
    """
    wording = set(map(statement_phrase, entry.wording)) or {phrase_of(entry.title)}
    left = {phrase for phrase in wording if phrase not in tombstones}
    shareable = set(map(statement_phrase, shareable_statements(old)))
    return left != wording and left <= shareable


def _is_all_forgotten(note: Note, tombstones: Tombstones) -> bool:
    texts = [p.plain for p in passages(note) if not is_form_bookkeeping(note.path, p.plain)]
    return bool(texts) and all(phrase_of(text) in tombstones for text in texts)


def _line_phrases(note: Note) -> Iterator[tuple[int, Phrase]]:
    """Each line's number and wording. Headings give none: they hold a note in shape."""
    for number, line in enumerate(note.lines, 1):
        if not line.startswith("#"):
            yield number, phrase_of(without_prefix(note.path, line))


def _texts(notes: Iterable[Note]) -> Iterator[str]:
    """Each paragraph of the notes, and each statement and passage by itself."""
    for note in notes:
        yield from re.split(r"\n\s*\n", "\n".join(note.lines))
        yield from (passage.plain for passage in passages(note))
        for entry in note.entries:
            yield from (" ".join(statement_phrase(statement)) for statement in entry.wording)
        for item in (item for item in note.items if item.type):
            yield from (text.text for text in parse_item(item, note.path).wording.values())


def _old_lines(workspace: Workspace) -> set[str]:
    """The wording of each line that history or a backup holds."""
    lines: set[tuple[str, str]] = set()

    def collect(path: str, content: bytes) -> bool:
        lines.update((path, line) for line in Text.decode(content).lines)
        return False

    Traces(workspace.store).find(collect)
    return {without_prefix(path, line) for path, line in lines}


def _erased_base(eraser: Eraser, target: Target, base: Files, other: Files) -> Files:
    """Erased from the base too, the text is no edit of this side, to conflict with the other's.

    An entry that this side reworded stays in the base, so that it is known as the same entry.
    """
    erased = dict(base)
    for path in (path for path in base if base[path] != other.get(path)):
        note = Note(path, base[path])
        if path not in TYPE_OF_FILE:
            erased[path] = eraser.rewrite(path, note.data) or note.data
        elif not note.unwritable:
            gone = {entry.title for entry in target.entries if entry.path == path}
            erased[path] = note.edited(removal(note, e) for e in note.entries if e.title in gone)
    return erased
