"""One sync: fetch, merge the remote into each vault, commit what is new here, and push."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from memorykit.config import load_config
from memorykit.errors import BadInput, MemorykitError, Refused
from memorykit.features.settings import ConfigFiles
from memorykit.features.sync.receive import Received, receive, skipped_paths
from memorykit.features.sync.snapshot import is_accounts, new_credential
from memorykit.features.sync.state import Base, SyncState
from memorykit.home import checkouts, folders, registry
from memorykit.home.identity import Identity
from memorykit.notes.layout import is_conflict_copy
from memorykit.notes.problem import Problem
from memorykit.store.mirror import BRANCH, Files, Mirror, Unreachable, open_mirror, without_password
from memorykit.workspace.init import initialize
from memorykit.workspace.workspace import Clock, Workspace, local_time

FORMAT = 1
#: The remote's layout. A project has a folder of the same name in `projects` and `identities`.
_MARKER, _GLOBAL, _PROJECTS, _IDENTITIES = "memorykit.json", "global/", "projects/", "identities/"
#: What a hosting service may put in a new repository.
_BOILERPLATE = re.compile(r"(?:readme|licen[cs]e|\.git\w+)(?:\.\w+)?", re.IGNORECASE)
_PUSH_ATTEMPTS = 5


@dataclass
class VaultSync:
    vault: str
    #: The paths that changed here, and on the remote.
    received: list[str] = field(default_factory=list)
    sent: list[str] = field(default_factory=list)
    #: The conflict copies that this sync made, and older ones that still wait for the user.
    conflicts: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    #: Files, or the whole vault, that were not synced.
    problems: list[Problem] = field(default_factory=list)


@dataclass
class SyncReport:
    remote: str
    vaults: list[VaultSync]

    @property
    def needs_attention(self) -> bool:
        return any(vault.conflicts or vault.problems for vault in self.vaults)


def sync(
    remote: str | None = None, *, clock: Clock | None = None, timed: bool = False
) -> SyncReport:
    """Sync with `remote`, which is remembered. A `timed` sync never asks for a password."""
    if remote is not None:
        ConfigFiles(folders.global_vault()).set("sync.remote", _checked_url(remote))
    url = load_config().sync.remote
    if not url:
        raise Refused(
            "Nothing was sent: no remote is set. Make an empty private git repository, "
            "then run `memorykit sync --remote URL`."
        )
    registry.register(folders.global_vault())  # the listener's timed sync is a job of this vault
    with open_mirror(_checked_url(url), may_prompt=not timed) as mirror:
        return _Sync(mirror, without_password(url), clock or local_time).run()


def _checked_url(typed: str) -> str:
    """A URL as it is, and a folder as an absolute path."""
    url = typed.strip()
    if not url or url.startswith("-"):
        raise BadInput(f"{typed!r} is no git remote. Give a URL, or the path of a bare repository.")
    if re.match(r"\w+://[^/@]*:[^/@]*@", url):
        raise BadInput(
            "The address holds a password, which would be stored as plain text. "
            "Leave it out, and let git log in with an SSH key or a credential helper."
        )
    has_host = re.match(r"[^/\\]{2,}:", url)
    return url if has_host else os.path.abspath(os.path.expanduser(url))


class _Sync:
    def __init__(self, mirror: Mirror, url: str, clock: Clock) -> None:
        self._mirror, self._url, self._clock = mirror, url, clock
        self._reports: dict[Path, VaultSync] = {}
        self._has_forgotten = False

    def run(self) -> SyncReport:
        tip = self._fetch()
        for _ in range(_PUSH_ATTEMPTS):
            tip, failure = self._exchange(tip)
            if tip and (self._has_forgotten or self._mirror.has_whole_history):
                self._mirror.drop_old_commits(tip)
            if failure is None:
                return SyncReport(self._url, list(self._reports.values()))
            previous, tip = tip, self._fetch()
            if tip == previous:  # so it was not that another machine pushed first
                break
        raise Unreachable(
            f"Nothing was sent: {self._url} did not take the push ({failure}). "
            "Your changes wait here for the next sync."
        )

    def _fetch(self) -> str | None:
        """The remote's last commit; None if it is empty. Refuses one that is not for memories."""
        branches = self._mirror.fetch()
        tip = branches.get(BRANCH)
        if marker := self._files(tip).get(_MARKER):
            if marker.strip() != json.dumps({"format": FORMAT}).encode():
                raise Refused(f"{self._url} was written by a newer memorykit. Upgrade to sync.")
            return tip
        paths = (path for commit in branches.values() for path in self._files(commit))
        if foreign := next((path for path in paths if not _BOILERPLATE.fullmatch(path)), None):
            raise Refused(
                f"Nothing was sent: {self._url} holds other things, such as {foreign}. "
                "Give your memories an empty private repository of their own."
            )
        return tip

    def _exchange(self, tip: str | None) -> tuple[str | None, str | None]:
        """Receive and send once. Returns the remote's last commit, and why a push failed."""
        changes: dict[str, bytes | None] = {}
        merged: list[tuple[SyncState, Base]] = []
        for root, folder, identities in self._pair_vaults(tip):
            report = self._reports.setdefault(root, VaultSync(str(root)))
            try:
                with closing(Workspace(root, self._clock)) as workspace:
                    base, received = self._receive(workspace, tip, folder, report)
                    outgoing = self._outgoing(workspace, received, self._files(tip, folder), report)
                    merged.append((SyncState(workspace), base))
            except (MemorykitError, OSError) as error:
                if isinstance(error, Unreachable):
                    raise
                report.problems = [Problem(".", 1, f"Not synced: {error}")]
                continue
            changes |= {folder + path: content for path, content in outgoing.items()}
            changes |= self._identity_changes(tip, folder, identities)
        if not changes:
            return tip, None
        changes[_MARKER] = f"{json.dumps({'format': FORMAT})}\n".encode()
        commit = self._mirror.commit(tip, changes, self._clock())
        for state, base in merged:
            state.save(base if tip else None, sending=base._replace(commit=commit))
        if failure := self._mirror.push(commit):
            return tip, failure
        for state, base in merged:
            state.save(base._replace(commit=commit))
        return commit, None

    def _receive(
        self, workspace: Workspace, tip: str | None, folder: str, report: VaultSync
    ) -> tuple[Base, Received]:
        if (mode := workspace.config.controls.mode) in ("read-only", "disabled"):
            raise Refused(f"the vault is {mode}, by its setting controls.mode.")
        state, remote = SyncState(workspace), self._files(tip, folder)
        old = state.base(self._mirror, tip)
        common = self._files(old.commit, folder) if old and old.folder == folder else {}
        common = {path: common[path] for path in common.keys() - (old.skipped if old else ())}
        with workspace.store.lock():
            skipped = skipped_paths(workspace, common, remote)
            new = Base(tip or "", folder, sorted(skipped & remote.keys()))
            if tip and common != remote:
                state.save(old, receiving=new)
            received = receive(workspace, common, remote, skipped, new.action)
            state.save(new if tip else None)
        self._has_forgotten |= received.has_forgotten
        report.received = sorted({*report.received, *received.changed})
        report.conflicts += received.conflicts
        copies = filter(is_conflict_copy, received.local)
        report.waiting = [path for path in copies if path not in report.conflicts]
        report.problems = received.problems
        return new, received

    def _outgoing(
        self, workspace: Workspace, received: Received, remote: Files, report: VaultSync
    ) -> dict[str, bytes | None]:
        """The changes that make the `remote` files of a vault equal to the merged ones."""
        changes: dict[str, bytes | None] = {}
        for path in sorted({*remote, *received.local}):
            content = (received.remote if path in received.skipped else received.local).get(path)
            is_checked = not (workspace.config.sync.credentials or is_accounts(path))
            is_new = content and content != remote.get(path) and is_checked
            if is_new and (held := new_credential(path, content or b"", remote.get(path, b""))):
                report.problems.append(held)
                content = received.remote.get(path)
            if content != remote.get(path):
                changes[path] = content
        report.sent = list(changes)
        return changes

    def _pair_vaults(self, tip: str | None) -> Iterator[tuple[Path, str, list[Identity]]]:
        """Each vault with its folder on the remote, and the identities of its checkouts here."""
        yield folders.global_vault(), _GLOBAL, []
        local = {root: known for root, known in checkouts.private_vaults().items() if root.is_dir()}
        projects = self._remote_projects(tip)
        paired = {
            folder: root for root in local if (folder := SyncState.folder_of(root)) in projects
        }
        for folder, identities in projects.items():
            if folder not in paired or identities:
                name = folder.removeprefix(_PROJECTS).rpartition("-")[0]
                taken = [root for other, root in paired.items() if other != folder]
                root = checkouts.receive_private_vault(name, identities, taken)
                if root not in taken and paired.setdefault(folder, root) not in local:
                    root.mkdir(parents=True, exist_ok=True, mode=0o700)
                    initialize(root)
        for root in local.keys() - paired.values():
            name = re.sub(r"[^\w.-]", "_", root.name.rpartition("-")[0] or root.name)
            paired[f"{_PROJECTS}{name}-{os.urandom(4).hex()}/"] = root
        for folder, root in sorted(paired.items()):
            yield root, folder, local.get(root, [])

    def _remote_projects(self, tip: str | None) -> dict[str, list[Identity]]:
        """The identities of each project on the remote, by its folder."""
        projects: dict[str, list[Identity]] = {}
        for path, content in self._files(tip).items():
            top, key, rest = (*path.split("/", 2), "", "")[:3]
            if rest and f"{top}/" in (_PROJECTS, _IDENTITIES):
                identities = projects.setdefault(f"{_PROJECTS}{key}/", [])
                with suppress(ValueError, KeyError, TypeError):
                    if f"{top}/" == _IDENTITIES:
                        identities.append(Identity.from_json(json.loads(content)))
        return projects

    def _identity_changes(self, tip: str | None, folder: str, identities: list[Identity]) -> Files:
        """A file for each checkout, so that no two machines write the same one."""
        prefix = _IDENTITIES + folder.removeprefix(_PROJECTS)
        wanted = {
            f"{prefix}{identity.id}.json": f"{json.dumps(identity._asdict())}\n".encode()
            for identity in identities
        }
        return {path: data for path, data in wanted.items() if self._files(tip).get(path) != data}

    def _files(self, commit: str | None, folder: str = "") -> Files:
        files = self._mirror.files(commit) if commit else {}
        if not folder:
            return files
        return {path[len(folder) :]: files[path] for path in files if path.startswith(folder)}
