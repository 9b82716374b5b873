"""The `stats` command."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command

if TYPE_CHECKING:
    from memorykit.features.browse.stats import Stats
    from memorykit.search.heat import Heat

_BARS = "·▁▂▃▄▅▆▇█"


@command("stats", "stats", "stats --json")
def stats(run: Invocation) -> None:
    """Count what the vault holds, and show what is coldest."""
    run.emit(run.vault.stats(), _render)


def _render(stats: "Stats") -> str:
    from memorykit.notes.tags import TYPES

    totals = [
        render.count(stats.entries, "entry", "entries"),
        render.count(stats.passages, "passage"),
        render.count(stats.files, "file"),
    ]
    if stats.unfiled:
        totals.append(f"{render.count(stats.unfiled, 'item')} to distill")
    types = {f"[{key}] {TYPES[key].name['en'].lower()}": n for key, n in stats.by_type.items()}
    sizes = (f"{kind} {render.size(size)}" for kind, size in stats.disk.items() if size)
    rows = {
        "Holds": [" · ".join(totals)],
        "Types": [_counts(types)],
        "Status": [_counts(stats.by_status)],
        "Heat": [_counts(stats.by_heat)],
        "Per day": _chart(stats.per_day),
        "Disk": [" · ".join(sizes)],
        "Quota": [" · ".join(f"{quota.name} {quota.share:.0%}" for quota in stats.quotas)],
        "Coldest": [_heat(heat) for heat in stats.coldest],
    }
    table = [
        f"{render.dim(('' if number else name).ljust(9))}{line}"
        for name, lines in rows.items()
        for number, line in enumerate(lines)
        if line
    ]
    notices = (click.style(notice, fg="yellow") for notice in stats.notices)
    return render.lines([click.style(stats.vault, bold=True), *table, *notices])


def _counts(counts: Mapping[str, int]) -> str:
    return " · ".join(f"{name} {number:,}" for name, number in counts.items() if number)


def _chart(per_day: Mapping[str, int]) -> list[str]:
    days, most = list(per_day), max(per_day.values())
    if not most:
        return [f"nothing since {days[0]}"]
    top = len(_BARS) - 1
    bars = "".join(_BARS[-(-number * top // most)] for number in per_day.values())
    axis = days[0] + days[-1].rjust(len(days) - len(days[0]))
    total = f"{sum(per_day.values()):,} in all, at most {most:,}"
    return [f"{click.style(bars, fg='green')}  {total}", render.dim(axis)]


def _heat(heat: "Heat") -> str:
    used = render.dim(str(heat.last_used or "undated").ljust(10))
    return f"{heat.heat:.2f}  {used}  {render.address(heat.ref)}"
