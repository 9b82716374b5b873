"""One vault in the listener: watched, indexed and, with the user's consent, looked after."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from listener.timers import Job, Timetable
from listener.watch import Changes, FolderWatch, WatchOptions
from memorykit.config import Config
from memorykit.errors import BadConfig, MemorykitError, NotFound
from memorykit.features.history.originals import Originals
from memorykit.features.history.overwritten import keep_overwritten
from memorykit.features.timed_jobs import JOBS, TimedJob
from memorykit.store.store import Store
from memorykit.workspace.workspace import Workspace

logger = logging.getLogger(__name__)

#: How soon a quiet vault notices a new config, or that its folder was replaced.
TICK_SECONDS = 3.0
#: Up to this many files, a scan costs so little that no request need rely on events.
_ALWAYS_SCANNED = 300
#: Hooks come with every tool call, and need not each make sure that the models are loaded.
_WARM_SECONDS = 60.0


class ServedVault:
    def __init__(self, root: Path, wake: Callable[[], None]) -> None:
        """`wake` is called when `embed_some` has something to do."""
        self.workspace = Workspace(root)
        #: The user has agreed to timed writes. Otherwise nothing in the vault is ever changed.
        self.looked_after = False
        self.last_asked = time.monotonic()
        #: What is going wrong now, by activity.
        self.faults: dict[str, str] = {}
        self._wake = wake
        self._index = self.workspace.index
        self._index.watched = True
        self._indexing = threading.Lock()
        self._files: int | None = None
        self._needs_vectors = self._needs_models = False
        self._warm_until = 0.0
        self._closed = threading.Event()
        wanted = partial(is_watched, self.workspace.store)
        self._watch = FolderWatch(root, wanted, watch_options(self.workspace.config))
        self._originals = Originals(self.workspace.store, self._keep_overwritten)
        self._timetable = Timetable(
            map(self._job, JOBS), lambda job, e: self._record_error(job.name, e)
        )
        self._last_runs: dict[str, str] = {}
        self._thread = threading.Thread(target=self._watch_and_index, daemon=True)
        self._thread.start()

    def allow_writes(self, consent: bool) -> None:
        if consent and not self.looked_after:
            self._watch.mark()  # so that the originals are read
        self.looked_after = consent

    def current(self) -> Workspace:
        """The workspace, with an index that holds every change so far."""
        self.last_asked = time.monotonic()
        self._refresh_config()
        with self._indexing:
            is_small = self._files is None or self._files <= _ALWAYS_SCANNED
            self._update(Changes(everything=True) if is_small else self._watch.peek())
        return self.workspace

    def load_models_soon(self) -> None:
        is_due = time.monotonic() > self._warm_until
        if self.workspace.config.index.vectors and (is_due or not self._index.model_ready()):
            self._warm_until = time.monotonic() + _WARM_SECONDS
            self._needs_models = True
            self._wake()

    def embed_some(self) -> bool:
        """Do a second's work for the models, and return whether more is waiting."""
        if self._closed.is_set() or not (self._needs_models or self._needs_vectors):
            return False
        with self._recording_errors("embedding"):
            if self._needs_models:
                self._needs_models = False
                self._index.warm()  # or the vocabulary would load inside some later hook
                if self.workspace.config.recall.prompt_rerank:
                    self._index.search("warm", rerank=True)
            self._needs_vectors = False  # first, since a save meanwhile sets it again
            if self._index.embed_backlog(seconds=1.0):
                self._needs_vectors = True
        return self._needs_vectors

    def run_due_jobs(self) -> float:
        """Run the jobs that are due, and return the seconds until the next."""
        is_ready = self.looked_after and self._files is not None and not self._closed.is_set()
        return self._timetable.run_due() if is_ready else TICK_SECONDS

    def status(self) -> dict[str, Any]:
        return {
            "vault": str(self.workspace.root),
            "looked_after": self.looked_after,
            "files": self._files,
            "polling": self._watch.polling,
            "last_runs": dict(self._last_runs),
            "faults": dict(self.faults),
        }

    def close(self) -> None:
        self._closed.set()
        self._watch.close()
        self._thread.join(TICK_SECONDS)
        if not self._thread.is_alive():
            self.workspace.close()

    def _watch_and_index(self) -> None:
        while not self._closed.is_set():
            is_due = self._watch.wait(TICK_SECONDS)
            with self._recording_errors("indexing", clears_error=is_due):
                self._refresh_config()
                if is_due:
                    self._index_changes()
            if "indexing" in self.faults:
                self._watch.mark()
                self._closed.wait(TICK_SECONDS)

    def _index_changes(self) -> None:
        with self._indexing:
            changes = self._watch.take()
            self._update(changes)
        self._needs_vectors = True
        self._wake()
        if self.looked_after:
            with self._recording_errors("history"):
                self._originals.follow(changes.paths, everything=changes.everything)

    def _update(self, changes: Changes) -> None:
        if not self.workspace.root.is_dir():  # an unplugged drive has not lost its notes
            raise NotFound("Its folder is missing.")
        if changes:
            report = self._index.update_words(None if changes.everything else changes.paths)
            self._files = report.files
            if report.added or report.updated or report.removed:
                counts = (report.added, report.updated, report.removed)
                logger.info("%s: files added %d, changed %d, removed %d", self._name, *counts)

    def _refresh_config(self) -> None:
        try:
            if self.workspace.refresh_config():
                self._watch.options = watch_options(self.workspace.config)
                self._watch.mark()
            self.faults.pop("config", None)
        except BadConfig as error:
            self._record_error("config", BadConfig(f"{error} The last good settings still apply."))

    def _keep_overwritten(self, path: str, old: bytes, new: bytes | None) -> None:
        if change := keep_overwritten(self.workspace, path, old, new):
            message = "%s: most of %s was cut. `memorykit undo %d` brings it back."
            logger.warning(message, self._name, path, change)

    def _job(self, job: TimedJob) -> Job:
        def seconds() -> float:
            return job.seconds(self.workspace.config)

        return Job(job.name, partial(self._run, job), seconds, at_start=True)

    def _run(self, job: TimedJob) -> None:
        if line := job.run(self.workspace):
            logger.info("%s: %s", self._name, line)
        self._last_runs[job.name] = self.workspace.now().isoformat(timespec="seconds")
        self.faults.pop(job.name, None)

    @contextmanager
    def _recording_errors(self, activity: str, *, clears_error: bool = True) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # one vault's fault must not end the listener
            self._record_error(activity, error)
        else:
            if clears_error:
                self.faults.pop(activity, None)

    def _record_error(self, activity: str, error: Exception) -> None:
        if self.faults.get(activity) != str(error) and not self._closed.is_set():
            trace = None if isinstance(error, MemorykitError | OSError) else error
            logger.warning("%s: %s: %s", self._name, activity, error, exc_info=trace)
        self.faults[activity] = str(error)

    @property
    def _name(self) -> str:
        return self.workspace.root.name


def is_watched(store: Store, path: str, is_folder: bool) -> bool:
    return store.enters(path) if is_folder else store.counts(path)


def watch_options(config: Config) -> WatchOptions:
    # A vault inside a code repository is a small part of it, and each watched folder has a cost.
    included = {path.partition("/")[0] for path in config.files.include}
    is_limited = included and not any(set(name) & set("*?[") or name == "." for name in included)
    return WatchOptions(
        debounce_seconds=config.listener.debounce_ms / 1000,
        rescan_seconds=config.listener.rescan_seconds,
        poll_seconds=config.listener.poll_seconds,
        poll=config.listener.poll,
        only=tuple(sorted(included)) if is_limited else None,
    )
