"""The generated block in MEMORY.md, made from the Markdown alone."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memorykit.entries.relink import Place
from memorykit.entries.summaries import (
    is_quotable,
    last_update,
    most_important,
    summary_words,
    title_line,
)
from memorykit.notes import layout
from memorykit.notes.entries import Entry, Standing
from memorykit.notes.generated import END, START, foreign_lines, seal
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.references import without_references, write_reference
from memorykit.notes.tags import TYPE_OF_FILE, TYPES
from memorykit.notes.threads import OPEN, STATUSES, Thread, open_threads
from memorykit.store.draft import Draft
from memorykit.text.secrets import mask
from memorykit.text.subjects import common_subjects


class Size(NamedTuple):
    lines: int
    bytes: int
    characters: int

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Size":
        text = "".join(f"{line}\r\n" for line in lines)
        return cls(len(lines), len(text.encode("utf-8", "replace")), len(text))

    def fits(self, limit: "Size") -> bool:
        return all(own <= allowed for own, allowed in zip(self, limit, strict=True))


BLOCK_LIMIT = Size(60, 6_000, 6_000)
#: Claude Code loads 200 lines or 25,000 bytes of this file, and OpenClaw 20,000 characters.
HOST_LIMIT = Size(200, 25_000, 20_000)

_LISTED_THREADS, _LISTED_ENTRIES, _TITLE_BYTES = 10, 20, 240
_COVERED_ENTRIES, _TOPIC_CHARACTERS = 5, 60
#: A longer entry or summary is only linked to: a part of it could be a rule without its exception.
_QUOTED_CHARACTERS = 400
_CODE_BLOCK = re.compile(r"```|~~~|\n {4}")
#: A bullet, and the emphasis around a field's label.
_LINE_START = re.compile(r"^ *[-*+] (?:\*\*(\w+)\*\*)?")
_WORDS = {
    "en": {
        "title": "# Memory",
        "table": "| Type | Entries | Last update |",
        "files": "**Files**",
        "threads": "**Open threads**",
        "entries": "**Most important**",
        "covers": "Covers {}.",
        "separator": "; ",
        "applies": "applies to {}",
        "until": "until {}",
        "unquoted": "(read it whole)",
        "more": "- and {} more: `memorykit thread status`",
        "pointer": "More is remembered in `memory/`. Find it with `memorykit search`.",
    },
    "zh": {
        "title": "# 记忆",
        "table": "| 类型 | 条数 | 最后更新 |",
        "files": "**文件**",
        "threads": "**进行中的任务**",
        "entries": "**最重要**",
        "covers": "涵盖 {}。",
        "separator": "；",
        "applies": "适用于 {}",
        "until": "至 {} 止",
        "unquoted": "（请读全文）",
        "more": "- 另有 {} 个：`memorykit thread status`",
        "pointer": "更多记忆在 `memory/` 中，可用 `memorykit search` 查找。",
    },
}


def update_digest(draft: Draft, language: str, link_style: str) -> Problem | None:
    """Bring MEMORY.md's block up to date. Returns the problem if it had to be left as it is."""
    block = _Block(draft, language, link_style)
    existing = draft.note(layout.DIGEST)
    if block.is_empty and not (existing and existing.markers):
        return None
    fresh = Note(layout.DIGEST, f"{_WORDS[language]['title']}\n".encode())
    note = existing if existing and existing.data else fresh
    if problem := draft.obstacle(note) or marker_problem(note):
        return problem
    draft.write(layout.DIGEST, note.edited([_block_edit(note, block)]))
    return None


def is_block_stale(draft: Draft, note: Note, language: str, link_style: str) -> bool:
    """Whether MEMORY.md's block is behind the entries. The first release's wording is not."""
    if draft.obstacle(note) or marker_problem(note):
        return False
    blocks = (kind(draft, language, link_style) for kind in (_Block, _FirstReleaseBlock))
    return all(note.edited([_block_edit(note, block)]) != note.data for block in blocks)


def marker_problem(note: Note) -> Problem | None:
    if note.markers and note.managed_block is None:
        message = f"Not updated: it needs one {START} and, below that, one {END}. Fix the markers."
        return Problem(note.path, note.markers[0][0], message)
    return None


def _block_edit(note: Note, block: "_Block") -> Edit:
    if span := note.managed_block:
        first, last = span
        inside = note.lines[first : last - 1]
        positions = foreign_lines(inside, block.lines(BLOCK_LIMIT)) or []
        before, after = [], ["", *_with_inner_blanks(inside, positions)] if positions else []
    else:
        last = title_line(note)
        first, before = last + 1, [""] if last else []
        after = []
    if (after or not span) and last < len(note.lines) and note.lines[last].strip():
        after.append("")
    used = Size.of([*note.lines[: first - 1], *before, *after, *note.lines[last:]])
    room = Size(
        *map(lambda own, host, taken: min(own, host - taken), BLOCK_LIMIT, HOST_LIMIT, used)
    )
    return Edit(first, last, [*before, *block.lines(room), *after])


def _with_inner_blanks(inside: Sequence[str], positions: Sequence[int]) -> list[str]:
    """The lines at `positions`, which move out of the block, with the blanks between them."""
    lines: list[str] = []
    for previous, position in zip([positions[0], *positions], positions, strict=False):
        between = inside[previous + 1 : position]
        lines += [*(between if not "".join(between).strip() else [""]), inside[position]]
    return lines


class _Block:
    def __init__(self, draft: Draft, language: str, link_style: str) -> None:
        self._words, self._style = _WORDS[language], link_style
        categories = list(draft.notes(TYPE_OF_FILE))
        listed = [*categories, *draft.notes(layout.HAND_KEPT)]
        standings = Counter[Standing]()
        for note in (*categories, *draft.notes(draft.paths(layout.COLD))):
            standings.update(note.entries.standings)
        self._table = [self._words["table"], "|---|--:|---|"]
        for letter, kind in TYPES.items():
            typed = [standing for standing in standings if standing.type == letter]
            count, latest = sum(map(standings.__getitem__, typed)), last_update(typed) or "—"
            self._table.append(f"| [{letter}] {kind.name[language]} | {count} | {latest} |")
        self._files = [self._file_line(note) for note in listed]
        threads = open_threads(draft.notes(draft.paths(layout.THREADS)))
        self._thread_count = len(threads)
        self._threads = [
            self._thread_line(thread, language) for thread in threads[:_LISTED_THREADS]
        ]
        important = most_important(categories, _LISTED_ENTRIES)
        self._entries = [self._entry_line(entry) for entry in important if is_quotable(entry.title)]
        self.is_empty = not listed and not self._threads

    def lines(self, room: Size) -> list[str]:
        """The block within `room`. Entries are dropped first, then files, then threads."""
        threads, files = len(self._threads), len(self._files)
        choices = [(threads, files, entries) for entries in range(len(self._entries), -1, -1)]
        choices += [(threads, fewer, 0) for fewer in range(files - 1, -1, -1)]
        choices += [(fewer, 0, 0) for fewer in range(threads - 1, -1, -1)]
        blocks = (_sealed(self._content(*choice)) for choice in choices)
        pointer = _sealed([self._words["pointer"]])
        return next((block for block in blocks if Size.of(block).fits(room)), pointer)

    def _content(self, threads: int, files: int, entries: int) -> list[str]:
        unlisted = self._thread_count - threads
        more = [self._words["more"].format(unlisted)] if unlisted else []
        lines = ["", *self._table]
        for name, listed in (
            ("threads", self._threads[:threads] + more),
            ("files", self._files[:files]),
            ("entries", self._entries[:entries]),
        ):
            lines += ["", self._words[name], *listed] if listed else []
        return [*lines, ""]

    def _file_line(self, note: Note) -> str:
        # Some hosts load this block into every chat, and accounts never go there.
        words = "" if note.path == layout.ACCOUNTS else mask(self._summary(note))
        summary = f": {words}" if 0 < len(words) <= _QUOTED_CHARACTERS else ""
        return f"- {self._link(Place(note.path))}{summary}".replace("<!--", "")

    def _summary(self, note: Note) -> str:
        """The owner's summary of a file. Ours lists titles, which may be clauses, so is redone."""
        if not (note.summary and note.summary.auto):
            return summary_words(note)
        entries = most_important([note], _COVERED_ENTRIES)
        topics = (_topic(entry) for entry in entries if is_quotable(entry.title))
        listed = self._words["separator"].join(dict.fromkeys(filter(None, topics)))
        return self._words["covers"].format(listed) if listed else ""

    def _entry_line(self, entry: Entry) -> str:
        link = self._link(Place.of(entry.path, entry.heading))
        return f"- [{entry.type}] {self._entry_words(entry)} {link}"

    def _entry_words(self, entry: Entry) -> str:
        """An entry whole, or else only its subject: its title may be a rule without conditions."""
        pointer = f"{_subject(entry)} {self._words['unquoted']}".lstrip()
        if not (words := _whole(entry, _QUOTED_CHARACTERS)):
            return pointer
        targets = ", ".join(f"`{target}`" for target in entry.applies_to)
        limits = [self._words["applies"].format(targets)] if targets else []
        limits += [self._words["until"].format(entry.expires)] if entry.expires else []
        line = f"{words} ({'; '.join(limits)})" if limits else words
        return line if is_quotable(line) and len(targets) <= _QUOTED_CHARACTERS else pointer

    def _thread_line(self, thread: Thread, language: str) -> str:
        """A thread's line. It holds nothing that a step changes, so steps need not rewrite it."""
        title = _shortened(mask(without_references(thread.title)))
        status = "" if thread.status == OPEN else f" ({STATUSES.word(thread.status, language)})"
        return f"- {title}{status} {self._link(Place(thread.path))}".replace("<!--", "")

    def _link(self, place: Place) -> str:
        return write_reference(layout.DIGEST, place.path, place.title, self._style, place.type)


class _FirstReleaseBlock(_Block):
    """The block as 0.1.0 worded it, with titles for longer entries. It is only compared with."""

    def _summary(self, note: Note) -> str:
        return _shortened(mask(summary_words(note)))

    def _entry_words(self, entry: Entry) -> str:
        text = re.sub("^[-*+] ", "", entry.text)
        is_short = "\n" not in text and len(text) <= 120 and is_quotable(text)
        return without_references(text) if is_short else entry.title


def _whole(entry: Entry, characters: int) -> str:
    """All that an entry says, on one line; or "" if that is too long or holds a code block."""
    text = entry.text
    if len(text) > 2 * characters or _CODE_BLOCK.search(text) or not is_quotable(text):
        return ""
    lines = (_LINE_START.sub(r"\1", line).strip() for line in without_references(text).split("\n"))
    first, *rest = [line for line in lines if line] or [""]
    repeats_title = bool(rest) and first in rest[0]
    words = (
        "; ".join(rest if repeats_title else [first, *rest]).replace(":; ", ": ").removesuffix(":")
    )
    return words if len(words) <= characters else ""


def _topic(entry: Entry) -> str:
    """An entry in a file's summary: a pitfall's title, a short plain fact, or a subject."""
    if entry.type == "S":
        return entry.title
    is_plain = "\n" not in entry.text and not (entry.applies_to or entry.expires)
    return (_whole(entry, _TOPIC_CHARACTERS) if is_plain else "") or _subject(entry)


def _subject(entry: Entry) -> str:
    return "".join(common_subjects([entry.title], _TOPIC_CHARACTERS))


def _shortened(words: str) -> str:
    short = words.encode()[:_TITLE_BYTES].decode(errors="ignore")
    return short if short == words else f"{short}…"


def _sealed(content: list[str]) -> list[str]:
    return [START, *content, seal(content), END]
