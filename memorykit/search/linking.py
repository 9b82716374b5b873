"""Resolve references from the index alone, and let each filed item share its entry's fate."""

import json
import marshal
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from memorykit.notes.body import Statement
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
_PASSAGES = """
    SELECT id, line, kind, status, expires, iif(kind IN ('entry', 'history'), text, '')
    FROM passages WHERE file = ? AND NOT piece ORDER BY line, id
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


class _Passages(NamedTuple):
    #: Each passage's line and id, in order.
    starts: list[tuple[int, int]]
    entries: dict[int, _Entry]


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
        self._passages = cache(self._read_passages)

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
        return Anchors(list(map(Heading._make, marshal.loads(outline))))

    def _passage_at(self, file: int, anchor: str) -> tuple[int | None, bool]:
        """The passage that an anchor leads to, and whether the anchor is that passage's own."""
        if anchor.startswith("^"):
            texts = "SELECT id, text FROM passages WHERE file = ? AND instr(text, ?) ORDER BY line"
            holders = self._database.rows(texts, file, anchor)
            found = (int(id) for id, text in holders if has_block_id(text, anchor))
            return next(found, None), False
        heading = find_heading(self._anchors(file), anchor).heading
        if heading is None:
            return None, False
        starts = self._passages(file).starts
        position = bisect_left(starts, (heading.line, 0))
        if position == len(starts):
            return None, False
        line, passage = starts[position]
        is_exact = fold_anchor(anchor) == fold_anchor(heading.title) == fold_anchor(heading.anchor)
        return passage, is_exact and line == heading.line

    def _read_passages(self, file: int) -> _Passages:
        """All at once: every filed item of a year links into the same few files."""
        found, entry = _Passages([], {}), None
        for id, line, kind, status, expires, text in self._database.rows(_PASSAGES, file):
            found.starts.append((line, id))
            if kind == "entry":
                entry = found.entries[id] = _Entry(status, expires, text, [])
            elif kind == "history" and entry:
                entry.history.append(text)
        return found

    def _fate(self, file: int, target: int, wording: str) -> _Fate:
        entry = self._passages(file).entries.get(target)
        if entry is None:
            return _Fate()
        replaced = bool(entry.history) and _is_replaced(wording, entry.text, *entry.history)
        return _Fate(0 if replaced else target, entry.status, entry.expires, replaced)


@lru_cache(maxsize=10_000)
def _is_replaced(wording: str, current: str, *history: str) -> bool:
    item = ParsedItem("", {text: Statement((text,)) for text in json.loads(wording)})
    return item.is_replaced(current, "\n".join(history))
