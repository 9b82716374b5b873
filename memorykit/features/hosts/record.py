"""The record of what was installed where, and of each file's state before that."""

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
    """One part of an install, such as a hook, and the file that it goes into."""

    path: Path
    part: file_edits.Part
    role: str = field(default="", compare=False)
    seed: str = field(default="", compare=False)


@dataclass(frozen=True)
class InstallSpec:
    """The options that an install was asked with. `update` repeats them."""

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
    spec: InstallSpec
    placements: list[Placement]


@dataclass
class FileState:
    #: The backup of the file as we found it; None if we made it.
    original: str | None
    #: The version that we left. None once someone else has changed the file since.
    written: str | None


@dataclass
class InstallRecord:
    installs: list[Install]
    files: dict[str, FileState]
    #: The folders that we made.
    folders: list[str]

    def placements(self, *, shared: bool | None = None) -> set[Placement]:
        chosen = (install for install in self.installs if shared in (None, install.spec.shared))
        return {placement for install in chosen for placement in install.placements}

    def is_our_file(self, path: Path) -> bool:
        state = self.files.get(str(path))
        return not path.exists() or (state is not None and state.original is None)


def read() -> InstallRecord:
    return _from_json(_ledger().read())


@contextmanager
def updating() -> Iterator[InstallRecord]:
    """The record, saved when the block ends. Its lock keeps two installs from running at once."""
    with _ledger().update() as data:
        record = _from_json(data)
        yield record
        data["installs"] = [
            {**asdict(install.spec), "placements": list(map(_to_json, install.placements))}
            for install in record.installs
        ]
        data["files"] = {path: asdict(state) for path, state in record.files.items()}
        data["folders"] = record.folders


def own_folder() -> Path:
    return folders.data_dir() / "hosts"


def _to_json(placement: Placement) -> dict[str, Any]:
    return {
        **vars(placement),
        "path": str(placement.path),
        "part": file_edits.to_json(placement.part),
    }


def _from_json(data: dict[str, Any]) -> InstallRecord:
    installs = []
    for stored in map(dict, data.get("installs", [])):
        placements = [
            Placement(
                Path(placement["path"]),
                file_edits.from_json(placement["part"]),
                placement["role"],
                placement["seed"],
            )
            for placement in stored.pop("placements")
        ]
        installs.append(Install(InstallSpec(**stored), placements))
    files = {path: FileState(**state) for path, state in data.get("files", {}).items()}
    record = InstallRecord(installs, files, list(data.get("folders", [])))
    for old, new in checkouts.moves().items():
        _follow_move(record, old, new)
    return record


def _follow_move(record: InstallRecord, old: Path, new: Path) -> None:
    """Rewrite the record's paths for a project that has moved from `old` to `new`."""

    def moved(path: str | Path) -> str:
        return str(new / Path(path).relative_to(old) if Path(path).is_relative_to(old) else path)

    for install in record.installs:
        spec = install.spec
        if spec.project and moved(spec.project) != spec.project:
            vault = spec.vault and moved(spec.vault)
            install.spec = replace(spec, project=moved(spec.project), vault=vault)
            install.placements = [
                replace(placement, path=Path(moved(placement.path)))
                for placement in install.placements
            ]
    record.files = {moved(path): state for path, state in record.files.items()}
    record.folders = list(map(moved, record.folders))


def _ledger() -> Ledger:
    return Ledger(own_folder() / "installed.json")
