"""Postings in a Whoosh folder, for where SQLite lacks FTS5.

The caller sees to it that one process at a time writes.
"""

import errno
import shutil
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from indexer.arrays import Integers
from indexer.words.engine import EngineDamaged

with warnings.catch_warnings():
    # Whoosh predates today's rules for escapes and `is`, and says so when first compiled.
    warnings.simplefilter("ignore")
    from whoosh import analysis, fields, index
    from whoosh.codec import whoosh3  # noqa: F401
    from whoosh.filedb.filestore import FileStorage

_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EMFILE)
#: Windows cannot delete an open file, so a reader that waits would keep removed words on the disk.
_STAYS_OPEN = sys.platform != "win32"


class WhooshEngine:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reader: Any = None
        self._ids: Integers = np.zeros(0, np.int64)
        self._read_version: object = None

    def change(self, remove: Sequence[int], add: Mapping[int, Sequence[str]]) -> None:
        with _damage_reported(), self._open().writer() as writer:
            if remove:
                with writer.searcher() as searcher:
                    for document in remove:
                        writer.delete_by_term("id", str(document), searcher=searcher)
            for document, terms in add.items():
                writer.add_document(id=str(document), terms=" ".join(terms))

    def postings(self, term: str) -> tuple[Integers, Integers]:
        with _damage_reported(), self._current_reader() as reader:
            found = []
            if ("terms", term) in reader:
                found = list(reader.postings("terms", term).items_as("frequency"))
            numbers, counts = np.array(found, np.int64).reshape(-1, 2).T
            order = np.argsort(self._ids[numbers])
            return self._ids[numbers][order], counts[order]

    def clear(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True, exist_ok=True)
        terms = fields.TEXT(analyzer=analysis.SpaceSeparatedTokenizer(), phrase=False)
        index.create_in(str(self._folder), fields.Schema(id=fields.ID(stored=True), terms=terms))

    def close(self) -> None:
        self._close_reader()
        self._read_version = None

    def _close_reader(self) -> None:
        if self._reader is not None:
            self._reader.close()
        self._reader = None

    def _open(self) -> Any:
        # A mapping outlasts the reader that made it, and counts as open.
        return FileStorage(str(self._folder), supports_mmap=_STAYS_OPEN).open_index()

    @contextmanager
    def _current_reader(self) -> Iterator[Any]:
        if self._version() != self._read_version:
            self.close()
        try:
            if self._reader is None:
                self._open_reader()
            yield self._reader
        finally:
            if not _STAYS_OPEN:
                self._close_reader()

    def _open_reader(self) -> None:
        version = self._version()
        reader = self._reader = self._open().reader()
        if not version == self._version() == self._read_version:
            self._ids = np.zeros(reader.doc_count_all(), np.int64)
            for number in reader.all_doc_ids():
                self._ids[number] = int(reader.stored_fields(number)["id"])
            self._read_version = version

    def _version(self) -> list[str]:
        """Segments have random names, so any commit changes the listing."""
        return sorted(path.name for path in self._folder.iterdir())


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Its files are pickles, which fail in every possible way.
        if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
            raise
        raise EngineDamaged(f"Whoosh cannot read its files: {error}") from error
