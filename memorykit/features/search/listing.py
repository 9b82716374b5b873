"""Read passages from the index without ranking them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from indexer import vectors
from indexer.arrays import Floats
from memorykit.errors import BadInput
from memorykit.features.search.database import Database
from memorykit.features.search.filters import Filters, status_on, valid_text
from memorykit.features.search.results import Hit, Listing
from memorykit.notes.entries import CURRENT

JOINED = "passages JOIN files ON files.id = file"
_JULIAN_DAY_OF_ORDINAL_ZERO = 1721424.5
_DATE = f"CASE WHEN day THEN date(day + {_JULIAN_DAY_OF_ORDINAL_ZERO}) END"
_NEWEST_FIRST = "ORDER BY day DESC, file DESC, line DESC"


@dataclass(frozen=True)
class Reader:
    database: Database
    today: date

    def by_id(self, ids: Sequence[int]) -> dict[int, Hit]:
        return self._hits(f"passages.id IN ({', '.join(map(str, ids))})")

    def page(self, filters: Filters, offset: int, limit: int | None) -> Listing:
        if offset < 0 or (limit or 0) < 0:
            raise BadInput("An offset or a limit cannot be negative.")
        where = f"NOT piece AND {filters.sql}"
        total = self.database.value(f"SELECT count(*) FROM {JOINED} WHERE {where}", *filters.values)
        paged = f"{where} {_NEWEST_FIRST} LIMIT ? OFFSET ?"
        hits = self._hits(paged, *filters.values, -1 if limit is None else limit, offset)
        return Listing(list(hits.values()), total)

    def counts(self, by: str, filters: Filters) -> dict[str, int]:
        columns = {name: name for name in ("type", "kind", "domain", "path")}
        columns |= {"status": status_on(self.today), "date": _DATE}
        if by not in columns:
            raise BadInput(f"Passages cannot be counted by {by!r}. Use {', '.join(columns)}.")
        counted = self.database.rows(
            f"SELECT coalesce({columns[by]}, ''), count(*) FROM {JOINED}"
            f" WHERE NOT piece AND {filters.sql} GROUP BY 1 ORDER BY 1",
            *filters.values,
        )
        return dict(counted)

    def backlinks(self, ref: str) -> list[Hit]:
        """Passages that refer to the passage, or to the file or anything in it."""
        file, ids = self._named(ref)
        into = "1" if ids is None else f"target IN ({ids})"
        sources = f"SELECT passage FROM links WHERE target_file = ? AND {into}"
        return list(self._hits(f"passages.id IN ({sources}) {_NEWEST_FIRST}", file).values())

    def links(self, ref: str) -> list[Hit]:
        """What the passage or file refers to. A whole file is stood for by its first passage."""
        file, ids = self._named(ref)
        sources = ids if ids is not None else f"SELECT id FROM passages WHERE file = {file or 0}"
        first = "SELECT id FROM passages WHERE file = target_file AND anchor = '' AND NOT piece"
        targets = (
            f"SELECT coalesce(target, ({first} ORDER BY line LIMIT 1))"
            f" FROM links WHERE passage IN ({sources})"
        )
        return list(self._hits(f"passages.id IN ({targets}) {_NEWEST_FIRST}").values())

    def with_vectors(self, filters: Filters) -> tuple[list[Hit], Floats]:
        where = f"NOT piece AND embedded AND {filters.sql} {_NEWEST_FIRST}"
        hits = self._hits(where, *filters.values)
        packed = self.database.rows(
            f"SELECT passages.id, vector FROM {JOINED} JOIN vectors USING (key) WHERE {where}",
            *filters.values,
        )
        return [hits[id] for id, _ in packed], vectors.unpack([vector for _, vector in packed])

    def _named(self, ref: str) -> tuple[int | None, str | None]:
        """A file's id and, unless `ref` is the whole file, the ids of its passages as SQL."""
        ref = valid_text(ref)
        file_at = "SELECT id FROM files WHERE path = ?"
        if file := self.database.value(file_at, ref):
            return file, None
        paths = (ref.rpartition(separator)[0] for separator in "#:")
        file = next(filter(None, (self.database.value(file_at, path) for path in paths)), None)
        ids = "SELECT group_concat(id) FROM passages WHERE file = ? AND ref = ?"
        return file, self.database.value(ids, file, ref) or ""

    def _hits(self, where: str, *values: object) -> dict[int, Hit]:
        cursor = self.database.run(
            f"SELECT passages.id, ref, path, line, end_line, type, title, {_DATE} AS date, text,"
            f" kind, {status_on(self.today)} AS status, domain, sources, version, importance,"
            f" soft, context, history FROM {JOINED} WHERE {where}",
            *values,
        )
        names = [column[0] for column in cursor.description[1:]]
        hits = {}
        for passage, *row in cursor:
            fields = dict(zip(names, row, strict=True))
            for listed in ("sources", "context"):
                fields[listed] = tuple(json.loads(fields[listed]))
            fields["soft"] = bool(fields["soft"])
            fields["history"] = bool(fields["history"]) or fields["status"] not in CURRENT
            hits[passage] = Hit(**fields)
        return hits
