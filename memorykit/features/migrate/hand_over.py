"""Let the heartbeat keep the summaries and the statistics that were kept by hand."""

import re
from collections.abc import Iterator

from memorykit.features.migrate.report import Migration
from memorykit.notes.blocks import Block
from memorykit.notes.generated import AUTO, SUMMARY_LABEL
from memorykit.notes.layout import DIGEST
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.tags import TYPE_OF_FILE, TYPES
from memorykit.store.draft import Draft

_COUNT_COLUMN = re.compile(r"\b(?:count|entries|items|records)\b|条数|条目|数量|记录数", re.I)
_NAMES = [name for kind in TYPES.values() for name in (*kind.name.values(), *kind.title.values())]
_COUNTED_ROW = re.compile(rf"\[[PEKBS]\]|\|\s*[PEKBS]\s*\||{'|'.join(_NAMES)}|total|[总合]计", re.I)
_STATISTICS = re.compile(r"stat(?:istic)?s|统计", re.IGNORECASE)


def hand_over_upkeep(draft: Draft, report: Migration, *, wanted: bool) -> None:
    """Replace hand-kept summaries and statistics. Unless that is `wanted`, only offer it."""
    for note in draft.notes([*TYPE_OF_FILE, DIGEST]):
        is_digest = note.path == DIGEST
        edits = list(_without_statistics(note) if is_digest else _auto_summary(note))
        if edits and not wanted:
            report.can_hand_over.append(note.path)
        elif edits and (obstacle := draft.obstacle(note)):
            report.skipped.append(obstacle)
        elif edits:
            draft.edit(note.path, edits)
            kept = "statistics table" if is_digest else "summary"
            report.did(note.path, f"its {kept} gives way to one that the heartbeat keeps")


def _auto_summary(note: Note) -> Iterator[Edit]:
    summary = note.summary
    if summary and not summary.auto and note.entries:
        label = SUMMARY_LABEL.match(note.lines[summary.first - 1])
        yield Edit(summary.first, summary.last, [f"{label[0] if label else ''}{AUTO}"])


def _without_statistics(note: Note) -> Iterator[Edit]:
    """Edits that remove the statistics table, and a heading that stood over nothing else."""
    headings = {heading.line: heading for heading in note.headings}
    for position, block in enumerate(note.blocks):
        if not _is_statistics(note, block):
            continue
        first = block.first
        heading = headings.get(note.blocks[position - 1].first) if position else None
        ends_section = all(
            following.kind in ("heading", "rule") for following in note.blocks[position + 1 :][:1]
        )
        if heading and heading.level > 1 and ends_section and _STATISTICS.search(heading.title):
            first = heading.line
        blank_follows = block.last < len(note.lines) and not note.lines[block.last].strip()
        yield Edit(first, block.last + blank_follows)


def _is_statistics(note: Note, block: Block) -> bool:
    """Whether a block is a table of counts whose every row the generated table has too."""
    if block.kind != "table":
        return False
    header, _, *rows = note.lines[block.first - 1 : block.last]
    return bool(rows and _COUNT_COLUMN.search(header) and all(map(_COUNTED_ROW.search, rows)))
