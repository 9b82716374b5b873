"""The items of a daily log: bullets with all that is nested under them, and tagged sections."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from memorykit.notes.blocks import BULLET, Block, bullet_content
from memorykit.notes.headings import Heading, heading_text
from memorykit.notes.lines import Edit
from memorykit.notes.marks import mark_for, read_mark, with_mark, without_mark
from memorykit.notes.references import without_references
from memorykit.notes.tags import Tag, read_tag
from memorykit.notes.written_dates import DAY_ALONE, MONTH_AND_DAY
from memorykit.text.sentences import sentences

#: Not a part of an address or a mapping of ports, such as 8080:80.
_TIME = re.compile(
    r"(?:^T|(?<![A-Za-z\d.:]))[0-2]?\d[:：][0-5]\d(?::\d\d)?(?!\d)\s*(?:[ap]m\b|UTC|GMT|CST)?",
    re.IGNORECASE,
)
#: What people and programs put before a tag: colour codes, other bullets, task marks, emoji.
_BEFORE_A_TAG = re.compile(
    r"(?:\x1b\[[\d;]*m|\[[ xX]\]|\d{1,3}[.)]\s|(?:TODO|DOING|DONE|LATER|NOW)\b"
    r"|[^\w\[【［`#|(\"']){0,40}"
)
_ONLY_NAMES_THE_DAY = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun"
    r"|daily|log|notes?|memory|journal)\b|(?:星期|周)[一二三四五六日天]|工作|日志|日记|[\W_]",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"^(?:on|in|for|when|if|while|during|before|after|unless)\b|\bonly\b|仅|只在|只有|如果|[时下][:：]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Item:
    line: int
    #: As they stand in the log.
    lines: tuple[str, ...]
    is_section: bool
    #: The log's own headings above it, and the bullets that it is nested in.
    headings: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()

    @property
    def end_line(self) -> int:
        return self.line + len(self.lines) - 1

    @cached_property
    def content(self) -> list[str]:
        """The item's lines without bullet or hashes, indent and mark. The tag is still there."""
        first = without_mark(self.lines[0])
        if self.is_section:
            return [heading_text(first), *self.lines[1:]]
        return bullet_content([first, *self.lines[1:]])

    @cached_property
    def tag(self) -> Tag | None:
        return read_tag(self.content[0])

    @property
    def type(self) -> str | None:
        return self.tag.type if self.tag else None

    @property
    def prefix(self) -> str:
        """The first line up to its content: indent and bullet, or hashes."""
        first = without_mark(self.lines[0])
        return first[: first.find(self.content[0])] if self.content[0] else first

    @cached_property
    def filed(self) -> bool:
        mark = read_mark(self.lines[0])
        return mark is not None and mark == mark_for(self.content)

    def marked(self, lines: Sequence[str]) -> Edit:
        """The edit that puts `lines` in the item's place, with the mark that fits them."""
        mark = mark_for(replace(self, lines=tuple(lines)).content)
        return Edit(self.line, self.end_line, [with_mark(lines[0], mark), *lines[1:]])


def read_items(
    blocks: Sequence[Block], headings: Sequence[Heading], lines: Sequence[str]
) -> Iterator[Item]:
    """Tagged items, and untagged bullets with no tagged one inside, in order of line."""
    heading_at = {heading.line: heading for heading in headings}
    above: list[Heading] = []
    done, condition = 0, tuple[str, ...]()
    for position, block in enumerate(blocks):
        if block.first <= done:
            continue
        if block.kind != "bullet":
            condition = _condition_in(block, lines)
        heading = heading_at.get(block.first)
        if heading:
            above = [outer for outer in above if outer.level < heading.level]
        topics = tuple(filter(None, (heading_topic(outer.title) for outer in above)))
        if heading and heading.type and heading.title:
            done = _section_end(blocks, position, heading_at, lines)
            yield Item(block.first, tuple(lines[block.first - 1 : done]), True, topics)
        elif heading:
            above.append(heading)
        elif block.kind == "bullet":
            yield from _bullet_items(block, lines, topics, condition)


def _condition_in(block: Block, lines: Sequence[str]) -> tuple[str, ...]:
    """A lead-in such as "On staging only:", which holds for the list below as a parent would."""
    line = lines[block.last - 1].replace("**", "").strip() if block.kind == "paragraph" else ""
    lead_in = sentences(line)[-1] if line.endswith((":", "：")) else ""
    return (lead_in,) if _CONDITION.search(lead_in) else ()


def heading_topic(title: str) -> str:
    """What a log's heading says beyond the date or the time; often nothing."""
    undated = MONTH_AND_DAY.sub("", DAY_ALONE.sub("", title))
    topic = _TIME.sub("", undated)
    if topic == title:
        return title
    leftover = _ONLY_NAMES_THE_DAY.sub("", topic)
    topic = re.sub(r"[(\[（【][\s~–-]*[)\]）】]", "", topic).strip(" \t-–—~:：|·,")
    return topic if leftover else ""


def is_tagged(bullet: Block, lines: Sequence[str]) -> bool:
    line = lines[bullet.first - 1]
    marker = BULLET.match(line) if bullet.lead else None
    return marker is not None and read_tag(line[marker.end() :]) is not None


def looks_tagged(line: str) -> bool:
    """Whether a person would take the line for a tagged item, whatever Markdown makes of it."""
    before = _BEFORE_A_TAG.match(line)
    tag = read_tag(line[before.end() :]) if before else None
    return bool(tag and tag.rest)


def _section_end(
    blocks: Sequence[Block], position: int, heading_at: dict[int, Heading], lines: Sequence[str]
) -> int:
    """A tagged section's last line. A tagged bullet ends it: that was appended to the log."""
    level, last = heading_at[blocks[position].first].level, blocks[position].last
    for block in (blocks[n] for n in range(position + 1, len(blocks))):
        inner = heading_at.get(block.first)
        if (inner and (inner.level <= level or inner.type)) or is_tagged(block, lines):
            break
        if block.kind != "rule":
            last = block.last
    return last


def _bullet_items(
    bullet: Block, lines: Sequence[str], topics: tuple[str, ...], parents: tuple[str, ...]
) -> Iterator[Item]:
    whole = Item(bullet.first, tuple(lines[bullet.first - 1 : bullet.last]), False, topics, parents)
    if is_tagged(bullet, lines):
        yield _as_it_was_filed(whole)
        return
    if bullet.lead:
        own = " ".join(
            line.strip() for line in whole.content[: bullet.lead.last - bullet.first + 1]
        )
        parents = (*parents, without_references(own).rstrip(" :："))
    nested = [
        item
        for child in bullet.children
        if child.kind == "bullet"
        for item in _bullet_items(child, lines, topics, parents)
    ]
    if any(item.type for item in nested):
        yield from nested
    elif bullet.lead:
        yield whole


def _as_it_was_filed(item: Item) -> Item:
    """The item without lines that `echo text >> log` added, which Markdown joins to it."""
    if item.filed or read_mark(item.lines[0]) is None:
        return item
    unindented = (n for n, line in enumerate(item.lines[:200]) if n and line[:1].strip())
    shorter = (replace(item, lines=item.lines[:n]) for n in unindented)
    return next((candidate for candidate in shorter if candidate.filed), item)
