"""The summary under each category file's title."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import islice
from operator import attrgetter

from memorykit.notes.dates import Period
from memorykit.notes.entries import Entry, Standing
from memorykit.notes.entry_list import Entries
from memorykit.notes.generated import (
    AUTO,
    COUNT,
    SUMMARY_LABEL,
    added_to_summary,
    without_auto,
    without_count,
)
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.tags import TYPES
from memorykit.text.private import private_spans
from memorykit.text.secrets import find_credentials

MAX_CHARACTERS = 199


def summary_edits(note: Note, language: str) -> list[Edit]:
    """The edits that bring a file's summary up to date; none if it is."""
    summary = note.summary
    if summary is None:
        if not note.entries:
            return []
        after = title_line(note)
        blank_before = [""] if after else []
        blank_after = [""] if after < len(note.lines) and note.lines[after].strip() else []
        return [Edit.insert_after(after, [*blank_before, *_auto(note, language), *blank_after])]
    old = note.lines[summary.first - 1 : summary.last]
    if summary.auto:
        label = SUMMARY_LABEL.match(old[0])
        new = _auto(note, "zh" if label and "摘要" in label[0] else "en") + added_to_summary(old)
    else:
        new = _recounted(old, note.entries)
    return [] if new == old else [Edit(summary.first, summary.last, new)]


def summary_words(note: Note) -> str:
    """What a file's summary says, on one line, without its label and count."""
    if note.summary is None:
        return ""
    quoted = note.lines[note.summary.first - 1 : note.summary.last]
    text = " ".join(line.lstrip("> ") for line in [SUMMARY_LABEL.sub("", quoted[0]), *quoted[1:]])
    return " ".join(without_count(without_auto(text).rstrip()).split())


def title_line(note: Note) -> int:
    """The line that generated text goes under: the title's, else the front matter's last."""
    opening = note.outer_blocks[0] if note.outer_blocks else None
    is_title = opening and opening.kind == "heading" and note.headings[0].level == 1
    return opening.last if opening and is_title and not note.headings[0].type else note.front.length


def last_update(standings: Iterable[Standing]) -> Period | None:
    return max(filter(None, (standing.period for standing in standings)), default=None)


def most_important(notes: Sequence[Note], limit: int) -> list[Entry]:
    """Current entries, the important and the new first. No clock is read, so clones agree."""
    standings = [standing for note in notes for standing in note.entries.standings]
    # An event may lie in the future, and nothing has expired by then yet.
    latest = last_update(s for s in standings if s.type != "E") or last_update(standings)
    day = latest.first if latest else date.min
    best = [entry for note in notes for entry in islice(note.entries.by_rank(day), limit)]
    return sorted(best, key=attrgetter("standing.rank", "line"))[::-1][:limit]


def is_quotable(text: str) -> bool:
    return "<!--" not in text and not find_credentials(text) and not private_spans(text)


def _auto(note: Note, language: str) -> list[str]:
    count_line = _count_line(note, language)
    frame = "**摘要**：涵盖 {}。" if language == "zh" else "**Summary**: Covers {}."
    separator = "、" if language == "zh" else ", "
    room = MAX_CHARACTERS - len(f"> {frame} {AUTO}\n> {count_line}")
    titles: list[str] = []
    for entry in most_important([note], 20):
        title = entry.title.rstrip(".。")
        if is_quotable(entry.title) and len(separator.join([*titles, title])) <= room:
            titles.append(title)
    nothing = "**摘要**：暂无。" if language == "zh" else "**Summary**: Nothing to list."
    words = frame.format(separator.join(titles)) if titles else nothing
    return [f"> {words} {AUTO}", f"> {count_line}"]


def _count_line(note: Note, language: str) -> str:
    number, latest = len(note.entries), last_update(note.entries.standings)
    if language == "zh":
        kind = TYPES[note.type].name["zh"] if note.type else ""
        return f"共 {number} 条{kind}记录" + (f"，最后更新 {latest}。" if latest else "。")
    return f"{number}{_unit(number)}" + (f", last updated {latest}." if latest else ".")


def _recounted(old: Sequence[str], entries: Entries) -> list[str]:
    latest = last_update(entries.standings)

    def renewed(found: re.Match[str]) -> str:
        unit = _unit(len(entries)) if found["unit"].isascii() else found["unit"]
        day = found["date"] if not latest or found["date"] == f"{latest}-XX" else latest
        return f"{found['total'] or ''}{len(entries)}{unit}{found['between']}{day}"

    # With no entries the file is still prose, and the owner's count is of something else.
    return COUNT.sub(renewed, "\n".join(old), count=1).split("\n") if entries else list(old)


def _unit(number: int) -> str:
    return " entry" if number == 1 else " entries"
