"""Which links are broken, and which only look it, like prose or a page yet to be written."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from memorykit.features.distill.repair_links import marked_references
from memorykit.notes import layout
from memorykit.notes.links import (
    Target,
    all_references,
    find_heading,
    fold_path,
    linking_lines,
    places_for,
)
from memorykit.notes.note import Note
from memorykit.notes.references import ARROWS, Reference, read_attachments, without_references
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.draft import Draft
from memorykit.text.private import private_spans

#: A path that stands for many, or for a file somewhere else on the machine.
_NO_PATH_OF_THE_VAULT = re.compile(r"YYYY|MM-DD|[{}$<>]|^[~/]|^[A-Za-z]:")


class LinkChecker:
    def __init__(self, draft: Draft, root: Path) -> None:
        self._draft, self._root = draft, root
        #: The names that wiki links give to pages which do not exist yet.
        self.unwritten: set[str] = set()

    def flaws(self, note: Note) -> Iterator[tuple[int, str]]:
        """The line and message of each broken or ambiguous link in `note`."""
        for line, message in self._flaws(note):
            is_private = line in note.private_lines or private_spans(note.lines[line - 1])
            yield line, "A broken reference in private text." if is_private else message

    def _flaws(self, note: Note) -> Iterator[tuple[int, str]]:
        targets = (
            (link, self._draft.links.resolve(note.path, link)) for link in all_references(note)
        )
        flawed = [(link, target) for link, target in targets if target.explain]
        marks = marked_references(note) if flawed else {}
        for link, target in flawed:
            if self._is_harmless(note, link, target):
                continue
            if target.ambiguous:
                yield link.line, f"Ambiguous reference: {target.flaw}"
            elif (link.line, link.start) not in marks:  # a filed item may outlive its entry
                yield link.line, f"Broken reference: {target.flaw}"
        for number, line in linking_lines(note):
            for name in read_attachments(line):
                if fold_path(posixpath.basename(name)) not in self._file_names:
                    yield number, f"Broken reference: There is no file {name}."

    def _is_harmless(self, note: Note, link: Reference, target: Target) -> bool:
        if target.path:
            linked = self._draft.require(target.path)
            # Obsidian and GitHub take the first of two headings with one title.
            leads_to_the_first = link.style != "arrow" and linked.path not in TYPE_OF_FILE
            is_exact = target.ambiguous and find_heading(linked.anchors, link.anchor).exact
            return bool(linked.conflict_line) or (leads_to_the_first and is_exact)
        if target.ambiguous:
            return False
        line = note.lines[link.line - 1]
        written = line[link.start : link.end]
        if link.style == "address" and ".md" not in written:
            return True  # it may as well be a folder, a program or a web page
        if _NO_PATH_OF_THE_VAULT.search(link.path) and (link.style == "arrow" or "{" in link.path):
            return True
        if link.style == "arrow" and not link.anchor and _is_prose_arrow(line[: link.start]):
            return True
        if self._exists_unread(note, link):
            return True
        if link.style == "wiki" and _may_name_a_future_page(note, written):
            self.unwritten.add(link.path.removesuffix(".md"))
            return True
        return False

    def _exists_unread(self, note: Note, link: Reference) -> bool:
        """Whether a link leads to a file that is no note of the vault, such as an excluded one."""
        if any(os.path.exists(self._root / place) for place in places_for(note.path, link.path)):
            return True
        name = fold_path(posixpath.basename(link.path))
        if link.style != "wiki" or "/" in link.path:
            return False
        return name in self._file_names or name.removesuffix(".md") in self._file_names

    @cached_property
    def _file_names(self) -> set[str]:
        """The folded names of all files. A wiki link finds an attachment by its name alone."""
        names: set[str] = set()
        for _, folders, files in os.walk(self._root):
            folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
            names.update(map(fold_path, files))
        return names


def _is_prose_arrow(before: str) -> bool:
    """Whether an arrow means "then" or "becomes": it touches a word, or is one of a chain."""
    touches_a_word = before[-1:].isascii() and before[-1:].isalnum()
    return touches_a_word or any(arrow in without_references(before) for arrow in ARROWS)


def _may_name_a_future_page(note: Note, written: str) -> bool:
    """Not so an embed, a file name, or a reference of the kind that memorykit writes."""
    is_memory = note.path.startswith(layout.MEMORY) or note.path == layout.DIGEST
    is_ours = is_memory and written.startswith(ARROWS)
    return not (is_ours or "![[" in written or re.search(r"\.md[#|\]\\]", written))
