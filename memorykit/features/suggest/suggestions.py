"""List, accept and dismiss suggestions. Accepting writes a tag; distillation does the rest."""

from __future__ import annotations

import builtins
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from indexer.models import Progress
from memorykit.entries.refs import locate
from memorykit.entries.trim_cutoff import set_trim_cutoff
from memorykit.errors import BadInput, Conflict, MemorykitError, NotFound
from memorykit.features.suggest import pending
from memorykit.features.suggest.classify import LIKELY, classify
from memorykit.features.suggest.untagged import UntaggedItem
from memorykit.notes.tags import require_type
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace

_ID_LENGTH = 8
#: Words this unpromising are not worth the time of embedding them.
_HOPELESS = 0.03
#: About 3,000 bullets. Years of logs are counted over several heartbeats.
_BYTES_A_HEARTBEAT = 200_000


@dataclass(frozen=True)
class Suggestion:
    id: str
    path: str
    line: int
    type: str
    #: From 0 to 1: that the item is worth keeping, as this type.
    confidence: float
    text: str
    #: Its headings and parent bullets.
    context: tuple[str, ...]
    reason: str


@dataclass(frozen=True)
class SuggestionList:
    #: Best first.
    suggestions: list[Suggestion]
    #: How many there are, whatever the limit.
    total: int
    #: Why only the items' words were used, and not their meaning.
    degraded: str | None


@dataclass(frozen=True)
class SuggestionResult:
    vault: str
    suggestions: list[Suggestion]
    changed: list[str]
    change: int | None


class Suggestions:
    def __init__(self, workspace: Workspace, logs: Sequence[str] | None = None) -> None:
        """With `logs`, only those are read."""
        self._workspace, self._logs = workspace, logs
        # Deciding one by one must not classify the whole vault for each answer.
        self._listed: dict[str, Suggestion] = {}

    def list(
        self,
        *,
        limit: int | None = None,
        above: float | None = None,
        section: str | None = None,
        progress: Progress | None = None,
    ) -> SuggestionList:
        """The suggestions of confidence `above` or more, in a log, `log#heading` or heading."""
        if limit is not None and limit < 1:
            raise BadInput(f"limit must be 1 or more, not {limit}.")
        found, degraded = self._select(above, section, progress)
        self._listed = {suggestion.id: suggestion for suggestion in found[:limit]}
        return SuggestionList(found[:limit], len(found), degraded)

    def accept(
        self,
        ids: Sequence[str] = (),
        *,
        above: float | None = None,
        section: str | None = None,
        type: str | None = None,
    ) -> SuggestionResult:
        """Write the tags into the logs. `type` overrules the one that was suggested."""
        letter = require_type(type) if type else None
        chosen = [
            replace(suggestion, type=letter or suggestion.type)
            for suggestion in self._chosen(ids, above, section)
        ]

        def tag(draft: Draft) -> None:
            _write_tags(draft, chosen)
            if chosen:
                set_trim_cutoff(draft, self._workspace)

        _, plan, change = self._workspace.write("accept suggestions", tag)
        self._workspace.refresh_config()
        return SuggestionResult(str(self._workspace.root), chosen, plan.paths, change)

    def dismiss(
        self, ids: Sequence[str] = (), *, above: float | None = None, section: str | None = None
    ) -> SuggestionResult:
        """Never suggest these again. The logs stay as they are."""
        chosen = self._chosen(ids, above, section)

        def record(draft: Draft) -> None:
            items = _find_again(draft, chosen)
            found = (items[suggestion.id] for suggestion in chosen if suggestion.id in items)
            pending.DISMISSED.add(draft, (item.id for item in found))

        _, plan, change = self._workspace.write("dismiss suggestions", record, Purpose.UPKEEP)
        return SuggestionResult(str(self._workspace.root), chosen, plan.paths, change)

    def _chosen(
        self, ids: Sequence[str], above: float | None, section: str | None
    ) -> builtins.list[Suggestion]:
        ids = [ids] if isinstance(ids, str) else ids
        if bool(ids) == (above is not None or section is not None):
            raise BadInput("Choose the suggestions either by id, or with --section or --above.")
        if ids and self._listed.keys() >= set(ids):
            return [self._listed.pop(name) for name in dict.fromkeys(ids)]
        if not ids:
            return self._select(above, section)[0]
        items = pending.read_log_items(self._workspace.draft(), self._logs).pending
        named = {name: item for item in items for name in _names_of(item)}
        if unknown := [name for name in ids if name not in named]:
            raise NotFound(f"There is no suggestion {unknown[0]}. `memorykit suggest` lists them.")
        # Classifying all keeps the cache of scores whole.
        suggestions, _ = self._classify(items)
        return [*dict.fromkeys(suggestions[named[name].id] for name in ids)]

    def _select(
        self, above: float | None, section: str | None, progress: Progress | None = None
    ) -> tuple[builtins.list[Suggestion], str | None]:
        """The suggestions, best first, without what the vault or a better one says already."""
        from memorykit.features.suggest.known import known_in, running_reports

        least = LIKELY if above is None else above
        if not 0 <= least <= 1:
            raise BadInput(f"A confidence is from 0 to 1, not {above}.")
        draft = self._workspace.draft()
        is_inside = _inside(draft, section) if section is not None else lambda _: True
        items, dismissed = pending.read_log_items(draft, self._logs)
        suggestions, degraded = self._classify(items, progress)
        likely = (item for item in items if suggestions[item.id].confidence >= least)
        ranked = sorted(
            filter(is_inside, likely),
            key=lambda item: (suggestions[item.id].confidence, item.path, -item.line),
            reverse=True,
        )
        new = {}
        if ranked:
            known, reports = known_in(draft, self._logs), running_reports(items)
            for item in dismissed:
                known.add(item.text)
            for item in ranked:
                if item.id not in reports and not known.has(item.text):
                    known.add(item.text)
                    new[item.id] = suggestions[item.id]
        if above is None and section is None:
            unlisted = (item for item in items if item.id not in new)
            ruled_out = [item.id for item in unlisted if pending.is_likely_by_words(item)]
            pending.record_ruled_out(self._workspace, ruled_out)
        return [*new.values()], degraded

    def _classify(
        self, items: Sequence[UntaggedItem], progress: Progress | None = None
    ) -> tuple[dict[str, Suggestion], str | None]:
        """A suggestion for each item, by its id, and why no embeddings were used, if so."""
        suggestions = {item.id: _suggestion(item) for item in items}
        if not self._workspace.config.index.vectors:
            return suggestions, "index.vectors is false"
        from memorykit.features.suggest.embeddings import embedding_scores

        hopeful = [item for item in items if suggestions[item.id].confidence >= _HOPELESS]
        try:
            scores = embedding_scores(self._workspace, hopeful, progress) if hopeful else []
        except MemorykitError as error:
            return suggestions, str(error)
        for item, own in zip(hopeful, scores, strict=True):
            suggestions[item.id] = _suggestion(item, own)
        return suggestions, None


def suggestions_notice(workspace: Workspace) -> str | None:
    """The heartbeat's line about untagged items that look worth keeping."""
    count = pending.count_pending(workspace, workspace.draft(), _BYTES_A_HEARTBEAT)
    return pending.pending_notice(*count)


def _names_of(item: UntaggedItem) -> Iterator[str]:
    """What `accept` takes for an item: its id, and the `path:line` of each of its bullets."""
    yield item.id[:_ID_LENGTH]
    yield from (f"{item.path}:{bullet.first}" for bullet in item.bullets)


def _suggestion(item: UntaggedItem, embedding_scores: Sequence[float] | None = None) -> Suggestion:
    type, confidence, reason = classify(item.text, item.above, embedding_scores)
    return Suggestion(
        id=item.id[:_ID_LENGTH],
        path=item.path,
        line=item.line,
        type=type,
        confidence=confidence,
        text=item.text,
        context=item.above,
        reason=reason,
    )


def _inside(draft: Draft, section: str) -> Callable[[UntaggedItem], bool]:
    if ".md" not in section:
        wanted = section.strip("# ").casefold()
        if not wanted:
            raise BadInput("The section is empty. Give a heading, a log, or log.md#heading.")
        return lambda item: any(wanted in title.casefold() for title in item.above)
    found = locate(draft, section)
    whole = found.ref == found.note.path
    return lambda item: item.path == found.note.path and (whole or found.line in item.sections)


def _find_again(draft: Draft, chosen: Sequence[Suggestion]) -> dict[str, UntaggedItem]:
    """The items as they are now, by short id, since a log may have been edited meanwhile."""
    items = pending.read_log_items(draft, {suggestion.path for suggestion in chosen}).pending
    return {item.id[:_ID_LENGTH]: item for item in items}


def _write_tags(draft: Draft, chosen: Sequence[Suggestion]) -> None:
    items, edits = _find_again(draft, chosen), defaultdict(list)
    for suggestion in chosen:
        if (item := items.get(suggestion.id)) is None:
            raise Conflict(f"{suggestion.path}:{suggestion.line} has changed. List them again.")
        edits[item.path].append(item.tagging(draft.require(item.path), suggestion.type))
    for path, in_log in edits.items():
        draft.edit(path, in_log)
