"""A write's receipt, read back from disk; and request ids, so that a retry does nothing twice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from memorykit.entries.refresh import refresh_generated
from memorykit.entries.refs import locate_entry
from memorykit.entries.review_queue import update_queue
from memorykit.entries.sizes import quotas
from memorykit.errors import Conflict
from memorykit.home.ledger import Ledger
from memorykit.notes.entries import Entry
from memorykit.notes.lines import version_of
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose
from memorykit.text.secrets import mask
from memorykit.workspace.scopes import GLOBAL, PROJECT
from memorykit.workspace.workspace import Workspace

_REMEMBERED_REQUESTS = 1000


@dataclass(frozen=True)
class NearEntry:
    ref: str
    text: str
    date: str | None
    version: str


@dataclass(frozen=True)
class Receipt:
    #: created, equivalent (it was there already), revised, unchanged, or a review's decision.
    action: str
    scope: str
    vault: str
    ref: str
    version: str
    status: str
    text: str
    #: The id to give `undo`; None if nothing was written.
    change: int | None = None
    #: This request id had been carried out before.
    repeated: bool = False
    #: Refs of entries that read much alike, and may want `revise` instead.
    similar: tuple[str, ...] = ()
    notice: str | None = None
    dry_run: bool = False
    #: Of a dry run.
    diff: str = ""
    #: Up to three other active entries that are close in meaning, best first.
    nearest: tuple[NearEntry, ...] = ()
    #: The ref of the entry that this one superseded.
    replaced: str | None = None

    def prefixed(self, prefix: str) -> "Receipt":
        similar = tuple(prefix + ref for ref in self.similar)
        replaced = self.replaced and prefix + self.replaced
        return replace(self, ref=prefix + self.ref, similar=similar, replaced=replaced)


class Outcome(NamedTuple):
    action: str
    ref: str
    similar: tuple[str, ...] = ()
    #: The entry's ref before, if that has changed.
    was: str | None = None
    replaced: str | None = None


class Request(NamedTuple):
    id: str | None = None
    #: All that was asked for. The same id may not ask for something else.
    content: object = None


def write_entry(
    workspace: Workspace,
    action: str,
    build: Callable[[Draft], Outcome],
    request: Request | None = None,
    purpose: Purpose = Purpose.RECORD,
) -> Receipt:
    """Make the change that `build` drafts, with summaries and MEMORY.md to match."""

    def build_all(draft: Draft) -> Outcome:
        outcome = build(draft)
        if draft.plan(action).changes:
            refresh_generated(draft, workspace.config)
        return outcome

    with workspace.store.lock():
        if request and (earlier := _earlier_receipt(workspace, request)):
            return earlier
        outcome, _, change = workspace.write(action, build_all, purpose)
        entry = locate_entry(workspace.draft(), outcome.ref)
        receipt = _receipt(workspace, entry, outcome, change)
        update_queue(workspace, entry)
        if request and request.id:
            _record_request(workspace, request.id, request, receipt)
    if outcome.was and outcome.was != receipt.ref:
        workspace.usage.follow({outcome.was: receipt.ref})
    warnings = (quota.warning for quota in quotas(workspace, workspace.draft()))
    notice = " ".join(filter(None, warnings))
    return replace(receipt, notice=notice or None)


def read_back(workspace: Workspace, outcome: Outcome, change: int | None) -> Receipt:
    return _receipt(workspace, locate_entry(workspace.draft(), outcome.ref), outcome, change)


def _receipt(workspace: Workspace, entry: Entry, outcome: Outcome, change: int | None) -> Receipt:
    return Receipt(
        action=outcome.action,
        scope=GLOBAL if workspace.is_global else PROJECT,
        vault=str(workspace.root),
        ref=entry.ref,
        version=entry.version,
        status=entry.status_on(workspace.today()),
        text=mask(entry.text),
        change=change,
        similar=outcome.similar,
        replaced=outcome.replaced,
    )


def _requests(workspace: Workspace) -> Ledger:
    """The ledger of request ids. It holds only hashes, so `forget` has nothing to erase here."""
    return Ledger(workspace.store.kept / "requests.json")


def _record_request(workspace: Workspace, id: str, request: Request, receipt: Receipt) -> None:
    with _requests(workspace).update() as requests:
        requests[version_of(id)] = {
            "content": version_of(repr(request.content)),
            "action": receipt.action,
            "path": receipt.ref.partition("#")[0],
            "ref": version_of(receipt.ref),
            "change": receipt.change,
        }
        for oldest in list(requests)[:-_REMEMBERED_REQUESTS]:
            del requests[oldest]


def _earlier_receipt(workspace: Workspace, request: Request) -> Receipt | None:
    done = _requests(workspace).read().get(version_of(request.id)) if request.id else None
    if done is None:
        return None
    if done["content"] != version_of(repr(request.content)):
        raise Conflict(f"The request id {request.id!r} was used for another write. Use a new one.")
    entries = (entry for note in workspace.draft().notes([done["path"]]) for entry in note.entries)
    ref = next((entry.ref for entry in entries if version_of(entry.ref) == done["ref"]), None)
    if ref is None:
        raise Conflict(
            f"The request {request.id!r} was carried out, and its entry has since been renamed "
            "or removed. Search for it, or use a new request id."
        )
    return replace(
        read_back(workspace, Outcome(done["action"], ref), done["change"]), repeated=True
    )
