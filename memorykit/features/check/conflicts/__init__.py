"""Resolve the git conflicts that have one right answer. The others keep their markers."""

import os
from pathlib import Path

from memorykit.features.check.conflicts import in_digest, in_entries, in_logs
from memorykit.features.check.conflicts.hunks import merge_base, read_hunks
from memorykit.notes import layout
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.draft import Draft


def resolve_conflicts(draft: Draft, root: Path) -> None:
    namesakes: list[in_entries.Namesake] = []
    for note in draft.notes():
        hunks = read_hunks(note.lines) if note.conflict_line else []
        if not hunks or note.unwritable or not os.access(root / note.path, os.W_OK):
            continue
        if note.path == layout.DIGEST:
            draft.edit(note.path, in_digest.resolve(note, hunks))
        elif note.log_date:
            draft.edit(note.path, in_logs.resolve(note, hunks, merge_base(root, note.path)))
        elif note.path in TYPE_OF_FILE or note.path.startswith(layout.COLD):
            resolver = in_entries.Resolver(note, hunks, merge_base(root, note.path))
            draft.edit(note.path, resolver.edits())
            namesakes += resolver.namesakes
    for namesake in namesakes:
        in_entries.relink_marks(draft, namesake)
