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
from memorykit.entries.refs import locate, locate_entry
from memorykit.entries.tombstones import REFUSAL, Forgotten, Tombstones
from memorykit.errors import BadInput, NotFound, Refused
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


def remember(workspace: Workspace, new: NewEntry, request_id: str | None = None) -> Receipt:
    # Checked here too: an equivalent entry means no plan, and a refusal must still be parsed.
    check_mode(Purpose.RECORD, workspace.config, workspace.root)
    refuse_credentials(new.text)
    return write_entry(
        workspace,
        "remember",
        lambda draft: file_new_entry(draft, workspace.config, workspace.today(), new),
        Request(request_id, new),
    )


def file_new_entry(draft: Draft, config: Config, day: date, new: NewEntry) -> Outcome:
    """File `new`, or add it to the entry that says the same, and end the one that it replaces."""
    if not new.replaces:
        return _file(draft, config, day, new)
    old = locate(draft, new.replaces).entry
    if old is None:
        raise NotFound(
            f"Nothing was saved: {new.replaces} is a line of a note, not an entry. "
            "Save without `replaces`, and correct that line in its file."
        )
    if obstacle := draft.obstacle(draft.require(old.path)):
        raise Refused(str(obstacle))
    if new.inferred:
        raise BadInput("A habit that was only inferred replaces nothing. Leave out one of the two.")
    outcome = _file(draft, config, day, new)
    # Filing may have shifted the old entry, or added this very text to it.
    successor, entries = locate_entry(draft, outcome.ref), draft.require(old.path).entries
    old = next((entry for entry in entries if entry.lines == old.lines), successor)
    superseded = statuses.transition(
        old,
        "superseded",
        reason=None,
        replacement=successor,
        today=day,
        language=vault_language(draft, config),
        link_style=config.link_style,
    )
    draft.edit(old.path, [superseded.edit()])
    return outcome._replace(replaced=superseded.ref)


def _file(draft: Draft, config: Config, day: date, new: NewEntry) -> Outcome:
    """Create the entry. An equivalent one gains only the source, date, evidence and targets."""
    type = require_type(new.type)
    item, parsed = validate.as_item(type, new.text)
    tombstones = Tombstones(draft)
    if new.again:
        tombstones.lift(parsed)
    elif tombstones.holds_said(parsed) or tombstones.holds(new.title or ""):
        raise Forgotten(REFUSAL)
    category = Category(draft, type, vault_language(draft, config, new.text))
    if obstacle := draft.obstacle(category.note):
        raise Refused(str(obstacle))
    references = [link for link in (parsed.destination, *parsed.related) if link]
    written = (item.lines[link.line - 1][link.start : link.end] for link in references)
    related = (*new.related, *(f"→ {link.removeprefix('->').lstrip('→ ')}" for link in written))
    filing = merge.Filing(
        parsed, parsed.day_as(type, day), validate.one_line(new.source), related=related
    )
    domain = new.fields.get("domain") or parsed.facts.get("domain")
    its_file, equivalent = category, merge.restated_entry(category, filing, domain)
    if not equivalent and (cold := draft.note(cold_path(type))) and not draft.obstacle(cold):
        its_file = Category(draft, type, category.language, cold.path)
        equivalent = merge.restated_entry(its_file, filing, domain)
    if equivalent and new.replaces and equivalent.status_on(day) != "active":
        equivalent = None  # an earlier decision holds again, and its entry stays as the record
    facts = {**parsed.facts, **new.fields}
    if equivalent and (equivalent.domain == domain or not equivalent.domain):
        targets = {name: value for name, value in facts.items() if name == "applies_to"}
        unchanged = replace(filing, item=replace(parsed, facts=targets))
        category, entry = its_file, merge.restate(its_file, equivalent, unchanged).entry
        entry = _restated(entry, new, day, category.language)
        outcome = Outcome("equivalent", entry.ref)
    else:
        filing = replace(filing, item=replace(parsed, facts=facts))
        entry = merge.create(
            category, filing, new.title and validate.checked_title(new.title)
        ).entry
        outcome = Outcome("created", entry.ref, tuple(old.ref for old, _ in lookalikes(category)))
        if new.inferred:
            entry = statuses.as_inferred(entry, "candidate", category.language)
    if new.evidence is not None:
        entry = with_evidence(entry, new.evidence, new.task, day, category.language)
    category.put(entry)
    category.save()
    return outcome


def _restated(entry: Entry, new: NewEntry, day: date, language: str) -> Entry:
    """The status of an entry that is stated again: no longer inferred, or back in review."""
    if new.inferred or "status" in new.fields:
        return entry
    if statuses.is_set_aside(entry, day):
        return statuses.as_restated(entry, day, language)
    is_inferred = entry.soft and entry.status != "conflicted"
    return statuses.with_status(entry, "active", language) if is_inferred else entry
