"""Untagged log lines in a review, so that an agent can settle suggestions with the same tool."""

from collections.abc import Collection

from memorykit.entries.proposals import verdicts_ledger
from memorykit.entries.receipts import Receipt
from memorykit.errors import BadInput, Conflict
from memorykit.features.review.results import Proposal, QueueItem
from memorykit.features.suggest.pending import read_log_items
from memorykit.features.suggest.suggestions import Suggestions
from memorykit.features.suggest.untagged import UntaggedItem
from memorykit.notes.tags import require_type
from memorykit.notes.titles import title_for
from memorykit.text.secrets import mask
from memorykit.workspace.scopes import GLOBAL, PROJECT
from memorykit.workspace.workspace import Workspace

#: A review is for what came up lately. `suggest` goes through years of logs.
_RECENT_LOGS = 14
_IN_A_BATCH = 3


def recent_logs(workspace: Workspace) -> list[str]:
    """The paths of the newest logs, newest first."""
    days = ((note.log_date, note.path) for note in workspace.draft().notes() if note.log_date)
    return [path for _, path in sorted(days, reverse=True)[:_RECENT_LOGS]]


def proposed_lines(workspace: Workspace) -> list[QueueItem]:
    """The lines that an LLM finds worth keeping, and that nobody has decided on."""
    verdicts = verdicts_ledger(workspace).read().get("lines", {})
    worth_keeping = {id: verdict for id, verdict in verdicts.items() if verdict["type"]}
    logs = sorted({verdict["path"] for verdict in worth_keeping.values()}, reverse=True)
    return [
        _queue_item(line, verdict["type"], verdict["model"])
        for line in read_log_items(workspace.draft(), logs).pending
        if (verdict := worth_keeping.get(line.id))
    ]


def suggested_lines(workspace: Workspace, skip: Collection[str]) -> list[QueueItem]:
    """A few lines for a batch: an LLM's proposals, then the best of `suggest` in recent logs."""
    items = {item.ref: item for item in proposed_lines(workspace)}
    logs = recent_logs(workspace)
    lines = {_ref(line): line for line in read_log_items(workspace.draft(), logs).pending}
    for suggestion in Suggestions(workspace, logs).list().suggestions if lines else ():
        if line := lines.get(f"{suggestion.path}:{suggestion.line}"):
            items.setdefault(_ref(line), _queue_item(line, suggestion.type))
    return [item for ref, item in items.items() if ref not in skip][:_IN_A_BATCH]


def find_line(workspace: Workspace, ref: str, version: str | None) -> UntaggedItem | None:
    """The untagged line that a decision is about. None if `ref` is no line of a log.

    It is found by its version, since its number shifts when the log is edited.
    """
    path, _, number = ref.strip().rpartition(":")
    draft = workspace.draft()
    if not (number.isdigit() and path in draft.paths() and draft.require(path).log_date):
        return None
    lines = read_log_items(draft, [path]).pending
    found = next((line for line in lines if version and line.id.startswith(version)), None)
    if found is None and any(line.line == int(number) for line in lines):
        raise Conflict(f"{ref} is not the line of version {version}. Ask for the batch again.")
    return found


def decide_line(
    workspace: Workspace, line: UntaggedItem, decision: str, type: str | None, dry_run: bool = False
) -> Receipt:
    """accept tags the line, which the next distillation files. reject never suggests it again."""
    if decision not in ("accept", "reject") or dry_run:
        raise BadInput(
            f"{_ref(line)} is a suggested log line. Accept or reject it, with no dry run."
        )
    suggestions = Suggestions(workspace, [line.path])
    if decision == "accept":
        proposed = verdicts_ledger(workspace).read().get("lines", {}).get(line.id, {}).get("type")
        result = suggestions.accept([_ref(line)], type=require_type(type) if type else proposed)
    else:
        result = suggestions.dismiss([_ref(line)])
    return Receipt(
        action=f"{decision}ed",
        scope=GLOBAL if workspace.is_global else PROJECT,
        vault=str(workspace.root),
        ref=_ref(line),
        version=line.id,
        status="active" if decision == "accept" else "untagged",
        text=mask(line.text),
        change=result.change,
    )


def _ref(line: UntaggedItem) -> str:
    return f"{line.path}:{line.line}"


def _queue_item(line: UntaggedItem, type: str, model: str | None = None) -> QueueItem:
    return QueueItem(
        ref=_ref(line),
        version=line.id,
        type=type,
        title=title_for(mask(line.text)),
        status="untagged",
        text=mask(line.text),
        reasons=("suggested",),
        since=None,
        decisions=("accept", "reject"),
        proposal=Proposal("worth keeping", (_ref(line),), model) if model else None,
    )
