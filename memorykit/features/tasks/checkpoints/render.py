"""Checkpoints in plain words, the same for a terminal, a tool's result and a chat's opening."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from memorykit.features.tasks.checkpoints.resume import (
    LIVE,
    PURGED,
    QUARANTINED,
    ListedCheckpoint,
    ResumedCheckpoint,
)
from memorykit.features.tasks.threads.render import clipped, labelled
from memorykit.notes.checkpoints import Checkpoint
from memorykit.notes.forms import bullet

if TYPE_CHECKING:
    from memorykit.features.tasks.checkpoints.plan import Plan
    from memorykit.features.tasks.checkpoints.protection import Protected
    from memorykit.features.tasks.checkpoints.purge import PurgeResult
    from memorykit.features.tasks.checkpoints.retire import ApplyResult, PinResult
    from memorykit.features.tasks.checkpoints.save import SavedCheckpoint


def saved(result: SavedCheckpoint) -> str:
    return f"Saved {result.cursor} in {result.vault}"


def resumed(found: ResumedCheckpoint) -> str:
    """What matters most comes first, since a chat's opening may be cut short."""
    lines = [f"Checkpoint {found.cursor}"]
    if found.state == PURGED:
        when = f" on {found.purged}" if found.purged else ""
        lines.append(f"It was purged{when}. Its summary: {found.summary}")
    if found.state == QUARANTINED:
        until = f" until {found.due}, and summarized in {found.summary}" if found.due else ""
        lines.append(f"It is in quarantine{until}. `checkpoint restore` brings it back.")
    if receipt := found.receipt:
        lines.append(f"{receipt.owner} took it over from {receipt.previous or 'nobody'}.")
    lines += [f"A newer one exists: {found.newer}"] if found.newer else []
    lines += [found.moved] if found.moved else []
    return "\n".join([*lines, *(_state(found.checkpoint) if found.checkpoint else ())])


def listed(checkpoints: list[ListedCheckpoint], limit: int | None = None) -> str:
    lines = []
    for one in checkpoints[:limit]:
        state = "" if one.state == LIVE else one.state + (f" until {one.due}" if one.due else "")
        facts = filter(None, (one.saved[:16], one.owner, "pinned" * one.pinned, state))
        step = f" Next: {clipped(one.next_step, 80)}" if one.next_step else ""
        lines.append(f"- {one.cursor} ({'; '.join(facts)}){step}")
    if len(checkpoints) > len(lines):
        lines.append(f"- and {len(checkpoints) - len(lines):,} more")
    return "\n".join(lines) or "No checkpoints."


def planned(plan: Plan) -> str:
    lines = []
    for number, group in enumerate(plan.groups, 1):
        verb = "approve again" if group.kind == "quarantine" else "retire"
        lines += [
            f"Group {number}, {group.kind} {group.name}: {verb} {len(group.retire)}",
            f"Summary for {group.path} ({group.tokens:,} tokens):",
            *(f"  | {line}".rstrip() for line in group.summary.splitlines()),
            "",
        ]
    ending = f"To approve this ({plan.lane} lane): memorykit checkpoint apply {plan.id}"
    protected = _protected("Protected:", plan.protected)
    return "\n".join([*lines, *protected, ending if plan.groups else "Nothing to retire."])


def applied(result: ApplyResult) -> str:
    lines = [f"Wrote {path}" for path in result.summaries]
    lines += _protected("Kept after all:", result.protected)
    moved = f"In quarantine until {result.due}: {len(result.quarantined)}, in {result.vault}"
    return "\n".join([*lines, moved if result.quarantined else "Nothing was retired."])


def purged(result: PurgeResult) -> str:
    lines = _protected("Kept:", result.protected)
    lines.append(f"Purged {len(result.purged) or 'nothing'} in {result.vault}")
    return "\n".join([*lines, f"Not due yet: {result.waiting}"] if result.waiting else lines)


def pinned(result: PinResult) -> str:
    verb = "Restored and pinned" if result.restored else "Pinned" if result.pinned else "Unpinned"
    return f"{verb} {result.cursor} in {result.vault}"


def _protected(heading: str, protected: Iterable[Protected]) -> list[str]:
    lines = [f"- {one.cursor}: {'; '.join(one.reasons)}" for one in protected]
    return [heading, *lines] if lines else []


def _state(one: Checkpoint) -> list[str]:
    lines = labelled(
        {
            "Task": one.task,
            "Next step": one.next_step,
            "Goal": one.goal,
            "Requirements version": one.requirements,
            "Owner": one.owner,
            "Working folder": one.folder,
            "Commit": one.commit[:12],
            "Saved": one.saved,
            "Depends on": ", ".join(one.depends_on),
        }
    )
    sections = {
        "Constraints": one.constraints,
        "Failed": [_with(item.what, "why", item.why) for item in one.failed],
        "Failed earlier": [_with(item.what, "why", item.why) for item in one.failed_earlier],
        "Done": [_with(item.what, "evidence", item.evidence) for item in one.done],
        "Handoffs": [str(receipt) for receipt in one.handoffs],
    }
    for heading, texts in sections.items():
        if texts:
            lines += [f"{heading}:", *(line for text in texts for line in bullet(text))]
    return lines


def _with(what: str, label: str, detail: str) -> str:
    return f"{what} ({label}: {detail})" if detail else what
