"""Resolve references from the index alone, and let each filed item share its entry's fate."""

import json
import posixpath
import re
from functools import cache
from typing import NamedTuple

from memorykit.features.search.database import Database
from memorykit.notes.body import Statement
from memorykit.notes.headings import Anchors, Heading
from memorykit.notes.links import Paths
from memorykit.notes.said import Said

_UNRESOLVED = """
    SELECT links.rowid, passage, files.path, links.path, anchor, links.name, filed_wording
    FROM links JOIN passages ON passages.id = passage JOIN files ON files.id = file
    WHERE NOT resolved
"""


class _Fate(NamedTuple):
    counts_as: int = 0
    status: str = "active"
    expires: int = 0
    history: bool = False


def has_unresolved(database: Database) -> bool:
    return bool(database.value("SELECT 1 FROM links WHERE NOT resolved LIMIT 1"))


class Linker:
    def __init__(self, database: Database, generation: int) -> None:
        self._database = database
        self._generation = generation
        self._files_named = cache(self._read_files_named)
        self._file = cache(self._find_file)
        self._anchors = cache(self._read_anchors)

    def resolve_all(self) -> None:
        for link, passage, source, path, anchor, name, wording in self._database.rows(_UNRESOLVED):
            # Only the source's folder matters, unless the link is to its own file.
            file = self._file(posixpath.dirname(source) + "/" if path else source, path, name)
            target = self._passage_at(file, anchor) if file and anchor else None
            self._database.run(
                "UPDATE links SET resolved = 1, target_file = ?, target = ? WHERE rowid = ?",
                *(file, target, link),
            )
            if wording is not None:
                self._share(passage, self._fate(target, json.loads(wording)))

    def _find_file(self, source: str, written: str, name: str) -> int | None:
        paths, ids = self._files_named(name)
        found = paths.find(source.lstrip("/"), written)
        return ids.get(found[0]) if len(found) == 1 else None

    def _read_files_named(self, name: str) -> tuple[Paths, dict[str, int]]:
        ids = dict(self._database.rows("SELECT path, id FROM files WHERE name = ?", name))
        return Paths(ids), ids

    def _read_anchors(self, file: int) -> Anchors:
        outline = json.loads(self._database.value("SELECT outline FROM files WHERE id = ?", file))
        return Anchors([Heading(*heading) for heading in outline])

    def _passage_at(self, file: int, anchor: str) -> int | None:
        if anchor.startswith("^"):
            block_id = re.compile(rf"(?:^|\s){re.escape(anchor)}(?:\s|$)")
            texts = "SELECT id, text FROM passages WHERE file = ? AND instr(text, ?) ORDER BY line"
            holders = self._database.rows(texts, file, anchor)
            return next((int(passage) for passage, text in holders if block_id.search(text)), None)
        match = self._anchors(file).find(anchor)
        if not match.headings and "#" in anchor:  # Obsidian's path of headings
            match = self._anchors(file).find(anchor.rpartition("#")[2])
        if not match.heading:
            return None
        first: int | None = self._database.value(
            "SELECT id FROM passages WHERE file = ? AND line >= ? AND NOT piece"
            " ORDER BY line LIMIT 1",
            *(file, match.heading.line),
        )
        return first

    def _fate(self, entry: int | None, wording: list[str]) -> _Fate:
        found = self._database.rows(
            "SELECT file, line, end_line, status, expires, text FROM passages"
            " WHERE id = ? AND kind = 'entry'",
            entry,
        )
        if not entry or not found:
            return _Fate()
        file, line, end_line, status, expires, current = found[0]
        history = self._database.value(
            "SELECT group_concat(text, char(10)) FROM passages"
            " WHERE file = ? AND line BETWEEN ? AND ? AND kind = 'history'",
            *(file, line, end_line),
        )
        said = Said("", {text: Statement((text,)) for text in wording})
        replaced = bool(history) and said.is_replaced(current, history)
        return _Fate(0 if replaced else entry, status, expires, replaced)

    def _share(self, item: int, fate: _Fate) -> None:
        self._database.run(
            "UPDATE passages SET counts_as = ?1, status = ?2, expires = ?3, history = ?4,"
            " generation = ?5"
            " WHERE id = ?6 AND (counts_as, status, expires, history) != (?1, ?2, ?3, ?4)",
            *(*fate, self._generation, item),
        )
