"""Change an entry that exists. What is not mentioned stays; old wording goes to History."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from memorykit.config import Config
from memorykit.entries import validate
from memorykit.entries.add_item import checked_text
from memorykit.entries.category import Category
from memorykit.entries.language import vault_language
from memorykit.entries.receipts import Outcome, Receipt, Request, write_entry
from memorykit.entries.refs import locate_entry
from memorykit.entries.replace import renew_title, replace_field
from memorykit.entries.statuses import UNDECIDED
from memorykit.entries.tombstones import REFUSAL, Forgotten, Tombstones
from memorykit.errors import BadInput, Conflict, Refused
from memorykit.notes.body import Statement
from memorykit.notes.entries import Entry
from memorykit.notes.headings import fold_anchor
from memorykit.notes.references import write_reference
from memorykit.store.draft import Draft
from memorykit.store.guard import refuse_credentials
from memorykit.text.secrets import find_credentials, is_masked
from memorykit.workspace.workspace import Workspace


@dataclass(frozen=True)
class Revision:
    #: Replaces the Note, or the fields that it labels.
    text: str | None = None
    title: str | None = None
    problem: str | None = None
    solution: str | None = None
    #: Bookkeeping fields, by name. An empty text removes one.
    fields: Mapping[str, str] = field(default_factory=dict)
    source: str | None = None


def revise(
    workspace: Workspace,
    ref: str,
    revision: Revision,
    version: str | None = None,
    request_id: str | None = None,
) -> Receipt:
    if revision == Revision():
        raise BadInput("There is nothing to revise. Give a new text, title or field.")
    for text in (revision.text, revision.title, revision.problem, revision.solution):
        refuse_credentials(text or "")

    def build(draft: Draft) -> Outcome:
        entry = locate_entry(draft, ref, version)
        return apply_revision(draft, workspace.config, workspace.today(), entry, revision)

    return write_entry(workspace, "revise", build, Request(request_id, (ref, revision)))


def apply_revision(
    draft: Draft, config: Config, day: date, old: Entry, revision: Revision
) -> Outcome:
    given_texts = (revision.text, revision.title, revision.problem, revision.solution)
    if any(map(Tombstones(draft).quoted_in, filter(None, given_texts))):
        raise Forgotten(REFUSAL)
    if any(map(is_masked, filter(None, given_texts))) and find_credentials("\n".join(old.lines)):
        raise Refused(
            "Nothing was written: the text would replace a credential with its mask. "
            f"Leave that part out, or edit {old.path} by hand."
        )
    language = vault_language(draft, config)
    category = Category(draft, old.type or "K", language, old.path)
    if obstacle := draft.obstacle(category.note):
        raise Refused(str(obstacle))
    entry = _reworded(category, old, revision, day)
    if revision.title is not None:
        entry = _retitled(category, entry, validate.checked_title(revision.title), day)
    for name, value in revision.fields.items():
        entry = entry.with_value(name, value, language)
    if entry == old:
        return Outcome("unchanged", old.ref)
    if revision.source:
        entry = entry.with_listed("source", validate.one_line(revision.source), language)
    category.put(_dated(entry, day, language))
    category.save()
    category.update_references()
    return Outcome("revised", entry.ref, was=old.ref)


def _dated(entry: Entry, day: date, language: str) -> Entry:
    """An event keeps the day on which it happened."""
    if entry.type == "E" and entry.body.value("date"):
        return entry
    return entry.with_fact("date", day.isoformat(), day, language)


def _reworded(category: Category, entry: Entry, revision: Revision, day: date) -> Entry:
    language, wording, title = category.language, dict[str, Statement](), ""
    if revision.text is not None:
        _, said = validate.as_item(category.type, revision.text)
        wording, title = dict(said.wording), said.title
        if said.labelled and wording.get("note") == Statement((entry.title,)):
            del wording["note"]
        for name, value in said.facts.items():
            if name != "status" or entry.status not in UNDECIDED:
                entry = entry.with_value(name, value, language)
        for one in filter(None, (said.destination, *said.related)):
            entry = entry.with_listed(
                "related", write_reference("", one.path, one.anchor), language
            )
    for name, text in (("problem", revision.problem), ("solution", revision.solution)):
        if text is not None:
            wording[name] = Statement.of(checked_text(text))
    replaced: list[Statement] = []
    for name, new in wording.items():
        if name == "note":
            entry = _with_prose_as_note(entry, language)
        old = entry.body.statements(name)
        if [statement.lines for statement in old] != [new.lines]:
            replaced += old if entry.wording else [Statement((entry.title,))]
            entry = replace_field(entry, name, new, day, language)
    if replaced and revision.title is None:
        entry = renew_title(entry, replaced, title, category.free_title, day, language)
    return entry


def _with_prose_as_note(entry: Entry, language: str) -> Entry:
    """In an entry with no Note, the owner's paragraphs are what a new text replaces."""
    prose = [part for part in entry.body.parts if part.is_prose and part.lines[0][:4] != "- **"]
    if entry.body.statements("note") or not prose:
        return entry
    for part in prose:
        entry = replace(entry, body=entry.body.without(part))
    return entry.with_statements("note", [s for part in prose for s in part.statements], language)


def _retitled(category: Category, entry: Entry, title: str, day: date) -> Entry:
    if fold_anchor(title) == fold_anchor(entry.title):
        return entry.with_title(title) if title != entry.title else entry
    if category.note.anchors.is_taken(title):
        raise Conflict(f"{entry.path} already has a heading {title!r}. Choose another title.")
    former = Statement((entry.title,))
    return entry.with_history("title", former, day, category.language).with_title(title)
