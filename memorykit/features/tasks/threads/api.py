"""`vault.threads`. Nothing here, and no clean-up, removes a thread."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import overload

from memorykit.entries.language import vault_language
from memorykit.errors import BadInput, Refused
from memorykit.features.tasks import validate
from memorykit.features.tasks.threads import files, views
from memorykit.features.tasks.threads.views import Brief, Detail
from memorykit.notes.note import Note
from memorykit.notes.references import write_reference
from memorykit.notes.threads import (
    ARCHIVED,
    INTERRUPTED,
    OPEN,
    TIME_FORMAT,
    read_thread,
    step_text,
    thread_form,
)
from memorykit.store.draft import Draft
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

#: Most steps fail this, and never load what files an entry.
_MAY_HOLD_A_FIX = re.compile(r"(?:fix|solution)\W{0,2}[:：]|方案|解决", re.IGNORECASE)


@dataclass(frozen=True)
class ThreadReceipt:
    """A thread, after a write."""

    id: str
    vault: str
    path: str
    title: str
    status: str
    #: How many steps it has now.
    steps: int
    changed: list[str]
    #: The id to give `undo`; None if all was as asked already.
    change: int | None
    #: The [S] entry that the step also became.
    entry: str | None = None


class Threads:
    """A vault's threads. Wherever an id is taken, the thread's path or title will do.

    `session` names the chat whose opt-out holds; by default, the one that prompted last.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def create(
        self,
        title: str,
        goal: str | None = None,
        *,
        parent: str | None = None,
        depends_on: Sequence[str] = (),
        related: Sequence[str] = (),
        session: str | None = None,
    ) -> ThreadReceipt:
        validate.require_chat_takes_part(self._workspace, session)
        title, goal = validate.line(title, "title", required=True), validate.text(goal, "goal")

        def build(draft: Draft) -> tuple[str, None]:
            path = files.free_path(draft, title)
            validate.require_counted(self._workspace, path)
            language = vault_language(draft, self._workspace.config, f"{title}\n{goal}")
            draft.write(path, files.new_thread(title, goal, self._time(), language))
            for kind, other in _links(parent, depends_on, related):
                files.add_link(draft, path, kind, other, self._workspace.config.link_style)
            self._refresh(draft)
            return path, None

        return self._write("create", build)

    def advance(
        self,
        id: str,
        text: str,
        *,
        by: str | None = None,
        done: bool = True,
        fix: str | None = None,
        session: str | None = None,
    ) -> ThreadReceipt:
        """Add a step, which resumes an interrupted thread.

        With `fix`, `text` is a pitfall, and the two also become an important [S] entry. So does
        a text that labels them: `Docker hangs on ARM; fix: use a native runner`.
        """
        validate.require_chat_takes_part(self._workspace, session)
        text, by = validate.text(text, "step", required=True), validate.name(by)
        fix = validate.text(fix, "fix")

        def build(draft: Draft) -> tuple[str, str | None]:
            note = files.require(draft, id)
            thread = read_thread(note)
            if thread.status == ARCHIVED:
                raise Refused(
                    f"{thread.id} is archived. `memorykit thread resume {thread.id}` reopens it."
                )
            if thread.status != OPEN:
                files.set_status(draft, note.path, OPEN, "", self._time(), by)
            step = _with_fix(text, fix, thread_form(note).language) if fix else text
            step, entry = self._with_lesson(draft, note.path, step)
            files.log(draft, note.path, step_text(step, self._time(), by, done=done))
            if entry or thread.status != OPEN:
                self._refresh(draft)
            return note.path, entry

        return self._write("advance", build)

    @overload
    def status(self, id: None = None, *, all: bool = False) -> list[Brief]: ...

    @overload
    def status(self, id: str) -> Detail: ...

    def status(self, id: str | None = None, *, all: bool = False) -> list[Brief] | Detail:
        """One thread in full; or a list, the last worked on first. `all` includes archived ones."""
        if id is not None:
            note = files.require(self._workspace.draft(), id)
            return views.detail(self._workspace, read_thread(note))
        return [
            thread for thread in views.briefs(self._workspace) if all or thread.status != ARCHIVED
        ]

    def interrupt(
        self, id: str, text: str, *, by: str | None = None, session: str | None = None
    ) -> ThreadReceipt:
        """Pause a thread. `text` says why."""
        validate.require_chat_takes_part(self._workspace, session)
        return self._change_status(
            "interrupt", id, INTERRUPTED, validate.text(text, "reason", required=True), by
        )

    def resume(self, id: str, *, by: str | None = None) -> ThreadReceipt:
        """Reopen an interrupted or archived thread."""
        return self._change_status("resume", id, OPEN, "", by)

    def archive(
        self,
        id: str,
        text: str | None = None,
        *,
        by: str | None = None,
        session: str | None = None,
    ) -> ThreadReceipt:
        """Close a thread, with its outcome as `text`. Its file stays, and is still searched."""
        if text:
            validate.require_chat_takes_part(self._workspace, session)
        return self._change_status("archive", id, ARCHIVED, validate.text(text, "outcome"), by)

    def link(
        self,
        id: str,
        *,
        parent: str | None = None,
        depends_on: Sequence[str] = (),
        related: Sequence[str] = (),
        remove: bool = False,
    ) -> ThreadReceipt:
        """Add links to other threads, or `remove` them. A new parent replaces the old one."""
        links = _links(parent, depends_on, related)
        if not links:
            raise BadInput(
                "Name a thread to link: its parent, one it depends on, or a related one."
            )

        def build(draft: Draft) -> tuple[str, None]:
            path = files.require(draft, id).path
            for kind, other in links:
                if remove:
                    files.remove_link(draft, path, kind, other)
                else:
                    files.add_link(draft, path, kind, other, self._workspace.config.link_style)
            return path, None

        return self._write("link", build)

    def _change_status(
        self, action: str, id: str, status: str, why: str, by: str | None
    ) -> ThreadReceipt:
        def build(draft: Draft) -> tuple[str, None]:
            path = files.require(draft, id).path
            files.set_status(draft, path, status, why, self._time(), validate.name(by))
            self._refresh(draft)
            return path, None

        return self._write(action, build)

    def _with_lesson(self, draft: Draft, path: str, step: str) -> tuple[str, str | None]:
        """The step with a reference to the entry that it became, and that entry's ref."""
        config = self._workspace.config
        no_new_entries = config.controls.habits_only and not self._workspace.is_global
        if no_new_entries or not _MAY_HOLD_A_FIX.search(step):
            return step, None
        from memorykit.features.tasks.threads.pitfalls import file_lesson, lesson_in

        if (lesson := lesson_in(step)) is None:
            return step, None
        entry = file_lesson(self._workspace, draft, path, lesson)
        reference = write_reference(path, entry.path, entry.title, config.link_style, entry.type)
        first, newline, rest = step.partition("\n")
        return f"{first.rstrip()} {reference}{newline}{rest}", entry.ref

    def _write(
        self, action: str, build: Callable[[Draft], tuple[str, str | None]]
    ) -> ThreadReceipt:
        def build_and_keep(draft: Draft) -> tuple[Note, str | None]:
            path, entry = build(draft)
            return draft.require(path), entry

        (note, entry), plan, change = self._workspace.write(f"thread {action}", build_and_keep)
        thread = read_thread(note)
        return ThreadReceipt(
            id=thread.id,
            vault=str(self._workspace.root),
            path=thread.path,
            title=mask(thread.title),
            status=thread.status,
            steps=len(thread.steps),
            changed=plan.paths,
            change=change,
            entry=entry,
        )

    def _refresh(self, draft: Draft) -> None:
        from memorykit.entries.refresh import refresh_generated

        refresh_generated(draft, self._workspace.config)

    def _time(self) -> str:
        return self._workspace.now().strftime(TIME_FORMAT)


def _links(
    parent: str | None, depends_on: Sequence[str], related: Sequence[str]
) -> list[tuple[str, str]]:
    named = {"parent": [parent] if parent else [], "depends_on": depends_on, "related": related}
    listed = {kind: [ids] if isinstance(ids, str) else ids for kind, ids in named.items()}
    return [(kind, id) for kind, ids in listed.items() for id in ids]


def _with_fix(pitfall: str, fix: str, language: str) -> str:
    if "\n" in pitfall + fix:
        label = "方案" if language == "zh" else "Solution"
        return f"{pitfall}\n- {label}: " + fix.replace("\n", "\n  ")
    return f"{pitfall}；方案：{fix}" if language == "zh" else f"{pitfall}; fix: {fix}"
