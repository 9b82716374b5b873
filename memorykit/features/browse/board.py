"""Threads by state, each with who moved it last and its checkpoints."""

from collections import defaultdict
from dataclasses import dataclass

from memorykit.features.tasks.checkpoints.api import Checkpoints
from memorykit.features.tasks.checkpoints.resume import ListedCheckpoint
from memorykit.features.tasks.threads.views import Brief, briefs
from memorykit.notes.threads import ARCHIVED, INTERRUPTED, OPEN, read_thread
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

PER_COLUMN = 20


@dataclass(frozen=True)
class Card:
    thread: Brief
    last_mover: str | None
    checkpoints: int


@dataclass(frozen=True)
class Board:
    #: By state, the last worked on first; and how many there are in all.
    columns: dict[str, list[Card]]
    totals: dict[str, int]
    #: Of every thread, by id.
    titles: dict[str, str]
    #: The newest of each task that is no thread.
    other_checkpoints: list[ListedCheckpoint]


def board(workspace: Workspace, per_column: int = PER_COLUMN) -> Board:
    threads, draft = briefs(workspace), workspace.draft()
    by_task = defaultdict[str, list[ListedCheckpoint]](list)
    for checkpoint in Checkpoints(workspace).list():
        by_task[checkpoint.task.casefold()].append(checkpoint)

    def card(thread: Brief) -> Card:
        steps = [step for note in draft.notes([thread.path]) for step in read_thread(note).steps]
        mover = max(reversed(steps), key=lambda step: step.time or "").by if steps else None
        return Card(thread, mover and mask(mover), len(by_task.get(thread.id.casefold(), ())))

    by_state = {
        state: [thread for thread in threads if thread.status == state]
        for state in (OPEN, INTERRUPTED, ARCHIVED)
    }
    ids = {thread.id.casefold() for thread in threads}
    return Board(
        columns={state: list(map(card, own[:per_column])) for state, own in by_state.items()},
        totals={state: len(own) for state, own in by_state.items()},
        titles={thread.id: thread.title for thread in threads},
        other_checkpoints=[own[0] for task, own in by_task.items() if task not in ids][:per_column],
    )
