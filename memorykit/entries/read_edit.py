"""Read the text that is given to `revise`: which of the entry's fields it is meant for.

It may be a new sentence, or all that `show` or a recall gave, with one word changed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from memorykit.entries.add_item import checked_text
from memorykit.entries.validate import as_item
from memorykit.notes.body import Part, Statement, read_body
from memorykit.notes.entries import Entry
from memorykit.notes.headings import HASHES, read_title
from memorykit.notes.labels import WORDING, read_label
from memorykit.notes.lines import split_lines
from memorykit.notes.parsed_item import ParsedItem
from memorykit.notes.references import references_in, write_reference
from memorykit.text.compare import overlap
from memorykit.text.words import words


@dataclass(frozen=True)
class TextEdit:
    #: By field. "note" is all the text that has no label.
    wording: Mapping[str, Statement]
    facts: Mapping[str, str] = field(default_factory=dict)
    related: tuple[str, ...] = ()
    title: str | None = None
    #: The text is all of the entry, so code or a table that it lacks was taken out.
    is_whole: bool = False
    #: A Problem and a Solution take the place of the Note.
    ends_the_note: bool = False
    #: "note" is the entry's own lines, edited, with the labels of its fields among them.
    is_verbatim: bool = False


def read_edit(entry: Entry, text: str) -> TextEdit:
    first, *rest = split_lines(checked_text(text))
    title = None
    if HASHES.match(first) and read_title(first)[1]:
        title = read_title(first)[0]
    elif rest and first == entry.bare_title and _is_shown_under_its_title(entry):
        title = entry.title
    parts = read_body("", tuple([first, *rest] if title is None else rest)).parts
    if lines := _verbatim_lines(entry, parts, is_whole=title is not None):
        return TextEdit({"note": Statement(lines)}, title=title, is_verbatim=True)
    unlabelled = "\n".join(_without_our_labels(entry, parts)).strip("\n")
    if not unlabelled.strip() and title is not None:
        return TextEdit({}, title=title)
    edit = _read_fields(entry, unlabelled)
    return replace(edit, title=edit.title or title, is_whole=title is not None)


def _is_shown_under_its_title(entry: Entry) -> bool:
    return entry.title_field != "note" and entry.text != entry.body.text


def _without_our_labels(entry: Entry, parts: Sequence[Part]) -> Iterator[str]:
    """The lines without the Note's label and dates, and without fields that did not change."""
    unchanged = {part.lines for part in entry.body.parts if part.field not in (*WORDING, None)}
    for part in parts:
        if part.field == "note" and part.lines[0].startswith("- **"):
            yield from (line for statement in part.statements for line in statement.lines)
        elif part.lines not in unchanged:
            yield from part.lines


def _verbatim_lines(entry: Entry, given: Sequence[Part], is_whole: bool) -> tuple[str, ...]:
    """The given lines without bookkeeping, if they are a hand-written entry's own: that is, if
    they have the same fields in the same order."""
    unchanged = {part.lines for part in entry.body.parts if part.is_bookkeeping}
    old = [part for part in entry.body.parts if not part.is_bookkeeping]
    new = [part for part in given if part.lines not in unchanged]
    fields = [part.field for part in old if part.field]
    is_by_hand = any(not part.field and part.lines[0].strip() for part in old)
    kept = {part.lines for part in new}
    is_whole = is_whole or (
        bool(fields) and 2 * sum(part.lines in kept for part in old) >= len(old)
    )
    is_its_own = fields == [part.field for part in new if part.field] and is_whole
    return tuple(line for part in new for line in part.lines) if is_by_hand and is_its_own else ()


def _read_fields(entry: Entry, text: str) -> TextEdit:
    starts_with_a_field = text.startswith(("- ", "* ")) and read_label(text[2:])
    # An item's first line is its text, so fields on their own need one in front.
    given = f"{entry.title}\n{text}" if starts_with_a_field else text
    _, item = as_item(entry.type or "K", given, split_line=_may_split(entry, text))
    wording, title, ends_the_note = dict(item.wording), None, False
    has_note = _has_note(entry)
    if item.labelled and len(wording.get("note", Statement(())).lines) == 1:
        is_the_title = wording["note"].text in (entry.title, entry.bare_title)
        if starts_with_a_field or (is_the_title and not has_note):
            del wording["note"]
        elif not has_note and entry.title_field is None:
            title = wording.pop("note").text
        elif entry.title_field == "problem" and "problem" not in wording:
            wording["problem"] = wording.pop("note")
    if "note" not in wording and wording.keys() == {"problem", "solution"}:
        is_the_note = _is_closer_to_the_note(entry, wording["problem"])
        if is_the_note and "problem" not in item.labelled and has_note:
            wording["note"] = wording.pop("problem")
        else:
            ends_the_note = is_the_note and not entry.body.statements("problem")
    if "note" in wording and not item.labelled and not item.facts and _has_its_links(entry, text):
        wording["note"] = Statement.of(text)
    return TextEdit(wording, item.facts, _new_references(entry, item), title, False, ends_the_note)


def _has_note(entry: Entry) -> bool:
    """Whether the entry has text under its heading that is no Problem or Solution."""
    return any(part.field == "note" or part.is_prose for part in entry.body.parts)


def _may_split(entry: Entry, text: str) -> bool:
    """Whether `x; fix: y` means two fields here. For an entry that is a Note, it is a new Note."""
    label = read_label(text)
    if (label and label.field in ("problem", "solution")) or not _has_note(entry):
        return True
    note = entry.body.value("note")
    note_would_split = bool(note) and "solution" in as_item("S", note)[1].labelled
    return bool(entry.body.statements("solution")) and not note_would_split


def _is_closer_to_the_note(entry: Entry, new: Statement) -> bool:
    body, wanted = entry.spelled_out().body, set(words(new.text))
    note, problem = (overlap(set(words(body.value(name))), wanted) for name in ("note", "problem"))
    return bool(body.statements("note")) and (note > problem or not body.statements("problem"))


def _has_its_links(entry: Entry, text: str) -> bool:
    """Whether all links in the first line stand in the entry's text, and so must stay there."""
    first = text.partition("\n")[0]
    links = (first[link.start : link.end] for link in references_in([first]))
    held = "\n".join(statement.text for statement in entry.wording)
    return not first.startswith(("[", "【")) and all(link in held for link in links)


def _new_references(entry: Entry, item: ParsedItem) -> tuple[str, ...]:
    known = {(link.path, link.anchor) for link in references_in(entry.lines)}
    links = ((link.path, link.anchor) for link in (item.destination, *item.related) if link)
    return tuple(write_reference("", *link) for link in links if link not in known)
