"""Learn which files under a folder may have changed.

Events are only hints. They mark paths, which the caller reads again from disk; whenever the
hints may be incomplete, the caller is told to look at everything.
"""

import logging
import os
import sys
import threading
import time
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

logger = logging.getLogger(__name__)

# Concrete classes only: reads would be events too, and a lost-events notice must be asked for.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]
#: A file that is written without a pause is still reported after this many debounce periods.
_LONGEST_WAIT = 4
#: Windows reports a folder that has gone as a file.
GONE_FILE_MAY_BE_FOLDER = sys.platform == "win32"


@dataclass(frozen=True)
class Changes:
    #: Relative to the root, with `/`.
    paths: frozenset[str] = frozenset()
    everything: bool = False

    def __bool__(self) -> bool:
        return self.everything or bool(self.paths)


@dataclass(frozen=True)
class WatchOptions:
    debounce_seconds: float = 0.05
    rescan_seconds: float = 300.0
    poll_seconds: float = 2.0
    #: Do not ask the system for events: network drives give none.
    poll: bool = False
    #: If given, these are the only folders under the root to descend into.
    only: tuple[str, ...] | None = None


class FolderWatch:
    """`wanted(path, is_folder)` says which paths matter. Safe to share between threads."""

    def __init__(
        self,
        root: Path,
        wanted: Callable[[str, bool], bool],
        options: WatchOptions,
        new_observer: Callable[[], BaseObserver] = Observer,
    ) -> None:
        self.options = options
        #: Why the folder is polled, or None while events arrive.
        self.polling: str | None = None
        self._root = root.resolve()  # a linked root gives no events for its own files
        self._wanted = wanted
        self._new_observer = new_observer
        self._observer: BaseObserver | None = None
        self._observer_lock = threading.Lock()
        self._watched: tuple[object, ...] | None = None
        self._marked = threading.Condition()
        self._paths: set[str] = set()
        self._everything = True
        self._first_mark = self._last_mark = self._last_rescan = 0.0
        self._closed = False

    def wait(self, seconds: float) -> bool:
        """Block until changes have settled or a rescan is due; False if `seconds` pass first."""
        deadline = time.monotonic() + seconds
        self._mend()
        with self._marked:
            while not self._closed:
                now, due = time.monotonic(), self._due()
                if now >= min(due, deadline):
                    return now >= due
                self._marked.wait(min(due, deadline) - now)
        return False

    def peek(self) -> Changes:
        """What has changed since the last `take`, settled or not."""
        self._mend()
        with self._marked:
            return self._pending()

    def take(self) -> Changes:
        self._mend()
        with self._marked:
            changes = self._pending()
            self._paths.clear()
            self._everything = False
            if changes.everything:
                self._last_rescan = time.monotonic()
        return changes

    def mark(self, path: str | None = None) -> None:
        """Note a change to `path`, or to anything."""
        with self._marked:
            self._last_mark = time.monotonic()
            if not (self._paths or self._everything):
                self._first_mark = self._last_mark
            if path is None:
                self._everything = True
            else:
                self._paths.add(path)
            self._marked.notify_all()

    def close(self) -> None:
        with self._marked:
            self._closed = True
            self._marked.notify_all()
        with self._observer_lock:
            self._stop_observer()

    def _pending(self) -> Changes:
        overdue = time.monotonic() >= self._last_rescan + self.options.rescan_seconds
        everything = self._everything or overdue or self.polling is not None
        return Changes(frozenset(self._paths), everything)

    def _due(self) -> float:
        options = self.options
        if self._paths or self._everything:
            latest = self._first_mark + options.debounce_seconds * _LONGEST_WAIT
            return min(self._last_mark + options.debounce_seconds, latest)
        pause = options.poll_seconds if self.polling else options.rescan_seconds
        return self._last_rescan + pause

    def _mend(self) -> None:
        """Watch anew if need be: a watch dies silently when its folder is replaced."""
        with self._observer_lock:
            current = (self.options, *map(_identity, self._folders()))
            if self._closed or (current == self._watched and not self._observer_died()):
                return
            self._watched = current
            self._stop_observer()
            self._start_observer()
        self.mark()

    def _folders(self) -> list[Path]:
        return [self._root, *(self._root / name for name in self.options.only or ())]

    def _observer_died(self) -> bool:
        observer = self._observer
        if observer is None:
            return False
        return not all(thread.is_alive() for thread in (observer, *observer.emitters))

    def _start_observer(self) -> None:
        # Path.is_dir would raise on a network drive that has gone.
        if self.options.poll or not os.path.isdir(self._root):
            self.polling = "polling was asked for" if self.options.poll else "the folder is missing"
            return
        try:
            self._observer = self._new_observer()
            for folder in filter(Path.is_dir, self._folders()):
                self._observer.schedule(
                    _Handler(self._notice),
                    str(folder),
                    recursive=self.options.only is None or folder != self._root,
                    event_filter=_EVENTS,
                )
            self._observer.start()
            self.polling = None
        except (OSError, RuntimeError) as error:
            self._stop_observer()
            self.polling = str(error)
            logger.warning("Cannot watch %s (%s), so it is polled instead.", self._root, error)

    def _stop_observer(self) -> None:
        if self._observer is not None:
            self._observer.stop()
            self._observer = None

    def _notice(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent) or _only_respells(event):
            self.mark()
            return
        may_be_folder = GONE_FILE_MAY_BE_FOLDER and isinstance(event, events.FileDeletedEvent)
        for absolute in filter(None, (event.src_path, event.dest_path)):
            path = PurePath(os.fsdecode(absolute)).relative_to(self._root).as_posix()
            if path == "." or self._wanted(path, event.is_directory):
                if isinstance(event, events.DirDeletedEvent):
                    self._watched = None  # a folder that is moved out and back loses its watch
                self.mark(None if event.is_directory else path)
            elif may_be_folder and self._wanted(path, True):
                self.mark()


class _Handler(events.FileSystemEventHandler):
    def __init__(self, notice: Callable[[events.FileSystemEvent], None]) -> None:
        self._notice = notice

    def dispatch(self, event: events.FileSystemEvent) -> None:
        try:
            self._notice(event)
        except Exception:  # it would end the observer's thread
            logger.exception("Could not follow %s", event)


def _only_respells(event: events.FileSystemEvent) -> bool:
    """On macOS and Windows the old name then still opens the file. Only a scan shows it gone."""
    old, new = (
        unicodedata.normalize("NFC", os.fsdecode(path)).casefold()
        for path in (event.src_path, event.dest_path)
    )
    return old == new


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
