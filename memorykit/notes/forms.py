"""A form: a title, labelled fields under it, then sections of bullets. Threads and checkpoints.

It is read line by line, at a fraction of the cost of parsing Markdown. Only a line at the margin
has a meaning, and all that a caller gives is written indented, so it cannot pose as a field.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memorykit.notes.blocks import as_bullet, bullet_content
from memorykit.notes.lines import Edit, split_lines

_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]+")
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_LABEL = re.compile(r"(\*\*|__|)([^\W\d_][\w ]{0,24}?) ?(?:[:：]\1|\1 ?[:：])[ \t]*")


class Vocabulary:
    """Names, each with its English and its Chinese word, then any others that are read."""

    def __init__(self, words: Mapping[str, Sequence[str]]) -> None:
        self._words = words
        self._names = {
            word.casefold(): name for name, spellings in words.items() for word in spellings
        }

    def word(self, name: str, language: str) -> str:
        return self._words[name][language == "zh"]

    def name(self, word: str) -> str | None:
        return self._names.get(word.strip("*_`:：.。 \t").casefold())

    def labelled(self, text: str) -> tuple[str, str] | None:
        """The name of the label that `text` starts with, and what follows it."""
        found = _LABEL.match(text)
        name = found and self._names.get(found[2].casefold())
        return (name, text[found.end() :]) if found and name else None

    def field(self, name: str, value: str, language: str) -> list[str]:
        return bullet(f"**{self.word(name, language)}**: {value}")


class Item(NamedTuple):
    """A bullet with all that is indented under it, or a line of prose."""

    first: int
    last: int
    text: str
    is_bullet: bool


@dataclass
class _Section:
    #: The last line that is not blank.
    last: int
    items: list[Item] = field(default_factory=list)
    #: What closes a code fence that is left open at its end.
    fence: str = ""


class Form:
    def __init__(
        self, lines: Sequence[str], labels: Vocabulary, anywhere: re.Pattern[str] | None = None
    ) -> None:
        """Fields stand above the first section, but for a line that matches `anywhere`."""
        self.title = ""
        self._lines, self._labels = lines, labels
        self._title_line = 0
        self._head = _Section(0)
        self._sections: list[tuple[str | None, _Section]] = []
        self._read()
        self._fields: dict[str, list[Item]] = {}
        strays = []
        for _, section in self._sections if anywhere else ():
            strays += [item for item in section.items if anywhere and anywhere.fullmatch(item.text)]
            section.items = [item for item in section.items if item not in strays]
        for item in (*self._head.items, *strays):
            if found := labels.labelled(item.text):
                value = Item(item.first, item.last, found[1].strip(), item.is_bullet)
                self._fields.setdefault(found[0], []).append(value)

    @property
    def language(self) -> str:
        """The language of its first label."""
        fields = [item.first for items in self._fields.values() for item in items]
        label = re.split("[:：]", self._lines[min(fields) - 1])[0] if fields else ""
        return "en" if label.isascii() else "zh"

    def value(self, name: str) -> str:
        """A field's text, or that of a section which was written in its place."""
        if name in self._fields:
            return self._fields[name][0].text
        return "\n".join(item.text for item in self.section(name))

    def values(self, name: str) -> list[str]:
        return [item.text for item in self._fields.get(name, ())]

    def section(self, name: str) -> list[Item]:
        return [
            item
            for section_name, part in self._sections
            if section_name == name
            for item in part.items
        ]

    def setting(self, name: str, value: str) -> list[Edit]:
        """The edits that give a field this value. An empty one removes it."""
        lines = self._labels.field(name, value, self.language) if value else []
        if old := self._fields.get(name):
            if lines and not old[0].is_bullet:
                # It may stand in front matter, where only its own spelling is valid.
                label = _LABEL.match(self._lines[old[0].first - 1].lstrip())
                lines[0] = (label[0].rstrip() + " " if label else "") + split_lines(value)[0]
            repeats = [Edit(item.first, item.last) for item in old[1:]]
            return [Edit(old[0].first, old[0].last, lines), *repeats]
        if not lines:
            return []
        fields = (item for items in self._fields.values() for item in items if item.is_bullet)
        ends = [item.last for item in fields if item.last <= self._head.last]
        if ends:
            return [Edit.insert_after(max(ends), lines)]
        after = self._title_line or self._head.last
        gap = [""] if "".join(self._lines[after : after + 1]).strip() else []
        return [Edit.insert_after(after, [*([""] if after else []), *lines, *gap])]

    def adding(self, name: str, text: str) -> Edit:
        """The edit that puts a bullet at the end of a section, which is made if need be."""
        named = [section for section_name, section in self._sections if section_name == name]
        section = named[-1] if named else self._sections[-1][1] if self._sections else self._head
        before = [section.fence] if section.fence else []
        latest = section.items[-1] if section.items else None
        if not named:
            before += ["", f"## {self._labels.word(name, self.language)}", ""]
        elif not (latest and latest.is_bullet and latest.last == section.last):
            before.append("")
        return Edit.insert_after(section.last, [*before, *bullet(text)])

    def _read(self) -> None:
        section, number = self._head, 0
        while number < len(self._lines):
            line = self._lines[number].strip()
            number += 1
            if not line:
                continue
            if section.fence:
                if line.startswith(section.fence) and not line.strip(section.fence[0]):
                    section.fence = ""
            elif marker := _BULLET.match(line):
                first, number = number, self._end_of_bullet(number)
                text = line[marker.end() :]
                if number > first:
                    text = "\n".join(bullet_content(self._lines[first - 1 : number]))
                section.items.append(Item(first, number, text, True))
            elif fence := _FENCE.match(line):
                section.fence = fence[0]
            elif heading := _HEADING.match(line):
                section = self._under(len(heading[1]), heading[2], number, section)
            elif line.strip("-*_"):
                section.items.append(Item(number, number, line, False))
            elif section.last != number - 1 and section is not self._head:
                continue  # a rule between sections
            section.last = number

    def _under(self, level: int, title: str, number: int, current: _Section) -> _Section:
        """The section that the lines under a heading belong to."""
        if level == 1 and not self._title_line and not self._sections:
            self.title, self._title_line = title, number
            return current
        name = self._labels.name(title)
        if name is None and level > 2 and self._sections:
            return current
        self._sections.append((name, _Section(number)))
        return self._sections[-1][1]

    def _end_of_bullet(self, first: int) -> int:
        opening = self._lines[first - 1]
        inner = (" " * (len(opening) - len(opening.lstrip(" ")) + 2), "\t")
        last = first
        for position in range(first, len(self._lines)):
            line = self._lines[position]
            if line.strip():
                if not line.startswith(inner):
                    break
                last = position + 1
        return last


def bullet(text: str) -> list[str]:
    return as_bullet(split_lines(text))
