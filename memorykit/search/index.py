"""A vault's index. Every reading first brings it up to date, and mends it if it must."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar, Unpack

from indexer.arrays import Floats
from indexer.models import ModelUnavailable, Progress
from indexer.models.choice import ModelChoice
from memorykit.errors import Busy, MemorykitError
from memorykit.home import folders
from memorykit.search import embedding, updating
from memorykit.search.connection import Connection, Opened, mending
from memorykit.search.database import PATIENT_SECONDS
from memorykit.search.filters import NOTHING, FilterOptions, Filters, read_filters, valid_text
from memorykit.search.listing import Reader, with_fragments
from memorykit.search.models import embedding_model
from memorykit.search.refreshing import update_words
from memorykit.search.results import Hit, IndexReport, IndexStatus, Listing, SearchResult
from memorykit.search.searching import VECTORS_OFF, Search
from memorykit.search.words import engine_name

if TYPE_CHECKING:
    from memorykit.workspace.workspace import Workspace

T = TypeVar("T")

_READER_PATIENCE_SECONDS = 10.0
_HURRIED_PATIENCE_SECONDS = 0.2


class Index:
    """Safe to share between threads, and to open from several processes."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._connection = Connection(folders.index_dir(workspace.root), lambda: workspace.config)
        self._backlog = embedding.Backlog(self._connection)
        self._update_words = partial(update_words, workspace, self._connection)
        #: Set by whoever reports every outside change to `update`. Readings then skip the scan.
        self.watched = False
        #: Unset for mere browsing: a model is then used if it is loaded, and never loaded for it.
        self.loads_models = True

    def update(
        self,
        *,
        rebuild: bool = False,
        paths: Iterable[str] | None = None,
        embed: bool = True,
        progress: Progress | None = None,
    ) -> IndexReport:
        """Index what has changed, or just the given files and folders: words, then vectors."""
        named = None if paths is None or rebuild else list(paths)

        def run() -> IndexReport:
            if rebuild:
                self._connection.use(_clear)
            work = self._update_words(named, PATIENT_SECONDS, progress)
            before = self._backlog.done
            failure = self._embed(None, progress) if embed else None
            status = self._connection.use(self._status)
            return IndexReport(
                *(status.files, status.passages, work.added, work.changed, work.removed),
                *(self._backlog.done - before, status.pending),
                *(work.skipped, work.left_out, work.problems),
                degraded=failure or status.degraded,
            )

        return mending(run)

    def embed_backlog(self, seconds: float | None = None) -> int:
        """Embed for about so long. Says how many passages still wait: 0 if there is no model."""

        def run() -> int:
            if not (self.loads_models or self.model_ready()) or self._embed(seconds, None):
                return 0
            return self._connection.use(
                lambda opened: embedding.pending(opened.database, self._model)
            )

        return mending(run)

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
        """With `wait=False` a model is used only if it is loaded, and no backlog is embedded."""
        wait = wait and self.loads_models
        search = Search(
            self._workspace, self._connection, self._backlog, wait, progress, self.watched
        )
        request = search.read(query, mode, limit, self._filters(filters))

        def run() -> SearchResult:
            if not self._refresh(wait, progress):
                search.shortfalls.append("another process is still indexing")
            return search.answer(request, rerank, candidates, min_score, min_relevance)

        return mending(run)

    def passages(
        self, *, offset: int = 0, limit: int | None = 50, **filters: Unpack[FilterOptions]
    ) -> Listing:
        """Newest first."""
        return self._read(lambda reader: reader.page(self._filters(filters), offset, limit))

    def containing(
        self, fragments: Sequence[str], offset: int, limit: int, **filters: Unpack[FilterOptions]
    ) -> Listing:
        """The memories that hold every fragment, newest first."""
        chosen = with_fragments(self._filters(filters), fragments)
        return self._read(lambda reader: reader.page(chosen, offset, limit))

    def counts(self, by: str, **filters: Unpack[FilterOptions]) -> dict[str, int]:
        """By type, kind, status, domain, date or path. Passages that have none count under ""."""
        return self._read(lambda reader: reader.counts(by, self._filters(filters)))

    def backlinks(self, ref: str) -> list[Hit]:
        return self._read(lambda reader: reader.backlinks(ref))

    def links(self, ref: str) -> list[Hit]:
        return self._read(lambda reader: reader.links(ref))

    def vectors(self, **filters: Unpack[FilterOptions]) -> tuple[list[Hit], Floats]:
        """The passages that have a vector of the configured model, and a row for each."""

        def read(reader: Reader) -> tuple[list[Hit], Floats]:
            same_model = reader.database.get("model") == self._model.recipe
            usable = same_model and self._workspace.config.index.vectors
            return reader.with_vectors(self._filters(filters) if usable else NOTHING)

        return self._read(read)

    def embed(self, texts: Sequence[str]) -> Floats:
        try:
            if not self._workspace.config.index.vectors:
                raise ModelUnavailable(VECTORS_OFF)
            if not (self.loads_models or self.model_ready()):
                raise MemorykitError("The model is not loaded.")
            embedded = self._model.embedder().embed([valid_text(text) for text in texts] or [" "])
        except ModelUnavailable as error:
            raise MemorykitError(f"Texts cannot be compared by meaning: {error}.") from error
        return embedded[: len(texts)]

    def model_ready(self) -> bool:
        return self._workspace.config.index.vectors and self._model.is_loaded

    def warm(self) -> None:
        """Load what a search needs, so that the first one is as quick as the rest."""
        self.search("warm")
        if self.model_ready():
            with suppress(ModelUnavailable):  # the next search loads it anew, or says why not
                self._model.embedder().warm()

    def status(self) -> IndexStatus:
        """The index as it stands, without a look at the files or the model."""
        return mending(lambda: self._connection.use(self._status))

    def scrub(self) -> None:
        """Leave no trace, in any file of the index, of text that is no longer in the vault."""

        def purge(opened: Opened) -> None:
            with opened.database.writing():
                opened.words.rebuild()
            opened.database.compact()

        def run() -> None:
            self._update_words(None, PATIENT_SECONDS)
            self._connection.use(purge)

        mending(run)

    def close(self) -> None:
        self._connection.close()

    @property
    def _model(self) -> ModelChoice:
        return embedding_model(self._workspace.config.index)

    def _filters(self, options: FilterOptions) -> Filters:
        return read_filters(options, self._workspace.today())

    def _read(self, action: Callable[[Reader], T]) -> T:
        def read(opened: Opened) -> T:
            with opened.database.reading():
                return action(Reader(opened.database, self._workspace.today()))

        def run() -> T:
            self._refresh(wait=True, progress=None)
            return self._connection.use(read)

        return mending(run)

    def _refresh(self, wait: bool, progress: Progress | None) -> bool:
        """False if the index is left behind the files, because another process is writing it."""
        patience = _READER_PATIENCE_SECONDS if wait else _HURRIED_PATIENCE_SECONDS
        try:
            self._update_words([] if self.watched else None, patience, progress)
        except Busy:
            return False
        return True

    def _embed(self, seconds: float | None, progress: Progress | None) -> str | None:
        """Why there can be no vectors, if so."""
        if not self._workspace.config.index.vectors:
            return VECTORS_OFF
        try:
            self._backlog.work(self._model, seconds, progress)
        except ModelUnavailable as error:
            return str(error)
        return None

    def _status(self, opened: Opened) -> IndexStatus:
        config, model, database = self._workspace.config.index, self._model, opened.database
        passages = embedding.passage_count(database)
        pending = embedding.pending(database, model)
        return IndexStatus(
            files=database.value("SELECT count(*) FROM files"),
            passages=passages,
            vectors=passages - pending,
            pending=pending if config.vectors else 0,
            model=model.name if config.vectors else None,
            engine=engine_name(config.engine),
            bytes=database.bytes(),
            degraded=model.failure if config.vectors else VECTORS_OFF,
        )


def _clear(opened: Opened) -> None:
    with opened.database.writing():
        embedding.discard_vectors(opened.database)
        updating.clear(opened.database, opened.words)
