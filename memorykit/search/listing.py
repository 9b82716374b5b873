"""Read passages from the index without ranking them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from indexer import vectors
from indexer.arrays import Floats
from memorykit.errors import BadInput
from memorykit.notes.entries import CURRENT
from memorykit.notes.layout import CHECKPOINTS, PAGES, THREADS
from memorykit.search.database import Database
from memorykit.search.filters import Filters, status_on, valid_text
from memorykit.search.results import Hit, Listing

JOINED = "passages JOIN files ON files.id = file"
_JULIAN_DAY_OF_ORDINAL_ZERO = 1721424.5
_DATE = f"CASE WHEN day THEN date(day + {_JULIAN_DAY_OF_ORDINAL_ZERO}) END"
_EXPIRES = f"CASE WHEN expires THEN date(expires + {_JULIAN_DAY_OF_ORDINAL_ZERO}) END"
_NEWEST_FIRST = "ORDER BY day DESC, file DESC, line DESC"
_AMONG = "passages.id IN (SELECT value FROM json_each(?))"
_IS_NOT_FILED = "counts_as IN (0, passages.id)"
#: These have lists of their own, and their bookkeeping would bury the newest memories.
_IS_NO_RECORD = (
    "file NOT IN (SELECT id FROM files WHERE "
    + " OR ".join(f"path GLOB '{folder}*'" for folder in (THREADS, CHECKPOINTS, PAGES))
    + ")"
)

#: By passage, the fields of its hit that only ranking knows.
Ranks = Mapping[int, Mapping[str, Any]]


@dataclass
class Listed:
    """What the listings of a whole vault have read, so that the next reads only what changed."""

    #: The index's epoch and the day, with which all of it goes.
    valid_for: object = None
    #: By passage, each with the generation that it was read at.
    hits: dict[int, tuple[int, Hit]] = field(default_factory=dict)
    vectors: dict[int, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class HitReader:
    """Turns rows of the index into hits."""

    db: Database
    today: date
    listed: Listed = field(default_factory=Listed)

    def ranked(self, ranks: Ranks) -> list[Hit]:
        hits = self._hits(f"passages.id IN ({', '.join(map(str, ranks))})", ranks=ranks)
        return [hits[passage] for passage in ranks if passage in hits]

    def page(self, filters: Filters, offset: int, limit: int | None) -> Listing:
        if offset < 0 or (limit or 0) < 0:
            raise BadInput("An offset or a limit cannot be negative.")
        where = f"NOT piece AND {filters.sql}"
        if limit is None:
            every = list(self._every_hit(where, *filters.values).values())
            return Listing(every[offset:], len(every))
        total = self.db.value(f"SELECT count(*) FROM {JOINED} WHERE {where}", *filters.values)
        paged = f"{where} {_NEWEST_FIRST} LIMIT ? OFFSET ?"
        hits = self._hits(paged, *filters.values, limit, offset)
        return Listing(list(hits.values()), total)

    def counts(self, by: str, filters: Filters) -> dict[str, int]:
        columns = {name: name for name in ("type", "kind", "domain", "path")}
        columns |= {"status": status_on(self.today), "date": _DATE}
        if by not in columns:
            raise BadInput(f"Passages cannot be counted by {by!r}. Use {', '.join(columns)}.")
        counted = self.db.rows(
            f"SELECT coalesce({columns[by]}, ''), count(*) FROM {JOINED}"
            f" WHERE NOT piece AND {filters.sql} GROUP BY 1 ORDER BY 1",
            *filters.values,
        )
        return dict(counted)

    def backlinks(self, ref: str) -> list[Hit]:
        """The passages that refer to a passage, or to a file or anything in it."""
        file, ids = self._resolve_ref(ref)
        into = "1" if ids is None else f"target IN ({ids})"
        sources = f"SELECT passage FROM links WHERE target_file = ? AND {into}"
        return list(self._hits(f"passages.id IN ({sources}) {_NEWEST_FIRST}", file).values())

    def links(self, ref: str) -> list[Hit]:
        """What the passage or file refers to. A whole file is given as its first passage."""
        file, ids = self._resolve_ref(ref)
        sources = ids if ids is not None else f"SELECT id FROM passages WHERE file = {file or 0}"
        first = "SELECT id FROM passages WHERE file = target_file AND anchor = '' AND NOT piece"
        targets = (
            f"SELECT coalesce(target, ({first} ORDER BY line LIMIT 1))"
            f" FROM links WHERE passage IN ({sources})"
        )
        return list(self._hits(f"passages.id IN ({targets}) {_NEWEST_FIRST}").values())

    def with_vectors(self, filters: Filters) -> tuple[list[Hit], Floats]:
        hits = self._every_hit(f"NOT piece AND embedded AND {filters.sql}", *filters.values)
        packed = self.listed.vectors
        unread = json.dumps([id for id in hits if id not in packed])
        read = f"SELECT id, vector FROM passages CROSS JOIN vectors USING (key) WHERE {_AMONG}"
        packed.update(self.db.rows(read, unread))
        ids = [id for id in hits if id in packed]
        return [hits[id] for id in ids], vectors.unpack([packed[id] for id in ids])

    def _every_hit(self, where: str, *values: object) -> dict[int, Hit]:
        """Newest first."""
        listed, valid_for = self.listed, (self.db.get("epoch"), self.today)
        if listed.valid_for != valid_for:
            listed.valid_for, listed.hits, listed.vectors = valid_for, {}, {}
        found = f"SELECT passages.id, generation, line FROM {JOINED} WHERE {where} {_NEWEST_FIRST}"
        rows, known = self.db.rows(found, *values), listed.hits
        changed = {id: now for id, now, _ in rows if id not in known or known[id][0] != now}
        for id, hit in self._hits(_AMONG, json.dumps([*changed])).items():
            known[id] = changed[id], hit
            listed.vectors.pop(id, None)
        for id, generation, line in rows:
            if known[id][1].line != line:
                known[id] = generation, _moved(known[id][1], line)
        return {id: known[id][1] for id, _, _ in rows}

    def _resolve_ref(self, ref: str) -> tuple[int | None, str | None]:
        """A file's id and, unless `ref` is the whole file, the ids of its passages as SQL."""
        ref = valid_text(ref)
        file_at = "SELECT id FROM files WHERE path = ?"
        if file := self.db.value(file_at, ref):
            return file, None
        paths = (ref.rpartition(separator)[0] for separator in "#:")
        file = next(filter(None, (self.db.value(file_at, path) for path in paths)), None)
        ids = "SELECT group_concat(id) FROM passages WHERE file = ? AND ref = ?"
        return file, self.db.value(ids, file, ref) or ""

    def _hits(self, where: str, *values: object, ranks: Ranks | None = None) -> dict[int, Hit]:
        rows = self.db.rows(
            f"SELECT passages.id, ref, path, line, end_line, type, title, {_DATE}, text, kind,"
            f" {status_on(self.today)}, domain, sources, version, importance, soft, context,"
            f" history, applies_to, {_EXPIRES} FROM {JOINED} WHERE {where}",
            *values,
        )
        return {row[0]: _hit(row, ranks[row[0]] if ranks else {}) for row in rows}


def with_fragments(filters: Filters, fragments: Sequence[str]) -> Filters:
    """The filters, narrowed to what holds every fragment. Filed items are left out."""
    wanted = ["text LIKE ? ESCAPE '!'"] * len(fragments) or [_IS_NO_RECORD]
    sql = " AND ".join([filters.sql, _IS_NOT_FILED, *wanted])
    return replace(filters, sql=sql, values=(*filters.values, *map(_like_pattern, fragments)))


def _like_pattern(fragment: str) -> str:
    return "%" + "".join(f"!{c}" if c in "!%_" else c for c in valid_text(fragment)) + "%"


def _hit(row: tuple[Any, ...], rank: Mapping[str, Any]) -> Hit:
    ref, path, line, end_line, type, title, day, text, kind = row[1:10]
    status, domain, sources, version, importance, soft, context, history, applies_to = row[10:-1]
    return Hit(
        ref=ref,
        path=path,
        line=line,
        end_line=end_line,
        type=type,
        title=title,
        date=day,
        text=text,
        kind=kind,
        status=status,
        domain=domain,
        sources=_texts(sources),
        version=version,
        importance=importance,
        soft=bool(soft),
        context=_texts(context),
        history=bool(history) or status not in CURRENT,
        applies_to=_texts(applies_to),
        expires=row[-1],
        **rank,
    )


def _moved(hit: Hit, line: int) -> Hit:
    """A save moves thousands, for which `replace` would take ten times as long."""
    moved = object.__new__(Hit)
    vars(moved).update(vars(hit), line=line, end_line=hit.end_line + line - hit.line)
    return moved


def _texts(listed: str) -> tuple[str, ...]:
    return () if listed == "[]" else tuple(json.loads(listed))
