"""From a hit, which may be one piece of a memory, to the whole memory."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from memorykit.errors import MemorykitError
from memorykit.features.recall.results import RecalledMemory
from memorykit.notes.blocks import bullet_content, walk
from memorykit.notes.lines import version_of
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.notes.passages import MAX_BYTES
from memorykit.notes.tags import TYPES
from memorykit.search import Hit
from memorykit.text.secrets import mask
from memorykit.workspace.scopes import Scope

#: A bullet and all under it, up to this length, is one rule. A longer one is an outline.
_RULE_CHARACTERS = 800
_CATEGORY_TITLES = {title for kind in TYPES.values() for title in kind.title.values()}


class FullMemory(NamedTuple):
    memory: RecalledMemory
    #: The part that matched, which a preview shows.
    matched: str
    path: str
    lines: range

    def overlaps(self, other: "FullMemory") -> bool:
        same_file = (self.memory.scope, self.path) == (other.memory.scope, other.path)
        return same_file and (self.lines[0] in other.lines or other.lines[0] in self.lines)


def expand_hit(scope: Scope, hit: Hit) -> FullMemory:
    note = None if hit.kind == "entry" else _note(scope, hit.path)
    whole = for_agent(scope, _widened(note, hit) if note else hit)
    said_by_the_ref = {*_CATEGORY_TITLES, PurePosixPath(hit.path).stem}
    memory = RecalledMemory(
        ref=whole.ref,
        scope=scope.name,
        type=whole.type,
        title=whole.title,
        date=whole.date,
        sources=whole.sources or (whole.path,),
        context=tuple(part for part in whole.context if part not in said_by_the_ref),
        text=whole.text,
        version=whole.version,
        search_scores=whole.scores,
        conflicted=whole.status == "conflicted",
        inferred=whole.soft,
    )
    # A piece may start in the middle of a credential, where masking cannot see it.
    matched = hit.text if hit.text in whole.text else whole.text
    return FullMemory(memory, matched, whole.path, range(whole.line, whole.end_line + 1))


def for_agent(scope: Scope, hit: Hit) -> Hit:
    """With a ref that names its scope, and credentials masked."""
    return replace(
        hit,
        ref=scope.prefix + hit.ref,
        title=mask(hit.title),
        text=mask(hit.text),
        context=tuple(map(mask, hit.context)),
        sources=tuple(map(mask, hit.sources)),
    )


def _note(scope: Scope, path: str) -> Note | None:
    try:
        return scope.workspace.draft().note(path)
    except MemorykitError:
        return None


def _widened(note: Note, hit: Hit) -> Hit:
    """A bullet with its parent and its exceptions, or a long block with all its pieces."""
    if hit.kind in ("bullet", "item") and _is_a_lone_bullet(note, hit):
        return hit
    around = [
        (first, last, without_mark("\n".join(content)).rstrip())
        for first, last, content in _around(note, hit)
    ]
    if not around:
        return hit
    short = (block for block in around if len(block[2]) <= _RULE_CHARACTERS)
    first, last, text = next(short, around[-1])
    # If the hit is not in it, the file has changed since it was indexed.
    if text == hit.text or " ".join(hit.text.split()) not in " ".join(text.split()):
        return hit
    return replace(
        hit,
        ref=f"{hit.path}:{first}",
        line=first,
        end_line=last,
        text=text,
        version=version_of(text),
        context=tuple(part for part in hit.context if part not in text),
    )


def _is_a_lone_bullet(note: Note, hit: Hit) -> bool:
    """The usual case, which can be told without the cost of parsing the note."""
    own = "\n".join(note.lines[hit.line - 1 : hit.end_line])
    following = next(filter(str.strip, note.lines[hit.end_line :]), "#")
    is_unsplit = len(own.encode("utf-8", "replace")) <= MAX_BYTES
    return own.startswith("- ") and following.startswith(("- ", "#")) and is_unsplit


def _around(note: Note, hit: Hit) -> list[tuple[int, int, list[str]]]:
    """The blocks of the hit's kind that hold it, outermost first: their lines and content."""
    if hit.kind == "item":
        items = (item for item in note.items if item.line <= hit.line <= item.end_line)
        return [(item.line, item.end_line, list(item.content)) for item in items if item.type]
    return [
        (block.first, block.last, list(bullet_content(own) if hit.kind == "bullet" else own))
        for block in walk(note.blocks)
        if block.kind == hit.kind and block.first <= hit.line <= block.last
        if (own := note.written[block.first - 1 : block.last])
    ]
