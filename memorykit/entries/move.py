"""Give a heading a new title, or an entry or a file a new place. References follow."""

import posixpath
import stat
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import NamedTuple

from memorykit.entries.category import Category, removal
from memorykit.entries.language import vault_language
from memorykit.entries.refresh import refresh_generated
from memorykit.entries.refs import locate
from memorykit.entries.relink import Followed, Follower, edit_lines
from memorykit.entries.validate import checked_title
from memorykit.errors import BadInput, Conflict, Refused
from memorykit.notes import layout
from memorykit.notes.entries import Entry
from memorykit.notes.headings import HASHES, Heading, fold_anchor
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.tags import TYPE_OF_FILE, TYPES, read_tag, type_named
from memorykit.store.draft import Draft
from memorykit.store.guard import refuse_credentials
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace


@dataclass(frozen=True)
class MoveResult:
    vault: str
    old: str
    ref: str
    #: How many references were rewritten.
    references: int
    changed: list[str]
    change: int | None
    #: Files whose references had to stay as they are.
    skipped: list[Problem]
    dry_run: bool
    diff: str


class _Outcome(NamedTuple):
    old: str
    ref: str
    followed: Followed


def rename(workspace: Workspace, ref: str, title: str, *, dry_run: bool = False) -> MoveResult:
    if (checked := checked_title(title)) != " ".join(title.split()):
        raise BadInput("A title cannot hold a reference or a mark. Use plain words.")
    title = checked
    refuse_credentials(title)
    return _write(workspace, "rename", lambda draft: _retitle(draft, ref, title), dry_run)


def move(workspace: Workspace, ref: str, destination: str, *, dry_run: bool = False) -> MoveResult:
    """Move an entry to a type or a file, or a file to a path or a folder."""
    destination = destination.strip().replace("\\", "/").removeprefix("./")

    def build(draft: Draft) -> _Outcome:
        found = locate(draft, ref)
        if found.entry:
            path = _entry_destination(workspace, draft, destination)
            language = vault_language(draft, workspace.config)
            entry, followed = move_entry(draft, found.entry, path, language)
            return _Outcome(found.ref, entry.ref, followed)
        if found.ref != found.note.path:
            raise Refused(f"{found.ref} is neither an entry nor a file, so move it by hand.")
        return _move_file(draft, found.note, _file_destination(workspace, found.ref, destination))

    return _write(workspace, "move", build, dry_run)


def move_entry(draft: Draft, entry: Entry, path: str, language: str) -> tuple[Entry, Followed]:
    arrived, followed = move_entries(draft, [entry], path, language)
    return arrived[0], followed


def move_entries(
    draft: Draft, entries: Sequence[Entry], path: str, language: str
) -> tuple[list[Entry], Followed]:
    """Move entries of one file to the file `path`. Returns them as they are there.

    Their type becomes that of the category file, else it stays. A title that is taken gets a
    number. The caller refreshes the summaries, and lets usage follow `.refs`.
    """
    first = entries[0]
    if path == first.path:
        raise Refused(f"{first.ref} is in {path} already.")
    type = TYPE_OF_FILE.get(path) or first.type or "K"
    source, was_there = _require_writable(draft, draft.require(first.path)), draft.read(path)
    source, entries = _with_headings_for_bullets(draft, source, entries)
    follower = Follower(draft, [source.path, path])
    named_for_type = map(posixpath.basename, (TYPES[type].path, layout.cold_path(type)))
    if was_there is None and posixpath.basename(path) not in named_for_type:
        draft.write(path, f"# {Note(path, b'').title}\n".encode())
    category = Category(draft, type, language, path)
    target = _require_writable(draft, category.note)
    moved, stayed = _split_headings(source, entries)
    titles = [_put(category, entry, len(own)) for entry, own in zip(entries, moved, strict=True)]
    category.save()

    now = draft.require(path)
    titled = {entry.title: entry for entry in reversed(now.entries)}
    arrived = [titled[title] for title in titles if title in titled]
    came, were_there = _split_headings(now, arrived)
    if [*map(len, came), len(were_there)] != [*map(len, moved), len(target.headings)]:
        draft.write(path, was_there)
        raise Refused(f"{entries[-1].ref} would not read the same in {path}. Is a code fence open?")
    draft.edit(source.path, [removal(source, entry) for entry in entries])
    follower.headings_went(source.path, chain(*moved), path, chain(*came))
    follower.headings_went(source.path, stayed, source.path, draft.require(source.path).headings)
    follower.headings_went(path, target.headings, path, were_there)
    lines = {number for entry in arrived for number in range(entry.line, entry.end_line + 1)}
    follower.lines_came(path, lines, source.path)
    followed = follower.follow()
    return [draft.require(path).section(entry.heading) for entry in arrived], followed


def _with_headings_for_bullets(
    draft: Draft, note: Note, leaving: Sequence[Entry]
) -> tuple[Note, list[Entry]]:
    """The note and the leaving entries, once a bullet right below one of those has a heading.

    An appended bullet is an entry only while it stands below another.
    """
    lines = {entry.line for entry in leaving}
    below = [after for before, after in pairwise(note.entries) if before.line in lines]
    headed = [replace(entry, bullet=None) for entry in below if entry.bullet]
    if not headed:
        return note, list(leaving)
    places = [at for at, entry in enumerate(note.entries) if entry.line in lines]
    draft.edit(note.path, [Edit(e.line, e.end_line, ["", *e.lines]) for e in headed])
    note = draft.require(note.path)
    return note, [note.entries[at] for at in places]


def _put(category: Category, entry: Entry, headings: int) -> str:
    """Add an entry to a category file, and return the title that it got there."""
    slot = category.new_entry(entry.title)
    type = TYPE_OF_FILE.get(category.path) or entry.type or category.type
    leaving = entry.with_title(slot.title, type)
    # At another level it would seem to hold the entries after it, or to be part of the one before.
    line = leaving.heading_line
    line = HASHES.sub("### ", line, count=1) if headings == 1 and HASHES.match(line) else line
    return category.put(replace(slot, heading_line=line, body=leaving.body)).title


def _write(
    workspace: Workspace, action: str, make: Callable[[Draft], _Outcome], dry_run: bool
) -> MoveResult:
    modes: dict[str, int] = {}

    def build(draft: Draft) -> _Outcome:
        outcome = make(draft)
        if outcome.old in draft.listing().files:  # a private file stays private
            modes[outcome.ref] = stat.S_IMODE((workspace.root / outcome.old).stat().st_mode)
        generated = draft.notes([layout.DIGEST, *TYPE_OF_FILE])
        if any(note.summary or note.markers for note in generated):
            refresh_generated(draft, workspace.config)
        return outcome

    outcome, plan, change = workspace.write(action, build, Purpose.UPKEEP, dry_run=dry_run)
    if not dry_run:
        workspace.usage.follow(outcome.followed.refs)
        for path, mode in modes.items():
            (workspace.root / path).chmod(mode)
    return MoveResult(
        vault=str(workspace.root),
        old=outcome.old,
        ref=outcome.ref,
        references=outcome.followed.references,
        changed=plan.paths,
        change=change,
        skipped=outcome.followed.skipped,
        dry_run=dry_run,
        diff=plan.diff() if dry_run else "",
    )


def _retitle(draft: Draft, ref: str, title: str) -> _Outcome:
    note, heading = _heading_named(draft, ref)
    _require_writable(draft, note)
    others = (other for other in note.headings if other != heading)
    if taken := next(
        (other for other in others if fold_anchor(other.title) == fold_anchor(title)), None
    ):
        raise Conflict(f"{note.path}:{taken.line} has that title already. Choose another.")
    follower = Follower(draft, [note.path])
    line = note.lines[heading.line - 1]
    start = hashes.end() if (hashes := HASHES.match(line)) else 0
    start += tag.end if (tag := read_tag(line[start:])) else 0
    renamed = line[:start] + line[start:].replace(heading.title, title, 1)
    entry = next((entry for entry in note.entries if entry.line == heading.line), None)
    if entry and entry.bullet:
        raise Refused(f"{entry.ref} is a bullet. Give it a title with `memorykit revise --title`.")
    if entry and (body := entry.renamed(title).body) != entry.body:
        # The old heading was the fact itself, which moves into the Note.
        draft.edit(note.path, [replace(entry, heading_line=renamed, body=body).edit()])
    else:
        draft.edit(note.path, edit_lines(note, {heading.line: renamed}))
    headings = draft.require(note.path).headings
    new = next((now for now in headings if now.line == heading.line), None)
    if not new or (new.title, new.type, len(headings)) != (title, heading.type, len(note.headings)):
        raise BadInput(f"{title!r} would not be read back as that title. Leave out tags and links.")
    follower.headings_went(note.path, note.headings, note.path, headings)
    return _Outcome(f"{note.path}#{heading.anchor}", f"{note.path}#{new.anchor}", follower.follow())


def _heading_named(draft: Draft, ref: str) -> tuple[Note, Heading]:
    found = locate(draft, ref)
    if found.ref == found.note.path:
        raise BadInput(f"{ref} is a file. `memorykit move` gives a file a new name.")
    # `locate` takes a heading inside an entry for that entry.
    named = found.note.anchors.find(ref.partition("#")[2]).heading
    if heading := named or next((h for h in found.note.headings if h.line == found.line), None):
        return found.note, heading
    raise BadInput(f"{ref} is not a heading. Give a ref such as memory/skills.md#webhook-relay.")


def _move_file(draft: Draft, note: Note, path: str) -> _Outcome:
    if draft.read(path) is not None:
        raise Conflict(f"{path} exists already. Choose another name.")
    follower = Follower(draft, [note.path])
    draft.write(path, _require_writable(draft, note).data)
    draft.write(note.path, None)
    follower.file_went(note.path, path)
    follower.headings_went(note.path, note.headings, path, note.headings)
    follower.lines_came(path, range(1, len(note.lines) + 1), note.path)
    return _Outcome(note.path, path, follower.follow())


def _entry_destination(workspace: Workspace, draft: Draft, destination: str) -> str:
    if letter := type_named(destination.strip("[]【】")):
        return TYPES[letter].path
    if not destination.endswith(".md"):
        raise BadInput(f"{destination!r} is neither a type (P, E, K, B, S) nor a .md file.")
    known = [*draft.links.paths.find("", destination), destination]
    in_memory = layout.MEMORY + destination
    is_ours = in_memory in TYPE_OF_FILE or in_memory.startswith(layout.COLD)
    path = in_memory if is_ours else known[0] if len(known) == 2 else destination
    if layout.log_date(path, workspace.config.files.log_folders):
        raise Refused(f"{path} is a daily log, which holds no entries. Choose another file.")
    return _require_note_path(workspace, path)


def _file_destination(workspace: Workspace, source: str, destination: str) -> str:
    if (workspace.root / source).is_symlink():
        raise Refused(f"{source} is a link, and would become a copy. Move it by hand.")
    if destination.endswith("/") or (workspace.root / destination).is_dir():
        destination = posixpath.normpath(posixpath.join(destination, posixpath.basename(source)))
    return _require_note_path(workspace, destination)


def _require_note_path(workspace: Workspace, path: str) -> str:
    if path.startswith("/") or ".." in path.split("/") or not workspace.store.counts(path):
        raise BadInput(f"{path!r} would be no note of this vault. Give a path such as memory/a.md.")
    return path


def _require_writable(draft: Draft, note: Note) -> Note:
    if obstacle := draft.obstacle(note):
        raise Refused(str(obstacle))
    return note


def _split_headings(
    note: Note, entries: Sequence[Entry]
) -> tuple[list[list[Heading]], list[Heading]]:
    """The headings of `note`: a list for each of the entries, and those outside them."""
    at = {heading.line: heading for heading in note.headings}
    inside = [
        [at.pop(n) for n in range(entry.line, entry.end_line + 1) if n in at] for entry in entries
    ]
    return inside, list(at.values())
