"""Fit an edited text back into its entry, so that only the lines which were edited change.

An entry's text may lie in several places: dated lines of its Note, and the owner's paragraphs
with code or tables between them. Each new line goes to the place of the line that it replaces.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from difflib import SequenceMatcher

from memorykit.errors import BadInput
from memorykit.notes.blocks import BULLET, bullet_content, read_blocks
from memorykit.notes.body import Body, Part, Statement, read_body
from memorykit.notes.entries import Entry
from memorykit.notes.note import Note
from memorykit.text.compare import word_overlap
from memorykit.text.sentences import split_sentences

#: The share of words that an edited line has in common with the line that it was.
_RESEMBLES = 0.5
#: An edited line is looked for among this many, which keeps a long rewrite linear.
_LOOKAHEAD = 20


@dataclass(eq=False)
class _Place:
    """One statement of the Note, or one block of the owner's."""

    part: Part
    old: Statement
    new: list[str] = field(default_factory=list)


def with_text(
    entry: Entry, text: Statement, day: date, language: str, *, is_whole: bool = False
) -> tuple[Entry, list[Statement]]:
    """The entry with `text` as its unlabelled text, and the wording that this removes.

    Code, tables and unknown fields that `text` leaves out stay, unless it `is_whole`.
    """
    places = list(_places(entry.body, text.lines, is_whole))
    if not places:
        return entry.with_statements("note", [text], language), []
    _distribute(text.lines, places)
    edited = _rebuilt(entry, places, day, language)
    if not _reads_back(edited):  # as the owner's text, it would be a heading or a field
        for place in places:
            place.new = []
        edited = _rebuilt(entry, places, day, language).with_statements("note", [text], language)
    return edited, removed_wording([place.old for place in places], text)


def with_lines(entry: Entry, text: Statement) -> tuple[Entry, list[Statement]]:
    """As `with_text`, for a text that is the entry's own lines, with its labels, edited."""
    parts = (part for part in entry.body.parts if not part.is_bookkeeping)
    places = [_Place(part, Statement(part.lines)) for part in parts if part.lines[0].strip()]
    _distribute(text.lines, places)
    lines = _with_places(entry.body, places).lines
    edited = replace(entry, body=read_body(entry.heading_line, tuple(lines)))
    if not _reads_back(edited):
        raise BadInput(
            "Nothing was written: the text has a heading or an unclosed code fence that would "
            "break the entry. Take it out."
        )
    return edited, removed_wording([place.old for place in places], text)


def removed_wording(old: Sequence[Statement], new: Statement) -> list[Statement]:
    """The lines of `old` that `new` lacks. Of a line that is partly kept, only the sentences."""
    kept_lines = {_bare(line) for line in new.lines}
    kept_sentences = {part.strip() for line in kept_lines for part in split_sentences(line)}
    removed = []
    for statement in old:
        lines = [line for line in statement.lines if line.strip()]
        gone = [line for line in lines if _bare(line) not in kept_lines]
        parts = [split_sentences(_bare(line)) for line in gone]
        lost = [[part for part in line if part.strip() not in kept_sentences] for line in parts]
        if gone and gone == lines and lost == parts:
            removed.append(Statement(tuple(bullet_content(statement.lines))))
        else:
            removed += [Statement.of("".join(line)) for line in lost if line]
    return removed


def _bare(line: str) -> str:
    return bullet_content([line])[0].strip()


def _places(body: Body, new: Sequence[str], is_whole: bool) -> Iterator[_Place]:
    """The places that the new lines stand for."""
    note = body.statements("note")
    new_kinds = _kinds(new) - _kinds([line for statement in note for line in statement.lines])
    unplaced = set(new) - {line for statement in note for line in statement.lines}
    for part in body.parts:
        if part.field == "note":
            yield from (_Place(part, statement) for statement in part.statements)
        elif not part.field and part.lines[0].strip():
            if not part.is_prose:
                is_meant = bool(_kinds(part.lines) & new_kinds)
            elif note or part.lines[0].startswith("- **"):
                is_meant = part.lines[0] in unplaced or any(
                    word_overlap(part.lines[0], line) >= _RESEMBLES for line in unplaced
                )
            else:
                is_meant = True
            if is_meant or is_whole:
                yield _Place(part, Statement(part.lines))


def _kinds(lines: Sequence[str]) -> set[str]:
    return {block.kind for block in read_blocks(lines)}


def _distribute(lines: Sequence[str], places: Sequence[_Place]) -> None:
    """Give each of the new lines to a place, in order."""
    old = [(line, place) for place in places for line in place.old.lines if line.strip()]
    filled = [number for number, line in enumerate(lines) if line.strip()]
    matcher = SequenceMatcher(None, [line for line, _ in old], [lines[n] for n in filled])
    place, done = places[0], 0
    for step, start, end, first, last in matcher.get_opcodes():
        for number in filled[first:last]:
            blanks, ahead = lines[done:number], old[start : min(end, start + _LOOKAHEAD)]
            shares = (
                [1.0] if step == "equal" else [word_overlap(was, lines[number]) for was, _ in ahead]
            )
            if shares and max(shares) >= _RESEMBLES:
                start += shares.index(max(shares)) + 1
                place = old[start - 1][1]
            elif blanks or number == filled[first]:
                place = next((other for _, other in ahead if not other.new), place)
                start += next((n for n, (_, other) in enumerate(ahead) if other is place), 0)
            place.new += [*(blanks if place.new else ()), lines[number]]
            done = number + 1


def _with_places(body: Body, places: Sequence[_Place]) -> Body:
    """The body with new lines for these parts. One that has none goes, with its blank line."""
    new_lines = {id(place.part): place.new for place in places}
    parts: list[Part] = []
    for part in body.parts:
        lines = new_lines.get(id(part), part.lines)
        is_blank = not "".join(part.lines).strip()
        if lines and not (is_blank and parts and not parts[-1].lines[0].strip()):
            parts.append(replace(part, lines=tuple(lines)))
    while parts and not parts[-1].lines[0].strip():
        parts.pop()
    return Body(tuple(parts))


def _rebuilt(entry: Entry, places: Sequence[_Place], day: date, language: str) -> Entry:
    body = _with_places(entry.body, [place for place in places if not place.part.field])
    in_the_note = [place for place in places if place.part.field]
    statements = [new for place in in_the_note for new in _statements(place, in_the_note, day)]
    return replace(entry, body=body).with_statements("note", statements, language)


def _statements(place: _Place, note: Sequence[_Place], day: date) -> list[Statement]:
    """A place's new lines. In a list of dated lines, one that was added is dated on its own."""
    if not place.new:
        return []
    if tuple(place.new) != place.old.lines and not any(
        other.new for other in note if other is not place
    ):
        return [Statement(tuple(place.new))]
    is_plain = all(line[:1].isalnum() and not BULLET.match(line) for line in place.new)
    if len(place.old.lines) > 1 or not is_plain:
        return [Statement(tuple(place.new), place.old.date)]
    own = max(place.new, key=lambda line: word_overlap(line, place.old.text))
    return [Statement((line,), place.old.date if line is own else day) for line in place.new]


def _reads_back(entry: Entry) -> bool:
    """Whether the entry's lines are one entry, with the fields that it is meant to have."""
    lines = [f"### [{entry.type or 'K'}] {entry.title}", *entry.body.lines]
    source = "\n".join([*lines, "", "### [K] next"])
    read = Note(entry.path, source.encode("utf-8", "replace")).entries
    return len(read) == 2 and read[0].end_line == len(lines) and _fields(read[0]) == _fields(entry)


def _fields(entry: Entry) -> list[str]:
    return [part.field for part in entry.body.parts if part.field]
