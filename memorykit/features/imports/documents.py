"""One document as one note under `memory/imports/`, known again by its origin."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import Path

from memorykit.entries.tombstones import Tombstones
from memorykit.errors import BadInput, Conflict, NotFound, Refused
from memorykit.features.capture.project import Project
from memorykit.features.imports.convert import Converted, convert
from memorykit.features.imports.origin import (
    ImportFilter,
    front_matter,
    origin_of,
    require_changeable,
)
from memorykit.home.folders import real_path
from memorykit.notes.file_names import slug
from memorykit.notes.layout import IMPORTS, is_conflict_copy
from memorykit.notes.lines import version_of
from memorykit.notes.note import Note
from memorykit.store.draft import Draft
from memorykit.store.paths import MAX_FILE_BYTES
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

_LARGEST_SOURCE = 200 * 1024 * 1024


@dataclass(frozen=True)
class ImportedDocument:
    vault: str
    path: str
    origin: str
    #: created, updated or unchanged.
    action: str
    changed: list[str]
    change: int | None
    notices: list[str]


def import_document(workspace: Workspace, file: Path, *, force: bool) -> ImportedDocument:
    source = _checked_source(workspace, file)
    converted = convert(file, source.read_bytes())
    if not converted.markdown.strip():
        raise Refused(f"{file} holds no text, so there is nothing to import.")
    project = Project(workspace.root).folder
    origin = origin_of(source, project)

    def build(draft: Draft) -> tuple[str, str, list[str]]:
        cleaner = ImportFilter(Tombstones(draft))
        body = "\n".join(cleaner.lines(converted.markdown)).strip("\n").rstrip()
        notices = [*filter(None, [converted.notice]), *cleaner.notices]
        earlier = _earlier_import(draft, origin, version_of(body))
        stem = posixpath.join(IMPORTS, slug(mask(source.stem), "document"))
        path = earlier.path if earlier else draft.free_path(stem)
        if earlier and _is_current(earlier, body, origin, project, force):
            return path, "unchanged", notices
        if earlier:
            _require_replaceable(draft, earlier, body, force)
        title = converted.title.strip()
        described = converted._replace(
            title=title if title and not cleaner.tombstones.holds(title) else source.stem
        )
        draft.write(path, _note(described, body, origin, str(workspace.today()), file))
        return path, "updated" if earlier else "created", notices

    (path, action, notices), plan, change = workspace.write("import-document", build)
    return ImportedDocument(str(workspace.root), path, origin, action, plan.paths, change, notices)


def _checked_source(workspace: Workspace, file: Path) -> Path:
    source = real_path(file)
    if not source.exists():
        raise NotFound(f"There is no file {file}. Check the path.")
    if not source.is_file():
        raise BadInput(f"{file} is not a file. Name the documents themselves.")
    if source.stat().st_size > _LARGEST_SOURCE:
        raise Refused(f"{file} is over the limit of 200 MB for a document. Split it.")
    inside = source.is_relative_to(workspace.root) and source.relative_to(workspace.root).as_posix()
    if inside and workspace.store.counts(inside):
        raise Refused(f"{file} is in the vault and is searched already. An import would double it.")
    return source


def _earlier_import(draft: Draft, origin: str, version: str) -> Note | None:
    """The import of the same file; else of the same text, since documents get moved."""
    paths = (path for path in draft.paths(IMPORTS) if not is_conflict_copy(path))
    notes = [note for note in draft.notes(paths) if note.front.text("version")]
    same_file = (note for note in notes if note.front.text("origin") == origin)
    same_text = (note for note in notes if note.front.text("version") == version)
    return next(same_file, None) or next(same_text, None)


def _is_current(earlier: Note, body: str, origin: str, project: Path, force: bool) -> bool:
    before = earlier.front.text("origin")
    has_moved = before != origin and not (project / os.path.expanduser(before)).exists()
    same_text = earlier.front.text("version") == version_of(body)
    return same_text and not has_moved and not (force and _body_of(earlier) != body)


def _require_replaceable(draft: Draft, earlier: Note, body: str, force: bool) -> None:
    require_changeable(draft, earlier)
    current = _body_of(earlier)
    # `forget` edits an import too, and then it already has what a new one would.
    untouched = (
        version_of(current) == earlier.front.text("version") or current.split() == body.split()
    )
    if not untouched and not force:
        raise Conflict(
            f"{earlier.path} was edited after it was imported, and is left as it is. "
            "Add --force to replace it; `memorykit undo` then brings the edits back."
        )


def _body_of(note: Note) -> str:
    return "\n".join(note.lines[note.front.last :]).strip("\n").rstrip()


def _note(described: Converted, body: str, origin: str, today: str, file: Path) -> bytes:
    facts = {"origin": origin, "imported": today, "version": version_of(body)}
    lines = [*front_matter(described.title, described.date, facts), "", body, ""]
    data = "\n".join(lines).encode("utf-8", "replace")
    if len(data) > MAX_FILE_BYTES:
        raise Refused(f"The text of {file} is over the limit of 10 MB for one note. Split it.")
    return data
