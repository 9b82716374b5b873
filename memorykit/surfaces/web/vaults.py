"""The vaults that the dashboard keeps open, in step with their files."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from listener.watch import FolderWatch
from memorykit.entries.refs import Location
from memorykit.errors import BadConfig, NotFound
from memorykit.features.browse.detail import locate_beside
from memorykit.features.browse.follow import follow
from memorykit.features.browse.projects import Project, projects
from memorykit.home import folders, locate
from memorykit.surfaces.service.served import is_watched, watch_options
from memorykit.workspace.scopes import Scopes
from memorykit.workspace.workspace import Clock, Workspace

T = TypeVar("T")

#: The id of "no project": the global vault alone.
NO_PROJECT = "none"
_REMEMBERED_LOCATIONS = 32


class OpenVault:
    def __init__(self, root: Path, clock: Clock | None) -> None:
        self.browsing = Workspace(root, clock)
        self.browsing.index.loads_models = False
        #: For what may load a model: a preview, a page's answer, a script's call.
        self.full = Workspace(root, clock)
        #: Differs whenever the notes or the settings do.
        self.stamp = 0
        #: What is wrong with the config files. The last good settings still apply.
        self.fault: str | None = None
        self._lock = threading.Lock()
        self._mark: str | None = None
        self._kept: dict[str, tuple[object, Any]] = {}
        self._shown: dict[tuple[str, str], Location] = {}
        matters = partial(is_watched, self.browsing.store)
        self._watch = FolderWatch(self.browsing.root, matters, watch_options(self.browsing.config))
        self.browsing.index.watched = True

    def catch_up(self) -> None:
        workspace = self.browsing
        with self._lock:
            self._refresh_config()
            if not workspace.root.is_dir():  # an unplugged drive has not lost its notes
                raise NotFound(f"The vault {workspace.root} is missing. Is its drive connected?")
            changes, mark = self._watch.take(), workspace.store.written_since(self._mark)[0]
            if not changes and mark == self._mark:
                return
            files = frozenset(workspace.store.scan().files.items())
            try:
                paths = None if changes.everything else changes.paths
                workspace.index.update(paths=paths, embed=False)
            except BaseException:
                self._watch.mark()
                raise
            self._mark, self.stamp = mark, hash((files, mark, repr(workspace.config)))

    def until_changed(self, name: str, work_out: Callable[[], T], besides: object = None) -> T:
        """For what has to read every note. It holds until they, the day or `besides` change."""
        stamp = (self.stamp, self.browsing.today(), besides)
        if name not in self._kept or self._kept[name][0] != stamp:
            self._kept[name] = stamp, work_out()
        kept: T = self._kept[name][1]
        return kept

    def find(self, ref: str, seen: str = "", beside: str | None = None) -> Location:
        """The memory that a page showed as `ref` when its file had the version `seen`."""
        draft, before = self.browsing.draft(), self._shown.get((ref, seen))
        found = follow(draft, before) if before else locate_beside(draft, ref, beside)
        is_by_line = found.ref.startswith(f"{found.note.path}:")
        if is_by_line and not before and seen not in ("", found.note.version):
            raise NotFound(f"{found.note.path} has changed. Choose the memory from the list again.")
        with self._lock:
            self._shown.pop((found.ref, found.note.version), None)
            self._shown[found.ref, found.note.version] = found
            if len(self._shown) > _REMEMBERED_LOCATIONS:
                del self._shown[next(iter(self._shown))]
        return found

    def close(self) -> None:
        self._watch.close()
        self.browsing.close()
        self.full.close()

    def _refresh_config(self) -> None:
        try:
            self.browsing.refresh_config()
            # Asked of the one that no page changes, which therefore notices every change.
            if self.full.refresh_config():
                self._watch.options = watch_options(self.full.config)
                self._watch.mark()
            self.fault = None
        except BadConfig as error:
            self.fault = str(error)


class OpenVaults:
    def __init__(self, chosen: str | Path | None, clock: Clock | None = None) -> None:
        self._clock = clock
        self._folder = Path.cwd()
        self._first = locate.find_project_vault(chosen, self._folder)
        self._open: dict[Path, OpenVault] = {}
        self._lock = threading.Lock()
        self.first_id = next((p.id for p in self.projects() if p.vault == self._first), NO_PROJECT)
        Scopes.find(self._first, self._folder, lambda root: self.get(root).full)  # fail early

    def projects(self) -> list[Project]:
        """Each with a name of its own: namesakes get as much of their path as tells them apart."""
        found = projects(self._first)
        places = [project.folder or project.vault for project in found]
        return [replace(p, name=_short_name(p.folder or p.vault, places)) for p in found]

    def scopes(self, project_id: str, *, with_models: bool = False) -> Scopes:
        root, folder = self._first, self._folder
        if project_id == NO_PROJECT:
            root = folders.global_vault()
        elif project_id != self.first_id:
            known = next((project for project in self.projects() if project.id == project_id), None)
            if known is None:
                raise NotFound("There is no such project. Choose one on the Projects page.")
            root, folder = known.vault, known.folder or known.vault

        def current(path: Path) -> Workspace:
            opened = self.get(path)
            opened.catch_up()
            return opened.full if with_models else opened.browsing

        return Scopes.find(root, folder, current)

    def get(self, root: Path) -> OpenVault:
        with self._lock:
            if root not in self._open:
                self._open[root] = OpenVault(root, self._clock)
            return self._open[root]

    def close(self) -> None:
        for opened in self._open.values():
            opened.close()


def _short_name(place: Path, places: list[Path]) -> str:
    others = [other.parts for other in places if other != place]
    ends = (place.parts[-length:] for length in range(1, len(place.parts) + 1))
    unique = (end for end in ends if all(other[-len(end) :] != end for other in others))
    return Path(*next(unique, place.parts)).as_posix()
