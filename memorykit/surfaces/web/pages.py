"""What each page shows. A page's function and its template share a name."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

from memorykit.errors import BadInput, MemorykitError, NotFound
from memorykit.features.browse import board, listing
from memorykit.features.browse.detail import describe, wordings
from memorykit.features.browse.logs import suggested_in_logs
from memorykit.features.settings import Value
from memorykit.search import RELEVANT
from memorykit.search.filters import FilterOptions
from memorykit.surfaces import listener_control
from memorykit.surfaces.web.visit import Visit
from memorykit.workspace.llm.budget import budget

Values = dict[str, Any]

_LISTED = 30


def overview(visit: Visit) -> Values:
    workspace = visit.scope.workspace
    try:
        listener = listener_control.status()
    except MemorykitError as error:
        listener = {"running": False, "fault": str(error)}
    served = (one for one in listener.get("vaults", ()) if one["vault"] == str(workspace.root))
    faults = [listener.get("fault"), *(f for one in served for f in one["faults"].values())]
    index, recalls = workspace.index.status(), sum(workspace.usage.counts().values())
    besides = (recalls, index.bytes, len(visit.vault.backups.list()))
    return {
        "stats": visit.opened.until_changed("stats", visit.vault.stats, besides),
        "index": index,
        "listener": listener,
        "listener_faults": list(filter(None, faults)),
        "budget": budget(workspace),
        "due": visit.vault.review.status(),
    }


def problems(visit: Visit) -> Values:
    """A part of the overview that comes later, since it reads every note."""
    report = visit.opened.until_changed("check", visit.vault.check)
    return {"problems": report.problems[:_LISTED], "total": len(report.problems)}


def memories(visit: Visit) -> Values:
    scopes = [one for one in visit.scopes.readable if visit["scope"] in ("", one.name)]
    filters = FilterOptions(
        types=visit["type"],
        statuses=visit["status"],
        domain=visit["domain"],
        since=visit["since"],
        until=visit["until"],
    )
    flaw, shown, missing = None, None, None
    try:
        found = listing.browse(scopes, visit["q"], visit.number("offset"), filters)
    except BadInput as error:
        found, flaw = listing.MemoryPage([], 0, 0), str(error)
    if ref := visit["ref"] or next((row.hit.ref for row in found.rows), None):
        try:
            shown = describe(*visit.scopes.route(ref), visit["beside"] or None)
        except MemorykitError as error:
            missing = str(error)
    values = {"found": found, "flaw": flaw, "shown": shown, "missing": missing}
    return values | {"domains": listing.domains(scopes), "per_page": listing.PAGE}


def forget(visit: Visit) -> Values:
    return {"preview": visit.memory.forget(visit["ref"])}


def recall(visit: Visit) -> Values:
    flaw = None
    if task := visit["task"].strip():
        memory, domain = visit.memory_with_models, visit["domain"] or None
        try:
            given = memory.context(
                task, intent=visit["intent"] or None, domain=domain, readonly=True
            )
            return {"context": given, "wider": memory.search(task, limit=12), "relevant": RELEVANT}
        except BadInput as error:
            flaw = str(error)
    return {"context": None, "flaw": flaw, "opening": visit.memory.opening(readonly=True)}


def review(visit: Visit) -> Values:
    skipped = visit.request.query_params.getlist("skip")
    batch = visit.vault.review.batch(skipped)
    said = wordings(visit.scope.workspace, (item.ref for item in batch.items))
    return {"batch": batch, "skipped": skipped, "wordings": said}


def suggestions(visit: Visit) -> Values:
    return {"found": suggested_in_logs(visit.scope.workspace, visit.number("offset"))}


def tasks(visit: Visit) -> Values:
    per_column = visit.number("show") or board.PER_COLUMN
    return {"board": board.board(visit.scope.workspace, per_column), "per_column": per_column}


def thread(visit: Visit) -> Values:
    shown = visit.vault.threads.status(visit["id"])
    return {"thread": shown, "checkpoints": visit.vault.checkpoints.list(shown.id, all=True)}


def pages(visit: Visit) -> Values:
    return {"pages": visit.vault.pages.list()}


def projects(visit: Visit) -> Values:
    return {"projects": visit.vaults.projects()}


def backups(visit: Visit) -> Values:
    vault, restoring, change = visit.vault, None, None
    if visit["restore"]:
        restoring = vault.backups.restore(known_backup(visit, visit["restore"]), dry_run=True)
    if visit["change"]:
        change = vault.history.get(visit.number("change"))
    changes = vault.history.list(limit=_LISTED, diff=False)
    listed = vault.backups.list()
    return {"backups": listed, "restoring": restoring, "changes": changes, "change": change}


def settings(visit: Visit) -> Values:
    values = groupby(visit.vault.config.list(), lambda one: one.key.rpartition(".")[0])
    return {"sections": [(name, list(own)) for name, own in values], "is_locked": is_locked}


def known_backup(visit: Visit, id: str) -> str:
    """`restore` also takes the path of any file, which a request must not give."""
    if all(backup.id != id for backup in visit.vault.backups.list()):
        raise NotFound(f"There is no backup {id!r}. Choose one from the list.")
    return id


def is_locked(setting: Value) -> bool:
    """Folders, servers and models lead out of the vault, so only the command line sets them."""
    return setting.user_only and not isinstance(setting.default, int | float)


_NAMED = (
    *(problems, memories, forget, recall, review, suggestions),
    *(tasks, thread, pages, projects, backups, settings),
)
PAGES: dict[str, Callable[[Visit], Values]] = {
    "/": overview,
    **{f"/{page.__name__}": page for page in _NAMED},
}
