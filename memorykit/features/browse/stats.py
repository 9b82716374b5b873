"""A vault in numbers. Loads no model, and writes nothing into the vault."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta

from memorykit.entries.curated import curated_paths
from memorykit.entries.review_queue import review_notice
from memorykit.entries.sizes import Quota, disk_use, quotas
from memorykit.features.distill.logs import is_settled
from memorykit.notes import layout
from memorykit.notes.labels import STATUSES
from memorykit.notes.tags import TYPES
from memorykit.search.heat import TIERS, Heat, by_heat
from memorykit.store.draft import Draft
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

CHART_DAYS = 30
_LISTED = 5


@dataclass(frozen=True)
class Stats:
    vault: str
    files: int
    passages: int
    entries: int
    #: Tagged log items that wait to be distilled.
    unfiled: int
    #: Counts of entries.
    by_type: dict[str, int]
    by_status: dict[str, int]
    by_heat: dict[str, int]
    #: What was written on each of the last days, oldest first.
    per_day: dict[str, int]
    #: Bytes: notes, cold, index, history, backups and other.
    disk: dict[str, int]
    #: Outside the cold folder.
    coldest: list[Heat]
    hottest: list[Heat]
    quotas: list[Quota]
    notices: list[str]


def stats(workspace: Workspace) -> Stats:
    draft, today = workspace.draft(), workspace.today()
    passages = workspace.index.counts("kind", history=True)
    with_entries = workspace.index.counts("path", kinds=["entry"], history=True)
    entries = [entry for note in draft.notes(with_entries) for entry in note.entries]
    types = Counter(entry.type for entry in entries)
    statuses = Counter(entry.status_on(today) for entry in entries)
    heats = [
        replace(heat, title=mask(heat.title))
        for _, heat in by_heat(entries, workspace.usage, today)
    ]
    tiers = Counter(heat.tier for heat in heats)
    in_use = [heat for heat in heats if not heat.ref.startswith(layout.COLD)]
    limits = quotas(workspace, draft)
    notices = [*(quota.warning for quota in limits), review_notice(workspace, readonly=True)]
    return Stats(
        vault=str(workspace.root),
        files=len(draft.paths()),
        passages=sum(passages.values()),
        entries=len(entries),
        unfiled=_unfiled(workspace, draft),
        by_type={letter: types[letter] for letter in TYPES},
        by_status={status: statuses[status] for status in STATUSES},
        by_heat={tier: tiers[tier] for tier in TIERS},
        per_day=_per_day(workspace, draft, today),
        disk=disk_use(workspace, draft),
        coldest=in_use[::-1][:_LISTED],
        hottest=heats[:_LISTED],
        quotas=limits,
        notices=list(filter(None, notices)),
    )


def _unfiled(workspace: Workspace, draft: Draft) -> int:
    folders = workspace.config.files.log_folders
    logs = draft.notes(path for path in draft.paths() if layout.log_date(path, folders))
    tagged = (item for log in logs if not is_settled(log) for item in log.items if item.type)
    return sum(not item.filed for item in tagged)


def _per_day(workspace: Workspace, draft: Draft, today: date) -> dict[str, int]:
    """A log item counts on its day, and so does an entry that came from no log of that day."""
    days = [today - timedelta(ago) for ago in reversed(range(CHART_DAYS))]
    folders = workspace.config.files.log_folders
    written = Counter[date | None]()
    for log in draft.notes(p for p in draft.paths() if layout.log_date(p, folders) in days):
        written[log.log_date] += len(log.items) or sum(b.kind != "heading" for b in log.blocks)
    for note in draft.notes(curated_paths(draft)):
        logged = (
            (entry.date, entry.body.value("source")) for entry in note.entries if entry.date in days
        )
        written.update(day for day, source in logged if str(day) not in source)
    return {day.isoformat(): written[day] for day in days}
