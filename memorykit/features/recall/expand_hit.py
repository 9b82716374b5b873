"""From a hit, which may be one piece of a memory, to a unit that makes sense by itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from memorykit.errors import MemorykitError
from memorykit.features.recall.results import RecalledMemory
from memorykit.notes.blocks import Block, bullet_content
from memorykit.notes.lines import version_of
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.notes.passages import MAX_BYTES
from memorykit.notes.tags import TYPES
from memorykit.search import Hit
from memorykit.text.private import without_private
from memorykit.text.secrets import mask
from memorykit.text.sentences import sentences
from memorykit.text.words import one_line
from memorykit.workspace.scopes import Scope

#: A bullet and all under it, up to this length, is one rule. A longer one is an outline.
_RULE_CHARACTERS = 800
#: The start of a bullet or paragraph that limits the one before it.
QUALIFIES = re.compile(r"[-*+ ]*(?:(?:but|except|unless|only|however)\b|但|不过|除非|例外)", re.I)
_LEAD_IN_CHARACTERS = 200
_CATEGORY_TITLES = {title for kind in TYPES.values() for title in kind.title.values()}
#: Several hits may be pieces of one long block.
_masked = lru_cache(maxsize=4)(mask)


class FullMemory(NamedTuple):
    memory: RecalledMemory
    #: The passage that search found, which may be a part of the memory's text.
    matched: str
    path: str
    lines: range

    def overlaps(self, other: "FullMemory") -> bool:
        same_file = (self.memory.scope, self.path) == (other.memory.scope, other.path)
        return same_file and (self.lines[0] in other.lines or other.lines[0] in self.lines)


class _Unit(NamedTuple):
    first: int
    last: int
    text: str


def expand_hit(scope: Scope, hit: Hit) -> FullMemory:
    """The whole memory that `hit` is part of, fit to be shown to an agent."""
    note = None if hit.kind == "entry" else _read_note(scope, hit.path)
    whole = for_agent(scope, _widened(note, hit) if note else hit)
    clear_from_the_ref = {*_CATEGORY_TITLES, PurePosixPath(hit.path).stem}
    memory = RecalledMemory(
        ref=whole.ref,
        scope=scope.name,
        type=whole.type,
        title=whole.title,
        date=whole.date,
        sources=whole.sources or (whole.path,),
        context=tuple(part for part in whole.context if part not in clear_from_the_ref),
        text=whole.text,
        version=whole.version,
        search_scores=whole.scores,
        conflicted=whole.status == "conflicted",
        inferred=whole.soft,
        applies_to=whole.applies_to,
        expires=whole.expires,
        untrusted=not scope.is_trusted,
    )
    # A piece may start in the middle of a credential, where masking cannot see it.
    matched = hit.text if hit.text in whole.text else whole.text
    return FullMemory(memory, matched, whole.path, range(whole.line, whole.end_line + 1))


def for_agent(scope: Scope, hit: Hit) -> Hit:
    """`hit` with a ref that names its scope, and with credentials and private parts masked."""
    return replace(
        hit,
        ref=scope.prefix + hit.ref,
        title=mask(hit.title),
        text=_masked(hit.text),
        context=tuple(map(mask, hit.context)),
        sources=tuple(map(mask, hit.sources)),
        applies_to=tuple(map(mask, hit.applies_to)),
    )


def _read_note(scope: Scope, path: str) -> Note | None:
    try:
        return scope.workspace.draft().note(path)
    except MemorykitError:
        return None


def _widened(note: Note, hit: Hit) -> Hit:
    """A bullet with its parent and its exceptions, a long block with all its pieces, or a line
    that ends in a colon with what follows it."""
    if hit.kind in ("bullet", "item") and _is_a_lone_bullet(note, hit):
        return hit
    units = [unit for unit in _units_around(note, hit) if unit.first not in note.private_lines]
    if not units:
        return hit
    unit = next((unit for unit in units if len(unit.text) <= _RULE_CHARACTERS), units[-1])
    # A piece of a long block was indexed with its credentials masked.
    shown = (unit.text, _masked(unit.text))
    if not any(one_line(hit.text) in one_line(text) for text in shown):
        return hit  # the file has changed since it was indexed
    context = (*hit.context, *_lead_in_of(note, unit.first))
    hit = replace(hit, context=tuple(dict.fromkeys(context)))
    if unit.text == hit.text:
        return hit
    return replace(
        hit,
        ref=f"{hit.path}:{unit.first}",
        line=unit.first,
        end_line=unit.last,
        text=unit.text,
        version=version_of(unit.text),
        context=tuple(part for part in hit.context if part not in unit.text),
    )


def _is_a_lone_bullet(note: Note, hit: Hit) -> bool:
    """Whether it is the usual case, which can be told without the cost of parsing the note."""
    own = "\n".join(note.lines[hit.line - 1 : hit.end_line])
    following = next(filter(str.strip, note.lines[hit.end_line :]), "#")
    before = (line for line in reversed(note.lines[: hit.line - 1]) if line.strip())
    above = next((line for line in before if not line.startswith(("- ", " "))), "")
    is_unsplit = len(own.encode("utf-8", "replace")) <= MAX_BYTES
    is_alone = own.startswith("- ") and following.startswith(("- ", "#"))
    is_qualified = QUALIFIES.match(own) or QUALIFIES.match(following)
    return is_alone and is_unsplit and not (is_qualified or _ends_in_a_colon(above))


def _units_around(note: Note, hit: Hit) -> Iterator[_Unit]:
    """The units that hold the hit, outermost first."""
    if hit.kind == "item":
        for item in note.items:
            if item.type and item.line <= hit.line <= item.end_line:
                yield _unit(item.line, item.end_line, item.content)
        return
    yield from _units_among(note, note.blocks, hit)


def _units_among(note: Note, siblings: Sequence[Block], hit: Hit) -> Iterator[_Unit]:
    for at, block in enumerate(siblings):
        if not block.first <= hit.line <= block.last:
            continue
        if block.kind == hit.kind:
            start, end = _with_exceptions(note, siblings, at)
            last = _end_of_what_follows(note, end)
            lines = note.written[start.first - 1 : last]
            content = bullet_content(lines) if start.kind == "bullet" else lines
            yield _unit(start.first, last, content)
        yield from _units_among(note, block.children, hit)


def _with_exceptions(note: Note, siblings: Sequence[Block], at: int) -> tuple[Block, Block]:
    """The first and last of the run around `siblings[at]`: a statement, then each "But…"."""

    def limits_the_one_before(position: int) -> bool:
        if not 0 < position < len(siblings):
            return False
        before, block = siblings[position - 1 : position + 1]
        are_text = {before.kind, block.kind} <= {"bullet", "paragraph"}
        is_public = note.private_lines.isdisjoint((before.first, block.first))
        return are_text and is_public and bool(QUALIFIES.match(note.written[block.first - 1]))

    first = last = at
    while limits_the_one_before(first):
        first -= 1
    while limits_the_one_before(last + 1):
        last += 1
    return siblings[first], siblings[last]


def _end_of_what_follows(note: Note, block: Block) -> int:
    """The last line of the list or block that `block` introduces with a colon; else its own."""
    if block not in note.blocks or not _ends_in_a_colon(note.lines[block.last - 1]):
        return block.last
    following = note.blocks[note.blocks.index(block) + 1 :]
    if not following or following[0].kind in ("heading", "rule"):
        return block.last
    if following[0].kind == block.kind == "bullet":  # the next item of the same list
        return block.last
    bullets = list(takewhile(lambda after: after.kind == "bullet", following))
    return (bullets or following[:1])[-1].last


def _lead_in_of(note: Note, line: int) -> list[str]:
    """The sentence that introduces, with a colon, the block or list at `line`; or none."""
    blocks = [block for block in note.blocks if block.first <= line]
    if not blocks:
        return []
    in_a_list = blocks.pop().kind == "bullet"
    while in_a_list and blocks and blocks[-1].kind == "bullet":
        blocks.pop()
    if not blocks or blocks[-1].kind not in ("paragraph", "bullet"):
        return []
    lead_in = blocks[-1]
    text = one_line(mask("\n".join(note.written[lead_in.first - 1 : lead_in.last])))
    if lead_in.first in note.private_lines or not _ends_in_a_colon(text):
        return []
    return [sentences(text)[-1].replace("**", "").strip("-*:： ")[-_LEAD_IN_CHARACTERS:]]


def _ends_in_a_colon(line: str) -> bool:
    return line.rstrip("*_ \t").endswith((":", "："))


def _unit(first: int, last: int, lines: Sequence[str]) -> _Unit:
    return _Unit(first, last, without_private(without_mark("\n".join(lines)), "").rstrip())
