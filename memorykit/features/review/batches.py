"""As many related entries, with their evidence, as can be judged at one go."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from memorykit.features.review.results import Evidence, Pair, QueueItem
from memorykit.notes.entries import Entry
from memorykit.notes.parsed_item import parse_item
from memorykit.notes.references import references_in, without_references
from memorykit.store.draft import Draft
from memorykit.text.secrets import mask

MAX_ENTRIES, MAX_CHARACTERS, MAX_EVIDENCE = 8, 12_000, 3
_EVIDENCE_CHARACTERS = 400


def groups(refs: Iterable[str], pairs: Sequence[Pair]) -> Iterator[list[str]]:
    """Group each ref with those that it is paired with, in the order given. None comes twice."""
    partners: dict[str, list[str]] = {}
    for pair in pairs:
        partners.setdefault(pair.first, []).append(pair.second)
        partners.setdefault(pair.second, []).append(pair.first)
    taken: set[str] = set()
    for ref in refs:
        group = [] if ref in taken else [ref]
        for member in group:
            group += [other for other in partners.get(member, ()) if other not in {*group, *taken}]
        taken.update(group)
        if group:
            yield group


def fill(candidates: Iterable[list[QueueItem]]) -> list[QueueItem]:
    """A batch of whole groups. Only the first may be cut, or it could never be reviewed."""
    batch: list[QueueItem] = []
    for group in candidates:
        if not batch:
            for item in group:
                batch += [item] if _fits([*batch, item]) else [] if batch else [_cut(item)]
        elif _fits([*batch, *group]):
            batch += group
        else:
            break
    return batch


def with_evidence(draft: Draft, item: QueueItem, entry: Entry) -> QueueItem:
    """The item with its evidence: its last wording, its Evidence field, then its log lines."""
    history = [Evidence("History", piece.text) for piece in entry.body.statements("history")]
    given = [Evidence("Evidence", piece.text) for piece in entry.body.statements("evidence")]
    every = [*history[:1], *given[::-1], *_log_lines(draft, entry), *history[1:]]
    shown = (replace(piece, text=_shortened(mask(piece.text))) for piece in every[:MAX_EVIDENCE])
    return replace(item, evidence=tuple(shown), evidence_left_out=len(every[MAX_EVIDENCE:]))


def _log_lines(draft: Draft, entry: Entry) -> Iterator[Evidence]:
    sources = references_in(entry.body.value("source").split("\n"))
    paths = {path for source in sources for path in draft.links.paths.find(entry.path, source.path)}
    for log in draft.notes(sorted(paths, reverse=True)):
        for item in reversed(log.items):
            filed_to = parse_item(item, log.path).filed_to if item.filed else None
            target = draft.links.resolve(log.path, filed_to) if filed_to else None
            if target and (target.path, target.line) == (entry.path, entry.line):
                text = "\n".join(map(without_references, item.content))
                yield Evidence(f"{log.path}:{item.line}", text)


def _size(item: QueueItem) -> int:
    return len(item.text) + sum(len(evidence.text) for evidence in item.evidence)


def _fits(items: Sequence[QueueItem]) -> bool:
    return len(items) <= MAX_ENTRIES and sum(map(_size, items)) <= MAX_CHARACTERS


def _cut(item: QueueItem) -> QueueItem:
    excess = _size(item) - MAX_CHARACTERS
    return replace(item, text=item.text[:-excess], text_left_out=excess)


def _shortened(text: str) -> str:
    return text if len(text) <= _EVIDENCE_CHARACTERS else f"{text[: _EVIDENCE_CHARACTERS - 1]}…"
