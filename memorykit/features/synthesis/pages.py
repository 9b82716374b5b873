"""Standing questions, each kept as a Markdown file with its answer and sources."""

import builtins
import posixpath
from dataclasses import replace
from typing import overload

from memorykit.errors import BadInput, Conflict, NotFound, Refused, did_you_mean
from memorykit.features.synthesis import page_text
from memorykit.features.synthesis.evidence import (
    checked_question,
    gather_evidence,
    require_readable,
)
from memorykit.features.synthesis.page_text import read_page
from memorykit.features.synthesis.reflect import reflect_on
from memorykit.features.synthesis.results import Page
from memorykit.features.synthesis.staleness import question_version, reasons_to_refresh
from memorykit.notes.file_names import slug
from memorykit.notes.layout import PAGES, is_conflict_copy
from memorykit.notes.note import Note
from memorykit.store.draft import Draft
from memorykit.store.guard import check_mode, refuse_credentials
from memorykit.store.plan import Purpose
from memorykit.text.secrets import mask
from memorykit.text.words import fold, one_line
from memorykit.workspace.workspace import Workspace


class Pages:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def create(self, question: str, title: str | None = None) -> Page:
        question = checked_question(question)
        title = one_line(title or "") or question
        refuse_credentials(f"{title}\n{question}")
        path = self._free_path(question, title)
        block, notice = self._answer(path, question)

        def build(draft: Draft) -> None:
            if draft.read(path) is not None:
                raise Conflict(f"{path} was made just now by someone else. Refresh that page.")
            draft.write(path, page_text.new_page(title, question, block))

        change = self._workspace.write("page create", build).change
        return replace(self.show(path), notice=notice, change=change)

    def show(self, name: str) -> Page:
        """The page with this name, path, title or question, and whether it is stale now."""
        return self._describe(self._find(name))

    @overload
    def refresh(self, name: None = None) -> builtins.list[Page]: ...

    @overload
    def refresh(self, name: str) -> Page: ...

    def refresh(self, name: str | None = None) -> Page | builtins.list[Page]:
        """Answer a page's question again, or that of every stale one. The owner's text stays."""
        if name is None:
            return [self.refresh(page.path) for page in self.list() if page.stale and page.question]
        note = self._find(name)
        block, notice = self._answer(note.path, read_page(note).question)

        def build(draft: Draft) -> None:
            current = draft.require(note.path)
            if obstacle := draft.obstacle(current):
                raise Refused(str(obstacle))
            draft.edit(note.path, [read_page(current).replacing_answer(block)])

        change = self._workspace.write("page refresh", build).change
        return replace(self.show(note.path), notice=notice, change=change)

    def list(self) -> builtins.list[Page]:
        """Every page. One that cannot be read is stale, with no question, and says why."""
        pages = []
        for note in self._notes():
            try:
                pages.append(self._describe(note))
            except Refused as error:
                pages.append(self._describe_unreadable(note, str(error)))
        return pages

    def _answer(self, path: str, question: str) -> tuple[builtins.list[str], str | None]:
        """The page's answer block and any notice. Called outside the lock: an LLM is slow."""
        workspace = self._workspace
        check_mode(Purpose.RECORD, workspace.config, workspace.root)
        evidence = gather_evidence(workspace, question)
        reflection = reflect_on(workspace, evidence)
        considered = [question_version(question), *(hit.version for hit in evidence.considered)]
        style = workspace.config.link_style
        block = page_text.answer_block(path, reflection, considered, workspace.now(), style)
        return block, reflection.notice

    def _describe(self, note: Note) -> Page:
        page = read_page(note)
        reasons = tuple(reasons_to_refresh(self._workspace, page))
        return Page(
            vault=str(self._workspace.root),
            name=_name_of(note.path),
            path=note.path,
            title=mask(note.title),
            question=mask(page.question),
            refreshed=page.refreshed,
            method=page.method,
            stale=bool(reasons),
            reasons=reasons,
            sources=page.sources,
            text=mask(page.readable),
        )

    def _describe_unreadable(self, note: Note, reason: str) -> Page:
        return Page(
            vault=str(self._workspace.root),
            name=_name_of(note.path),
            path=note.path,
            title=mask(note.title),
            question="",
            refreshed="",
            method="",
            stale=True,
            reasons=(reason,),
            sources=(),
            text="",
        )

    def _notes(self) -> builtins.list[Note]:
        require_readable(self._workspace)
        draft = self._workspace.draft()
        paths = (path for path in draft.paths(PAGES) if not is_conflict_copy(path))
        return [note for note in draft.notes(paths) if page_text.is_page(note)]

    def _find(self, name: str) -> Note:
        if not name.strip():
            raise BadInput("The page's name is empty. `memorykit page list` shows the names.")
        notes = self._notes()
        found = [note for note in notes if name in (note.path, _name_of(note.path))] or [
            note for note in notes if fold(name) in (fold(note.title), fold(_question_of(note)))
        ]
        if not found:
            hint = did_you_mean(name, (_name_of(note.path) for note in notes))
            raise NotFound(
                f"There is no page {name!r}.{hint or ' `memorykit page list` shows them.'}"
            )
        return found[0]

    def _free_path(self, question: str, title: str) -> str:
        for note in self._notes():
            if fold(_question_of(note)) == fold(question):
                name = _name_of(note.path)
                raise Conflict(f"The page {name} asks this already. Show or refresh that one.")
        return self._workspace.draft().free_path(PAGES + slug(title, "page"))


def delete_page(workspace: Workspace, path: str) -> int | None:
    """Delete a page's file, and give the change's id for `undo`."""

    def build(draft: Draft) -> None:
        if path not in draft.paths(PAGES):
            raise NotFound(f"There is no page {path}.")
        draft.write(path, None)

    return workspace.write("page remove", build).change


def mark_stale_pages(workspace: Workspace) -> str | None:
    """The heartbeat's step: put a warning in each stale page, for those who read the file."""
    stale = [page for page in Pages(workspace).list() if page.stale and page.question]

    def build(draft: Draft) -> None:
        for page in stale:
            if (note := draft.note(page.path)) and not draft.obstacle(note):
                draft.edit(page.path, read_page(note).marking_stale(page.name))

    marked = workspace.write("mark stale pages", build, Purpose.UPKEEP).plan.paths if stale else []
    names = ", ".join(map(_name_of, marked))
    return f"Stale pages: {names}. Run `memorykit page refresh`." if marked else None


def _name_of(path: str) -> str:
    return posixpath.splitext(path.removeprefix(PAGES))[0]


def _question_of(note: Note) -> str:
    try:
        return read_page(note).question
    except Refused:
        return ""
