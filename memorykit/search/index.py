"""A vault's index. Every read first brings it up to date, and rebuilds it if it is damaged."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import wraps
from pathlib import Path
from typing import ParamSpec, Protocol, TypeVar, Unpack

from indexer.arrays import Floats
from indexer.models import ModelUnavailable, Progress, RateLimited
from indexer.models.choice import ModelChoice
from indexer.models.scale import KNOWN_SCALES, CosineScale, scale_of
from memorykit.config import Config
from memorykit.errors import BadInput, Busy, MemorykitError
from memorykit.home import folders
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.search import embedding
from memorykit.search.database import LONG_TIMEOUT_SECONDS, Connection, Database, Reopened
from memorykit.search.filters import NOTHING, FilterOptions, Filters, read_filters, valid_text
from memorykit.search.listing import HitReader, Listed, with_fragments
from memorykit.search.models import VECTORS_OFF, embedding_model
from memorykit.search.question import MODES, read_question
from memorykit.search.results import Hit, IndexReport, IndexStatus, Listing, SearchResult
from memorykit.search.search import Request, Search
from memorykit.search.snapshot import Snapshot
from memorykit.search.update import Update, update_words
from memorykit.search.usage import Usage
from memorykit.store.store import Store

P = ParamSpec("P")
T = TypeVar("T")

_READ_TIMEOUT_SECONDS = 10.0
_NO_WAIT_TIMEOUT_SECONDS = 0.2
_RERANKED = 20
_MOST_HITS = 100_000


class OpenVault(Protocol):
    """What the index needs of a workspace."""

    root: Path
    config: Config
    store: Store

    @property
    def usage(self) -> Usage: ...

    def today(self) -> date: ...

    def parse(self, path: str, data: bytes) -> Note: ...


def _retry_once(method: Callable[P, T]) -> Callable[P, T]:
    """Run a method again if the database failed under it, and has been replaced."""

    @wraps(method)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        with suppress(Reopened):
            return method(*args, **kwargs)
        try:
            return method(*args, **kwargs)
        except Reopened as error:
            raise MemorykitError(
                f"The index cannot be built ({error}). Check the disk that holds the cache."
            ) from error

    return run


class Index:
    """Safe to share between threads, and to open from several processes."""

    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault
        self._connection = Connection(folders.index_dir(vault.root), lambda: vault.config)
        self._backlog = embedding.Backlog(self._connection)
        self._snapshot, self._listed = Snapshot(), Listed()
        self._entry_vectors: tuple[Hashable, tuple[list[Hit], Floats]] | None = None
        self._skipped: list[Problem] = []
        #: Set by whoever reports every outside change to `update`. Reads then skip the scan.
        self.watched = False
        #: Unset for mere browsing: a model is then used if it is loaded, and never loaded for it.
        self.loads_models = True

    @_retry_once
    def update(
        self,
        *,
        rebuild: bool = False,
        paths: Iterable[str] | None = None,
        embed: bool = True,
        progress: Progress | None = None,
    ) -> IndexReport:
        """Index what has changed, or just the given files and folders: words, then vectors."""
        if rebuild:
            with self._connection.open() as db, db.writing():
                embedding.discard_vectors(db)
                db.clear()
        named = None if paths is None or rebuild else list(paths)
        update = self._update_words(named, LONG_TIMEOUT_SECONDS, progress, find_problems=True)
        embedded_before = self._backlog.done
        failure = self._embed_everything(progress) if embed else None
        with self._connection.open() as db:
            status = self._status(db)
            refused = embedding.refused_passages(db) if embed else []
        return IndexReport(
            files=status.files,
            passages=status.passages,
            added=update.added,
            updated=update.updated,
            removed=update.removed,
            embedded=self._backlog.done - embedded_before,
            pending=status.pending,
            skipped=update.skipped + refused,
            left_out=update.left_out,
            problems=update.problems,
            degraded=db.disk_error or failure or status.degraded,
        )

    @_retry_once
    def update_words(self, paths: Iterable[str] | None = None) -> Update:
        """`update` without vectors or a report, for a caller that does it before each request."""
        return self._update_words(None if paths is None else list(paths), LONG_TIMEOUT_SECONDS)

    @_retry_once
    def embed_backlog(self, seconds: float | None = None) -> int:
        """Embed for about so long. Returns how many passages still wait: 0 if there is no model."""
        if not (self._vault.config.index.vectors and (self.loads_models or self.model_ready())):
            return 0
        try:
            self._backlog.embed(self._model, seconds, None)
        except RateLimited:
            time.sleep(min(seconds or 0, 1))  # a caller that asks again at once must not spin
        except ModelUnavailable:
            return 0
        return self._backlog.size(self._model)

    @_retry_once
    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        mode: str = "hybrid",
        rerank: bool = False,
        candidates: int | None = None,
        min_score: float | None = None,
        min_relevance: float | None = None,
        wait: bool = True,
        progress: Progress | None = None,
        **filters: Unpack[FilterOptions],
    ) -> SearchResult:
        """The best hits. With `wait=False` no model is loaded, and no backlog is embedded."""
        config, today = self._vault.config, self._vault.today()
        if mode not in MODES:
            raise BadInput(f"There is no search mode {mode!r}. Use one of {', '.join(MODES)}.")
        if limit is not None and limit < 1:
            raise BadInput(f"A limit of {limit} leaves nothing to show. Give 1 or more.")
        request = Request(
            question=read_question(query, today),
            mode=mode,
            limit=min(limit or config.search.top_k, _MOST_HITS),
            filters=self._filters(filters),
            reranked=(candidates or _RERANKED) if rerank else 0,
            min_score=config.search.min_score if min_score is None else min_score,
            min_relevance=min_relevance,
            wait=wait and self.loads_models,
        )
        search = Search(
            connection=self._connection,
            snapshot=self._snapshot,
            backlog=self._backlog,
            config=config,
            usage=self._vault.usage,
            today=today,
            progress=progress,
            watched=self.watched,
        )
        if not self._refresh(request.wait, progress):
            search.degraded.append("another process is still indexing")
        if request.wait and (skipped := self._skipped):
            more = f", and {len(skipped) - 1:,} more that `memorykit index` names" * bool(
                skipped[1:]
            )
            search.degraded.append(
                f"skipped {skipped[0].path} ({skipped[0].message.rstrip('.')}){more}"
            )
        return search.run(request)

    @_retry_once
    def passages(
        self, *, offset: int = 0, limit: int | None = 50, **filters: Unpack[FilterOptions]
    ) -> Listing:
        """A page of passages, newest first."""
        with self._reader() as reader:
            return reader.page(self._filters(filters), offset, limit)

    @_retry_once
    def containing(
        self, fragments: Sequence[str], offset: int, limit: int, **filters: Unpack[FilterOptions]
    ) -> Listing:
        """The memories that hold every fragment, newest first."""
        with self._reader() as reader:
            return reader.page(with_fragments(self._filters(filters), fragments), offset, limit)

    @_retry_once
    def counts(self, by: str, **filters: Unpack[FilterOptions]) -> dict[str, int]:
        """Passages counted by type, kind, status, domain, date or path; under "" if without."""
        with self._reader() as reader:
            return reader.counts(by, self._filters(filters))

    @_retry_once
    def backlinks(self, ref: str) -> list[Hit]:
        with self._reader() as reader:
            return reader.backlinks(ref)

    @_retry_once
    def links(self, ref: str) -> list[Hit]:
        with self._reader() as reader:
            return reader.links(ref)

    @_retry_once
    def generation(self, *, wait: bool = True) -> Hashable:
        """A value that changes whenever a passage or the day does, for keying a cache."""
        self._refresh(wait)
        with self._connection.open() as db, db.reading():
            return self._generation(db)

    @_retry_once
    def vectors(self, **filters: Unpack[FilterOptions]) -> tuple[list[Hit], Floats]:
        """The passages that have a vector of the configured model, and a row for each."""
        with self._reader() as reader:
            return self._vectors(reader, filters)

    @_retry_once
    def entry_vectors(self) -> tuple[list[Hit], Floats]:
        """`vectors` of the current entries as last indexed. It is cached, so do not change it."""
        with self._connection.open() as db, db.reading():
            key = (self._generation(db), self._vault.config.index)
            if self._entry_vectors is None or self._entry_vectors[0] != key:
                reader = HitReader(db, self._vault.today(), self._listed)
                self._entry_vectors = key, self._vectors(reader, {"kinds": "entry"})
            return self._entry_vectors[1]

    def cosine_scale(self) -> CosineScale | None:
        """What a cosine means for the configured model, or None if only loading it would tell."""
        with suppress(ModelUnavailable):
            if self.model_ready() or self._model.name in KNOWN_SCALES:
                return scale_of(self._model)
        return None

    def embed(self, texts: Sequence[str]) -> Floats:
        """A vector for each text. Raises MemorykitError, with the reason, if there is no model."""
        try:
            if not self._vault.config.index.vectors:
                raise ModelUnavailable(VECTORS_OFF)
            if not (self.loads_models or self.model_ready()):
                raise MemorykitError("The model is not loaded.")
            valid = [valid_text(text) for text in texts] or [" "]
            embedded = self._model.embedder().embed(valid, wait=_READ_TIMEOUT_SECONDS)
        except ModelUnavailable as error:
            raise MemorykitError(f"Texts cannot be compared by meaning: {error}.") from error
        return embedded[: len(texts)]

    def model_ready(self) -> bool:
        return self._vault.config.index.vectors and self._model.is_loaded

    def warm(self) -> None:
        """Load what a search needs, so that the first one is as quick as the rest."""
        self.search("warm")
        if self.model_ready():
            with suppress(ModelUnavailable):  # the next search loads it anew, or says why not
                self._model.embedder().warm()

    @_retry_once
    def status(self) -> IndexStatus:
        """The index as it stands, without a look at the files or the model."""
        with self._connection.open() as db:
            return self._status(db)

    @_retry_once
    def scrub(self) -> None:
        """Leave no trace, in any file of the index, of text that is no longer in the vault."""
        self._update_words(None, LONG_TIMEOUT_SECONDS)
        with self._connection.open() as db:
            if db.disk_error and db.file.exists():
                raise MemorykitError(
                    f"Removed text may still be in the search index, since {db.disk_error}. "
                    "Delete that folder: the index is made again from the notes."
                )
            with db.writing():
                db.rebuild_words()
            db.compact()

    def close(self) -> None:
        self._connection.close()
        self._snapshot, self._listed, self._entry_vectors = Snapshot(), Listed(), None

    @property
    def _model(self) -> ModelChoice:
        return embedding_model(self._vault.config.index)

    def _filters(self, options: FilterOptions) -> Filters:
        return read_filters(options, self._vault.today())

    @contextmanager
    def _reader(self) -> Iterator[HitReader]:
        self._refresh(wait=True)
        with self._connection.open() as db, db.reading():
            yield HitReader(db, self._vault.today(), self._listed)

    def _refresh(self, wait: bool, progress: Progress | None = None) -> bool:
        """Catch up with the files. False if another process is writing the index for too long."""
        timeout = _READ_TIMEOUT_SECONDS if wait else _NO_WAIT_TIMEOUT_SECONDS
        try:
            self._update_words([] if self.watched else None, timeout, progress)
        except Busy:
            return False
        return True

    def _update_words(
        self,
        paths: list[str] | None,
        timeout: float,
        progress: Progress | None = None,
        find_problems: bool = False,
    ) -> Update:
        def parse(path: str, data: bytes) -> Note:
            # A save has just read its category file. Other notes are not worth keeping in memory.
            if path in TYPE_OF_FILE:
                return self._vault.parse(path, data)
            return Note(path, data, self._vault.config.files.log_folders)

        update = update_words(
            self._connection, self._vault.store, parse, paths, timeout, progress, find_problems
        )
        unseen = [] if paths is None else [old for old in self._skipped if old.path not in paths]
        self._skipped = list(dict.fromkeys([*unseen, *update.skipped]))
        return update

    def _embed_everything(self, progress: Progress | None) -> str | None:
        """Embed the whole backlog. Returns why that failed, if it did."""
        if not self._vault.config.index.vectors:
            return VECTORS_OFF
        with self._connection.open() as db:
            embedding.retry_refused(db)
        try:
            self._backlog.embed(self._model, None, progress)
        except ModelUnavailable as error:
            return str(error)
        return None

    def _vectors(self, reader: HitReader, filters: FilterOptions) -> tuple[list[Hit], Floats]:
        usable = self._vault.config.index.vectors and reader.db.get("model") == self._model.recipe
        return reader.with_vectors(self._filters(filters) if usable else NOTHING)

    def _generation(self, db: Database) -> Hashable:
        tables = ("passages", "vacancies")
        latest = [db.value(f"SELECT max(generation) FROM {table}") for table in tables]
        return db.get("epoch"), db.get("shifted"), *latest, self._vault.today()

    def _status(self, db: Database) -> IndexStatus:
        config, model = self._vault.config, self._model
        passages, pending = db.count_passages(), embedding.count_unembedded(db, model)
        return IndexStatus(
            files=db.count_files(),
            passages=passages,
            vectors=passages - pending,
            pending=pending if config.index.vectors else 0,
            model=model.name if config.index.vectors else None,
            engine=db.engine_name(config),
            bytes=db.size_on_disk(),
            degraded=model.failure if config.index.vectors else VECTORS_OFF,
        )
