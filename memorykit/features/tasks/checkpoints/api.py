"""`vault.checkpoints`."""

import builtins
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from memorykit.errors import BadInput, NotFound
from memorykit.features.tasks import validate
from memorykit.features.tasks.checkpoints import in_use, opening, purge, resume, retire, save
from memorykit.features.tasks.checkpoints.plan import FAST, NORMAL, Plan, approved_plan, make_plan
from memorykit.features.tasks.checkpoints.purge import PurgeResult
from memorykit.features.tasks.checkpoints.resume import LIVE, ListedCheckpoint, ResumedCheckpoint
from memorykit.features.tasks.checkpoints.retire import ApplyResult, PinResult
from memorykit.features.tasks.checkpoints.save import Pair, SavedCheckpoint
from memorykit.workspace.workspace import Workspace


class Checkpoints:
    """A vault's checkpoints. `session` names the chat, for its opt-out and its compactions."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def save(
        self,
        task: str,
        next_step: str,
        *,
        goal: str | None = None,
        requirements: str | None = None,
        constraints: Iterable[str] | None = None,
        done: Iterable[Pair] | None = None,
        failed: Iterable[Pair] | None = None,
        owner: str | None = None,
        folder: str | Path | None = None,
        depends_on: Iterable[str] = (),
        session: str | None = None,
    ) -> SavedCheckpoint:
        """Save where a task stands.

        `task` is a thread's id, or any name. `done` is (what, evidence), `failed` (what, why).
        What is left as None is carried over from the task's last checkpoint, except that `folder`
        is then the current one.
        """
        validate.require_chat_takes_part(self._workspace, session)
        task = validate.line(task, "task", required=True)
        parts = save.checked_parts(goal, requirements, constraints, done, failed)
        parts["next_step"] = validate.text(next_step, "next step", required=True)
        directory, owner = Path(folder or Path.cwd()), validate.name(owner)
        return save.save(self._workspace, task, parts, owner, directory, depends_on, session)

    def resume(
        self,
        cursor: str | None = None,
        *,
        folder: str | Path | None = None,
        session: str | None = None,
    ) -> ResumedCheckpoint:
        """Read the checkpoint with this cursor, or its tombstone.

        A task's name means its newest. Nothing means the current one of this chat or `folder`.
        """
        if cursor is None:
            directory = Path(folder or Path.cwd()).resolve()
            current = opening.current(self._workspace, directory, session)
            if not current:
                raise NotFound("No checkpoint is current. `memorykit checkpoint list` shows all.")
            cursor = current[0].cursor
        found = resume.resume(self._workspace, cursor.strip())
        # A look into quarantine holds up the purge only if a named chat takes it.
        if found.checkpoint and (session or found.state == LIVE):
            in_use.record_use(self._workspace, found.checkpoint, session)
        return found

    def takeover(
        self, cursor: str, owner: str, *, previous: str | None = None, session: str | None = None
    ) -> ResumedCheckpoint:
        """Become the owner of a task, at its newest checkpoint. Whoever comes second gets Conflict.

        To take it from someone who took that checkpoint over, name them as `previous`.
        """
        validate.require_chat_takes_part(self._workspace, session)
        if not (name := validate.name(owner)):
            raise BadInput("The new owner's name is empty. Say who takes over.")
        receipt = save.take_over(self._workspace, cursor.strip(), name, validate.name(previous))
        return replace(self.resume(cursor, session=session), receipt=receipt)

    def plan(self, *, fast: bool = False) -> Plan:
        """Propose what to retire, with a draft of each summary. Changes nothing."""
        return make_plan(self._workspace, FAST if fast else NORMAL)

    def apply(
        self,
        plan: Plan | str | Path,
        summaries: Sequence[str] = (),
        *,
        edit: Callable[[str], str] | None = None,
    ) -> ApplyResult:
        """Approve a plan, given as itself, by its id, or as the Path of its JSON.

        `summaries` replace the drafted ones, group by group. `edit` is given each to rewrite.
        """
        approved = approved_plan(self._workspace, plan)
        for number, summary in enumerate(summaries, 1):
            approved = approved.with_summary(number, summary)
        if edit:
            for number, group in enumerate(approved.groups, 1):
                approved = approved.with_summary(number, edit(group.summary))
        return retire.apply(self._workspace, approved)

    def restore(self, cursor: str) -> PinResult:
        """Bring a checkpoint back from quarantine, pinned."""
        return self.pin(cursor)

    def pin(self, cursor: str, *, remove: bool = False) -> PinResult:
        """Keep a checkpoint out of every plan, or `remove` its pin."""
        return retire.pin(self._workspace, cursor.strip(), not remove)

    def purge(self) -> PurgeResult:
        """Delete what was approved and is due, after checking all protections again."""
        return purge.purge(self._workspace)

    def list(
        self, task: str | None = None, *, all: bool = False
    ) -> builtins.list[ListedCheckpoint]:
        """The checkpoints, newest first. With `all`, also those in quarantine or purged."""
        return resume.listing(self._workspace, task, all)
