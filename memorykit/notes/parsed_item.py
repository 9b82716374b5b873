"""What a tagged item says, taken apart into the fields of an entry."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from memorykit.notes.blocks import Block, bullet_content, code_lines, read_blocks
from memorykit.notes.body import Statement
from memorykit.notes.dates import read_period
from memorykit.notes.entries import title_for
from memorykit.notes.items import Item
from memorykit.notes.labels import read_importance, read_label, read_status
from memorykit.notes.links import places_for
from memorykit.notes.marks import without_mark
from memorykit.notes.references import ARROWS, Reference, references_in, split_trailing
from memorykit.notes.relative import is_surely_relative, rebased
from memorykit.notes.tags import TYPES
from memorykit.text.sentences import STATEMENT_ENDS, split_sentences
from memorykit.text.words import CODE_SPAN, fold, words

_SOLUTION_IN_A_LINE = re.compile(
    r"(?:[;,.；，。]|\s[-–—→]|\s(?=\*\*))\s{0,3}(?:\*\*)?(?:solution|fix)(?:\*\*)?[:：](?:\*\*)?\s*"
    r"|[;,.；，。\s]\s{0,3}(?:\*\*)?(?:(?:解决方案|解决办法|解决方法)(?:\*\*)?[是为:：][:：]?"
    r"|(?:方案|解决)(?:\*\*)?[:：])(?:\*\*)?\s*",
    re.IGNORECASE,
)
_CORRECTION_LABEL = re.compile(r"(?:\*\*)?(?:correction|更正)(?:\*\*)?[:：](?:\*\*)?\s*", re.I)
_CORRECTS = re.compile(
    r"\binstead\b|\bno longer\b|改为|不再"
    r"|改成(?!功(?![能率])|本(?![地机]))"  # not 修改成功 or 修改成本
    rf"|{_CORRECTION_LABEL.pattern}",
    re.IGNORECASE,
)
_NOW = re.compile(r"(?<!for )(?<!until )(?<![a-z_-])now(?![a-z_(-])", re.IGNORECASE)
#: "Now also allergic to shellfish" takes nothing back.
_ADDS = re.compile(r"\b(?:also|additionally|in addition|as well|too(?! \w))\b", re.IGNORECASE)
#: Nested lines that set an entry's bookkeeping, if their value can be read.
_FACTS: dict[str, Callable[[str], object]] = {
    "applies_to": str,
    "domain": str,
    "importance": read_importance,
    "expires": read_period,
    "status": read_status,
}


@dataclass(frozen=True)
class ParsedItem:
    #: The first line, without tag and trailing references.
    lead: str
    #: By field: note, problem, solution.
    wording: Mapping[str, Statement]
    #: Those of them that the writer labelled.
    labelled: frozenset[str] = frozenset()
    facts: Mapping[str, str] = field(default_factory=dict)
    #: A reference to the type's own file. Lines count from the item's first; columns are the log's.
    destination: Reference | None = None
    related: tuple[Reference, ...] = ()
    #: The destination is a link inside the sentence, which may be about something else.
    in_passing: bool = False

    @property
    def title(self) -> str:
        opening = self.wording.get("note") or next(iter(self.wording.values()), None)
        return title_without_correction(opening.lines[0]) if opening else ""

    @property
    def filed_to(self) -> Reference | None:
        """Where a filed item's entry is, which may since have moved to another file."""
        on_first_line = [found for found in self.related if found.line == 1 and found.anchor]
        return self.destination or next(reversed(on_first_line), None)

    @property
    def corrects(self) -> bool:
        note = self.wording.get("note")
        text = CODE_SPAN.sub("", note.text) if note else ""
        return bool(_CORRECTS.search(text) or (_NOW.search(text) and not _ADDS.search(text)))

    def is_replaced(self, current: str, history: str) -> bool:
        """Whether some of this now stands only in an entry's History. A skeleton counts too."""
        now, before = fold(current), fold(history)
        lines = (statement.lines[0] for statement in self.wording.values())
        said = (fold(part) for line in lines for part in split_sentences(line, STATEMENT_ENDS))
        return any(text in before and not _stands_in(text, now) for text in said if text)


def title_without_correction(line: str) -> str:
    label = _CORRECTION_LABEL.match(line)
    return title_for(line[label.end() :] if label else line)


def parse_item(item: Item, path: str) -> ParsedItem:
    """`item` stands in the file `path`."""
    first = item.tag.rest if item.tag else item.content[0]
    nested = item.content[1:]
    if item.is_section and nested and nested[0].strip() and not nested[0].startswith(("- ", "* ")):
        nested = ["", *nested]
    # A stand-in for the first line keeps text such as `# x` or `- x` from being read as structure.
    lead, *rest = read_blocks(["text", *nested]) if nested else [Block("paragraph", 1, 1)]
    content = [first, *nested]
    for number in {0, lead.last - 1}:
        content[number] = split_trailing(content[number])[0]
    references = _references(item, rest, len(content) - len(item.lines))
    own_file = TYPES[item.type].path if item.type else None
    in_sentences = {one for one in references if _is_in_a_sentence(one, item.lines[one.line - 1])}
    naming = [one for one in references if one.anchor or one not in in_sentences]
    destination = _destination(naming, own_file, path, 1 if item.is_section else lead.last)
    if destination and destination.line == 1:
        link = item.lines[0][destination.start : destination.end]
        content[0] = content[0].removesuffix(link).rstrip()
    opening, code = content[0].strip(), code_lines(rest)
    content = [
        line if number in code else rebased(line, path, own_file or path, is_surely_relative)
        for number, line in enumerate(content, 1)
    ]
    wording, facts = _take_fields(content, [Block("paragraph", 2, lead.last), *rest])
    labelled = set(wording) - {"note"}
    if "note" in wording and len(wording["note"].lines) == 1:
        split, own = _split_line(wording["note"].lines[0])
        if not labelled or (own and labelled.isdisjoint(split)):
            del wording["note"]
            wording, labelled = split | wording, own | labelled
    related = tuple(reference for reference in references if reference != destination)
    in_passing = destination in in_sentences
    return ParsedItem(
        opening, wording, frozenset(labelled), facts, destination, related, in_passing
    )


def _is_in_a_sentence(reference: Reference, line: str) -> bool:
    following = split_trailing(without_mark(line[reference.end :]))[0]
    return not line.startswith(ARROWS, reference.start) and bool(words(following))


def _take_fields(
    content: Sequence[str], blocks: Sequence[Block]
) -> tuple[dict[str, Statement], dict[str, str]]:
    wording: dict[str, Statement] = {}
    facts: dict[str, str] = {}
    taken: set[int] = set()
    for first, last, name, value in _labelled(content, blocks):
        if name in ("problem", "solution") and name not in wording and value.text.strip():
            wording[name] = value
        elif name in _FACTS and name not in facts and _is_fact(name, value):
            facts[name] = value.text
        elif name != "related" or split_trailing(value.text)[0]:
            continue
        taken.update(range(first, last + 1))
    left = "\n".join(line for number, line in enumerate(content, 1) if number not in taken)
    note = {"note": Statement.of(left)} if left.strip() else {}
    return note | wording, facts


def _is_fact(name: str, value: Statement) -> bool:
    return len(value.lines) == 1 and _FACTS[name](value.text) not in (None, "")


def _labelled(
    content: Sequence[str], blocks: Sequence[Block]
) -> Iterator[tuple[int, int, str, Statement]]:
    for block in blocks:
        lines = list(content[block.first - 1 : block.last])
        if block.lead:
            runs = [(block.first, bullet_content(lines))]
        elif block.kind == "paragraph":
            starts = [n for n, line in enumerate(lines) if read_label(line)]
            ends = [*starts[1:], len(lines)]
            runs = [(block.first + n, lines[n:end]) for n, end in zip(starts, ends, strict=False)]
        else:
            continue
        for first, (opening, *more) in runs:
            if label := read_label(opening):
                value = Statement((opening[label.end :].rstrip(), *more))
                yield first, first + len(more), label.field, value


def _split_line(line: str) -> tuple[dict[str, Statement], set[str]]:
    """`Problem: x; fix: y` and `x，解决方案是 y`. Unlabelled words before a fix are its problem."""
    label = read_label(line)
    labelled = {label.field} & {"problem", "solution"} if label else set()
    if label and labelled:
        line = line[label.end :]
    masked = CODE_SPAN.sub(lambda span: "`" * len(span[0]), line)
    split = None if "solution" in labelled else _SOLUTION_IN_A_LINE.search(masked)
    if split and line[: split.start()].strip() and line[split.end() :].strip():
        problem, solution = line[: split.start()], line[split.end() :]
        wording = {"problem": Statement.of(problem), "solution": Statement.of(solution)}
        return wording, labelled | {"solution"}
    return ({next(iter(labelled), "note"): Statement.of(line)} if line.strip() else {}), labelled


def _references(item: Item, nested: Sequence[Block], inserted: int) -> list[Reference]:
    code = code_lines(nested)
    return [one for one in references_in(item.lines) if one.line + inserted not in code]


def _destination(
    references: Sequence[Reference], own_file: str | None, path: str, lead_lines: int
) -> Reference | None:
    """Of several, the last with an anchor on the first line: that is where filing writes it."""
    own = [
        reference
        for reference in references
        if reference.line <= lead_lines
        and reference.path
        and own_file in [place.lower() for place in places_for(path, reference.path)]
    ]
    return max(own, key=lambda found: (bool(found.anchor), -found.line, found.start), default=None)


def _stands_in(text: str, other: str) -> bool:
    """As whole words: "port 80" does not stand in "port 8080"."""
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(text)}(?![a-z0-9])", other))
