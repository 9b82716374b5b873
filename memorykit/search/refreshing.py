"""Run an update of the index's words to its end, a transaction at a time."""

import time
from functools import partial
from typing import TYPE_CHECKING

from indexer.models import Progress
from memorykit.search.connection import Connection, Opened
from memorykit.search.updating import Updater, Work, plan_everything, plan_paths

if TYPE_CHECKING:
    from memorykit.workspace.workspace import Workspace


def update_words(
    workspace: "Workspace",
    connection: Connection,
    paths: list[str] | None,
    patience: float,
    progress: Progress | None = None,
) -> Work:
    """With `paths`, look only at those and at what any memorykit process has written since."""
    store = workspace.store

    def plan(opened: Opened) -> tuple[Opened, str, Work]:
        mark, written = store.written_since(opened.write_mark)
        if paths is None or written is None:
            return opened, mark, plan_everything(opened.database, store, doubted=paths or ())
        return opened, mark, plan_paths(opened.database, store, {*paths, *written})

    def advance(work: Work, opened: Opened) -> None:
        updater = Updater(opened.database, opened.words, store, workspace.config.files.log_folders)
        if work.queue or updater.has_loose_ends():
            updater.advance(work, patience)

    planned_on, mark, work = connection.use(plan)
    total = len(work.queue)
    while True:
        connection.use(partial(advance, work))
        if progress and total:
            progress("index", total - len(work.queue), total)
        if not work.queue:
            planned_on.write_mark = mark
            return work
        time.sleep(0.002)  # lets a waiting thread take its turn
