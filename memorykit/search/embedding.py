"""Give passages and queries their vectors. The model runs with no lock held, so searches go on."""

import math
import threading
import time
from functools import lru_cache

from indexer import vectors
from indexer.arrays import Floats
from indexer.models import ModelUnavailable, Progress
from indexer.models.choice import ModelChoice
from memorykit.errors import Busy
from memorykit.notes.problem import Problem
from memorykit.search.database import LONG_TIMEOUT_SECONDS, Connection, Database

_FIRST_BATCH = 16
_LARGEST_BATCH = 512
_BATCH_SECONDS = 0.5
# Another thread's first batch may still have some of the model to load.
_SLOWEST_BATCH_SECONDS = 10
# Values of the column `embedded`, beside 0 for a passage that waits.
_EMBEDDED, _REFUSED = 1, 2


def query_vector(model: ModelChoice, text: str, progress: Progress | None = None) -> Floats:
    """The vector of a query. One prompt is asked of several vaults, so the last few are kept."""
    model.embedder(progress)  # loads it, showing progress
    # A server can change its model at any time, which only asking it shows.
    embed = _embed_query.__wrapped__ if model.endpoint else _embed_query
    return embed(model, model.recipe, text)


@lru_cache(maxsize=8)
def _embed_query(model: ModelChoice, _recipe: str, text: str) -> Floats:
    vector: Floats = model.embedder().embed([text], queries=True)[0]
    return vector


def count_unembedded(db: Database, model: ModelChoice) -> int:
    """How many passages wait for a vector of this model."""
    if db.get("model") != model.recipe:
        return db.count_passages()
    return int(db.value("SELECT count(*) FROM passages WHERE NOT embedded"))


def discard_vectors(db: Database) -> None:
    db.run("DELETE FROM vectors")
    db.run("UPDATE passages SET embedded = 0 WHERE embedded")
    db.set("width", None)
    db.set("has_refused", False)
    db.start_epoch()


def refused_passages(db: Database) -> list[Problem]:
    """The passages that the embedding server would not take."""
    if not db.get("has_refused"):
        return []
    places = "SELECT path, line FROM passages JOIN files ON files.id = file WHERE embedded = ?"
    message = "the embedding server refused this passage, so only its words find it"
    return [Problem(path, line, message) for path, line in db.rows(places, _REFUSED)]


def retry_refused(db: Database) -> None:
    if db.get("has_refused"):
        with db.writing():
            db.run("UPDATE passages SET embedded = 0 WHERE embedded = ?", _REFUSED)
            db.set("has_refused", False)


class Backlog:
    """The passages that have no vector yet."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._one_worker = threading.Lock()
        #: How many passages this object has embedded so far.
        self.done = 0

    def size(self, model: ModelChoice) -> int:
        with self._connection.open() as db:
            return count_unembedded(db, model)

    def embed(self, model: ModelChoice, seconds: float | None, progress: Progress | None) -> None:
        """Embed, newest first, for about so long, not counting the model's loading."""
        total = self.size(model)
        if not total:
            return
        embedder = model.embedder(progress)
        if total > _FIRST_BATCH:
            embedder.warm()
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        done_before, size = self.done, _FIRST_BATCH
        while (left := deadline - time.monotonic()) > 0:
            timeout = min(left, LONG_TIMEOUT_SECONDS)
            if not self._one_worker.acquire(timeout=max(timeout, _SLOWEST_BATCH_SECONDS)):
                continue
            try:
                started = time.monotonic()
                with self._connection.open() as db:
                    batch = _next_batch(db, model, size, timeout)
                if not batch:
                    return
                embedded = embedder.embed(list(batch.values()), wait=left)
                with self._connection.open() as db:
                    self.done += _store(db, model, list(batch), embedded, max(timeout, 1))
            except Busy:
                continue
            finally:
                self._one_worker.release()
            per_second = size / max(time.monotonic() - started, 1e-3)
            size = min(
                max(int(per_second * _BATCH_SECONDS), _FIRST_BATCH), _LARGEST_BATCH, 4 * size
            )
            if progress:
                progress("embed", min(self.done - done_before, total), total)

    def require_width(self, model: ModelChoice, width: int) -> None:
        """Discard vectors of another width: a server can put a new model behind the same name."""
        try:
            with self._connection.open() as db:
                if db.get("width") not in (None, width):
                    _switch_model(db, model, timeout=5, force=True)
        except Busy as error:
            raise ModelUnavailable("the model has changed, and the index is busy") from error


def _switch_model(db: Database, model: ModelChoice, timeout: float, force: bool = False) -> None:
    """The index holds the vectors of one model only, so two can never be compared."""
    if force or db.get("model") != model.recipe:
        with db.writing(timeout):
            if force or db.get("model") != model.recipe:
                discard_vectors(db)
                db.set("model", model.recipe)


def _next_batch(db: Database, model: ModelChoice, size: int, timeout: float) -> dict[bytes, str]:
    _switch_model(db, model, timeout)
    newest = "SELECT key, searched FROM passages WHERE NOT embedded ORDER BY day DESC LIMIT ?"
    return dict(db.rows(newest, size))


def _store(
    db: Database, model: ModelChoice, keys: list[bytes], embedded: Floats, timeout: float
) -> int:
    """Store a batch's vectors, and return how many passages got one."""
    mark = "UPDATE passages SET embedded = ?, generation = ? WHERE key = ? AND NOT embedded"
    done = 0
    with db.writing(timeout) as generation:
        if db.get("model") != model.recipe:
            return 0
        if db.get("width") not in (None, embedded.shape[1]):
            discard_vectors(db)
        db.set("width", embedded.shape[1])
        for key, vector in zip(keys, embedded, strict=True):
            if not vector.any():
                db.run(mark, _REFUSED, generation, key)
                db.set("has_refused", True)
            # Text that was removed while the model ran must leave no vector behind.
            elif marked := db.run(mark, _EMBEDDED, generation, key).rowcount:
                db.run("INSERT OR REPLACE INTO vectors VALUES (?, ?)", key, vectors.pack(vector))
                done += marked
    return done
