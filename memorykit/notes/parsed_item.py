"""What a tagged item says, taken apart into the fields of an entry."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

from memorykit.notes.blocks import Block, bullet_content, code_lines, read_blocks
from memorykit.notes.body import Statement
from memorykit.notes.dates import read_period
from memorykit.notes.items import Item
from memorykit.notes.labels import WORDING, read_importance, read_label, read_status
from memorykit.notes.links import places_for
from memorykit.notes.marks import without_mark
from memorykit.notes.references import ARROWS, Reference, references_in, split_trailing
from memorykit.notes.relative import is_surely_relative, rebased
from memorykit.notes.tags import TYPES
from memorykit.notes.titles import says_something, title_for
from memorykit.notes.written_dates import leading_date
from memorykit.text.markup import CODE_SPAN
from memorykit.text.sentences import STATEMENT_ENDS, split_sentences
from memorykit.text.words import fold

_SOLUTION_IN_A_LINE = re.compile(
    r"(?:[;,.；，。]|\s[-–—→]|\s(?=\*\*))\s{0,3}(?:\*\*)?(?:solution|fix)(?:\*\*)?[:：](?:\*\*)?\s*"
    r"|[;,.；，。\s]\s{0,3}(?:\*\*)?(?:(?:解决方案|解决办法|解决方法)(?:\*\*)?[是为:：][:：]?"
    r"|(?:方案|解决)(?:\*\*)?[:：])(?:\*\*)?\s*",
    re.IGNORECASE,
)
#: Beside these, "fix:" is the prefix of a commit message.
_COMMIT_PREFIX = re.compile(r"\b(?:feat|chore|docs|refactor|perf)(?:\([\w-]{1,40}\))?!?:")
_QUOTED = re.compile(rf'{CODE_SPAN.pattern}|"[^"]{{1,300}}"|“[^“”]{{1,300}}”')
_CORRECTION_LABEL = re.compile(r"(?:\*\*)?(?:correction|更正)(?:\*\*)?[:：](?:\*\*)?\s*", re.I)
_CORRECTS = re.compile(
    r"\binstead\b|\bno longer\b|改为|不再"
    r"|改成(?!功(?![能率])|本(?![地机]))"  # not 修改成功 or 修改成本
    rf"|{_CORRECTION_LABEL.pattern}",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[^\W_]")
_NOW = re.compile(r"(?<!for )(?<!until )(?<![a-z_-])now(?![a-z_(-])", re.IGNORECASE)
#: "Now also allergic to shellfish" takes nothing back.
_ADDS = re.compile(r"\b(?:also|additionally|in addition|as well|too(?! \w))\b", re.IGNORECASE)
#: Nested lines that set an entry's bookkeeping, if their value can be read.
_BOOKKEEPING_READERS: dict[str, Callable[[str], object]] = {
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
        return title_for_wording(self.wording)

    def day_as(self, type: str, written_on: date) -> date:
        """The entry's Date: for an event, the one that its text starts with."""
        return (leading_date(self.lead, written_on) if type == "E" else None) or written_on

    @property
    def filed_to(self) -> Reference | None:
        """Where a filed item's entry is, which may since have moved to another file."""
        on_first_line = [found for found in self.related if found.line == 1 and found.anchor]
        return self.destination or next(reversed(on_first_line), None)

    @property
    def corrects(self) -> bool:
        """Whether the Note has a word of correction, be it only "now"."""
        text = self._note_without_code
        return self.surely_corrects or bool(_NOW.search(text) and not _ADDS.search(text))

    @property
    def surely_corrects(self) -> bool:
        return bool(_CORRECTS.search(self._note_without_code))

    @property
    def is_labelled_correction(self) -> bool:
        return bool(_CORRECTION_LABEL.match(self.lead))

    @property
    def _note_without_code(self) -> str:
        return CODE_SPAN.sub("", self.wording["note"].text) if "note" in self.wording else ""

    def is_replaced(self, current: str, history: str) -> bool:
        """Whether some of this now stands only in an entry's History. A skeleton counts too."""
        now, before = _fold_entry(current), _fold_entry(history)
        lines = (without_correction_label(text.lines[0]) for text in self.wording.values())
        parts = (fold(part) for line in lines for part in split_sentences(line, STATEMENT_ENDS))
        return any(part in before and not _is_in_as_words(part, now) for part in parts if part)


#: Every item that was filed into an entry asks about the same long text.
_fold_entry = lru_cache(maxsize=4)(fold)


def without_correction_label(text: str) -> str:
    label = _CORRECTION_LABEL.match(text)
    return text[label.end() :] or text if label else text


def title_for_wording(wording: Mapping[str, Statement]) -> str:
    """A title from the first field, and from the next too if that one is only a word."""
    texts = [without_correction_label(wording[name].text) for name in WORDING if name in wording]
    title = title_for(texts[0]) if texts else ""
    return title if says_something(title) else title_for("\n".join(texts))


def parse_item(item: Item, path: str, *, split_line: bool = True) -> ParsedItem:
    """Take apart an item of the file `path`. With `split_line`, `x; fix: y` gives two fields."""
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
    to_own_file = [found for found in references if _leads_to(own_file, found, path)]
    in_sentences = _in_sentences(to_own_file, item.lines)
    naming = [found for found in to_own_file if found.anchor or found not in in_sentences]
    destination = _destination(naming, 1 if item.is_section else lead.last)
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
    if split_line and "note" in wording and len(wording["note"].lines) == 1:
        split, own = _split_line(wording["note"].lines[0])
        if not labelled or (own and labelled.isdisjoint(split)):
            del wording["note"]
            wording, labelled = split | wording, own | labelled
    related = tuple(reference for reference in references if reference != destination)
    in_passing = destination in in_sentences
    return ParsedItem(
        opening, wording, frozenset(labelled), facts, destination, related, in_passing
    )


def _leads_to(file: str | None, reference: Reference, source: str) -> bool:
    places = places_for(source, reference.path) if reference.path else ()
    return file in [place.lower() for place in places]


def _in_sentences(references: Sequence[Reference], lines: Sequence[str]) -> set[Reference]:
    """The links that have no arrow, and words after them."""
    numbers = {reference.line for reference in references}
    texts = {n: split_trailing(without_mark(lines[n - 1]))[0] for n in numbers}
    return {
        found
        for found in references
        if not lines[found.line - 1].startswith(ARROWS, found.start)
        and _LETTER.search(texts[found.line], found.end)
    }


def _take_fields(
    content: Sequence[str], blocks: Sequence[Block]
) -> tuple[dict[str, Statement], dict[str, str]]:
    wording: dict[str, Statement] = {}
    facts: dict[str, str] = {}
    taken: set[int] = set()
    for first, last, name, value in _labelled(content, blocks):
        if name in ("problem", "solution") and name not in wording and value.text.strip():
            wording[name] = value
        elif name in _BOOKKEEPING_READERS and name not in facts and _is_fact(name, value):
            facts[name] = value.text
        elif name != "related" or split_trailing(value.text)[0]:
            continue
        taken.update(range(first, last + 1))
    left = "\n".join(line for number, line in enumerate(content, 1) if number not in taken)
    note = {"note": Statement.of(left)} if left.strip() else {}
    return note | wording, facts


def _is_fact(name: str, value: Statement) -> bool:
    return len(value.lines) == 1 and _BOOKKEEPING_READERS[name](value.text) not in (None, "")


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
    """The fields in one line, such as `x; fix: y`, and the names of those that it labels."""
    masked = _QUOTED.sub(lambda span: "`" * len(span[0]), line)
    if _COMMIT_PREFIX.search(masked):
        return {"note": Statement.of(line)}, set()
    label = read_label(line)
    labelled = {label.field} & {"problem", "solution"} if label else set()
    if label and labelled:
        line, masked = line[label.end :], masked[label.end :]
    split = None if "solution" in labelled else _SOLUTION_IN_A_LINE.search(masked)
    if split and line[: split.start()].strip() and line[split.end() :].strip():
        problem, solution = line[: split.start()], line[split.end() :]
        wording = {"problem": Statement.of(problem), "solution": Statement.of(solution)}
        return wording, labelled | {"solution"}
    return ({next(iter(labelled), "note"): Statement.of(line)} if line.strip() else {}), labelled


def _references(item: Item, nested: Sequence[Block], inserted: int) -> list[Reference]:
    code = code_lines(nested)
    return [found for found in references_in(item.lines) if found.line + inserted not in code]


def _destination(references: Sequence[Reference], lead_lines: int) -> Reference | None:
    """The link that names the item's entry: the last with an anchor on the first line."""
    in_lead = (reference for reference in references if reference.line <= lead_lines)
    return max(in_lead, key=lambda link: (bool(link.anchor), -link.line, link.start), default=None)


def _is_in_as_words(text: str, other: str) -> bool:
    """Whether `text` is in `other` as whole words: "port 80" is not in "port 8080"."""
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(text)}(?![a-z0-9])", other))
