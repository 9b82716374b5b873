"""Check the paths and symbols that entries name against the project's code as it is now."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple

from memorykit.entries.curated import curated_entries, curated_stamp
from memorykit.entries.drift import Drift, drift_ledger, ledger_key, moves_ledger
from memorykit.entries.drift.codebase import Codebase
from memorykit.entries.reviewed import REVIEWED, pair_fingerprint
from memorykit.errors import MemorykitError
from memorykit.home import folders, git, registry
from memorykit.home.ledger import Ledger
from memorykit.notes.entries import CURRENT, Entry
from memorykit.notes.lines import version_of
from memorykit.notes.references import without_references
from memorykit.text.mentions import named_paths, normal_path
from memorykit.text.secrets import mask
from memorykit.text.sentences import STATEMENT_ENDS, split_sentences
from memorykit.text.symbols import named_symbols
from memorykit.workspace.workspace import Workspace

#: A statement that itself says that something has gone, or must not be there, claims no presence.
_TELLS_OF_A_REMOVAL = re.compile(
    r"(?:^\W*|\b(?:we|i|was|were|been|got)(?:'ve| have| had)? )"
    r"(?:\w+ly )?(?:removed|deleted|dropped)\b"
    r"|\b(?:renamed|replaced (?:by|with)|formerly|used to be|(?:is|are) (?:gone|removed|deleted)"
    r"|no longer (?:exists?|there|used?|uses|have|has|needs?)|moved (?:from|to|into)|there is no"
    r"|(?:do not|don't|never) (?:use|add|create|commit|bring back|reintroduce))\b"
    r"|已删|删掉了|删除了|已移除|移除了|改名|更名|重命名为|已废弃|[移挪搬]到了|(?:不再|不要再?|别)使?用",
    re.IGNORECASE,
)
_COMMON_NAME = re.compile(r"[A-Z]?[a-z]+(?:\.\w+)?")
_LONG_BEFORE_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True)
class CodeCheck:
    drift: list[Drift]
    #: Why the code could not be checked.
    skipped: str | None = None


class Claims(NamedTuple):
    """What an entry takes to be in the project."""

    paths: list[str]
    symbols: list[str]


def check_code(workspace: Workspace) -> CodeCheck:
    """Find the drift of every current entry, and store the warnings for recall and review."""
    tree = project_tree(workspace)
    if tree is None:
        return CodeCheck([], "this vault belongs to no git repository")
    draft, today = workspace.draft(), workspace.today()
    entries = [entry for entry in curated_entries(draft) if entry.status_on(today) in CURRENT]
    try:
        found = list(_drift_of(entries, tree, _history(workspace)))
    except OSError as error:
        return CodeCheck([], f"git could not be asked ({error})")
    warnings: dict[str, dict[str, str]] = {}
    dismissed, still_open = REVIEWED.read(draft), []
    for entry, drift in found:
        dismissal = pair_fingerprint(entry.text, drift.name)
        warnings.setdefault(ledger_key(entry.ref, entry.version), {})[dismissal] = drift.message
        if dismissal not in dismissed:
            still_open.append(drift)
    _store(drift_ledger(workspace), warnings)
    _store(moves_ledger(workspace), {d.name: d.moved_to for _, d in found if d.moved_to})
    return CodeCheck(still_open)


def refresh_drift(workspace: Workspace) -> None:
    """The heartbeat's step. What it finds is told by the review's notice."""
    check_code(workspace)


def refresh_drift_if_changed(workspace: Workspace) -> None:
    """The listener's job: check again after a commit, a checkout, a `git mv` or a changed entry."""
    if tree := project_tree(workspace):
        own = git.own_dir(tree)
        watched = [own / name for name in ("HEAD", "index", "logs/HEAD")]
        changes = [file.stat().st_mtime_ns for file in watched if file.exists()]
        stamp = {"stamp": version_of(f"{changes} {curated_stamp(workspace)}")}
        last_check = Ledger(folders.index_dir(workspace.root) / "drift-checked.json")
        if last_check.read() != stamp:
            check_code(workspace)
            _store(last_check, stamp)


def project_tree(workspace: Workspace) -> Path | None:
    """The working tree of the repository that the vault is about, if there is one."""
    registration = registry.registration(workspace.root)
    folder = (registration and registration.project) or workspace.root
    if workspace.is_global or folder.is_relative_to(folders.real_path(folders.data_dir())):
        return None
    return git.working_tree(folder) if folder.is_dir() else None


def claims_of(entry: Entry, tree: Path) -> Claims:
    text = without_references(mask(entry.text)).replace(f"{tree}{os.sep}", "")
    statements = (
        part for line in text.split("\n") for part in split_sentences(line, STATEMENT_ENDS)
    )
    claimed = "\n".join(part for part in statements if not _TELLS_OF_A_REMOVAL.search(part))
    targets = [normal_path(target) for target in entry.applies_to]
    paths = [
        *named_paths(claimed),
        *targets,
        *named_paths(" ".join(t for t in targets if " " in t)),
    ]
    return Claims(list(dict.fromkeys(paths)), named_symbols(claimed))


def _drift_of(entries: list[Entry], tree: Path, history: Ledger) -> Iterator[tuple[Entry, Drift]]:
    claims = [claims_of(entry, tree) for entry in entries]
    if not any(paths or symbols for paths, symbols in claims):
        return
    cache = history.read()
    codebase = Codebase(tree, cache)
    vanished = codebase.vanished({name for claimed in claims for name in claimed.symbols})
    _store(history, cache)
    for entry, claimed in zip(entries, claims, strict=True):
        day = max(entry.date or date.min, date(1971, 1, 1))
        written = codebase.seen_at(datetime.combine(day, time.min).timestamp())
        for path in claimed.paths:
            left = codebase.departure(path, written)
            if left and left.moved_to not in claimed.paths and _is_meant(path, left.time, written):
                state = "moved" if left.moved_to else "gone"
                how = (
                    f"has moved to {left.moved_to}" if left.moved_to else "is gone from the project"
                )
                yield entry, Drift(entry.ref, state, "path", path, left.moved_to, f"{path} {how}")
        for name in claimed.symbols:
            if name in vanished and _is_meant(name, vanished[name], written):
                message = f"{name} is gone from the code"
                yield entry, Drift(entry.ref, "gone", "symbol", name, None, message)


def _is_meant(name: str, left: float, written: float) -> bool:
    """A common name such as `engine` or layout.html does not mean what left long before."""
    return not _COMMON_NAME.fullmatch(name) or left >= written - _LONG_BEFORE_SECONDS


def _history(workspace: Workspace) -> Ledger:
    return Ledger(folders.index_dir(workspace.root) / "drift-history.json")


def _store(ledger: Ledger, data: Mapping[str, object]) -> None:
    """A sandbox may forbid writing to the cache, and the check must answer all the same."""
    with suppress(MemorykitError, OSError):
        if ledger.read() != data:
            with ledger.update() as stored:
                stored.clear()
                stored.update(data)
