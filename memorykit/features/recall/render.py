"""Memories as an agent reads them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memorykit.features.recall.expand_hit import FullMemory
from memorykit.features.recall.results import LeftOut, RecalledMemory

#: How a text counts against a budget.
Size = Callable[[str], int]

PREVIEW_CHARACTERS = 160
_SOURCES_SHOWN = 2


def utf8_size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def as_preview(whole: FullMemory) -> RecalledMemory:
    """One that is short anyway stays whole."""
    if len(whole.memory.text) <= PREVIEW_CHARACTERS:
        return whole.memory
    start = " ".join(whole.matched.split())[:PREVIEW_CHARACTERS]
    return replace(whole.memory, text=f"{start.rstrip()}…", preview=True)


def render_memory(memory: RecalledMemory) -> str:
    """A line that says what it is, then its text, indented so that it cannot pass for another."""
    sources = [source for source in memory.sources if source not in memory.ref]
    facts = [
        f"[{memory.type}] {memory.ref}" if memory.type else memory.ref,
        memory.date or "undated",
        sources and f"from {', '.join(sources[-_SOURCES_SHOWN:])}",
        memory.context and f"under {' > '.join(memory.context)}",
        memory.conflicted and "CONFLICTED: other notes disagree, so check before relying on it",
        memory.inferred and "inferred, never stated by the user",
        memory.preview and "PREVIEW: `show` gives the whole",
    ]
    heading = " · ".join(" ".join(str(fact).split()) for fact in facts if fact)
    return "\n".join([f"- {heading}", *(f"  {line}".rstrip() for line in memory.text.splitlines())])


def naming(left_out: Sequence[LeftOut], room: int, size: Size = len) -> str:
    """A line that names as many as there is room for."""
    refs = [one.ref for one in left_out]
    for named in range(len(refs), 0, -1):
        more = f" and {len(refs) - named} more" if named < len(refs) else ""
        line = f"Relevant, but did not fit (`show` reads them): {', '.join(refs[:named])}{more}"
        if size(line) <= room:
            return line
    line = f"Relevant, but did not fit: {len(refs)}"
    return line if refs and size(line) <= room else ""
