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
    """A checkpoint as text. What matters most is first, since an opening may be cut short."""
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
    return "\n".join([*lines, *(_checkpoint_lines(found.checkpoint) if found.checkpoint else ())])


def listed(checkpoints: list[ListedCheckpoint], limit: int | None = None) -> str:
    lines = []
    for checkpoint in checkpoints[:limit]:
        state = (
            ""
            if checkpoint.state == LIVE
            else checkpoint.state + (f" until {checkpoint.due}" if checkpoint.due else "")
        )
        facts = filter(
            None, (checkpoint.saved[:16], checkpoint.owner, "pinned" * checkpoint.pinned, state)
        )
        step = f" Next: {clipped(checkpoint.next_step, 80)}" if checkpoint.next_step else ""
        lines.append(f"- {checkpoint.cursor} ({'; '.join(facts)}){step}")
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
    lines = [f"- {kept.cursor}: {'; '.join(kept.reasons)}" for kept in protected]
    return [heading, *lines] if lines else []


def _checkpoint_lines(checkpoint: Checkpoint) -> list[str]:
    lines = labelled(
        {
            "Task": checkpoint.task,
            "Next step": checkpoint.next_step,
            "Goal": checkpoint.goal,
            "Requirements version": checkpoint.requirements,
            "Owner": checkpoint.owner,
            "Working folder": checkpoint.folder,
            "Commit": checkpoint.commit[:12],
            "Saved": checkpoint.saved,
            "Depends on": ", ".join(checkpoint.depends_on),
        }
    )
    sections = {
        "Constraints": checkpoint.constraints,
        "Failed": [_with_detail(item.what, "why", item.why) for item in checkpoint.failed],
        "Failed earlier": [
            _with_detail(item.what, "why", item.why) for item in checkpoint.failed_earlier
        ],
        "Done": [_with_detail(item.what, "evidence", item.evidence) for item in checkpoint.done],
        "Handoffs": [str(receipt) for receipt in checkpoint.handoffs],
    }
    for heading, texts in sections.items():
        if texts:
            lines += [f"{heading}:", *(line for text in texts for line in bullet(text))]
    return lines


def _with_detail(what: str, label: str, detail: str) -> str:
    return f"{what} ({label}: {detail})" if detail else what
