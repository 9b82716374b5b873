"""What each decision of a review does to the notes."""

from dataclasses import dataclass, fields
from datetime import date

from memorykit.entries import statuses, validate
from memorykit.entries.condensed import unchanged_originals
from memorykit.entries.curated import CAPTURED, curated_entries, require_changeable, save_entry
from memorykit.entries.drift import open_warnings
from memorykit.entries.language import vault_language
from memorykit.entries.move import move_entry
from memorykit.entries.proposals import CONTRADICTS, REPLACES, PairVerdict, open_verdicts
from memorykit.entries.receipts import Outcome
from memorykit.entries.refs import locate_entry
from memorykit.entries.relink import Follower
from memorykit.entries.reviewed import REVIEWED, mark_reviewed, pair_fingerprint
from memorykit.entries.revise import Revision, apply_revision
from memorykit.errors import BadInput, Refused, did_you_mean
from memorykit.features.review.merge import merge_into
from memorykit.notes.entries import Entry
from memorykit.notes.labels import WORDING
from memorykit.notes.tags import TYPE_OF_FILE, TYPES, require_type
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

#: Decision → how its receipt names it, what it needs, and what else it may be given.
_RULES: dict[str, tuple[str, tuple[str, ...], tuple[str, ...]]] = {
    "accept": ("accepted", (), ()),
    "reject": ("rejected", (), ()),
    "keep": ("kept", (), ("replacement", "replacement_version")),
    "shorten": ("shortened", ("text",), ()),
    "retag": ("retagged", ("type",), ()),
    "merge": ("merged", ("replacement",), ("replacement_version", "text")),
    "correct": ("corrected", ("text",), ()),
    "supersede": ("superseded", ("replacement",), ("replacement_version",)),
    "archive": ("archived", (), ("reason", "replacement", "replacement_version")),
}
DECISIONS = tuple(_RULES)
_EDITS = ("correct", "shorten", "retag", "merge", "supersede", "archive")
_NEEDS = {"text": "the new text", "type": "the new type", "replacement": "its replacement"}


@dataclass(frozen=True)
class Details:
    text: str | None = None
    type: str | None = None
    replacement: str | None = None
    replacement_version: str | None = None
    reason: str | None = None


def allowed_decisions(entry: Entry, today: date, *, has_proposal: bool) -> tuple[str, ...]:
    """The decisions that make sense for an entry in the queue. The first is the one for yes."""
    if statuses.is_set_aside(entry, today):
        has_expired = entry.expires is not None and entry.expires < today
        return ("reject",) if has_expired else ("accept", "reject")
    if entry.status == "candidate":
        return ("accept", "reject", *_EDITS)
    return ("accept", "reject", "keep", *_EDITS) if has_proposal else ("keep", *_EDITS)


def check_decision(decision: str, details: Details) -> None:
    if decision not in _RULES:
        hint = did_you_mean(decision, DECISIONS) or f" Use one of {', '.join(DECISIONS)}."
        raise BadInput(f"There is no decision {decision!r}.{hint}")
    _, needed, allowed = _RULES[decision]
    for name in (field.name for field in fields(details)):
        if name in needed and not getattr(details, name):
            raise BadInput(f"To {decision} an entry, give {_NEEDS[name]}.")
        if name not in (*needed, *allowed) and getattr(details, name):
            raise BadInput(f"{decision} takes no {name}. Leave it out.")


class Decider:
    """Carries out decisions in a draft. Each takes an entry, and returns the one that results."""

    def __init__(self, workspace: Workspace, draft: Draft, details: Details) -> None:
        self._workspace, self._draft, self._details = workspace, draft, details
        self._config = workspace.config
        self._today = workspace.today()
        self._language = vault_language(draft, workspace.config)

    def decide(self, decision: str, old: Entry) -> Outcome:
        new = locate_entry(self._draft, getattr(self, f"_{decision}")(old).ref)
        mark_reviewed(self._draft, [new])
        return Outcome(_RULES[decision][0], new.ref, was=old.ref)

    def carry_out(self, verdict: PairVerdict, old: Entry) -> Entry:
        """Do what an LLM proposed for `old` and its later entry."""
        new = locate_entry(self._draft, verdict.new.ref, verdict.new.version)
        REVIEWED.add(self._draft, [verdict.answered_hash])
        if verdict.verdict == REPLACES:
            return self._with_status(old, "superseded", None, new)
        if verdict.verdict == CONTRADICTS:
            self._with_status(new, "conflicted")
            return self._with_status(locate_entry(self._draft, old.ref), "conflicted")
        REVIEWED.add(self._draft, [pair_fingerprint(old.text, new.text)])
        return old

    def _proposals_for(self, entry: Entry) -> list[PairVerdict]:
        entries, reviewed = curated_entries(self._draft), REVIEWED.read(self._draft)
        verdicts = open_verdicts(self._workspace, entries, reviewed)
        return [verdict for verdict in verdicts if verdict.old.ref == entry.ref]

    def _accept(self, entry: Entry) -> Entry:
        if proposals := self._proposals_for(entry):
            return self.carry_out(proposals[0], entry)
        self._require_undecided(entry, "accepted")
        originals = [original.ref for original in unchanged_originals(self._draft, entry)]
        accepted = self._with_status(entry, "active")
        if entry.path.startswith(CAPTURED):
            # Its evidence is raw chat, which stays out of git.
            accepted = self._saved(accepted, accepted.with_value("evidence", "", self._language))
            path = TYPES[entry.type or "K"].path
            accepted = move_entry(self._draft, accepted, path, self._language)[0]
        for ref in originals:
            replacement = locate_entry(self._draft, accepted.ref)
            self._with_status(locate_entry(self._draft, ref), "superseded", None, replacement)
        return accepted

    def _reject(self, entry: Entry) -> Entry:
        if proposals := self._proposals_for(entry):
            REVIEWED.add(self._draft, [proposals[0].answered_hash])
            return entry
        self._require_undecided(entry, "rejected")
        if statuses.is_restated(entry):  # it stays as it was set aside, reason and link included
            return self._saved(entry, self._settled(entry))
        return self._with_status(entry, "archived", "asked")

    def _keep(self, entry: Entry) -> Entry:
        if entry.status == "candidate":
            raise Refused(f"{entry.ref} is a candidate. Accept it or reject it.")
        if other := self._replacement():
            if other.ref == entry.ref:
                raise BadInput("To keep two entries, name another one as the replacement.")
            REVIEWED.add(self._draft, [pair_fingerprint(entry.text, other.text)])
            return entry
        REVIEWED.add(self._draft, open_warnings(self._workspace, entry.ref, entry.version))
        REVIEWED.add(self._draft, (verdict.answered_hash for verdict in self._proposals_for(entry)))
        return self._saved(entry, self._settled(entry))

    def _shorten(self, entry: Entry) -> Entry:
        shorter = self._reworded(entry, whole=True)
        if _length(shorter) >= _length(entry):
            raise BadInput("The new text is no shorter. Shorten it, or decide to correct it.")
        # It holds since when it did; a newer date would rank it above its own correction.
        dated = shorter.with_value("date", entry.body.value("date"), self._language)
        return self._saved(shorter, dated)

    def _correct(self, entry: Entry) -> Entry:
        corrected = self._reworded(entry, whole=False)
        return self._saved(corrected, self._settled(corrected))

    def _retag(self, entry: Entry) -> Entry:
        type = require_type(self._details.type or "")
        if type == entry.type:
            raise BadInput(f"{entry.ref} has the type {type} already. Name another.")
        if entry.path in TYPE_OF_FILE and entry.path != TYPES[type].path:
            return move_entry(self._draft, entry, TYPES[type].path, self._language)[0]
        # The tag is part of the anchor in a Markdown or wiki link.
        follower, before = Follower(self._draft, [entry.path]), self._draft.require(entry.path)
        retagged = self._saved(entry, entry.with_title(entry.title, type))
        after = self._draft.require(entry.path)
        follower.headings_went(entry.path, before.headings, entry.path, after.headings)
        follower.follow()
        return retagged

    def _merge(self, entry: Entry) -> Entry:
        other = locate_entry(
            self._draft, self._details.replacement or "", self._details.replacement_version
        )
        if other.ref == entry.ref:
            raise BadInput("An entry cannot be merged into itself. Name another one.")
        if statuses.is_set_aside(other, self._today) or (
            other.status == "candidate" and entry.status != "candidate"
        ):
            status = other.status_on(self._today)
            raise Refused(f"{other.ref} is {status}, and would hide this. Merge the other way.")
        for path in (entry.path, other.path):
            require_changeable(self._draft, path)
        merged = merge_into(self._draft, entry, other, self._today, self._language)
        return self._reworded(merged, whole=True) if self._details.text else merged

    def _supersede(self, entry: Entry) -> Entry:
        return self._with_status(entry, "superseded", None, self._replacement())

    def _archive(self, entry: Entry) -> Entry:
        return self._with_status(entry, "archived", self._details.reason, self._replacement())

    def _replacement(self) -> Entry | None:
        ref, version = self._details.replacement, self._details.replacement_version
        return locate_entry(self._draft, ref, version) if ref else None

    def _with_status(
        self, entry: Entry, status: str, reason: str | None = None, by: Entry | None = None
    ) -> Entry:
        changed = statuses.transition(
            entry,
            status,
            reason=reason,
            replacement=by,
            today=self._today,
            language=self._language,
            link_style=self._config.link_style,
        )
        return self._saved(entry, changed)

    def _settled(self, entry: Entry) -> Entry:
        """The entry with its conflict ended. One that was set aside stays so."""
        if entry.status == "conflicted":
            return statuses.with_status(entry, "active", self._language)
        return statuses.as_restated(entry, None, self._language)

    def _reworded(self, entry: Entry, *, whole: bool) -> Entry:
        """The entry with the new text as all its wording, or only in the fields that it labels."""
        text = self._details.text or ""
        parsed = validate.as_item(entry.type or "K", text)[1]
        rest = entry
        for name in WORDING if whole or not parsed.labelled else ():
            if name not in parsed.wording:
                for old in entry.body.statements(name):
                    rest = rest.with_history(name, old, self._today, self._language)
                rest = rest.with_statements(name, [], self._language)
        rest = self._saved(entry, rest)
        revised = apply_revision(self._draft, self._config, self._today, rest, Revision(text))
        return locate_entry(self._draft, revised.ref)

    def _saved(self, old: Entry, new: Entry) -> Entry:
        save_entry(self._draft, old, new)
        return locate_entry(self._draft, f"{old.path}:{old.line}")

    def _require_undecided(self, entry: Entry, done: str) -> None:
        if entry.status not in ("candidate", "hypothesis") and not statuses.is_restated(entry):
            raise Refused(
                f"{entry.ref} is {entry.status_on(self._today)}, and only a candidate is {done}. "
                "Keep it or archive it."
            )


def _length(entry: Entry) -> int:
    return sum(len(statement.text) for statement in entry.wording) or len(entry.title)
