"""From a hit, which may be one piece of a memory, to the whole memory."""

from typing import NamedTuple

from memorykit.errors import MemorykitError
from memorykit.features.recall.results import Recalled
from memorykit.features.scopes import Scope
from memorykit.features.search import Hit
from memorykit.notes.blocks import bullet_content, walk
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.notes.secrets import mask
from memorykit.notes.tags import TYPES

_CATEGORY_TITLES = {title for kind in TYPES.values() for title in kind.title.values()}


class Whole(NamedTuple):
    memory: Recalled
    #: The part that matched, which a preview shows.
    matched: str
    path: str
    lines: range

    def overlaps(self, other: "Whole") -> bool:
        same_file = (self.memory.scope, self.path) == (other.memory.scope, other.path)
        return same_file and (self.lines[0] in other.lines or other.lines[0] in self.lines)


def read_whole(scope: Scope, hit: Hit) -> Whole:
    note = None if hit.kind == "entry" else _note(scope, hit.path)
    around = _block_around(note, hit) if note else None
    text, lines = around or (hit.text, range(hit.line, hit.end_line + 1))
    memory = Recalled(
        ref=scope.prefix + mask(hit.ref),
        scope=scope.name,
        type=hit.type,
        title=mask(hit.title),
        date=hit.date,
        sources=tuple(map(mask, hit.sources)) or (hit.path,),
        # A category's title only repeats the type.
        context=tuple(mask(part) for part in hit.context if part not in _CATEGORY_TITLES),
        text=mask(text),
        version=hit.version,
        search_scores=hit.scores,
        conflicted=hit.status == "conflicted",
        inferred=hit.soft,
    )
    # A piece may start in the middle of a credential, where masking cannot see it.
    matched = hit.text if hit.text in memory.text else memory.text
    return Whole(memory, matched, hit.path, lines)


def _note(scope: Scope, path: str) -> Note | None:
    try:
        return scope.workspace.draft().note(path)
    except MemorykitError:
        return None


def _block_around(note: Note, hit: Hit) -> tuple[str, range] | None:
    """A bullet with all that is nested under it, or a long block with all its pieces."""
    if hit.kind == "item":
        items = (item for item in note.items if item.line <= hit.line <= item.end_line)
        found = [(item.line, item.end_line, item.content) for item in items if item.type]
    else:
        found = [
            (block.first, block.last, bullet_content(own) if hit.kind == "bullet" else own)
            for block in walk(note.blocks)
            if block.kind == hit.kind and block.first <= hit.line <= block.last
            if (own := note.written[block.first - 1 : block.last])
        ]
    if not found:
        return None
    first, last, content = found[-1]
    text = without_mark("\n".join(content)).rstrip()
    # If the hit is not in it, the file has changed since it was indexed.
    return (text, range(first, last + 1)) if hit.text.strip() in text else None
