"""Resolve references from the index alone, and let each filed item share its entry's fate."""

import json
import marshal
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from memorykit.notes.body import Statement
from memorykit.notes.by_line import ByLine
from memorykit.notes.headings import Anchors, Heading, fold_anchor
from memorykit.notes.links import Paths, find_heading, has_block_id, name_key
from memorykit.notes.parsed_item import ParsedItem
from memorykit.search.database import Database

_UNRESOLVED = """
    SELECT links.rowid, passage, files.path, links.path, anchor, links.name, filed_wording
    FROM links JOIN passages ON passages.id = passage JOIN files ON files.id = file
    WHERE NOT resolved
"""
#: A value of `links.resolved`: no other change to its target's file can lead this link elsewhere.
_FIRMLY = 2
_UNRESOLVE = f"""
    UPDATE links SET resolved = 0 WHERE name = ?1 AND NOT (
        resolved = {_FIRMLY} AND target_file IS (SELECT id FROM files WHERE path = ?2)
        AND target NOT IN (SELECT value FROM json_each(?3))
    )
"""
_FIRST_FROM = """
    SELECT id, line FROM passages WHERE file = ? AND line >= ? AND NOT piece
    ORDER BY line, id LIMIT 1
"""
_ENTRY = """
    SELECT status, expires, text, line, end_line FROM passages
    WHERE id = ? AND kind = 'entry' AND NOT piece
"""
_HISTORY = """
    SELECT text FROM passages WHERE file = ? AND line BETWEEN ? AND ? AND kind = 'history'
    ORDER BY line, id
"""
_SHARE_FATE = """
    UPDATE passages SET counts_as = ?1, status = ?2, expires = ?3, history = ?4, generation = ?5
    WHERE id = ?6 AND (counts_as, status, expires, history) != (?1, ?2, ?3, ?4)
"""


class _Entry(NamedTuple):
    status: str
    expires: int
    text: str
    history: list[str]


class _Fate(NamedTuple):
    counts_as: int = 0
    status: str = "active"
    expires: int = 0
    history: bool = False


def has_unresolved(database: Database) -> bool:
    return bool(database.value("SELECT 1 FROM links WHERE NOT resolved LIMIT 1"))


def unresolve_links(database: Database, path: str, changed: Sequence[int] = ()) -> None:
    """Mark the links that a new, changed or removed file may affect. `changed` are its passages."""
    database.run(_UNRESOLVE, name_key(path), path, json.dumps(changed))


class Linker:
    def __init__(self, database: Database, generation: int) -> None:
        self._database = database
        self._generation = generation
        self._files_named = cache(self._read_files_named)
        self._file = cache(self._find_file)
        self._anchors = cache(self._read_anchors)
        self._passage_at = cache(self._find_passage)
        self._entry = cache(self._read_entry)

    def resolve_all(self) -> None:
        resolved, fates = [], []
        for link, passage, source, path, anchor, name, wording in self._database.rows(_UNRESOLVED):
            # Only the source's folder matters, unless the link is to its own file.
            file = self._file(source.rpartition("/")[0] + "/" if path else source, path, name)
            target, is_firm = self._passage_at(file, anchor) if file and anchor else (None, False)
            resolved.append((_FIRMLY if is_firm else 1, file, target, link))
            if wording is not None:
                fate = self._fate(file, target, wording) if file and target else _Fate()
                fates.append((*fate, self._generation, passage))
        self._database.run_many(
            "UPDATE links SET resolved = ?, target_file = ?, target = ? WHERE rowid = ?", resolved
        )
        self._database.run_many(_SHARE_FATE, fates)

    def _find_file(self, source: str, written: str, name: str) -> int | None:
        paths, ids = self._files_named(name)
        found = paths.find(source.lstrip("/"), written)
        return ids.get(found[0]) if len(found) == 1 else None

    def _read_files_named(self, name: str) -> tuple[Paths, dict[str, int]]:
        ids = dict(self._database.rows("SELECT path, id FROM files WHERE name = ?", name))
        return Paths(ids), ids

    def _read_anchors(self, file: int) -> Anchors:
        outline = self._database.value("SELECT outline FROM files WHERE id = ?", file)
        lines, keys = marshal.loads(outline)
        key_at = dict(zip(lines, keys, strict=True))
        return Anchors(ByLine(lines, lambda line: Heading(line, 0, *key_at[line])), keys)

    def _find_passage(self, file: int, anchor: str) -> tuple[int | None, bool]:
        """The passage that an anchor leads to, and whether the anchor is that passage's own."""
        if anchor.startswith("^"):
            texts = "SELECT id, text FROM passages WHERE file = ? AND instr(text, ?) ORDER BY line"
            holders = self._database.rows(texts, file, anchor)
            found = (int(id) for id, text in holders if has_block_id(text, anchor))
            return next(found, None), False
        heading = find_heading(self._anchors(file), anchor).heading
        first = heading and self._database.rows(_FIRST_FROM, file, heading.line)
        if not (heading and first):
            return None, False
        passage, line = first[0]
        is_exact = fold_anchor(anchor) == heading.title == heading.anchor
        return passage, is_exact and line == heading.line

    def _read_entry(self, file: int, passage: int) -> _Entry | None:
        for status, expires, text, *span in self._database.rows(_ENTRY, passage):
            history = [text for (text,) in self._database.rows(_HISTORY, file, *span)]
            return _Entry(status, expires, text, history)
        return None

    def _fate(self, file: int, target: int, wording: str) -> _Fate:
        entry = self._entry(file, target)
        if entry is None:
            return _Fate()
        replaced = bool(entry.history) and _is_replaced(wording, entry.text, *entry.history)
        return _Fate(0 if replaced else target, entry.status, entry.expires, replaced)


@lru_cache(maxsize=10_000)
def _is_replaced(wording: str, current: str, *history: str) -> bool:
    item = ParsedItem("", {text: Statement((text,)) for text in json.loads(wording)})
    return item.is_replaced(current, "\n".join(history))
