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
from collections import deque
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
#: Linux spends a watch on every folder below a recursive one, and a user has only so many.
WATCHES_EACH_FOLDER = sys.platform == "linux"
#: Each separately watched folder costs a thread.
_MOST_SEPARATE_WATCHES = 150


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
        #: The folders that are watched without their subfolders.
        self._shallow: set[str] = set()
        self._watched: tuple[object, ...] | None = None
        self._marked = threading.Condition()
        self._paths: set[str] = set()
        self._everything = True
        self._first_mark = self._last_mark = self._last_rescan = 0.0
        self._closed = False

    def wait(self, seconds: float) -> bool:
        """Block until changes have settled or a rescan is due; False if `seconds` pass first."""
        deadline = time.monotonic() + seconds
        self._restart_if_needed()
        with self._marked:
            while not self._closed:
                now, due = time.monotonic(), self._due()
                if now >= min(due, deadline):
                    return now >= due
                self._marked.wait(min(due, deadline) - now)
        return False

    def peek(self) -> Changes:
        """What has changed since the last `take`, settled or not."""
        self._restart_if_needed()
        with self._marked:
            return self._pending()

    def take(self) -> Changes:
        self._restart_if_needed()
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

    def _restart_if_needed(self) -> None:
        """Restart the observer if need be: a watch dies silently when its folder is replaced."""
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
            plan = self._plan_watches()
            self._shallow = {folder for folder, recursive in plan.items() if not recursive}
            for folder, recursive in plan.items():
                self._observer.schedule(
                    _Handler(self._on_event),
                    str(self._root / folder),
                    recursive=recursive,
                    event_filter=_EVENTS,
                )
            self._observer.start()
            self.polling = None
        except (OSError, RuntimeError) as error:
            self._stop_observer()
            self.polling = str(error)
            logger.warning("Cannot watch %s (%s), so it is polled instead.", self._root, error)

    def _plan_watches(self) -> dict[str, bool]:
        """The folders to watch, each with whether to do so recursively. "" is the root."""
        only = self.options.only
        plan = {} if only is None else {"": False}
        waiting = deque([""] if only is None else [n for n in only if (self._root / n).is_dir()])
        subfolders = self._around_excluded(list(waiting)) if WATCHES_EACH_FOLDER else {}
        while waiting:
            folder = waiting.popleft()
            inner = subfolders.get(folder)
            count = len(plan) + len(waiting) + len(inner or ())
            plan[folder] = inner is None or count >= _MOST_SEPARATE_WATCHES
            waiting.extend(() if plan[folder] else inner or ())
        return plan

    def _around_excluded(self, tops: list[str]) -> dict[str, list[str]]:
        """The wanted subfolders of each folder that has an excluded one somewhere below it."""
        wanted: dict[str, list[str]] = {}
        above_excluded: set[str] = set()
        for top in tops:
            for place, names, _ in os.walk(self._root / top):
                folder = PurePath(place).relative_to(self._root)
                real = [name for name in names if not os.path.islink(os.path.join(place, name))]
                names[:] = [name for name in real if self._wanted((folder / name).as_posix(), True)]
                wanted["/".join(folder.parts)] = [(folder / name).as_posix() for name in names]
                if len(names) < len(real):
                    above_excluded.update("/".join(up.parts) for up in (folder, *folder.parents))
        return {folder: inner for folder, inner in wanted.items() if folder in above_excluded}

    def _stop_observer(self) -> None:
        if self._observer is not None:
            self._observer.stop()
            self._observer = None

    def _on_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent) or _only_changes_case(event):
            self.mark()
            return
        may_be_folder = GONE_FILE_MAY_BE_FOLDER and isinstance(event, events.FileDeletedEvent)
        for absolute in filter(None, (event.src_path, event.dest_path)):
            path = PurePath(os.fsdecode(absolute)).relative_to(self._root).as_posix()
            is_wanted = path == "." or self._wanted(path, event.is_directory)
            if event.is_directory and self._changes_the_plan(path, is_wanted):
                self._watched = None
            if is_wanted:
                if isinstance(event, events.DirDeletedEvent):
                    self._watched = None  # a folder that is moved out and back loses its watch
                self.mark(None if event.is_directory else path)
            elif may_be_folder and self._wanted(path, True):
                self.mark()

    def _changes_the_plan(self, folder: str, is_wanted: bool) -> bool:
        """Whether a new folder is wanted and not watched, or watched and not wanted."""
        parent = folder.rpartition("/")[0]
        if not WATCHES_EACH_FOLDER or (parent and not self._wanted(parent, True)):
            return False
        return is_wanted == (parent in self._shallow)


class _Handler(events.FileSystemEventHandler):
    def __init__(self, on_event: Callable[[events.FileSystemEvent], None]) -> None:
        self._on_event = on_event

    def dispatch(self, event: events.FileSystemEvent) -> None:
        try:
            self._on_event(event)
        except Exception:  # it would end the observer's thread
            logger.exception("Could not follow %s", event)


def _only_changes_case(event: events.FileSystemEvent) -> bool:
    """Whether a rename leaves a name that macOS and Windows take for the same."""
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
