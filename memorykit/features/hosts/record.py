"""What was installed where, and how each file stood before: kept with the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from memorykit.features.hosts import file_edits
from memorykit.home import checkouts, folders
from memorykit.home.ledger import Ledger


@dataclass(frozen=True)
class Placement:
    """One part in one file."""

    path: Path
    part: file_edits.Part
    role: str = field(default="", compare=False)
    seed: str = field(default="", compare=False)


@dataclass(frozen=True)
class Choice:
    """What the user asked for. An update asks for the same again."""

    host: str
    #: The working tree; None for a user-wide install.
    project: str | None
    shared: bool = False
    #: Only if the user named one.
    vault: str | None = None
    #: The variables that moved our folders, or the host's.
    environment: dict[str, str] = field(default_factory=dict)


@dataclass
class Install:
    choice: Choice
    placements: list[Placement]


@dataclass
class Touched:
    #: The backup of the file as we found it; None if we made it.
    original: str | None
    #: The version that we left. None once someone else has changed the file since.
    written: str | None


@dataclass
class Record:
    installs: list[Install]
    files: dict[str, Touched]
    #: The folders that we made.
    folders: list[str]

    def placements(self, *, shared: bool | None = None) -> set[Placement]:
        chosen = (one for one in self.installs if shared in (None, one.choice.shared))
        return {placement for install in chosen for placement in install.placements}

    def made(self, path: Path) -> bool:
        touched = self.files.get(str(path))
        return not path.exists() or (touched is not None and touched.original is None)


def read() -> Record:
    return _restored(_ledger().read())


@contextmanager
def updating() -> Iterator[Record]:
    """Also keeps two installs from running at once."""
    with _ledger().update() as data:
        record = _restored(data)
        yield record
        data["installs"] = [
            {**asdict(one.choice), "placements": list(map(_stored, one.placements))}
            for one in record.installs
        ]
        data["files"] = {path: asdict(touched) for path, touched in record.files.items()}
        data["folders"] = record.folders


def own_folder() -> Path:
    return folders.data_dir() / "hosts"


def _stored(placement: Placement) -> dict[str, Any]:
    return {
        **vars(placement),
        "path": str(placement.path),
        "part": file_edits.stored(placement.part),
    }


def _restored(data: dict[str, Any]) -> Record:
    installs = []
    for stored in map(dict, data.get("installs", [])):
        placements = [
            Placement(Path(one["path"]), file_edits.restored(one["part"]), one["role"], one["seed"])
            for one in stored.pop("placements")
        ]
        installs.append(Install(Choice(**stored), placements))
    files = {path: Touched(**touched) for path, touched in data.get("files", {}).items()}
    record = Record(installs, files, list(data.get("folders", [])))
    for old, new in checkouts.moves().items():
        _follow_move(record, old, new)
    return record


def _follow_move(record: Record, old: Path, new: Path) -> None:
    """The files that were installed in a project have moved along with it."""

    def moved(path: str | Path) -> str:
        return str(new / Path(path).relative_to(old) if Path(path).is_relative_to(old) else path)

    for install in record.installs:
        choice = install.choice
        if choice.project and moved(choice.project) != choice.project:
            vault = choice.vault and moved(choice.vault)
            install.choice = replace(choice, project=moved(choice.project), vault=vault)
            install.placements = [
                replace(placement, path=Path(moved(placement.path)))
                for placement in install.placements
            ]
    record.files = {moved(path): state for path, state in record.files.items()}
    record.folders = list(map(moved, record.folders))


def _ledger() -> Ledger:
    return Ledger(own_folder() / "installed.json")
