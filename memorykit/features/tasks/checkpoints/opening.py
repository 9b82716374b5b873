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
    """Writes nothing. `folder` is where the chat works."""
    found = current(workspace, folder, session)
    if not found:
        return ""
    first, *others = found
    moved = repository.movement(first, _GIT_SECONDS)
    lines = [render.resumed(ResumedCheckpoint(first.cursor, LIVE, masked(first), None, moved))]
    if others:
        cursors = ", ".join(one.cursor for one in others[:_OTHERS_NAMED])
        lines.append(f"Other tasks' checkpoints (`checkpoint resume CURSOR`): {cursors}")
    return "\n".join(lines)


def current(workspace: Workspace, place: Path | None, session: str | None) -> list[Checkpoint]:
    """The newest of each unfinished task: this chat's first, then this folder's, then by time."""
    tasks = by_task(folder.live(workspace))
    if not tasks:
        return []
    used = in_use.last_used(workspace, session) if session else None
    own = {key for key, saved in tasks.items() if any(one.cursor == used for one in saved)}
    threads = briefs(workspace)
    status = {thread.title.casefold(): thread.status for thread in reversed(threads)}
    status |= {thread.id.casefold(): thread.status for thread in threads}
    since = workspace.now().timestamp() - 86_400 * workspace.config.checkpoints.opening_days

    def is_here(one: Checkpoint) -> bool:
        return bool(place and one.folder and Path(one.folder).is_relative_to(place))

    def is_going_on(one: Checkpoint) -> bool:
        if one.task_key in status:
            return status[one.task_key] != ARCHIVED
        return one.task_key in own or bool(one.time and one.time.timestamp() >= since)

    newest = filter(is_going_on, reversed(by_time(saved[-1] for saved in tasks.values())))
    # The global vault is open in every project, and one folder's work is no other's business.
    anywhere = place is None or not workspace.is_global
    wanted = (one for one in newest if anywhere or one.task_key in own or is_here(one))
    return sorted(wanted, key=lambda one: (one.task_key not in own, not is_here(one)))
