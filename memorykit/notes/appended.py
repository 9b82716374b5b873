"""Bullets that a person appended to a category file, which are entries with no heading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from memorykit.notes.blocks import Block, bullet_content
from memorykit.notes.body import Part, Statement
from memorykit.notes.entries import Bullet, Entry
from memorykit.notes.headings import read_title
from memorykit.notes.labels import read_label
from memorykit.notes.tags import TYPES, read_tag
from memorykit.notes.titles import title_for
from memorykit.notes.written_dates import leading_date
from memorykit.text.sentences import word_count
from memorykit.text.words import language_of

_NAMES_A_LIST = re.compile(
    r"\b(?:checklist|steps|procedure|runbook|list of)\b|^how to\b|清单|步骤|流程|[:：]$",
    re.IGNORECASE,
)


def appended_bullets(blocks: Sequence[Block], lines: Sequence[str]) -> Iterator[Block]:
    """The bullets after the last field of an entry that are no part of it."""
    starts = [position for position, block in enumerate(blocks) if block.kind == "heading"]
    for start, end in pairwise([*starts, len(blocks)]):
        tail = end
        while tail > start + 1 and not _is_a_field(blocks[tail - 1], lines):
            tail -= 1
        if tail < end:
            heading, own = lines[blocks[start].first - 1], blocks[start + 1 : tail]
            yield from _own_entries(heading, own, blocks[tail:end], lines)


def bullet_entry(path: str, type: str, bullet: Block, lines: Sequence[str]) -> Entry:
    """The entry that an appended bullet is. It stays a bullet in its file until it is changed."""
    tag, text = _read_bullet(bullet, lines)
    type, language = tag or type, language_of(text.text)
    entry = Entry.new(path, type, title_for(text.text) or TYPES[type].name[language])
    entry = entry.with_statements("note", [text], language)
    if type == "E" and (day := leading_date(text.lines[0])):
        entry = entry.with_value("date", day.isoformat(), language).compacted()
    written = tuple(lines[bullet.first - 1 : bullet.last])
    return replace(
        entry,
        heading=entry.heading._replace(line=bullet.first),
        end_line=bullet.last,
        bullet=Bullet(written, tuple(entry.lines), bool(lines[bullet.first - 2].strip())),
    )


def _read_bullet(bullet: Block, lines: Sequence[str]) -> tuple[str | None, Statement]:
    """A bullet's type, if it has a tag, and its text."""
    first, *nested = bullet_content(lines[bullet.first - 1 : bullet.last])
    tag = read_tag(first)
    return tag and tag.type, Statement(((tag.rest if tag else first).rstrip(), *nested))


def _is_a_field(block: Block, lines: Sequence[str]) -> bool:
    return bool(block.lead and read_label(bullet_content(lines[block.first - 1 : block.first])[0]))


def _own_entries(
    heading: str, own: Sequence[Block], tail: Sequence[Block], lines: Sequence[str]
) -> Iterator[Block]:
    title, type, _ = read_title(heading)
    parts = [_as_part(block, lines) for block in own]
    # By hand, an entry often starts with its Date, and its text follows as bullets.
    has_spoken = not all(part.is_bookkeeping for part in parts) or (
        word_count(title) >= (2 if type in ("P", "B") else 3) and not _NAMES_A_LIST.search(title)
    )
    is_closed = bool(parts) and parts[-1].is_bookkeeping
    has_ended = False
    for block in tail:
        is_bullet = block.lead and block.markup in "-*+"
        tag, text = _read_bullet(block, lines) if is_bullet else (None, Statement(("",)))
        first = text.lines[0]
        is_unknown_field = first.startswith("**") and ("**:" in first or "**：" in first)
        is_own = tag or (is_closed and (has_spoken or (type == "E" and leading_date(first))))
        if first and type and (has_ended or (is_own and (tag or not is_unknown_field))):
            has_ended = True
            yield block
        elif block.kind != "rule" and not is_unknown_field:
            is_closed = False


def _as_part(block: Block, lines: Sequence[str]) -> Part:
    own = tuple(lines[block.first - 1 : block.last])
    label = read_label(bullet_content(own)[0]) if block.lead else None
    return Part(label and label.field, own)
