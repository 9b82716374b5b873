"""The vaults that the dashboard keeps open, in step with their files."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from listener.watch import FolderWatch
from memorykit.errors import BadConfig, NotFound
from memorykit.features.browse.projects import Project, projects
from memorykit.home import locate
from memorykit.surfaces.service.served import is_watched, watch_options
from memorykit.workspace.scopes import Scopes
from memorykit.workspace.workspace import Clock, Workspace

T = TypeVar("T")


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
        Scopes.find(self._first, self._folder, lambda root: self.get(root).full)  # fail early

    def projects(self) -> list[Project]:
        return projects(self._first)

    def scopes(self, project: str = "", *, with_models: bool = False) -> Scopes:
        """Those of the project with this id, or else of the one that the dashboard started in."""
        root, folder = self._first, self._folder
        if project:
            known = next((one for one in self.projects() if one.id == project), None)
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
