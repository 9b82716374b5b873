"""What a vault's owner wrote in MEMORY.md, in parts that each make sense alone."""

import re
from collections.abc import Iterator, Sequence

from memorykit.errors import MemorykitError
from memorykit.features.recall.expand_hit import QUALIFIES, expand_hit
from memorykit.features.recall.results import RecalledMemory
from memorykit.notes import generated, layout
from memorykit.notes.blocks import BULLET, Block, TooDeep, read_blocks
from memorykit.notes.escape import without_comments
from memorykit.notes.note import Note
from memorykit.search import Hit
from memorykit.text.secrets import mask
from memorykit.text.words import fold, one_line
from memorykit.workspace.scopes import Scope

_PASSAGES_READ, _LONG_BLOCK = 500, 1500
_STATEMENT_BREAK = re.compile(r"(?<=[.!?。！？|])\n")
_PADDING = re.compile(r"( ) +|(---)-+")


def owner_text(scope: Scope, rules: Sequence[Hit]) -> list[str]:
    """A heading line, then the parts; or nothing. What one of the `rules` says is left out."""
    try:
        note = scope.workspace.draft().note(layout.DIGEST)
    except MemorykitError:
        return []
    if note is None:
        return []
    seen = {fold(rule.text) for rule in rules}
    parts = []
    for part in _parts(_visible_lines(note, rules)):
        wording = fold(BULLET.sub("", part, count=1) if BULLET.match(part) else part)
        if wording not in seen:
            seen.add(wording)
            parts.append(part)
    hint = f" (`show` its files as {scope.prefix}memory/…)" if scope.prefix else ""
    return [f"From the {scope.name} vault's MEMORY.md{hint}:", *parts] if parts else []


def passages_in(scope: Scope, text: str) -> list[RecalledMemory]:
    """The passages of MEMORY.md that `text` gives whole, so that no prompt brings them again."""
    hits = scope.workspace.index.passages(path=layout.DIGEST, limit=_PASSAGES_READ).hits
    given = one_line(text)
    memories, expanded = [], set[tuple[str, int]]()
    for hit in hits:
        # Each piece of a long block leads to all of it. Only a bullet holds smaller memories.
        if (hit.kind, hit.line) not in expanded and one_line(hit.text) in given:
            full = expand_hit(scope, hit)
            memories.append(full.memory)
            lines = [hit.line] if hit.kind in ("bullet", "item") else full.lines
            expanded.update((hit.kind, line) for line in lines)
    return [memory for memory in memories if one_line(memory.text) in given]


def _visible_lines(note: Note, rules: Sequence[Hit]) -> list[str]:
    """The lines without generated text, rules, secrets, comments and the padding of tables."""
    lines = list(note.written)
    if block := note.managed_block:
        inside = note.lines[block.first : block.last - 1]
        if generated.foreign_lines(inside) is None:  # unsealed, so not written by us
            lines[block.first : block.last - 1] = inside
    for rule in rules:
        for number in range(rule.line, rule.end_line + 1) if rule.path == note.path else ():
            if number <= len(lines) and "private" not in lines[number - 1].lower():
                lines[number - 1] = ""
    text = "\n".join(_PADDING.sub(r"\1\2", line) if line[:1] == "|" else line for line in lines)
    lines = without_comments(mask(text)).split("\n")
    return ["" if "accounts.md" in line.lower() else line.rstrip() for line in lines]


def _parts(lines: list[str]) -> Iterator[str]:
    """Top-level blocks. Each keeps its headings, the list it introduces and its exceptions."""
    try:
        blocks = read_blocks(lines)
    except TooDeep:
        yield "\n".join(filter(None, lines))
        return
    headings: list[tuple[int, str]] = []
    part: list[str] = []
    introduces = False
    texts = [(block, text) for block in blocks for text in _texts(block, lines)]
    for block, text in texts:
        continues = (introduces and block.kind != "paragraph") or block.kind == "code"
        if part and (block.kind == "heading" or not (continues or QUALIFIES.match(text))):
            yield "\n".join(part)
            part, introduces = [], False
        if block.kind == "heading":  # one with nothing under it is dropped
            level = len(block.markup)
            headings = [*(heading for heading in headings if heading[0] < level), (level, text)]
        elif block.kind != "rule":
            part += [*(heading for _, heading in headings if not _is_bare_title(heading)), text]
            headings, introduces = [], introduces or text.rstrip("*").endswith((":", "："))
    if part:
        yield "\n".join(part)


def _texts(block: Block, lines: list[str]) -> list[str]:
    """A block's text. A long table comes by rows, and a long paragraph by whole sentences."""
    text = "\n".join(filter(None, lines[block.first - 1 : block.last]))
    is_long = len(text) > _LONG_BLOCK and block.kind in ("table", "paragraph")
    return _STATEMENT_BREAK.split(text) if is_long else [text]


def _is_bare_title(heading: str) -> bool:
    return heading.lower() in ("# memory", "# memory.md", "# 记忆")
