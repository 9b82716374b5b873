"""Change an entry that exists. What is not mentioned stays; old wording goes to History."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from memorykit.config import Config
from memorykit.entries import validate
from memorykit.entries.add_item import checked_text
from memorykit.entries.category import Category
from memorykit.entries.edit_text import removed_wording, with_lines, with_text
from memorykit.entries.language import vault_language
from memorykit.entries.read_edit import TextEdit, read_edit
from memorykit.entries.receipts import Outcome, Receipt, Request, write_entry
from memorykit.entries.refs import locate_entry
from memorykit.entries.replace import with_current_title
from memorykit.entries.statuses import UNDECIDED
from memorykit.entries.tombstones import REFUSAL, Forgotten, Tombstones
from memorykit.errors import BadInput, Conflict, Refused
from memorykit.notes.body import Statement
from memorykit.notes.entries import Entry
from memorykit.notes.headings import fold_anchor
from memorykit.notes.parsed_item import title_for_wording
from memorykit.notes.written_dates import leading_date
from memorykit.store.draft import Draft
from memorykit.store.guard import refuse_credentials
from memorykit.text.secrets import is_masked, mask
from memorykit.workspace.workspace import Workspace


@dataclass(frozen=True)
class Revision:
    #: Replaces the entry's unlabelled text, and the fields that it labels.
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
    written = "\n".join(old.lines)
    if any(map(is_masked, filter(None, given_texts))) and mask(written) != written:
        raise Refused(
            "Nothing was written: the text would replace a secret with its mask. "
            f"Leave that part out, or edit {old.path} by hand."
        )
    language = vault_language(draft, config)
    category = Category(draft, old.type or "K", language, old.path)
    if obstacle := draft.obstacle(category.note):
        raise Refused(str(obstacle))
    entry = _reworded(category, old, revision, day)
    for name, value in revision.fields.items():
        entry = entry.with_value(name, value, language)
    if entry.lines == old.lines:
        return Outcome("unchanged", old.ref)
    if revision.source:
        entry = entry.with_listed("source", validate.one_line(revision.source), language)
    entry = category.put(_dated(old, entry, day, language))
    category.save()
    category.update_references()
    return Outcome("revised", entry.ref, was=old.ref)


def _dated(old: Entry, entry: Entry, day: date, language: str) -> Entry:
    """The entry dated `day`. An event keeps its date, unless its text now starts with another."""
    if entry.type == "E" and entry.body.value("date"):
        named = leading_date(entry.text, entry.date)
        if named is None or named == leading_date(old.text, old.date):
            return entry
        return entry.with_fact("date", named.isoformat(), day, language)
    return entry.with_fact("date", day.isoformat(), day, language)


def _reworded(category: Category, old: Entry, revision: Revision, day: date) -> Entry:
    """The entry with the revision's text, Problem, Solution and title."""
    language, entry = category.language, old.spelled_out()
    edit = read_edit(old, revision.text) if revision.text is not None else TextEdit({})
    entry = _with_bookkeeping(entry, edit, language)
    wording, title = dict(edit.wording), edit.title
    if old.title_field and old.title_field not in wording and title not in (None, old.title):
        wording[old.title_field], title = Statement((title or "",)), None  # the heading is the fact
    for name, text in (("problem", revision.problem), ("solution", revision.solution)):
        if text is not None:
            wording[name] = Statement.of(checked_text(text))
    replaced = [] if old.wording or old.body.text or not wording else [Statement((old.title,))]
    for name, new in wording.items():
        if name == "note" and edit.is_verbatim:
            entry, removed = with_lines(old, new)
        elif name == "note":
            entry, removed = with_text(entry, new, day, language, is_whole=edit.is_whole)
        else:
            removed = removed_wording(entry.body.statements(name), new)
            entry = entry.with_statements(name, [new], language)
        for statement in reversed(removed):
            entry = entry.with_history(name, statement, day, language)
        replaced += removed
    if edit.ends_the_note:
        for statement in entry.body.statements("note"):
            entry = entry.with_history("note", statement, day, language)
            replaced.append(statement)
        entry = entry.with_statements("note", [], language)
    title = title if revision.title is None else validate.checked_title(revision.title)
    if title in (None, old.title, old.heading.title):
        return with_current_title(category, old, entry, replaced, title_for_wording(wording), day)
    return _retitled(category, old, entry, validate.checked_title(title or ""), day)


def _with_bookkeeping(entry: Entry, edit: TextEdit, language: str) -> Entry:
    """The entry with the fields and references that the new text brought along."""
    for name, value in edit.facts.items():
        if name != "status" or entry.status not in UNDECIDED:
            entry = entry.with_value(name, value, language)
    for reference in edit.related:
        entry = entry.with_listed("related", reference, language)
    return entry


def _retitled(category: Category, old: Entry, entry: Entry, title: str, day: date) -> Entry:
    is_another = fold_anchor(title) != fold_anchor(old.heading.title)
    if is_another and category.note.anchors.is_taken(title):
        raise Conflict(f"{entry.path} already has a heading {title!r}. Choose another title.")
    if is_another:
        entry = entry.with_history("title", Statement((old.heading.title,)), day, category.language)
    return entry.compacted().renamed(title) if old.title_field else entry.with_title(title)
