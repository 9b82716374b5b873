"""The API of one vault. Each method hands over to a feature, imported when it is first used."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memorykit.home import locate
from memorykit.workspace.workspace import Clock, Workspace

if TYPE_CHECKING:
    from indexer.models import Progress
    from memorykit.entries.add_item import AddedItem
    from memorykit.entries.move import MoveResult
    from memorykit.features.browse.show import ShowResult
    from memorykit.features.browse.stats import Stats
    from memorykit.features.capture.api import Capture
    from memorykit.features.capture.run import CaptureReport
    from memorykit.features.check.run import CheckReport
    from memorykit.features.distill.report import DistillReport
    from memorykit.features.forget.run import ForgetResult
    from memorykit.features.heartbeat import Heartbeat
    from memorykit.features.history.backups import Backups
    from memorykit.features.history.undo import History
    from memorykit.features.imports.commits import ImportedCommits
    from memorykit.features.imports.documents import ImportedDocument
    from memorykit.features.imports.export import Export
    from memorykit.features.migrate.report import Migration
    from memorykit.features.review.api import Review
    from memorykit.features.review.entry_status import Entries
    from memorykit.features.settings import Settings
    from memorykit.features.suggest.suggestions import Suggestions
    from memorykit.features.synthesis.pages import Pages
    from memorykit.features.synthesis.reflect import Reflection
    from memorykit.features.tasks.checkpoints.api import Checkpoints
    from memorykit.features.tasks.threads.api import Threads
    from memorykit.search import IndexReport, SearchResult


class Vault:
    """A folder of Markdown notes. Use it in a `with` block, or `close` it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @classmethod
    def open(cls, path: str | Path | None = None, *, clock: Clock | None = None) -> Self:
        """Open any folder, and write nothing. With no path: the vault that a command would use."""
        return cls(Workspace(locate.find_vault() if path is None else Path(path), clock))

    @classmethod
    def init(cls, path: str | Path, *, clock: Clock | None = None) -> Self:
        """Make a folder a vault, if it is not one, and let the listener look after it."""
        from memorykit.workspace.init import initialize

        return cls.open(initialize(Path(path)).vault, clock=clock)

    @property
    def root(self) -> Path:
        return self._workspace.root

    def close(self) -> None:
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Write a log, distill it, index it, find it.

    def add(self, type: str, text: str) -> AddedItem:
        """Append a tagged item to today's log."""
        from memorykit.entries.add_item import add

        return add(self._workspace, type, text)

    def distill(self, *, days: int | None = None, dry_run: bool = False) -> DistillReport:
        """File the logs' tagged items, and update references, summaries and MEMORY.md."""
        from memorykit.features.distill.run import distill

        return distill(self._workspace, days=days, dry_run=dry_run)

    def heartbeat(self, *, timed: bool = False, progress: Progress | None = None) -> Heartbeat:
        """Distill, index and do the upkeep. A timed one leaves files that are in use alone."""
        from memorykit.features.heartbeat import heartbeat

        return heartbeat(self._workspace, timed=timed, progress=progress)

    def index(self, *, rebuild: bool = False, progress: Progress | None = None) -> IndexReport:
        """Bring the index up to date, vectors included."""
        return self._workspace.index.update(rebuild=rebuild, progress=progress)

    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        mode: str = "hybrid",
        rerank: bool = False,
        min_score: float | None = None,
        types: Sequence[str] = (),
        domain: str | None = None,
        path: str | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        history: bool = False,
        progress: Progress | None = None,
    ) -> SearchResult:
        """Passages ranked by words and by meaning. `mode` is hybrid, words or vectors."""
        return self._workspace.index.search(
            query,
            limit=limit,
            mode=mode,
            rerank=rerank,
            min_score=min_score,
            types=types,
            domain=domain,
            path=path,
            since=since,
            until=until,
            history=history,
            progress=progress,
        )

    def show(self, ref: str) -> ShowResult:
        """An entry, a passage, a section or a file, whole."""
        from memorykit.features.browse.show import show

        return show(self._workspace, ref)

    # Look after what is there.

    def check(self, *, fix: bool = False, code: bool = False) -> CheckReport:
        """Find flaws, each with file and line. With `fix`, repair those that are certain.

        With `code`, also check what entries name against the project's code.
        """
        from memorykit.features.check.run import check

        return check(self._workspace, fix=fix, code=code)

    def stats(self) -> Stats:
        """Counts, heat and disk use."""
        from memorykit.features.browse.stats import stats

        return stats(self._workspace)

    def rename(self, ref: str, title: str, *, dry_run: bool = False) -> MoveResult:
        """Give a heading a new title, and update every reference to it."""
        from memorykit.entries.move import rename

        return rename(self._workspace, ref, title, dry_run=dry_run)

    def move(self, ref: str, destination: str, *, dry_run: bool = False) -> MoveResult:
        """Move an entry or a file, and update every reference to it."""
        from memorykit.entries.move import move

        return move(self._workspace, ref, destination, dry_run=dry_run)

    def forget(self, ref: str, *, confirm: str | None = None) -> ForgetResult:
        """Preview all that would go. With the preview's token as `confirm`, erase it."""
        from memorykit.features.forget.run import forget

        return forget(self._workspace, ref, confirm=confirm)

    def reflect(self, question: str) -> Reflection:
        """Answer from current memories, with a citation on every claim."""
        from memorykit.features.synthesis.reflect import reflect

        return reflect(self._workspace, question)

    # Bring in and take out.

    def migrate(
        self,
        *,
        source: str | Path | None = None,
        hand_over: bool = False,
        split: bool = False,
        dry_run: bool = False,
    ) -> Migration:
        """Adopt the notes that are here, or bring in those of another tool from `source`.

        With `split`, the owner's sections of MEMORY.md become entries of the category files.
        """
        from memorykit.features.migrate.run import migrate

        return migrate(
            self._workspace, source=source, hand_over=hand_over, split=split, dry_run=dry_run
        )

    def backfill(
        self,
        kind: str | None = None,
        source: str | Path | None = None,
        *,
        said_in: str | None = None,
        progress: Progress | None = None,
    ) -> CaptureReport:
        """Capture from older chats. Those held in the folder `said_in` count as this project's."""
        from memorykit.features.capture.backfill import backfill

        return backfill(self._workspace, kind, source, said_in, progress)

    def import_document(self, file: str | Path, *, force: bool = False) -> ImportedDocument:
        """Markdown, text, HTML, PDF or DOCX. `force` replaces an import that was edited since."""
        from memorykit.features.imports.documents import import_document

        return import_document(self._workspace, Path(file), force=force)

    def import_git(
        self, repository: str | Path | None = None, *, limit: int = 200, after: str | None = None
    ) -> ImportedCommits:
        """The messages of this folder's repository, else the project's, from a date or commit."""
        from memorykit.features.imports.commits import import_commits

        folder = None if repository is None else Path(repository)
        return import_commits(self._workspace, folder, limit, after)

    def export(self, *, unmasked: bool = False) -> Export:
        """All entries, of any status."""
        from memorykit.features.imports.export import export

        return export(self._workspace, unmasked=unmasked)

    # Groups.

    @cached_property
    def history(self) -> History:
        from memorykit.features.history.undo import History

        return History(self._workspace)

    @cached_property
    def backups(self) -> Backups:
        from memorykit.features.history.backups import Backups

        return Backups(self._workspace)

    @cached_property
    def suggestions(self) -> Suggestions:
        from memorykit.features.suggest.suggestions import Suggestions

        return Suggestions(self._workspace)

    @cached_property
    def threads(self) -> Threads:
        from memorykit.features.tasks.threads.api import Threads

        return Threads(self._workspace)

    @cached_property
    def checkpoints(self) -> Checkpoints:
        from memorykit.features.tasks.checkpoints.api import Checkpoints

        return Checkpoints(self._workspace)

    @cached_property
    def entries(self) -> Entries:
        from memorykit.features.review.entry_status import Entries

        return Entries(self._workspace)

    @cached_property
    def review(self) -> Review:
        from memorykit.features.review.api import Review

        return Review(self._workspace)

    @cached_property
    def config(self) -> Settings:
        from memorykit.features.settings import Settings

        return Settings(self._workspace)

    @cached_property
    def capture(self) -> Capture:
        from memorykit.features.capture.api import Capture

        return Capture(self._workspace)

    @cached_property
    def pages(self) -> Pages:
        from memorykit.features.synthesis.pages import Pages

        return Pages(self._workspace)
