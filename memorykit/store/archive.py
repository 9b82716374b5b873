"""A backup on disk: an ordinary zip file, with a manifest of what it must hold."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memorykit.errors import MemorykitError, require_known_format
from memorykit.home.files import replacing
from memorykit.store import disk
from memorykit.store.paths import MAX_FILE_BYTES
from memorykit.store.records import PARTIAL

FORMAT = 1
MANIFEST = ".memorykit-backup.json"
_MAX_MANIFEST_BYTES = 100 * 1024 * 1024


class DamagedBackup(MemorykitError):
    def __init__(self, path: Path, flaw: str) -> None:
        super().__init__(f"The backup {path} is damaged ({flaw}). Use another one.")


@dataclass(frozen=True)
class Manifest:
    time: datetime
    label: str
    #: The SHA-256 of each file, by path.
    digests: dict[str, str]


def archives_in(kept: Path) -> list[Path]:
    return sorted(archive_folder(kept).glob("*.zip"))


def archive_folder(kept: Path) -> Path:
    return kept / "backups"


def write_archive(
    path: Path, time: datetime, label: str, files: Iterable[tuple[str, bytes]]
) -> None:
    """Write a backup. It appears at `path` only after every file in it was read back whole."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with replacing(path, PARTIAL) as partial:
        with partial.open("wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                digests = {}
                for name, content in files:
                    _put(archive, name, content, time)
                    digests[name] = _digest(content)
                about = {"format": FORMAT, "time": time.isoformat(), "label": label}
                _put(archive, MANIFEST, json.dumps({**about, "files": digests}).encode(), time)
            file.flush()
            os.fsync(file.fileno())
        for _ in read_files(partial):
            pass
    disk.sync_folder(str(path.parent))


def read_manifest(path: Path) -> Manifest:
    with _opened(path) as archive:
        about = json.loads(_get(archive, MANIFEST, _MAX_MANIFEST_BYTES))
        require_known_format(path, about["format"], FORMAT)
        time = datetime.fromisoformat(about["time"]).astimezone()
        return Manifest(time, str(about["label"]), dict(about["files"]))


def read_files(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each file of the manifest, checked against it."""
    digests = read_manifest(path).digests
    with _opened(path) as archive:
        for name, digest in digests.items():
            content = _get(archive, name, MAX_FILE_BYTES)
            if _digest(content) != digest:
                raise DamagedBackup(path, f"{name} is not what was saved")
            yield name, content


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive
        except KeyError:
            raise DamagedBackup(path, "part is missing, or memorykit did not make it") from None
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as error:
            raise DamagedBackup(path, str(error)) from None


def _put(archive: zipfile.ZipFile, name: str, content: bytes, time: datetime) -> None:
    member = zipfile.ZipInfo(name, time.timetuple()[:6])
    member.external_attr = 0o100600 << 16
    archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def _get(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    with archive.open(name) as member:
        content = member.read(limit + 1)
    if len(content) > limit:
        raise ValueError(f"{name} is too large")
    return content


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
