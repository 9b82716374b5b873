"""The checkpoint that a chat gets back when it starts, and after it is compacted."""

from pathlib import Path

from memorykit.features.tasks.checkpoints import folder, in_use, render, repository
from memorykit.features.tasks.checkpoints.resume import LIVE, ResumedCheckpoint
from memorykit.features.tasks.threads.views import briefs
from memorykit.notes.checkpoints import Checkpoint, by_task, by_time, masked
from memorykit.notes.threads import ARCHIVED
from memorykit.workspace.workspace import Workspace

_OTHERS_NAMED = 5
#: A hook has two seconds in all.
_GIT_SECONDS = 0.3


def opening_checkpoint(
    workspace: Workspace, folder: Path | None = None, session: str | None = None
) -> str:
    """The current checkpoint as text, for a chat that works in `folder`. Writes nothing."""
    found = current(workspace, folder, session)
    if not found:
        return ""
    first, *others = found
    moved = repository.change_since(first, _GIT_SECONDS)
    lines = [render.resumed(ResumedCheckpoint(first.cursor, LIVE, masked(first), None, moved))]
    if others:
        cursors = ", ".join(checkpoint.cursor for checkpoint in others[:_OTHERS_NAMED])
        lines.append(f"Other tasks' checkpoints (`checkpoint resume CURSOR`): {cursors}")
    return "\n".join(lines)


def current(workspace: Workspace, directory: Path | None, session: str | None) -> list[Checkpoint]:
    """The newest of each unfinished task: this chat's first, then this folder's, then by time."""
    tasks = by_task(folder.live(workspace))
    if not tasks:
        return []
    used = in_use.last_used(workspace, session) if session else None
    used_by_chat = {
        key
        for key, saved in tasks.items()
        if any(checkpoint.cursor == used for checkpoint in saved)
    }
    threads = briefs(workspace)
    status = {thread.title.casefold(): thread.status for thread in reversed(threads)}
    status |= {thread.id.casefold(): thread.status for thread in threads}
    since = workspace.now().timestamp() - 86_400 * workspace.config.checkpoints.opening_days

    def is_here(checkpoint: Checkpoint) -> bool:
        return bool(
            directory and checkpoint.folder and Path(checkpoint.folder).is_relative_to(directory)
        )

    def is_unfinished(checkpoint: Checkpoint) -> bool:
        if checkpoint.task_key in status:
            return status[checkpoint.task_key] != ARCHIVED
        return checkpoint.task_key in used_by_chat or bool(
            checkpoint.time and checkpoint.time.timestamp() >= since
        )

    newest = filter(is_unfinished, reversed(by_time(saved[-1] for saved in tasks.values())))
    # The global vault is open in every project, and one folder's work is no other's business.
    anywhere = directory is None or not workspace.is_global
    wanted = (
        checkpoint
        for checkpoint in map(repository.in_its_folder_now, newest)
        if anywhere or checkpoint.task_key in used_by_chat or is_here(checkpoint)
    )
    return sorted(
        wanted,
        key=lambda checkpoint: (checkpoint.task_key not in used_by_chat, not is_here(checkpoint)),
    )
