"""One memory, with all that tells why to trust it: sources, evidence, past wording and use."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from memorykit.entries.drift import open_warnings
from memorykit.entries.refs import Location, locate, locate_entry
from memorykit.entries.successors import find_successors
from memorykit.errors import NotFound
from memorykit.features.browse.listing import Row, as_row
from memorykit.notes.entries import Entry
from memorykit.notes.labels import FORMER_TITLE, WORDING, read_label, write_label
from memorykit.notes.marks import without_mark
from memorykit.search import Hit
from memorykit.search.heat import Heat, measure
from memorykit.store.draft import Draft
from memorykit.text.secrets import is_masked, mask
from memorykit.workspace.scopes import Scope
from memorykit.workspace.workspace import Workspace

MONTHS = 12
_MOST_NEIGHBOURS = 40
_MOST_CHARACTERS = 100_000
_TITLE_LABELS = tuple(f"{label}: " for label in FORMER_TITLE.values())


@dataclass(frozen=True)
class Rewording:
    date: date | None
    field: str
    before: str
    after: str


@dataclass(frozen=True)
class MemoryDetail:
    ref: str
    scope: str
    #: What a ref in the same vault starts with.
    prefix: str
    writable: bool
    path: str
    line: int
    title: str
    type: str | None
    date: date | None
    #: Markdown. Of an entry, only what is in no field.
    text: str
    is_cut: bool
    version: str
    file_version: str
    #: It is a passage of a daily log, shown just as it is written, so it can be reworded.
    is_correctable: bool
    #: What it refers to, and what refers to it, by name: a file that is no entry comes once.
    neighbours: dict[str, Row]
    backlinks: list[Row]
    #: By month, oldest first.
    recalls: dict[str, int]
    # The rest only an entry has.
    status: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    #: What a new text replaces.
    wording: str = ""
    applies_to: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    history: list[Rewording] = field(default_factory=list)
    heat: Heat | None = None
    #: What it names that has moved or gone from the project's code.
    drift: list[str] = field(default_factory=list)
    #: Later entries that may have replaced it.
    successors: list[Row] = field(default_factory=list)


def locate_beside(draft: Draft, ref: str, written_in: str | None) -> Location:
    """With `written_in`, `ref` is read as it would be if it stood in that file."""
    if written_in is not None:
        path, _, anchor = ref.partition("#")
        target = draft.links.find(written_in, path, anchor)
        if target.flaw or not target.path:
            raise NotFound(target.flaw or f"There is no file {path}.")
        ref = f"{target.path}:{target.line}" if anchor else target.path
    return locate(draft, ref)


def describe(scope: Scope, found: Location) -> MemoryDetail:
    workspace = scope.workspace
    described = _as_passage(scope, found)
    if (entry := found.entry) is None:
        return described
    parts = entry.body.parts
    successors = find_successors(workspace, [entry.ref]).get(entry.ref, [])
    named = (part.field for part in parts if part.field and part.field != "history")
    return replace(
        described,
        title=mask(entry.title),
        type=entry.type,
        date=entry.date or described.date,
        text=mask("\n".join(line for part in parts if not part.field for line in part.lines)),
        status=entry.status_on(workspace.today()),
        fields={name: mask(entry.body.value(name)) for name in named},
        wording=mask(_replaceable(entry.spelled_out())),
        applies_to=list(map(mask, entry.applies_to)),
        evidence=[mask(statement.text) for statement in entry.body.statements("evidence")],
        history=list(_rewordings(entry)),
        heat=measure(entry, workspace.usage, workspace.today()),
        drift=list(open_warnings(workspace, entry.ref, entry.version).values()),
        successors=[as_row(scope, hit) for hit in successors],
    )


def wordings(workspace: Workspace, refs: Iterable[str]) -> dict[str, str]:
    """What each entry says, in the form that a correction takes. Its Context is no part of it."""
    draft, said = workspace.draft(), {}
    for ref in refs:
        entry = locate_entry(draft, ref).spelled_out()
        labelled = {name: entry.body.value(name) for name in WORDING if name != "note"}
        fields = [f"- {write_label(name, 'en')}{text}" for name, text in labelled.items() if text]
        own = entry.body.value("note") if fields else _replaceable(entry)
        said[ref] = mask("\n".join([own or entry.title, *fields]))
    return said


def _replaceable(entry: Entry) -> str:
    """The Note, else the owner's prose. Code, tables and unknown fields stay, and would double."""
    parts = (part for part in entry.body.parts if part.is_prose or not "".join(part.lines).strip())
    prose = "\n".join(line for part in parts if part.lines[0][:4] != "- **" for line in part.lines)
    return entry.body.value("note") or re.sub(r"\n{3,}", "\n\n", prose).strip()


def _as_passage(scope: Scope, found: Location) -> MemoryDetail:
    workspace, note = scope.workspace, found.note
    opened = "<private>" if found.line in note.private_lines else ""
    text = mask(opened + without_mark(found.text))
    heading = next((above for above in reversed(note.headings) if above.line <= found.line), None)
    item = next((item for item in note.items if item.line == found.line), None)
    monthly = workspace.usage.monthly(found.ref)

    def rows(hits: list[Hit]) -> list[Row]:
        others = {hit.ref: hit for hit in hits if hit.ref != found.ref}
        return [as_row(scope, hit) for hit in list(others.values())[:_MOST_NEIGHBOURS]]

    backlinks = rows(workspace.index.backlinks(found.ref))
    around = [*rows(workspace.index.links(found.ref)), *backlinks]
    return MemoryDetail(
        ref=scope.prefix + found.ref,
        scope=scope.name,
        prefix=scope.prefix,
        writable=not scope.is_source,
        path=note.path,
        line=found.line,
        title=mask(heading.title if heading else note.title),
        type=item.type if item else None,
        date=note.date,
        text=text[:_MOST_CHARACTERS],
        is_cut=len(text) > _MOST_CHARACTERS,
        version=found.version,
        file_version=note.version,
        is_correctable=bool(note.log_date) and found.ref != note.path and not is_masked(text),
        neighbours={_name(row.hit): row for row in around},
        backlinks=backlinks,
        recalls={month: monthly.get(month, 0) for month in _months_until(workspace.today())},
    )


def _name(hit: Hit) -> str:
    return hit.title if hit.kind == "entry" else hit.path.rpartition("/")[2]


def _rewordings(entry: Entry) -> Iterator[Rewording]:
    """History holds only old wording, newest first: each gave way to the one before it."""
    body = entry.spelled_out().body
    later = {name: body.value(name) for name in WORDING} | {"title": entry.title}
    for statement in entry.body.statements("history"):
        text = statement.text
        if text.startswith(_TITLE_LABELS):
            name, before = "title", text.partition(": ")[2]
        elif label := read_label(text):
            name, before = label.field, text[label.end :]
        else:
            name, before = "note", text
        after = later.get(name) or entry.body.value(name)
        yield Rewording(statement.date, name, mask(before), mask(after))
        later[name] = before


def _months_until(today: date) -> list[str]:
    last = today.year * 12 + today.month - 1
    return [f"{n // 12}-{n % 12 + 1:02}" for n in range(last - MONTHS + 1, last + 1)]
