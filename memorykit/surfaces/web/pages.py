"""What each page shows. A page's function and its template share a name."""

from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING, Any

from memorykit.config.schema import SETTINGS, Config
from memorykit.config.setting import Setting
from memorykit.errors import BadConfig, BadInput, MemorykitError, NotFound
from memorykit.features.browse import board, listing
from memorykit.features.browse.changes import changed_titles
from memorykit.features.browse.chats import chat_views
from memorykit.features.browse.detail import describe, wordings
from memorykit.features.browse.logs import suggested_in_logs
from memorykit.features.settings import Value
from memorykit.features.tasks.checkpoints.resume import resume
from memorykit.home import folders
from memorykit.notes.labels import STATUSES
from memorykit.search import RELEVANT, Hit
from memorykit.search.filters import KINDS, FilterOptions
from memorykit.surfaces import listener_control
from memorykit.surfaces.web.vaults import NO_PROJECT
from memorykit.surfaces.web.visit import SESSION, Visit
from memorykit.workspace.llm.budget import budget

if TYPE_CHECKING:
    from memorykit.features.recall.results import Context

Values = dict[str, Any]

_LISTED = 30
_WIDER = 12


def overview(visit: Visit) -> Values:
    workspace = visit.scope.workspace
    listener = _listener_status()
    served = (
        vault for vault in listener.get("vaults", ()) if vault["vault"] == str(workspace.root)
    )
    faults = [listener.get("fault"), *(f for vault in served for f in vault["faults"].values())]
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
    chosen = [scope for scope in visit.scopes.all if visit["scope"] in ("", scope.name)]
    scopes = [scope for scope in chosen if not scope.is_disabled]
    is_any_status = visit["status"] == "all"
    filters = FilterOptions(
        types=visit["type"],
        kinds=visit["kind"] or [kind for kind in KINDS if is_any_status and kind != "history"],
        statuses=STATUSES if is_any_status else visit["status"],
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
            shown = describe(*visit.find(ref))
        except MemorykitError as error:
            missing = str(error)
    return {
        "found": found,
        "flaw": flaw,
        "shown": shown,
        "missing": missing,
        "domains": listing.domains(scopes),
        "per_page": listing.PAGE,
        "is_disabled": scopes != chosen,
        "is_filtered": any(visit[name] for name in ("q", "type", "kind", "status", "domain"))
        or any(visit[name] for name in ("since", "until", "offset")),
    }


def forget(visit: Visit) -> Values:
    scope, found = visit.find(visit["ref"])
    ref = scope.prefix + found.ref
    return {"ref": ref, "preview": visit.memory.forget(ref)}


def recall(visit: Visit) -> Values:
    flaw = None
    if task := visit["task"].strip():
        memory, domain = visit.memory_with_models, visit["domain"] or None
        try:
            given = memory.context(
                task, intent=visit["intent"] or None, domain=domain, readonly=True
            )
            hits = memory.search(task, limit=_WIDER, history=True).hits
            wider = [(hit, _outcome(hit, given, domain)) for hit in hits if hit.kind != "history"]
            return {"context": given, "wider": wider}
        except BadInput as error:
            flaw = str(error)
    return {"context": None, "flaw": flaw, "opening": visit.memory.opening(readonly=True)}


def activity(visit: Visit) -> Values:
    return {"chats": chat_views(visit.scopes, besides=SESSION)}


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


def checkpoint(visit: Visit) -> Values:
    """`Checkpoints.resume` would count the look as a use, which holds up its retirement."""
    return {"found": resume(visit.scope.workspace, visit["cursor"])}


def pages(visit: Visit) -> Values:
    return {"pages": visit.vault.pages.list()}


def projects(visit: Visit) -> Values:
    return {
        "projects": visit.vaults.projects(),
        "global_vault": folders.global_vault(),
        "no_project": NO_PROJECT,
        "is_listening": _listener_status()["running"],
    }


def backups(visit: Visit) -> Values:
    vault, restoring, change = visit.vault, None, None
    if visit["restore"]:
        restoring = vault.backups.restore(known_backup(visit, visit["restore"]), dry_run=True)
    if visit["change"]:
        change = vault.history.get(visit.number("change"))
    events, workspace = vault.history.list(limit=_LISTED, diff=False), visit.scope.workspace

    def titles(change: int) -> list[str]:
        return visit.opened.until_changed(
            f"change {change}", lambda: changed_titles(workspace, change)
        )

    changes = [(event, titles(event.id)) for event in events]
    listed = vault.backups.list()
    return {"backups": listed, "restoring": restoring, "changes": changes, "change": change}


def settings(visit: Visit) -> Values:
    try:
        values, faulty = visit.vault.config.list(), None
    except BadConfig as error:
        values = _last_good_values(visit.scope.workspace.config)
        faulty = next((key for key in SETTINGS if f": {key} must be" in str(error)), None)
    sections = groupby(values, lambda value: value.key.rpartition(".")[0])
    return {
        "sections": [(name, list(own)) for name, own in sections],
        "faulty": faulty,
        "is_locked": is_locked,
    }


def known_backup(visit: Visit, id: str) -> str:
    """`restore` also takes the path of any file, which a request must not give."""
    if all(backup.id != id for backup in visit.vault.backups.list()):
        raise NotFound(f"There is no backup {id!r}. Choose one from the list.")
    return id


def is_locked(setting: Value | Setting) -> bool:
    """Folders, servers and models lead out of the vault, so only the command line sets them."""
    return setting.user_only and not isinstance(setting.default, int | float)


def _outcome(hit: Hit, context: "Context", domain: str | None) -> str:
    """Why a hit of the wider search is, or is not, among what the agent is given."""
    if any(memory.ref == hit.ref for memory in context.memories):
        return "given"
    if hit.relevance < RELEVANT:
        return "irrelevant"
    if hit.history:
        return "status"
    is_elsewhere = domain and hit.domain and hit.domain.casefold() != domain.casefold()
    return "domain" if is_elsewhere else "left_out"


def _last_good_values(config: Config) -> list[Value]:
    """The settings in force while a config file cannot be read."""
    return [
        Value(
            key=key,
            value=config.value(key),
            default=setting.default,
            source="default",
            path=None,
            help=setting.help,
            choices=setting.choices,
            harmless=setting.harmless,
            user_only=setting.user_only,
        )
        for key, setting in SETTINGS.items()
    ]


def _listener_status() -> dict[str, Any]:
    try:
        return listener_control.status()
    except MemorykitError as error:
        return {"running": False, "fault": str(error)}


_NAMED = (
    *(problems, memories, forget, recall, activity, review, suggestions),
    *(tasks, thread, checkpoint, pages, projects, backups, settings),
)
PAGES: dict[str, Callable[[Visit], Values]] = {
    "/": overview,
    **{f"/{page.__name__}": page for page in _NAMED},
}
