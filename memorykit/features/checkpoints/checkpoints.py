"""`vault.checkpoints`."""

import builtins
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from memorykit.errors import BadInput, NotFound
from memorykit.features.checkpoints import in_use, opening, purging, resuming, retiring, saving
from memorykit.features.checkpoints.planning import FAST, NORMAL, Plan, approved_plan, make_plan
from memorykit.features.checkpoints.purging import Purged
from memorykit.features.checkpoints.resuming import LIVE, Listed, Resumed
from memorykit.features.checkpoints.retiring import Applied, Pinned
from memorykit.features.checkpoints.saving import Pair, Saved
from memorykit.features.threads import given
from memorykit.features.workspace import Workspace


class Checkpoints:
    """`session` names the chat: for its opt-out, and for what it gets back after compaction."""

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
    ) -> Saved:
        """`task` is a thread's id, or any name. `done` is (what, evidence), `failed` (what, why).

        What is left as None is carried over from the task's last checkpoint, except that `folder`
        is then the current one.
        """
        given.require_chat_takes_part(self._workspace, session)
        task = given.line(task, "task", required=True)
        parts = saving.checked_parts(goal, requirements, constraints, done, failed)
        parts["next_step"] = given.text(next_step, "next step", required=True)
        place, owner = Path(folder or Path.cwd()), given.name(owner)
        return saving.save(self._workspace, task, parts, owner, place, depends_on, session)

    def resume(
        self,
        cursor: str | None = None,
        *,
        folder: str | Path | None = None,
        session: str | None = None,
    ) -> Resumed:
        """That very checkpoint, or its tombstone.

        A task's name means its newest. Nothing means the current one of this chat or `folder`.
        """
        if cursor is None:
            place = Path(folder or Path.cwd()).resolve()
            current = opening.current(self._workspace, place, session)
            if not current:
                raise NotFound("No checkpoint is current. `memorykit checkpoint list` shows all.")
            cursor = current[0].cursor
        found = resuming.resume(self._workspace, cursor.strip())
        # A look into quarantine holds up the purge only if a named chat takes it.
        if found.checkpoint and (session or found.state == LIVE):
            in_use.note_use(self._workspace, found.checkpoint, session)
        return found

    def takeover(
        self, cursor: str, owner: str, *, previous: str | None = None, session: str | None = None
    ) -> Resumed:
        """Become the owner of a task, at its newest checkpoint. Whoever comes second gets Conflict.

        To take it from someone who took that checkpoint over, name them as `previous`.
        """
        given.require_chat_takes_part(self._workspace, session)
        if not (name := given.name(owner)):
            raise BadInput("The new owner's name is empty. Say who takes over.")
        receipt = saving.take_over(self._workspace, cursor.strip(), name, given.name(previous))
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
    ) -> Applied:
        """Approve a plan, given as itself, by its id, or as the Path of its JSON.

        `summaries` replace the drafted ones, group by group. `edit` is given each to rewrite.
        """
        approved = approved_plan(self._workspace, plan)
        for number, summary in enumerate(summaries, 1):
            approved = approved.with_summary(number, summary)
        if edit:
            for number, group in enumerate(approved.groups, 1):
                approved = approved.with_summary(number, edit(group.summary))
        return retiring.apply(self._workspace, approved)

    def restore(self, cursor: str) -> Pinned:
        """Bring a checkpoint back from quarantine, pinned."""
        return self.pin(cursor)

    def pin(self, cursor: str, *, remove: bool = False) -> Pinned:
        """Keep a checkpoint out of every plan, or `remove` its pin."""
        return retiring.pin(self._workspace, cursor.strip(), not remove)

    def purge(self) -> Purged:
        """Delete what was approved and is due, after checking all protections again."""
        return purging.purge(self._workspace)

    def list(self, task: str | None = None, *, all: bool = False) -> builtins.list[Listed]:
        """Newest first. With `all`, also those in quarantine and those purged."""
        return resuming.listing(self._workspace, task, all)
