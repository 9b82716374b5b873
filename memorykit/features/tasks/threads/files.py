"""Find, make and change threads' files, in a draft."""

import re
from collections.abc import Iterable

from memorykit.errors import NotFound, Refused, did_you_mean
from memorykit.notes.file_names import slug
from memorykit.notes.layout import THREADS
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.references import references_in, write_reference
from memorykit.notes.tags import read_tag
from memorykit.notes.threads import (
    LABELS,
    OPEN,
    STATUSES,
    event_text,
    is_thread,
    read_thread,
    thread_form,
    thread_id,
)
from memorykit.store.draft import Draft


def find(draft: Draft, id: str) -> Note | None:
    """The thread with this id or path, or the only one with this title."""
    wanted = _id_in(id.strip())
    if wanted and slug(wanted, "") == wanted:
        path = f"{THREADS}{wanted}.md"
        if is_thread(path) and (note := draft.note(path)):
            return note
    paths = list(filter(is_thread, draft.paths(THREADS)))
    named = [path for path in paths if thread_id(path).casefold() == wanted.casefold()]
    found = list(draft.notes(named)) or [
        note
        for note in draft.notes(paths)
        if thread_form(note).title.casefold() == id.strip().casefold() != ""
    ]
    return found[0] if len(found) == 1 else None


def require(draft: Draft, id: str) -> Note:
    if note := find(draft, id):
        return note
    hint = did_you_mean(id, map(thread_id, filter(is_thread, draft.paths(THREADS))))
    raise NotFound(f"There is no thread {id!r}.{hint or ' `memorykit thread status` lists them.'}")


def free_path(draft: Draft, title: str) -> str:
    return draft.free_path(THREADS + slug(title, "thread"))


def new_thread(title: str, goal: str, time: str, language: str) -> bytes:
    if read_tag(title):  # such a heading would make the whole file an entry
        title = f"{'任务：' if language == 'zh' else 'Thread: '}{title}"
    fields = {"goal": goal, "status": STATUSES.word(OPEN, language), "created": time}
    lines = [f"# {title}", ""]
    for name, value in fields.items():
        lines += LABELS.field(name, value, language) if value else []
    lines += ["", f"## {LABELS.word('steps', language)}", ""]
    return "\n".join(lines).encode()


def edit(draft: Draft, path: str, edits: Iterable[Edit]) -> None:
    """Like `draft.edit`, but it parses no Markdown, so a step in a long thread stays cheap."""
    note = draft.require(path)
    if note.text.doubt:
        raise Refused(str(note.unwritable))
    draft.write(path, note.text.edited(edits))


def log(draft: Draft, path: str, text: str) -> None:
    edit(draft, path, [thread_form(draft.require(path)).adding("steps", text)])


def set_status(draft: Draft, path: str, status: str, why: str, time: str, by: str | None) -> None:
    thread, form = read_thread(draft.require(path)), thread_form(draft.require(path))
    if thread.status != status or why not in ("", thread.reason):
        word = STATUSES.word(status, form.language)
        edit(draft, path, form.setting("status", f"{word} — {why}" if why else word))
        if thread.reason and not any(thread.reason in step.text for step in form.section("steps")):
            # Written by hand, so the log does not have it yet.
            log(draft, path, event_text(thread.status, thread.reason, time, None, form.language))
        log(draft, path, event_text(status, why, time, by, form.language))


def add_link(draft: Draft, path: str, kind: str, other_id: str, style: str) -> None:
    """Link two threads. `kind` is parent, depends_on or related; a thread has one parent."""
    other, this_id = require(draft, other_id), thread_id(path)
    if other.path == path:
        raise Refused(f"{this_id} cannot be linked to itself. Name another thread.")
    if thread_id(other.path) in _links(draft.require(path), kind):
        return
    if kind != "related" and this_id in _reachable(draft, other, kind):
        relation = "is part of" if kind == "parent" else "depends on"
        raise Refused(
            f"{other_id} {relation} {this_id}, so this would be a circle. Unlink it first."
        )
    form = thread_form(draft.require(path))
    kept = [] if kind == "parent" else form.values(kind)
    kept = [
        value if references_in([value]) else _as_references(draft, path, value, style)
        for value in kept
    ]
    value = ", ".join([*kept, write_reference(path, other.path, style=style)])
    edit(draft, path, form.setting(kind, value))


def remove_link(draft: Draft, path: str, kind: str, other_id: str) -> None:
    other = find(draft, other_id)
    unwanted = thread_id(other.path) if other else other_id
    _drop_link(draft, path, kind, unwanted)
    if other and kind == "related":
        _drop_link(draft, other.path, kind, thread_id(path))


def _drop_link(draft: Draft, path: str, kind: str, unwanted: str) -> None:
    """Take one link out of a field. The rest may be a remark or another link, and stays."""
    note = draft.require(path)
    if unwanted in _links(note, kind):
        form = thread_form(note)
        kept = (
            _without(line, unwanted) for value in form.values(kind) for line in value.split("\n")
        )
        edit(draft, path, form.setting(kind, ", ".join(filter(None, kept))))


def _without(line: str, id: str) -> str:
    if not (references := references_in([line])):
        return ", ".join(name for name in _names(line) if _id_in(name) != id)
    for reference in reversed(
        [reference for reference in references if _id_in(reference.path) == id]
    ):
        line = line[: reference.start] + line[reference.end :].lstrip(" ,，、")
    return line.strip(" ,，、").removeprefix("- ").rstrip("-")


def _as_references(draft: Draft, source: str, value: str, style: str) -> str:
    """`value` with its bare ids as references, since a bare id is not read beside a reference."""
    found = ((name, find(draft, name.strip("`"))) for name in _names(value))
    return ", ".join(
        write_reference(source, thread.path, style=style) if thread else name
        for name, thread in found
    )


def _names(value: str) -> list[str]:
    return list(filter(None, (name.strip(" -") for name in re.split(r"[,，、\n]", value))))


def _id_in(name: str) -> str:
    return name.strip("`").rpartition("threads/")[2].removesuffix(".md")


def _links(note: Note, kind: str) -> tuple[str, ...]:
    thread = read_thread(note)
    if kind == "parent":
        return (thread.parent,) if thread.parent else ()
    return thread.depends_on if kind == "depends_on" else thread.related


def _reachable(draft: Draft, start: Note, kind: str) -> set[str]:
    reached, to_visit = set[str](), [start]
    while to_visit:
        for id in set(_links(to_visit.pop(), kind)) - reached:
            reached.add(id)
            to_visit += filter(None, [find(draft, id)])
    return reached
