"""The file in which candidates wait for review. It holds chat, so it keeps itself out of git."""

import posixpath
from collections.abc import Mapping
from datetime import date

from memorykit.config import Config
from memorykit.entries.category import Category
from memorykit.entries.language import vault_language
from memorykit.entries.tombstones import Tombstones
from memorykit.errors import Refused
from memorykit.notes.entries import Entry
from memorykit.notes.escape import escape_markdown
from memorykit.notes.labels import STATUSES
from memorykit.notes.titles import title_for, without_opener
from memorykit.store.draft import Draft
from memorykit.text.secrets import find_credentials

WAITING = "memory/captured/candidates.md"

_IGNORE_FILE = f"{posixpath.dirname(WAITING)}/.gitignore"
_HEADER = {"en": "# Candidates\n", "zh": "# 候选\n"}


class CandidatesFile:
    def __init__(self, draft: Draft, config: Config, sample: str) -> None:
        """`sample` is some of what will be added. In an empty vault it decides the language."""
        self._draft = draft
        self._language = vault_language(draft, config, sample)
        self._tombstones = Tombstones(draft)
        self._original = draft.read(WAITING)
        if draft.read(_IGNORE_FILE) is None:
            draft.write(_IGNORE_FILE, b"*\n")
        if not self._original:
            draft.write(WAITING, _HEADER[self._language].encode())
        self._file = Category(draft, "K", self._language, WAITING)
        if obstacle := draft.obstacle(self._file.note):
            raise Refused(str(obstacle))

    def add(self, type: str, text: str, day: date, fields: Mapping[str, str]) -> Entry | None:
        """None for wording that was forgotten, or that reads as a credential once written."""
        if self._tombstones.holds(text):
            return None
        text = escape_markdown(text)
        entry = self._file.new_entry(title_for(without_opener(text)))
        entry = entry.with_title(entry.title, type)
        status = STATUSES["candidate"] if self._language == "zh" else "candidate"
        for name, value in {"note": text, "status": status, **fields, "date": str(day)}.items():
            entry = entry.with_value(name, value, self._language)
        return (
            None if find_credentials("\n".join(entry.lines)) else self._file.put(entry.compacted())
        )

    def save(self) -> None:
        untouched = self._draft.read(WAITING)
        self._file.save()
        if not self._original and self._draft.read(WAITING) == untouched:
            self._draft.write(WAITING, self._original)


def candidate_entries(draft: Draft) -> list[Entry]:
    entries = (entry for note in draft.notes([WAITING]) for entry in note.entries)
    return [entry for entry in entries if entry.status == "candidate"]
