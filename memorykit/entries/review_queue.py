"""Which entries wait for review, since when, and whether any needs a decision. Loads no model."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from memorykit.entries import statuses
from memorykit.entries.curated import curated_entries, curated_stamp
from memorykit.entries.drift import drift_ledger, ledger_key
from memorykit.entries.proposals import BOTH_HOLD, PairVerdict, open_verdicts, verdicts_ledger
from memorykit.entries.reviewed import REVIEWED, fingerprint
from memorykit.errors import MemorykitError
from memorykit.home.ledger import Ledger
from memorykit.notes.entries import Entry, cached_per_entry
from memorykit.notes.lines import version_of
from memorykit.workspace.workspace import Workspace

DUE_ENTRIES, DUE_CHARACTERS, DUE_DAYS = 5, 1200, 7

#: A notice is on the way to a prompt, and can be worked out again.
_WAIT_SECONDS = 0.2
#: The reasons to wait that leave a question open, each as the notice words it.
_QUESTIONS = {
    "conflicted": "conflicted",
    "drifted": "out of step with the code",
    "proposed": "questioned by the LLM",
    "candidate": "not yet accepted",
    "restated": "retired but said again",
}
_WHY_DUE = {
    "many": "",
    "long": f", one of {DUE_CHARACTERS:,} characters or more",
    "old": f", one for {DUE_DAYS} days or more",
    "started": ", from a review that was started",
}


@dataclass(frozen=True)
class Due:
    waiting: int
    due: bool
    #: many, long, old, started; else undecided, if an entry needs a decision.
    reason: str | None
    #: One line; empty unless a review is due.
    notice: str
    #: Those of the waiting entries that need a decision. The others are only new or changed.
    undecided: int = 0


class PendingEntry(NamedTuple):
    entry: Entry
    #: changed, candidate, conflicted, restated, drifted or proposed.
    reasons: tuple[str, ...]
    since: date
    drift: tuple[str, ...]
    verdict: PairVerdict | None


class Survey(NamedTuple):
    entries: list[Entry]
    waiting: list[PendingEntry]
    due: Due


def review_notice(workspace: Workspace, readonly: bool = False) -> str:
    """The line that is shown unasked, if something needs a decision. It never raises."""
    with suppress(MemorykitError, OSError):
        if workspace.config.controls.mode in ("on", "paused"):
            due = current_due(workspace, readonly)
            return due.notice if due.undecided else ""
    return ""


def update_queue(workspace: Workspace, written: Entry) -> None:
    """After a write: record since when the entry waits, or that it no longer does."""
    name = _ref_hash(written)
    with suppress(MemorykitError, OSError):
        waits = _pending(workspace, [written], {})
        with _state(workspace).update(_WAIT_SECONDS) as state:
            if waits:
                state.setdefault("since", {}).setdefault(name, workspace.today().isoformat())
            else:
                state.get("since", {}).pop(name, None)
                state["tail"] = [other for other in state.get("tail", ()) if other != name]


def current_due(workspace: Workspace, readonly: bool = False) -> Due:
    """Whether a review is due. Reads no note unless one has changed since the last survey."""
    summary = _summary(workspace).read()
    if summary.get("stamp") == _stamp(workspace):
        return _due(workspace, summary)
    return survey(workspace, readonly=readonly).due


def survey(workspace: Workspace, *, readonly: bool = False, start: bool = False) -> Survey:
    """Read the whole queue. With `start`, a due review stays due until all of it is decided."""
    stamp, state = _stamp(workspace), _state(workspace).read()
    entries = curated_entries(workspace.draft())
    waiting = _pending(workspace, entries, state.get("since", {}))
    since = {_ref_hash(pending.entry): pending.since.isoformat() for pending in waiting}
    tail = [name for name in state.get("tail", ()) if name in since]
    summary = {
        "stamp": stamp,
        "waiting": len(waiting),
        "questions": Counter(filter(None, map(_open_question, waiting))),
        "long": any(_is_long(pending.entry) for pending in waiting),
        "since": min(since.values(), default=None),
        "started": bool(tail),
    }
    due = _due(workspace, summary)
    if start and due.reason in _WHY_DUE and not tail:
        tail, summary["started"] = list(since), True
    if not readonly:
        with suppress(MemorykitError, OSError):
            _store(_state(workspace), {"since": since, "tail": tail}, state)
            _store(_summary(workspace), summary, _summary(workspace).read())
    return Survey(entries, waiting, due)


def _pending(
    workspace: Workspace, entries: list[Entry], since: Mapping[str, str]
) -> list[PendingEntry]:
    today, reviewed = workspace.today(), REVIEWED.read(workspace.draft())
    warnings = drift_ledger(workspace).read()
    # An entry shows one proposal at a time, the weightiest.
    verdicts = {v.old.ref: v for v in reversed(open_verdicts(workspace, entries, reviewed))}
    waiting = []
    for entry in entries:
        found = warnings.get(ledger_key(entry.ref, entry.version)) if warnings else None
        drift = tuple(found[name] for name in found if name not in reviewed) if found else ()
        verdict = verdicts.get(entry.ref) if verdicts else None
        own = _own_reason(entry, reviewed, today)
        reasons = (own, "drifted" if drift else None, "proposed" if verdict else None)
        if named := tuple(filter(None, reasons)):
            day = since.get(_ref_hash(entry))
            first_day = date.fromisoformat(day) if day else today
            waiting.append(PendingEntry(entry, named, first_day, drift, verdict))
    return waiting


def _own_reason(entry: Entry, reviewed: set[str], today: date) -> str | None:
    """Why the entry waits, going by its own status and wording."""
    status = entry.status_on(today)
    if status in statuses.UNDECIDED:
        return status
    if status != "active":
        return "restated" if statuses.is_restated(entry) else None
    return None if reviewed and fingerprint(entry) in reviewed else "changed"


def _open_question(pending: PendingEntry) -> str | None:
    """An inferred habit waits for evidence, and a pair that both hold does no harm by waiting."""
    reasons = _QUESTIONS.keys() & pending.reasons
    if not reasons:
        return None
    if "candidate" in reasons and pending.entry.soft:
        reasons.discard("candidate")
    if pending.verdict and pending.verdict.verdict == BOTH_HOLD:
        reasons.discard("proposed")
    return next((reason for reason in _QUESTIONS if reason in reasons), None)


@cached_per_entry
def _is_long(entry: Entry) -> bool:
    """An entry's lines are never shorter than its text, and much cheaper to measure."""
    return len("\n".join(entry.lines)) >= DUE_CHARACTERS and len(entry.text) >= DUE_CHARACTERS


def _due(workspace: Workspace, summary: Mapping[str, Any]) -> Due:
    count, since, questions = summary["waiting"], summary["since"], summary["questions"]
    reasons = {
        "many": count >= DUE_ENTRIES,
        "long": summary["long"],
        "old": since and (workspace.today() - date.fromisoformat(since)).days >= DUE_DAYS,
        "started": summary["started"],
        "undecided": questions,
    }
    reason = next((name for name, holds in reasons.items() if holds), None)
    if reason is None:
        return Due(count, False, None, "")
    command = "memorykit --global review" if workspace.is_global else "memorykit review"
    if questions:
        kinds = (
            f"{questions[name]:,} {text}" for name, text in _QUESTIONS.items() if name in questions
        )
        notice = f"Review is due: {', '.join(kinds)}. `{command}` lists them; the user decides."
    else:
        entries = "1 entry waits" if count == 1 else f"{count:,} entries wait"
        notice = f"Review is due: {entries}{_WHY_DUE[reason]}. Run `{command}`."
    return Due(count, True, reason, notice, sum(questions.values()))


@cached_per_entry
def _ref_hash(entry: Entry) -> str:
    """Only hashes of refs are kept, since an anchor repeats the wording."""
    return version_of(f"{entry.path}#{entry.heading.anchor}")


def _stamp(workspace: Workspace) -> str:
    """A hash that changes whenever a survey would give another result."""
    ledgers = (drift_ledger(workspace).path, verdicts_ledger(workspace).path)
    changes = [path.stat().st_mtime_ns if path.exists() else 0 for path in ledgers]
    return version_of(f"{curated_stamp(workspace)} {changes}")


def _state(workspace: Workspace) -> Ledger:
    return Ledger(workspace.store.kept / "review.json")


def _summary(workspace: Workspace) -> Ledger:
    """Every recall reads this, so it is apart from the state, which grows with the queue."""
    return Ledger(workspace.store.kept / "review-due.json")


def _store(ledger: Ledger, new: dict[str, Any], old: dict[str, Any]) -> None:
    if new != old:
        with ledger.update(_WAIT_SECONDS) as data:
            data.update(new)
