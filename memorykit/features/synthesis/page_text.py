"""A page's Markdown. Our answer stands between two markers; all else is the owner's."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote, unquote

from memorykit.errors import Refused, require_known_format
from memorykit.features.synthesis.render import PHRASES, answer_lines, phrase
from memorykit.features.synthesis.results import PageSource, Quotation, Reflection
from memorykit.notes import generated
from memorykit.notes.escape import escape_markdown
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.references import without_references, write_reference

FORMAT = 1
START = "<!-- memorykit:answer -->"
END = "<!-- memorykit:answer-end -->"

_QUESTION = re.compile(rf">\s*\*\*(?:{'|'.join(PHRASES['question'].values())})\*\*[:：]\s*(\S.*)")
_METADATA = re.compile(r"<!-- memorykit:page format=(\d{1,9})\b(.*)-->")
_SOURCE = re.compile(r" ?<!-- source (\w+) (\S+) -->\s*$")
_NUMBER = re.compile(r"\s*[-*+] \\?\[(\d+)")
_MARKS = re.compile(r"(?: \\?\[\d+\\?\])+\s*$")
_OUR_COMMENT = re.compile(r"<!-- memorykit:.*-->")
_STALE = tuple(text.partition("**:")[0].partition("**：")[0] for text in PHRASES["stale"].values())


@dataclass(frozen=True)
class PageText:
    note: Note
    question: str
    #: The lines of the two markers.
    block: generated.Span
    refreshed: str
    method: str
    sources: tuple[PageSource, ...]
    #: The versions of all that the last refresh weighed, quoted or not.
    considered: frozenset[str]

    @property
    def inside(self) -> list[str]:
        return self.note.lines[self.block.first : self.block.last - 1]

    @property
    def readable(self) -> str:
        lines = (line for line in self.note.lines if not _OUR_COMMENT.fullmatch(line.strip()))
        return re.sub(r"\n{3,}", "\n\n", "\n".join(_SOURCE.sub("", line) for line in lines)).strip()

    def replacing_answer(self, block: Sequence[str]) -> Edit:
        """The edit that puts `block` in place. Lines that someone wrote inside move below it."""
        inside = self.inside
        foreign = generated.foreign_lines([_sealed_form(line) for line in inside])
        positions = range(len(inside)) if foreign is None else foreign
        owners_lines = [n for n in positions if not _is_generated(inside[n])]
        # Blank lines between two of the owner's lines stay too.
        between = range(owners_lines[0], owners_lines[-1] + 1) if owners_lines else range(0)
        kept = [
            _SOURCE.sub("", inside[n])
            for n in between
            if n in owners_lines or not inside[n].strip()
        ]
        return Edit(self.block.first, self.block.last, [*block, *(["", *kept] if kept else [])])

    def marking_stale(self, name: str) -> list[Edit]:
        if any(line.startswith(_STALE) for line in self.inside):
            return []
        warning = phrase("stale", self.question).format(name=name)
        return [Edit.insert_after(self.block.first, ["", warning, ""])]


def is_page(note: Note) -> bool:
    return any(line.strip() in (START, END) for line in note.lines)


def read_page(note: Note) -> PageText:
    block = _block(note)
    questions = (_QUESTION.fullmatch(line.strip()) for line in note.lines)
    question = next(filter(None, questions), None)
    if block is None or question is None:
        missing = "a `> **Question**: …` line" if block else f"one {START} and then one {END}"
        raise Refused(f"{note.path} is left alone: a page needs {missing}. Put that back.")
    inside = note.lines[block.first : block.last - 1]
    metadata_line = next(filter(None, map(_METADATA.search, inside)), None)
    if metadata_line:
        require_known_format(note.path, int(metadata_line[1]), FORMAT)
    metadata = dict(re.findall(r"(\w+)=(\S*)", metadata_line[2])) if metadata_line else {}
    cited = filter(None, map(_SOURCE.search, inside))
    return PageText(
        note,
        re.sub(r"\\([<\[])", r"\1", question[1]).replace("&lt;!--", "<!--"),
        block,
        metadata.get("refreshed", ""),
        metadata.get("method", "quotations"),
        tuple(PageSource(unquote(found[2]), found[1]) for found in cited),
        frozenset(metadata.get("considered", "").split(",")),
    )


def new_page(title: str, question: str, block: Sequence[str]) -> bytes:
    asked = f"> **{phrase('question', question)}**: {escape_markdown(question)}"
    return "\n".join([f"# {escape_markdown(title)}", "", asked, "", *block, ""]).encode()


def answer_block(
    path: str, reflection: Reflection, considered: Sequence[str], now: datetime, link_style: str
) -> list[str]:
    def cite(quotation: Quotation) -> str:
        is_entry = quotation.ref.startswith(f"{quotation.path}#")
        title = quotation.title if is_entry else ""
        link = write_reference(path, quotation.path, title, link_style, quotation.type)
        ref = re.sub(r"[\s%<>]", lambda found: quote(found[0]), quotation.ref)
        place = "" if is_entry else f" L{quotation.line}"
        return f"{link}{place} <!-- source {quotation.version} {ref} -->"

    footer = phrase("refreshed", reflection.question).format(day=now.date())
    lines = [*answer_lines(reflection, cite), "", f"*{footer}*"]
    metadata = (
        f"<!-- memorykit:page format={FORMAT} refreshed={now.isoformat(timespec='seconds')} "
        f"method={reflection.method} considered={','.join(considered)} -->"
    )
    return [START, "", *lines, "", metadata, generated.seal(map(_sealed_form, lines)), END]


def without_source(note: Note, is_unwanted: Callable[[str, str], bool]) -> list[Edit]:
    """Drop the quotations that `is_unwanted(ref, line)` picks, and the claims that cite them."""
    block = _block(note) or generated.Span(1, len(note.lines))
    lines = {number: note.lines[number - 1] for number in range(block.first, block.last + 1)}
    quoting = [
        number
        for number, line in lines.items()
        if (source := _SOURCE.search(line)) and is_unwanted(unquote(source[2]), line)
    ]
    dropped = {found[1] for number in quoting if (found := _NUMBER.match(lines[number]))}
    citing = [
        number
        for number, line in lines.items()
        if (marks := _MARKS.search(line)) and dropped.intersection(re.findall(r"\d+", marks[0]))
    ]
    return [Edit(number, number) for number in sorted({*quoting, *citing})]


def _block(note: Note) -> generated.Span | None:
    found = [
        (n, line.strip()) for n, line in enumerate(note.lines, 1) if line.strip() in (START, END)
    ]
    if [marker for _, marker in found] != [START, END]:
        return None
    return generated.Span(found[0][0], found[1][0])


def _sealed_form(line: str) -> str:
    """The line as it is hashed: a link that follows a renamed source is no edit by hand."""
    return without_references(line) if _SOURCE.search(line) else line


def _is_generated(line: str) -> bool:
    return not line.strip() or line.startswith(_STALE) or bool(_OUR_COMMENT.fullmatch(line.strip()))
