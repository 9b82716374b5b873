"""A change as it is stored, first in the journal and then in history.

The file is one line of JSON, then the versions of each file, compressed together.
"""

import io
import json
import zlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from memorykit.errors import MemorykitError, require_known_format
from memorykit.home.files import replacing, write_new
from memorykit.store.plan import FileChange

FORMAT = 1
#: The name of a record or a backup while it is being written.
PARTIAL = "partial"


class Damaged(MemorykitError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged. It holds no current memory: move it away.")


@dataclass(frozen=True)
class Change:
    """One entry of history. Its id is 0 if it was not recorded."""

    id: int
    time: datetime
    action: str
    paths: tuple[str, ...]
    #: The change that this one undid.
    reverts: int | None = None
    #: Someone else made it, and we only kept what it replaced.
    outside: bool = False


@dataclass(frozen=True)
class Record:
    time: datetime
    action: str
    files: tuple[FileChange, ...]
    reverts: int | None = None
    outside: bool = False
    #: If set, the one file's versions are only its end: what follows this many lines.
    lines_before: int | None = None

    def change(self, id: int) -> Change:
        paths = tuple(file.path for file in self.files)
        return Change(id, self.time, self.action, paths, self.reverts, self.outside)


def write_record(path: Path, record: Record, *, durable: bool = True) -> None:
    """Store `record` at `path`, whole or not at all."""
    files, packer, body = [], zlib.compressobj(level=1), []
    for file in record.files:
        before, after = file.before or b"", file.after or b""
        head = _common_prefix_length(before, after)
        foot = _common_prefix_length(before[head:][::-1], after[head:][::-1])
        middle = after[head : len(after) - foot]
        body += [packer.compress(before), packer.compress(middle)]
        files.append(
            {
                "path": file.path,
                "before": None if file.before is None else len(before),
                "after": None if file.after is None else [head, len(middle), foot],
            }
        )
    header = {
        "format": FORMAT,
        "time": record.time.isoformat(),
        "action": record.action,
        "reverts": record.reverts,
        "outside": record.outside,
        "lines_before": record.lines_before,
        "files": files,
    }
    content = b"".join([json.dumps(header).encode(), b"\n", *body, packer.flush()])
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with replacing(path, PARTIAL) as partial:
        write_new(partial, content, durable=durable)


def read_change(path: Path, id: int) -> Change:
    """What a record says of itself, without unpacking it."""
    with path.open("rb") as file:
        header = _header(path, file.readline())
    paths = tuple(file["path"] for file in header["files"])
    return Change(id, header["time"], header["action"], paths, header["reverts"], header["outside"])


def read_record(path: Path) -> Record:
    first_line, _, packed = path.read_bytes().partition(b"\n")
    header = _header(path, first_line)
    try:
        body = io.BytesIO(zlib.decompress(packed))
    except zlib.error:
        raise Damaged(path) from None
    files = []
    for file in header["files"]:
        before, after = body.read(file["before"] or 0), None
        if file["after"] is not None:
            head, middle, foot = file["after"]
            after = before[:head] + body.read(middle) + before[len(before) - foot :]
        files.append(FileChange(file["path"], None if file["before"] is None else before, after))
    details = {key: header[key] for key in ("reverts", "outside", "lines_before")}
    return Record(header["time"], header["action"], tuple(files), **details)


def _header(path: Path, line: bytes) -> dict[str, Any]:
    try:
        header = json.loads(line)
        require_known_format(path, header["format"], FORMAT)
        return {**header, "time": datetime.fromisoformat(header["time"])}
    except (ValueError, KeyError, TypeError):
        raise Damaged(path) from None


def _common_prefix_length(first: bytes, second: bytes) -> int:
    """How many bytes both begin with. Halving keeps the comparing out of Python."""
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if first[low:middle] == second[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low
