"""One Markdown file, read. Each part is worked out when it is first asked for."""

import datetime
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from memorykit.errors import Refused
from memorykit.notes import generated, layout
from memorykit.notes.blocks import (
    INDENTED_BULLET,
    MAX_LIST_DEPTH,
    Block,
    code_lines,
    open_fence,
    walk,
)
from memorykit.notes.dates import read_date
from memorykit.notes.entries import Entry
from memorykit.notes.entry_list import NO_ENTRIES, Entries
from memorykit.notes.front_matter import FrontMatter, read_front_matter
from memorykit.notes.headings import Anchors, Heading, Headings, fold_anchor
from memorykit.notes.items import Item, looks_tagged, read_items
from memorykit.notes.lines import Edit, Text, version_of
from memorykit.notes.outline import Outline, blocks_unless_too_deep, shared_outline
from memorykit.notes.problem import Problem
from memorykit.notes.references import Reference, read_addresses, read_references
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.text.private import private_spans

_SAVED = re.compile(r"- \*\*(?:Saved|保存时间)\*\*: (\S+)")
_PLAIN_ITEM = re.compile(r"- \[[PEKBS]\]")
_NO_ITEM = "Not filed: start the line with a dash, an ordinary space and the tag, as in `- [K] …`."
_PRIVATE_END = re.compile(r"<\s*/\s*private", re.IGNORECASE)
_CONFLICT_MARKER = re.compile(r"(?:<{7}|>{7})(?: |$)")


class Note:
    def __init__(self, path: str, data: bytes, log_folders: Sequence[str] = ()) -> None:
        self.path = path
        self.data = data
        self._log_folders = log_folders

    @cached_property
    def text(self) -> Text:
        return Text.decode(self.data)

    @cached_property
    def lines(self) -> list[str]:
        """The lines without their ends. Line n is `lines[n - 1]`."""
        return self.text.bare_lines

    @cached_property
    def version(self) -> str:
        return version_of(self.data)

    @cached_property
    def front(self) -> FrontMatter:
        return read_front_matter(self.lines)

    @cached_property
    def log_date(self) -> datetime.date | None:
        return layout.log_date(self.path, self._log_folders)

    @cached_property
    def date(self) -> datetime.date | None:
        name = posixpath.basename(self.path)
        named = self.log_date or read_date(self.front.text("date")) or read_date(name)
        if named or not self.path.startswith(layout.CHECKPOINTS):
            return named
        saved = next(filter(None, map(_SAVED.match, self.lines[:20])), None)
        return read_date(saved[1]) if saved else None

    @property
    def title(self) -> str:
        top = next((first.title for first in self._public_headings[:1] if first.level == 1), "")
        stem = posixpath.splitext(posixpath.basename(self.path))[0]
        return self.front.text("title") or top or self.front.text("name") or stem

    @property
    def type(self) -> str | None:
        return TYPE_OF_FILE.get(self.path) or self.front.type

    @cached_property
    def summary(self) -> generated.Summary | None:
        return generated.find_summary(self.lines, self.front.length)

    @cached_property
    def markers(self) -> list[tuple[int, str]]:
        """The start and end markers of MEMORY.md's block, outside code."""
        if self.path != layout.DIGEST:
            return []
        code = code_lines(blocks_unless_too_deep(tuple(self.lines)) or ())
        return [
            (number, line.strip())
            for number, line in enumerate(self.lines, 1)
            if line.strip() in (generated.START, generated.END) and number not in code
        ]

    @property
    def managed_block(self) -> generated.Span | None:
        if [marker for _, marker in self.markers] != [generated.START, generated.END]:
            return None
        return generated.Span(self.markers[0][0], self.markers[1][0])

    @cached_property
    def written(self) -> list[str]:
        """`lines`, with front matter and all that we generate blanked out."""
        lines = list(self.lines)
        for number in self._not_written():
            lines[number - 1] = ""
        return lines

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self._outline.blocks

    @property
    def outer_blocks(self) -> tuple[Block, ...]:
        """`blocks`, with one for each run of plain entries. A category file has far fewer."""
        return self._outline.outer_blocks

    @property
    def code(self) -> set[int]:
        """The lines that Markdown takes for code."""
        return self._outline.code

    @cached_property
    def real_code(self) -> set[int]:
        """`code` without the bullets that outliners indent under a heading or a property."""
        blocks = (block for block in walk(self._outline.other_blocks) if block.kind == "code")
        return code_lines(
            [b for b in blocks if b.markup or not INDENTED_BULLET.match(self.lines[b.first - 1])]
        )

    @property
    def headings(self) -> Headings:
        return self._outline.headings

    @property
    def anchors(self) -> Anchors:
        return self._outline.anchors

    @property
    def unique_titles(self) -> frozenset[str]:
        """The folded titles that just one heading has."""
        return self._outline.unique_titles

    @cached_property
    def entries(self) -> Entries:
        """The note's entries. A section inside a private part stays the owner's plain text."""
        entries = NO_ENTRIES if self.log_date else self._outline.entries
        return entries.without(self.private_lines) if self.private_lines else entries

    @property
    def references(self) -> tuple[Reference, ...]:
        return self._outline.references

    @cached_property
    def items(self) -> tuple[Item, ...]:
        items = (
            read_items(self.blocks, self._public_headings, self.written) if self.log_date else ()
        )
        return tuple(item for item in items if item.line not in self.private_lines)

    @property
    def _public_headings(self) -> Sequence[Heading]:
        hidden = self.private_lines
        return [h for h in self.headings if h.line not in hidden] if hidden else self.headings

    @cached_property
    def private_lines(self) -> frozenset[int]:
        """The lines that begin inside a `<private>` part which an earlier line opened."""
        text, inside = self._joined, set[int]()
        line, position = 1, 0
        for start, end in private_spans(text):
            first = line + text.count("\n", position, start)
            line, position = first + text.count("\n", start, end), end
            inside.update(range(first + 1, line + 1))
        return frozenset(inside)

    @cached_property
    def missed_items(self) -> tuple[Problem, ...]:
        """Lines that were surely meant as tagged items, and are not read as such."""
        misplaced = layout.why_tags_are_not_filed(self.path, self._log_folders)
        lines = enumerate(self.written if self.log_date or misplaced else (), 1)
        # A plain bullet in a log is an item or is in code, so most logs need no parsing here.
        unusual = ((n, line) for n, line in lines if misplaced or not _PLAIN_ITEM.match(line))
        numbers = [number for number, line in unusual if looks_tagged(line)]
        if not numbers:
            return ()
        fences = [block for block in walk(self.blocks) if block.kind == "code" and block.markup]
        read = code_lines(fences) | self.private_lines
        for item in (item for item in self.items if item.type):
            # Markdown joins an unindented line to the bullet above, where its tag would be lost.
            below = range(item.line + 1, item.end_line + 1)
            read.add(item.line)
            read.update(n for n in below if item.is_section or self.lines[n - 1][:1].isspace())
        missed = sorted(set(numbers) - read)
        if misplaced:
            return tuple(Problem(self.path, number, misplaced) for number in missed[:1])
        return tuple(Problem(self.path, number, _NO_ITEM) for number in missed)

    @cached_property
    def anchored(self) -> tuple[Reference, ...]:
        """What looks like a link to a heading, even in code. It needs no parsing."""
        lines = [(line, n) for n, line in enumerate(self.lines, 1) if "#" in line.lstrip("#")]
        readers = (read_references, read_addresses)
        found = (link for line in lines for read in readers for link in read(*line))
        return tuple(link for link in found if link.anchor)

    @cached_property
    def anchors_used(self) -> dict[str, set[str]]:
        """The folded anchors of `anchored`, by the path as it is written."""
        used = defaultdict[str, set[str]](set)
        for link in self.anchored:
            used[link.path].add(fold_anchor(link.anchor))
        return used

    @cached_property
    def conflict_line(self) -> int | None:
        """Where an unresolved git conflict starts."""
        if not any(marker in self._joined for marker in ("<<<<<<<", ">>>>>>>")):
            return None
        found = [n for n, line in enumerate(self.lines, 1) if _CONFLICT_MARKER.match(line)]
        code = self.code if found else set()
        outside = [number for number in found if number not in code]
        return found[0] if outside and len(found) > 1 else None

    @property
    def unwritable(self) -> Problem | None:
        """Why this file is searched but never changed."""
        if self.text.doubt:
            cause = f"Searched but not written to, because {self.text.doubt}. Save it as UTF-8."
            return Problem(self.path, 1, cause)
        if self._outline.is_too_deep:
            cause = f"Nested past the limit of {MAX_LIST_DEPTH} levels: searched as plain text"
            return Problem(self.path, 1, f"{cause} and not written to. Flatten it.")
        return None

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        found = [Problem(self.path, line, message) for line, message in self._flaws()]
        found += self.missed_items
        return tuple([self.unwritable, *found] if self.unwritable else found)

    def section(self, heading: Heading) -> Entry:
        return self._outline.section(heading)

    def edited(self, edits: Iterable[Edit]) -> bytes:
        if self.unwritable:
            raise Refused(str(self.unwritable))
        try:
            return self.text.edited(edits)
        except UnicodeEncodeError as error:
            raise Refused(f"{self.path}: the text is not valid Unicode. Type it again.") from error

    def appending(self, lines: Sequence[str]) -> Edit:
        """The edit that adds a block at the end, where nothing before it can swallow it."""
        before = []
        if fence := open_fence(self.outer_blocks, self.written):
            before.append(fence.markup)
        joins_a_list = (
            lines[0].startswith("- ") and self.blocks and self.blocks[-1].kind == "bullet"
        )
        if before or (self.lines and self.lines[-1].strip() and not joins_a_list):
            before.append("")
        return Edit.insert_after(len(self.lines), [*before, *lines])

    @cached_property
    def _joined(self) -> str:
        content = self.text.content
        return "\n".join(self.lines) if "\r" in content else content.removesuffix("\n")

    @cached_property
    def _outline(self) -> Outline:
        written = tuple(self.written)
        top = self.summary.last if self.summary else 0
        # With nothing blanked below the summary and no entry around it, `written` tells all.
        is_plain = self.path in TYPE_OF_FILE and self.lines[top:] == self.written[top:]
        if is_plain and not any("[" in line for line in written[:top] if line.startswith("#")):
            return shared_outline(self.path, self.type, written, written)
        return Outline(self.path, self.type, tuple(self.lines), written)

    def _not_written(self) -> Iterator[int]:
        if self.front.values:
            yield from range(1, self.front.last + 1)
        elif self.front.last and not any(map(_opens_fence, self.lines[: self.front.last])):
            yield from (1, self.front.last)
        if self.summary and self.summary.auto:
            quote = self.lines[self.summary.first - 1 : self.summary.last]
            added = generated.added_to_summary(quote)
            yield from (n for n, line in enumerate(quote, self.summary.first) if line not in added)
        for first, last in generated.other_blocks(self.lines):
            yield from range(first, last + 1)
        if block := self.managed_block:
            foreign = generated.foreign_lines(self.lines[block.first : block.last - 1]) or ()
            theirs = {block.first + 1 + position for position in foreign}
            yield from set(range(block.first, block.last + 1)) - theirs

    def _flaws(self) -> Iterator[tuple[int, str]]:
        if reason := layout.why_not_a_log(self.path, self._log_folders):
            yield 1, reason
        if self.front.flaw:
            yield 1, self.front.flaw
        if fence := open_fence(self.outer_blocks, self.written):
            cause = "This code fence is never closed, so all below it is read as code."
            yield fence.first, f"{cause} Close it with {fence.markup}."
        text = self._joined
        for start, end in private_spans(text):
            if not _PRIVATE_END.search(text, start, end):
                message = "<private> is never closed, so the rest of its section is hidden."
                yield text.count("\n", 0, start) + 1, f"{message} Close it with </private>."
        for entry in self.entries:
            yield from ((entry.line, flaw) for flaw in entry.flaws)


def _opens_fence(line: str) -> bool:
    return line.lstrip().startswith(("```", "~~~"))
