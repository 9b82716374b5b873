"""Every entry as one JSON object."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from memorykit.errors import BadInput, MemorykitError
from memorykit.features.synthesis.evidence import require_readable
from memorykit.home import folders
from memorykit.home.files import replacing, write_new
from memorykit.notes.entries import Entry
from memorykit.notes.labels import LABELS
from memorykit.text.private import PLACEHOLDER, private_spans
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

FORMAT = 1


@dataclass(frozen=True)
class Export:
    records: list[dict[str, Any]]
    #: What could not be read, and what was masked.
    notices: list[str]

    def json_lines(self) -> Iterator[str]:
        return (_json_line(record) for record in self.records)

    def save(self, file: Path) -> None:
        """Write the JSON Lines to `file`. If that fails, an earlier file stays as it was."""
        if file.suffix.lower() == ".md":
            raise BadInput(f"{file} would be read as a note. Name a file such as memory.jsonl.")
        content = "".join(f"{line}\n" for line in self.json_lines()).encode()
        if file.exists() and not (file.is_file() and os.access(file, os.W_OK)):
            file.write_bytes(content)  # a pipe or a device takes it, and anything else says why not
            return
        target = folders.real_path(file)
        try:
            with replacing(target, f".memorykit-{os.urandom(4).hex()}.new") as partial:
                write_new(partial, content, like=target if target.exists() else None)
        except OSError as error:
            raise MemorykitError(
                f"Could not write {file}: {error.strerror}. Nothing was changed. "
                "Check the folder and its free space, and try again."
            ) from error


def export(workspace: Workspace, *, unmasked: bool) -> Export:
    require_readable(workspace)
    draft = workspace.draft()
    entries = [entry for note in draft.notes() for entry in note.entries]
    notices = [f"Not exported: {problem}" for problem in draft.listing().skipped]
    if not unmasked and (count := _with_credentials(entries)):
        notices.append(f"Masked the credentials in {count} of the entries. --unmasked keeps them.")
    shown: Callable[[str], str] = str if unmasked else mask
    return Export([_record(entry, workspace.today(), shown) for entry in entries], notices)


def _with_credentials(entries: Iterable[Entry]) -> int:
    return sum(mask(text) != text for text in ("\n".join(entry.lines) for entry in entries))


def _record(entry: Entry, today: date, shown: Callable[[str], str]) -> dict[str, Any]:
    whole = entry.spelled_out()
    fields = {name: value for name in LABELS if (value := whole.body.value(name))}
    for name, value in fields.items():
        # A field inside a private part has no tag of its own, by which to mask it.
        if not (private_spans(value) or whole.public_value(name)):
            fields[name] = value if shown is not mask else PLACEHOLDER
    has_secret_title = shown(entry.title) != entry.title
    return {
        "format": FORMAT,
        "ref": f"{entry.path}:{entry.line}" if has_secret_title else entry.ref,
        "path": entry.path,
        "line": entry.line,
        "end_line": entry.end_line,
        "version": entry.version,
        "type": entry.type,
        "title": shown(entry.title),
        "text": shown(entry.text),
        "status": entry.status_on(today),
        "date": entry.date and entry.date.isoformat(),
        "domain": entry.domain and shown(entry.domain),
        "importance": entry.importance,
        "sources": [shown(source) for source in entry.sources],
        "fields": {name: shown(value) for name, value in fields.items()},
        "markdown": shown("\n".join(entry.lines)),
    }


def _json_line(record: dict[str, Any]) -> str:
    """Some readers end a line at characters that JSON allows unescaped."""
    line = json.dumps(record, ensure_ascii=False)
    return line.translate({code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)})
