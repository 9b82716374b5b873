"""What every imported file has: front matter that names its origin, and text fit for the vault."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from memorykit.entries.tombstones import Tombstones
from memorykit.errors import Refused, require_known_format
from memorykit.notes.lines import split_lines
from memorykit.notes.note import Note
from memorykit.store.draft import Draft
from memorykit.text.secrets import find_credentials, mask, mask_credentials
from memorykit.text.words import one_line

FORMAT = 1


def origin_of(source: Path, project: Path) -> str:
    """The path to record: relative where it can be, so that it holds on every machine."""
    if source.is_relative_to(project):
        written = source.relative_to(project).as_posix()
    elif source.is_relative_to(home := Path.home().resolve()):
        written = f"~/{source.relative_to(home).as_posix()}"
    else:
        written = source.as_posix()
    return mask(written.encode("utf-8", "replace").decode())


def front_matter(title: str, date: str, metadata: Mapping[str, str]) -> list[str]:
    return [
        "---",
        f"title: {_quoted(mask(one_line(title)))}",
        *([f"date: {date}"] if date else []),
        "metadata:",
        *(f"  {key}: {_quoted(value)}" for key, value in metadata.items()),
        f"  format: {FORMAT}",
        "---",
    ]


def require_changeable(draft: Draft, note: Note) -> None:
    version = note.front.text("format")
    if version.isdecimal():
        require_known_format(note.path, int(version), FORMAT)
    if obstacle := draft.obstacle(note):
        raise Refused(str(obstacle))


@dataclass
class ImportFilter:
    """Masks credentials and leaves out forgotten wording, and counts both."""

    tombstones: Tombstones
    masked: int = 0
    forgotten: int = 0

    def lines(self, text: str) -> list[str]:
        self.masked += len(find_credentials(text))
        runs = groupby(split_lines(mask_credentials(text)), key=lambda line: bool(line.strip()))
        return [line for _, run in runs for line in self._without_forgotten(list(run))]

    @property
    def notices(self) -> Iterator[str]:
        if self.masked:
            yield f"Masked {self.masked} credential(s)."
        if self.forgotten:
            yield f"Left out {self.forgotten} line(s) with wording that was forgotten on request."

    def _without_forgotten(self, paragraph: list[str]) -> Iterable[str]:
        kept = [line for line in paragraph if not self.tombstones.holds(line)]
        if self.tombstones.holds(" ".join(kept)):  # it is wrapped over several lines
            kept = [line for line in kept if line.lstrip().startswith(("```", "~~~"))]
        self.forgotten += len(paragraph) - len(kept)
        return kept


def _quoted(text: str) -> str:
    """`text` as a YAML string: JSON's form, with every unprintable character escaped."""
    written = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in written)
