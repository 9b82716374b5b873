"""Step 4: repair links to a heading that was renamed by hand, where only one target fits."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

from memorykit.entries.relink import Place, relink
from memorykit.notes.entries import Entry
from memorykit.notes.headings import Heading, fold_anchor
from memorykit.notes.items import Item
from memorykit.notes.layout import CHECKPOINTS, IMPORTS
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import parse_item
from memorykit.notes.references import Reference, references_in
from memorykit.notes.titles import title_for
from memorykit.store.draft import Draft
from memorykit.text.compare import is_negated, numbers
from memorykit.text.words import fold, words

_NEARLY_THE_SAME = 0.85


def repair_references(draft: Draft, notes: Iterable[Note], into: str = "") -> int:
    """Repair the references in `notes` that lead to files under the folder `into`."""
    repairer = _Repairer(draft, into)
    # These are records of what was, and are kept as they came.
    editable = [note for note in notes if not note.path.startswith((CHECKPOINTS, IMPORTS))]
    broken = list(filter(repairer.has_a_broken_link, editable))
    for note in broken:
        repairer.learn_from_marks(note)
    return relink(draft, broken, repairer.new_place)


def marked_references(log: Note) -> dict[tuple[int, int], Item]:
    """The line and column of each filed item's reference to its entry."""
    filed = ((item, parse_item(item, log.path).filed_to) for item in log.items if item.filed)
    return {(item.line + to.line - 1, to.start): item for item, to in filed if to}


class _Repairer:
    def __init__(self, draft: Draft, into: str) -> None:
        self._draft, self._into = draft, into
        self._targets: dict[tuple[str, str], Note | None] = {}
        self._renamed: dict[tuple[str, str], Heading | None] = {}
        self._of_marks: dict[tuple[str, int, int], Heading | None] = {}
        self._sourced: dict[str, dict[str, list[Entry]]] = {}

    def broken_target(self, note: Note, reference: Reference) -> Note | None:
        """The file that a reference leads to, if its anchor names no one heading there."""
        if not reference.anchor or reference.anchor.startswith("^") or "#" in reference.anchor:
            return None
        target = self._target(note, reference.path)
        return target if target and not target.anchors.find(reference.anchor).heading else None

    def has_a_broken_link(self, note: Note) -> bool:
        """Every filed item is such a link, so those that spell out a title are passed in bulk."""
        targets = ((self._target(note, path), folded) for path, folded in note.anchors_used.items())
        if all(not target or folded <= target.unique_titles for target, folded in targets):
            return False
        return any(self.broken_target(note, link) for link in note.anchored)

    def _target(self, note: Note, written: str) -> Note | None:
        key = (note.path.rpartition("/")[0] if written else note.path, written)
        if key not in self._targets:
            paths = self._draft.links.paths.find(note.path, written)
            inside = len(paths) == 1 and paths[0].startswith(self._into)
            self._targets[key] = next(self._draft.notes(paths), None) if inside else None
        return self._targets[key]

    def learn_from_marks(self, log: Note) -> None:
        """Find each filed item's entry by its Source, which is better than any guess."""
        marks = marked_references(log)
        for reference in log.references:
            item = marks.get((reference.line, reference.start))
            if item and (target := self.broken_target(log, reference)):
                heading = self._entry_of(log, item, target)
                self._of_marks[log.path, reference.line, reference.start] = heading
                if heading and not target.anchors.find(reference.anchor).headings:
                    self._renamed[target.path, fold_anchor(reference.anchor)] = heading

    def new_place(self, note: Note, reference: Reference) -> Place | None:
        if (target := self.broken_target(note, reference)) is None:
            return None
        if (mark := (note.path, reference.line, reference.start)) in self._of_marks:
            heading = self._of_marks[mark]
        elif target.anchors.find(reference.anchor).headings:
            return None  # ambiguous, which only its writer can settle
        else:
            key = (target.path, fold_anchor(reference.anchor))
            if key not in self._renamed:
                self._renamed[key] = _likely_heading(target, reference.anchor)
            heading = self._renamed[key]
        return Place.of(target.path, heading) if heading else None

    def _entry_of(self, log: Note, item: Item, target: Note) -> Heading | None:
        sourced = self._entries_from(log, target)
        named = {target.anchors.find(link.anchor).heading for link in log.references if link.anchor}
        parsed = parse_item(item, log.path)
        opening = fold(parsed.title)
        holding = [entry for entry in sourced if opening in map(fold, _openings(entry))]
        # Renamed and reworded: then no other item of this log points at the entry.
        unclaimed = [entry for entry in sourced if entry.heading not in named]
        orphans = sum(self.broken_target(log, link) is target for link in log.references)
        fitting = holding or (unclaimed if orphans == 1 else [])
        return fitting[0].heading if len(fitting) == 1 else None

    def _entries_from(self, log: Note, target: Note) -> list[Entry]:
        if target.path not in self._sourced:
            sourced = self._sourced[target.path] = defaultdict(list)
            for entry in target.entries:
                for source in references_in(entry.body.value("source").split("\n")):
                    for path in self._draft.links.paths.find(target.path, source.path):
                        sourced[path].append(entry)
        return self._sourced[target.path][log.path]


def _openings(entry: Entry) -> list[str]:
    return [*(title_for(statement.lines[0]) for statement in entry.wording), *entry.former_titles]


def _likely_heading(target: Note, anchor: str) -> Heading | None:
    wanted = fold_anchor(anchor)
    fitting = [e.heading for e in target.entries if wanted in map(fold_anchor, _openings(e))]
    fitting = fitting or [
        heading for heading in target.headings if _reads_the_same(anchor, heading.title)
    ]
    # A one-line fact is corrected in its heading, the only place that it stands in.
    facts = (entry for entry in target.entries if entry.title_field)
    fitting = fitting or [
        entry.heading for entry in facts if _differs_in_a_figure(anchor, entry.title)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _differs_in_a_figure(anchor: str, title: str) -> bool:
    """Whether only a closing number differs: a value, and not which thing is meant."""
    old, new = words(anchor), words(title)
    return len(old) > 3 and old[:-1] == new[:-1] and old[-1].isdigit() and new[-1].isdigit()


def _reads_the_same(anchor: str, title: str) -> bool:
    """Whether a title only adds, reorders or respells words. A new figure or "not" does more."""
    old, new = set(words(anchor)), set(words(title))
    spaced = anchor.replace("-", " ")
    if not old & new and min(len(old), len(new)) > 1:
        return False
    if numbers(spaced) != numbers(title) or is_negated(spaced) != is_negated(title):
        return False
    respelled = SequenceMatcher(None, fold_anchor(anchor), fold_anchor(title))
    return (
        (len(old) > 1 and old <= new)
        or (len(new) > 1 and new <= old and len(new) >= len(old) * 2 / 3)
        or respelled.ratio() >= _NEARLY_THE_SAME
    )
