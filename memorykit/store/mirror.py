"""The local copy of the sync remote: a bare git repository in the cache, with no work tree.

Git never touches a vault. It only carries snapshots, which are read and written here as bytes.
"""

import io
import os
import platform
import re
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from memorykit.errors import MemorykitError
from memorykit.home import folders, git
from memorykit.store import lock

if TYPE_CHECKING:
    from subprocess import CompletedProcess

#: The content of each file, by path.
Files = dict[str, bytes]

#: Where a vault records the commit that it last synced with.
STATE_PATH = f"{folders.VAULT_MARKER}/sync.json"
BRANCH = "main"
_FETCHED, _OUTGOING = "refs/remotes/origin/", "refs/heads/outgoing"
_TIMEOUT_SECONDS = 300
#: The variables with which people tell git how to reach a remote and log in.
_CONNECTION_VARIABLES = ("GIT_SSH", "GIT_ASKPASS", "GIT_SSL_", "GIT_PROXY_", "GIT_TERMINAL_PROMPT")
_OPTIONS = ("core.ignoreCase=false", "gc.autoDetach=false", "maintenance.autoDetach=false")


class Unreachable(MemorykitError):
    code = "unreachable"


class Mirror:
    def __init__(self, folder: Path, url: str, *, may_prompt: bool) -> None:
        self._folder, self._url = folder, url
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(_CONNECTION_VARIABLES)
        }
        if not may_prompt:
            self._environment["GIT_TERMINAL_PROMPT"] = "0"
        self._snapshots: dict[str, Files] = {}
        if not (folder / "HEAD").exists():
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._git("init", "--bare", "--template=")

    @property
    def has_whole_history(self) -> bool:
        """Whether it holds even the remote's first commits, and so maybe forgotten text."""
        return not (self._folder / "shallow").exists()

    def fetch(self, *options: str) -> dict[str, str]:
        """Download what is new, and return the last commit of each of the remote's branches."""
        refspec = f"+refs/heads/*:{_FETCHED}*"
        fetched = self._run("fetch", "-q", "--prune", "--no-tags", *options, self._url, refspec)
        if fetched.returncode:
            raise Unreachable(
                f"Not synced: {without_password(self._url)} cannot be reached "
                f"({_reason(fetched)}). If you are offline, your changes wait here for the next "
                "sync. Otherwise check the address and your login."
            )
        listed = self._git("for-each-ref", "--format=%(refname) %(objectname)", _FETCHED)
        lines = listed.decode("utf-8", "replace").splitlines()
        return dict(line.removeprefix(_FETCHED).split(" ") for line in lines)

    def push(self, commit: str) -> str | None:
        """Add `commit` to the remote's branch. Returns git's reason if that failed."""
        pushed = self._run("push", "-q", self._url, f"{commit}:refs/heads/{BRANCH}")
        if pushed.returncode:
            return _reason(pushed)
        self._git("update-ref", _FETCHED + BRANCH, commit)
        return None

    def is_ancestor(self, commit: str, of: str) -> bool:
        """Whether `commit` is `of` or led to it, as far as the commits that are here show."""
        return commit == of or not self._run("merge-base", "--is-ancestor", commit, of).returncode

    def fetch_back_to(self, commit: str, tip: str) -> None:
        """Download the remote's older commits if `commit` is not among those that are here."""
        if not self.has_whole_history and not self.is_ancestor(commit, tip):
            self.fetch("--unshallow")

    def files(self, commit: str) -> Files:
        """The regular files of a commit."""
        if commit not in self._snapshots:
            listed = self._git("ls-tree", "-r", "-z", commit).split(b"\0")
            rows = [row.split(b"\t", 1) for row in listed if row.startswith(b"100")]
            wanted = b"".join(about.split()[2] + b"\n" for about, _ in rows)
            blobs, files = io.BytesIO(self._git("cat-file", "--batch", input=wanted)), {}
            for _, path in rows:
                size = int(blobs.readline().split()[2])
                files[path.decode("utf-8", "surrogateescape")] = blobs.read(size)
                blobs.readline()
            self._snapshots[commit] = files
        return self._snapshots[commit]

    def commit(
        self, parent: str | None, changes: Mapping[str, bytes | None], time: datetime
    ) -> str:
        """Make a commit in which files are written, or deleted for None, and return its id."""
        committer = f"memorykit <memorykit@localhost> {time.timestamp():.0f} {time:%z}"
        stream = [
            f"commit {_OUTGOING}\nmark :1\ncommitter {committer}\n".encode(),
            _data(f"Sync from {platform.node()}\n".encode("utf-8", "replace")),
            f"from {parent}\n".encode() if parent else b"",
        ]
        # Deletions first: a folder may take the name of a file.
        for path, content in sorted(changes.items(), key=lambda change: change[1] is not None):
            if content is None:
                stream.append(b"D %s\n" % _quoted(path))
            else:
                stream += [b"M 100644 inline %s\n" % _quoted(path), _data(content)]
        stream.append(b"\nget-mark :1\n")
        commit_id = self._git("fast-import", "--quiet", "--force", input=b"".join(stream))
        return commit_id.decode().strip()

    def drop_old_commits(self, tip: str) -> None:
        """Delete every object but those of the commit `tip`."""
        for ref in self._git("for-each-ref", "--format=%(refname)").splitlines():
            if os.fsdecode(ref) != _FETCHED + BRANCH:
                self._git("update-ref", "-d", os.fsdecode(ref))
        (self._folder / "shallow").write_bytes(f"{tip}\n".encode())
        self._git("reflog", "expire", "--expire=now", "--all")
        self._git("gc", "--quiet", "--prune=now")

    def _git(self, *arguments: str, input: bytes | None = None) -> bytes:
        done = self._run(*arguments, input=input)
        if done.returncode:
            raise MemorykitError(
                f"Not synced: git failed in {self._folder} ({_reason(done)}). "
                "That folder is only a cache: delete it and try again."
            )
        return done.stdout

    def _run(self, *arguments: str, input: bytes | None = None) -> "CompletedProcess[bytes]":
        options = ["--git-dir=.", *(word for option in _OPTIONS for word in ("-c", option))]
        try:
            return git.run(
                self._folder,
                *options,
                *arguments,
                input=input,
                env=self._environment,
                timeout=_TIMEOUT_SECONDS,
            )
        except TimeoutError:
            raise Unreachable(
                f"Not synced: {without_password(self._url)} gave no answer. If you are offline, "
                "your changes wait here for the next sync."
            ) from None
        except OSError as error:
            raise MemorykitError(f"Sync needs git, which did not start: {error}.") from error


@contextmanager
def open_mirror(url: str, *, may_prompt: bool = True) -> Iterator[Mirror]:
    """The mirror, for one sync at a time."""
    with _locked() as folder:
        in_use = folder.with_name("in-use")
        if in_use.exists():  # a git that was killed leaves locks and half-written files
            _delete(folder)
        in_use.touch()
        try:
            yield Mirror(folder, url, may_prompt=may_prompt)
        except Unreachable:
            in_use.unlink()
            raise
        in_use.unlink()


def delete_mirror() -> None:
    """Delete the mirror, if there is one. The next sync downloads it again."""
    if _cache_folder().exists():
        with _locked() as folder:
            _delete(folder)


def without_password(text: str) -> str:
    """`text` without the login of any URL in it."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def _cache_folder() -> Path:
    return folders.cache_dir() / "sync"


@contextmanager
def _locked() -> Iterator[Path]:
    busy = "Another sync is running. Try again when it has finished."
    with lock.hold(_cache_folder(), lock.LOCK_SECONDS, busy):
        yield _cache_folder() / "mirror.git"


def _delete(folder: Path) -> None:
    if folder.exists():
        for file in folder.glob("objects/*/*"):  # read-only, which stops Windows from deleting
            file.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)


def _reason(done: "CompletedProcess[bytes]") -> str:
    """The first lines of git's complaint, without its advice."""
    lines = (line.strip() for line in done.stderr.decode("utf-8", "replace").splitlines())
    causes = [
        line.removeprefix("fatal: ") for line in lines if line and not line.startswith("hint")
    ]
    return without_password("; ".join(causes[:2]).rstrip("."))


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    escaped = re.sub(r'[\0-\x1f"\\]', lambda found: f"\\{ord(found[0]):03o}", path)
    return f'"{escaped}"'.encode("utf-8", "surrogateescape")
