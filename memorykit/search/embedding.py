"""Give passages their vectors. The model runs with no lock held, so searches go on meanwhile."""

import math
import threading
import time
from functools import partial

from indexer import vectors
from indexer.arrays import Floats
from indexer.models import ModelUnavailable, Progress
from indexer.models.choice import ModelChoice
from memorykit.errors import Busy
from memorykit.search.connection import Connection, Opened
from memorykit.search.database import Database

_FIRST_BATCH = 16
_LARGEST_BATCH = 512
_BATCH_SECONDS = 0.5
# Another thread's first batch may still have some of the model to load.
_SLOWEST_BATCH_SECONDS = 10


def passage_count(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM passages"))


def pending(database: Database, model: ModelChoice) -> int:
    """How many passages lack a vector of this model."""
    if database.get("model") != model.recipe:
        return passage_count(database)
    return int(database.value("SELECT count(*) FROM passages WHERE NOT embedded"))


def discard_vectors(database: Database) -> None:
    database.run("DELETE FROM vectors")
    database.run("UPDATE passages SET embedded = 0 WHERE embedded")
    database.set("width", None)
    database.start_epoch()


class Backlog:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._one_worker = threading.Lock()
        #: Passages embedded by this object so far.
        self.done = 0

    def work(self, model: ModelChoice, seconds: float | None, progress: Progress | None) -> None:
        """Embed, newest first, for about so long, not counting the model's loading."""
        total = self._connection.use(lambda opened: pending(opened.database, model))
        if not total:
            return
        embedder = model.embedder(progress)
        if total > _FIRST_BATCH:
            embedder.warm()
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        before, size = self.done, _FIRST_BATCH
        while (left := deadline - time.monotonic()) > 0:
            patience = min(left, 600)
            if not self._one_worker.acquire(timeout=max(patience, _SLOWEST_BATCH_SECONDS)):
                continue
            try:
                started = time.monotonic()
                batch = self._connection.use(partial(_next_batch, model, size, patience))
                if not batch:
                    return
                embedded = embedder.embed(list(batch.values()))
                store = partial(_store, model, list(batch), embedded, max(patience, 1))
                self.done += self._connection.use(store)
            except Busy:
                continue
            finally:
                self._one_worker.release()
            pace = size / max(time.monotonic() - started, 1e-3)
            size = min(max(int(pace * _BATCH_SECONDS), _FIRST_BATCH), _LARGEST_BATCH, 4 * size)
            if progress:
                progress("embed", min(self.done - before, total), total)

    def require_width(self, model: ModelChoice, width: int) -> None:
        """A server can put another model behind the same name, and the width may give it away."""

        def check(opened: Opened) -> None:
            if opened.database.get("width") not in (None, width):
                _adopt(opened.database, model, patience=5, force=True)

        try:
            self._connection.use(check)
        except Busy as error:
            raise ModelUnavailable("the model has changed, and the index is busy") from error


def _adopt(database: Database, model: ModelChoice, patience: float, force: bool = False) -> None:
    """The index holds the vectors of one model only, so two can never be compared."""
    if force or database.get("model") != model.recipe:
        with database.writing(patience):
            if force or database.get("model") != model.recipe:
                discard_vectors(database)
                database.set("model", model.recipe)


def _next_batch(model: ModelChoice, size: int, patience: float, opened: Opened) -> dict[bytes, str]:
    _adopt(opened.database, model, patience)
    newest = "SELECT key, searched FROM passages WHERE NOT embedded ORDER BY day DESC LIMIT ?"
    return dict(opened.database.rows(newest, size))


def _store(
    model: ModelChoice, keys: list[bytes], embedded: Floats, patience: float, opened: Opened
) -> int:
    database, done = opened.database, 0
    with database.writing(patience) as generation:
        if database.get("model") != model.recipe:
            return 0
        if database.get("width") not in (None, embedded.shape[1]):
            discard_vectors(database)
        database.set("width", embedded.shape[1])
        for key, vector in zip(keys, embedded, strict=True):
            mark = "UPDATE passages SET embedded = 1, generation = ? WHERE key = ? AND NOT embedded"
            # Text that was removed while the model ran must leave no vector behind.
            if marked := database.run(mark, generation, key).rowcount:
                keep = "INSERT OR REPLACE INTO vectors VALUES (?, ?)"
                database.run(keep, key, vectors.pack(vector))
                done += marked
    return done
