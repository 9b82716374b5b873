"""List, accept and dismiss suggestions. Accepting writes a tag; distillation does the rest."""

from __future__ import annotations

import builtins
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from indexer.models import Progress
from memorykit.entries.refs import locate
from memorykit.entries.trim_cutoff import set_trim_cutoff
from memorykit.errors import BadInput, Conflict, MemorykitError, NotFound
from memorykit.features.suggest.classify import LIKELY, Judgement, judge
from memorykit.features.suggest.pending import DISMISSED, count_waiting, waiting_items, waiting_line
from memorykit.features.suggest.untagged import Untagged, with_tag
from memorykit.notes.lines import Edit
from memorykit.notes.tags import require_type
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace

_ID_LENGTH = 8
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
    #: Why only headings and cue words were used.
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
        # Deciding one by one must not judge the whole vault for each answer.
        self._listed: dict[str, Suggestion] = {}

    def list(
        self,
        *,
        limit: int | None = None,
        above: float | None = None,
        section: str | None = None,
        progress: Progress | None = None,
    ) -> SuggestionList:
        """`above` is the least confidence. `section` is a log, `log#heading`, or a heading."""
        if limit is not None and limit < 1:
            raise BadInput(f"limit must be 1 or more, not {limit}.")
        draft = self._workspace.draft()
        judged, degraded = self._judged(draft, progress)
        found = _selected(draft, judged, above, section)
        self._listed = {one.id: one for one in found[:limit]}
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
            replace(one, type=letter or one.type) for one in self._chosen(ids, above, section)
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

        def note_them(draft: Draft) -> None:
            short = {one.id for one in chosen}
            items = waiting_items(draft, {one.path for one in chosen})
            DISMISSED.add(draft, (item.id for item in items if _id(item) in short))

        _, plan, change = self._workspace.write("dismiss suggestions", note_them, Purpose.UPKEEP)
        return SuggestionResult(str(self._workspace.root), chosen, plan.paths, change)

    def _chosen(
        self, ids: Sequence[str], above: float | None, section: str | None
    ) -> builtins.list[Suggestion]:
        ids = [ids] if isinstance(ids, str) else ids
        if bool(ids) == (above is not None or section is not None):
            raise BadInput("Choose the suggestions either by id, or with --section or --above.")
        if ids and self._listed.keys() >= set(ids):
            return [self._listed.pop(name) for name in dict.fromkeys(ids)]
        draft = self._workspace.draft()
        judged, _ = self._judged(draft)
        if not ids:
            return _selected(draft, judged, above, section)
        named = {name: one for item, one in judged for name in (one.id, f"{item.path}:{item.line}")}
        if unknown := [name for name in ids if name not in named]:
            raise NotFound(f"There is no suggestion {unknown[0]}. `memorykit suggest` lists them.")
        return [*dict.fromkeys(named[name] for name in ids)]

    def _judged(
        self, draft: Draft, progress: Progress | None = None
    ) -> tuple[builtins.list[tuple[Untagged, Suggestion]], str | None]:
        items = waiting_items(draft, self._logs)
        likenesses: Sequence[dict[str, float] | None] = [None] * len(items)
        degraded = None
        if not self._workspace.config.index.vectors:
            degraded = "index.vectors is false"
        elif items:
            from memorykit.features.suggest.meaning import likeness

            try:
                likenesses = likeness(self._workspace, [item.text for item in items], progress)
            except MemorykitError as error:
                degraded = str(error)
        pairs = zip(items, likenesses, strict=True)
        return [(item, _suggestion(item, judge(item, alike))) for item, alike in pairs], degraded


def suggestions_notice(workspace: Workspace) -> str | None:
    """For the heartbeat."""
    return waiting_line(*count_waiting(workspace, workspace.draft(), _BYTES_A_HEARTBEAT))


def _id(item: Untagged) -> str:
    return item.id[:_ID_LENGTH]


def _suggestion(item: Untagged, judgement: Judgement) -> Suggestion:
    type, confidence, reason = judgement
    place = (item.path, item.line)
    return Suggestion(_id(item), *place, type, confidence, item.text, item.above, reason)


def _selected(
    draft: Draft,
    judged: list[tuple[Untagged, Suggestion]],
    above: float | None,
    section: str | None,
) -> list[Suggestion]:
    least = LIKELY if above is None else above
    if not 0 <= least <= 1:
        raise BadInput(f"A confidence is from 0 to 1, not {above}.")
    is_inside = _inside(draft, section) if section is not None else lambda _: True
    found = [one for item, one in judged if one.confidence >= least and is_inside(item)]
    return sorted(found, key=lambda one: (one.confidence, one.path, -one.line), reverse=True)


def _inside(draft: Draft, section: str) -> Callable[[Untagged], bool]:
    if ".md" not in section:
        wanted = section.strip("# ").casefold()
        if not wanted:
            raise BadInput("The section is empty. Give a heading, a log, or log.md#heading.")
        return lambda item: any(wanted in title.casefold() for title in item.above)
    found = locate(draft, section)
    whole = found.ref == found.note.path
    return lambda item: item.path == found.note.path and (whole or found.line in item.sections)


def _write_tags(draft: Draft, chosen: Sequence[Suggestion]) -> None:
    """Items are found again by id, since a log may have been edited meanwhile."""
    now = {_id(item): item for item in waiting_items(draft, {one.path for one in chosen})}
    edits = defaultdict(list)
    for suggestion in chosen:
        if (item := now.get(suggestion.id)) is None:
            raise Conflict(f"{suggestion.path}:{suggestion.line} has changed. List them again.")
        line = draft.require(item.path).lines[item.line - 1]
        edits[item.path].append(Edit(item.line, item.line, [with_tag(line, suggestion.type)]))
    for path, wanted in edits.items():
        draft.edit(path, wanted)
