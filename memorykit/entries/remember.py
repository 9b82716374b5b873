"""File a new entry at once, or point out the one that says the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from memorykit.config import Config
from memorykit.entries import merge, statuses, validate
from memorykit.entries.category import Category
from memorykit.entries.evidence import with_evidence
from memorykit.entries.language import vault_language
from memorykit.entries.lookalikes import lookalikes
from memorykit.entries.receipts import Outcome, Receipt, Request, write_entry
from memorykit.entries.refs import locate_entry
from memorykit.entries.tombstones import REFUSAL, Forgotten, Tombstones
from memorykit.errors import BadInput, Refused
from memorykit.notes.entries import Entry
from memorykit.notes.layout import cold_path
from memorykit.notes.tags import require_type
from memorykit.store.draft import Draft
from memorykit.store.guard import check_mode, refuse_credentials
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace


@dataclass(frozen=True)
class NewEntry:
    """Something to remember."""

    type: str
    text: str
    source: str = ""
    title: str | None = None
    #: Other fields, by name. An equivalent entry takes only `applies_to`.
    fields: Mapping[str, str] = field(default_factory=dict)
    #: References, each written with its arrow, as they would stand in the category file.
    related: tuple[str, ...] = ()
    #: Nobody said it: it stays a candidate until two tasks have given evidence.
    inferred: bool = False
    evidence: str | None = None
    task: str | None = None
    #: File it even though it was forgotten.
    again: bool = False
    #: The ref of an entry to supersede in the same change.
    replaces: str | None = None


def remember(workspace: Workspace, memo: NewEntry, request_id: str | None = None) -> Receipt:
    # Checked here too: an equivalent entry means no plan, and a refusal must still be said.
    check_mode(Purpose.RECORD, workspace.config, workspace.root)
    refuse_credentials(memo.text)
    return write_entry(
        workspace,
        "remember",
        lambda draft: file_new_entry(draft, workspace.config, workspace.today(), memo),
        Request(request_id, memo),
    )


def file_new_entry(draft: Draft, config: Config, day: date, memo: NewEntry) -> Outcome:
    """File `memo`, or add it to the entry that says the same, and end the one that it replaces."""
    if not memo.replaces:
        return _file(draft, config, day, memo)
    old = locate_entry(draft, memo.replaces)
    if obstacle := draft.obstacle(draft.require(old.path)):
        raise Refused(str(obstacle))
    if memo.inferred:
        raise BadInput("A habit that was only inferred replaces nothing. Leave out one of the two.")
    outcome = _file(draft, config, day, memo)
    # Filing may have shifted the old entry, or added this very text to it.
    new, entries = locate_entry(draft, outcome.ref), draft.require(old.path).entries
    old = next((entry for entry in entries if entry.lines == old.lines), new)
    superseded = statuses.transition(
        old,
        "superseded",
        reason=None,
        replacement=new,
        today=day,
        language=vault_language(draft, config),
        link_style=config.link_style,
    )
    draft.edit(old.path, [superseded.edit()])
    return outcome._replace(replaced=superseded.ref)


def _file(draft: Draft, config: Config, day: date, memo: NewEntry) -> Outcome:
    """An equivalent entry gains the source, date, evidence and targets, and no other field."""
    type = require_type(memo.type)
    item, said = validate.as_item(type, memo.text)
    tombstones = Tombstones(draft)
    if memo.again:
        tombstones.lift(said)
    elif tombstones.holds_said(said) or tombstones.holds(memo.title or ""):
        raise Forgotten(REFUSAL)
    category = Category(draft, type, vault_language(draft, config, memo.text))
    if obstacle := draft.obstacle(category.note):
        raise Refused(str(obstacle))
    references = [one for one in (said.destination, *said.related) if one]
    written = (item.lines[one.line - 1][one.start : one.end] for one in references)
    related = (*memo.related, *(f"→ {one.removeprefix('->').lstrip('→ ')}" for one in written))
    filing = merge.Filing(said, day, validate.one_line(memo.source), related=related)
    domain = memo.fields.get("domain") or said.facts.get("domain")
    holder, equivalent = category, merge.restated_entry(category, filing, domain)
    if not equivalent and (cold := draft.note(cold_path(type))) and not draft.obstacle(cold):
        holder = Category(draft, type, category.language, cold.path)
        equivalent = merge.restated_entry(holder, filing, domain)
    if equivalent and memo.replaces and equivalent.status_on(day) != "active":
        equivalent = None  # an earlier decision holds again, and its entry stays as the record
    facts = {**said.facts, **memo.fields}
    if equivalent and (equivalent.domain == domain or not equivalent.domain):
        targets = {name: value for name, value in facts.items() if name == "applies_to"}
        unchanged = replace(filing, said=replace(said, facts=targets))
        category, entry = holder, merge.restate(holder, equivalent, unchanged).entry
        entry = _said_again(entry, memo, day, category.language)
        outcome = Outcome("equivalent", entry.ref)
    else:
        new = replace(filing, said=replace(said, facts=facts))
        entry = merge.create(category, new, memo.title and validate.checked_title(memo.title)).entry
        outcome = Outcome("created", entry.ref, tuple(old.ref for old, _ in lookalikes(category)))
        if memo.inferred:
            entry = statuses.as_inferred(entry, "candidate", category.language)
    if memo.evidence is not None:
        entry = with_evidence(entry, memo.evidence, memo.task, day, category.language)
    category.put(entry)
    category.save()
    return outcome


def _said_again(entry: Entry, memo: NewEntry, day: date, language: str) -> Entry:
    """To state a habit ends the doubt about it. Anything set aside goes back to review."""
    if memo.inferred or "status" in memo.fields:
        return entry
    if statuses.is_set_aside(entry, day):
        return statuses.as_restated(entry, day, language)
    is_inferred = entry.soft and entry.status != "conflicted"
    return statuses.with_status(entry, "active", language) if is_inferred else entry
