"""What tells one project from another, in any folder and on any machine."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from memorykit.home import git
from memorykit.home.folders import real_path

#: `scheme://user@host:port/path`, or scp's `user@host:path`. One letter is a drive, not a host.
_URL = re.compile(
    r"\w[\w+]*://(?:[^/]*@)?(?P<host>[^/]+?)(?::\d*)?/(?P<path>.*)"
    r"|(?:[^/]*@)?(?P<scp_host>[^/\\:]{2,}):(?P<scp_path>.*)"
)
#: Remotes by these names are where a project came from, and many projects may share them.
_ANCESTORS = ("upstream", "template")


class Identity(NamedTuple):
    """The identity of one checkout."""

    #: Ours, for this checkout alone.
    id: str
    #: Empty if there are none, or they are out of reach, as in a shallow clone.
    first_commits: tuple[str, ...] = ()
    #: Its remote, normalized; with no remote, its own path. Empty for a plain folder.
    origin: str = ""
    has_remote: bool = False
    #: The user said that it is a project of its own, whatever it shares with others.
    is_separate: bool = False

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Identity":
        first_commits = tuple(map(str, stored["first_commits"]))
        origin = str(stored["origin"]), stored["has_remote"]
        return cls(str(stored["id"]), first_commits, *origin, bool(stored.get("is_separate")))

    def matches(self, other: "Identity") -> bool:
        """Whether both are of one project. A fork, or a project from the same template, is not."""
        if self.id == other.id:
            return True
        if self.is_separate or other.is_separate:
            return False
        if not self.has_remote and not other.has_remote:
            return self.shares_history(other)
        if self.first_commits and other.first_commits and not self.shares_history(other):
            return False
        return self.origin == other.origin

    def shares_history(self, other: "Identity") -> bool:
        return not set(self.first_commits).isdisjoint(other.first_commits)


def read_first_commits(git_dir: Path, timeout: float) -> tuple[str, ...]:
    """The commits that have no parent. This runs git, and walks the whole history."""
    if (git_dir / "shallow").exists():
        return ()  # its oldest commits only look like first ones
    offline = ("--git-dir=.", "-c", "protocol.allow=never")  # a partial clone might fetch
    commits = ("--max-parents=0", "--branches", "--remotes", "--ignore-missing", "HEAD", "--")
    listed = git.output(git_dir, *offline, "rev-list", *commits, timeout=timeout)
    return tuple(sorted((listed or b"").decode().split()))


def read_origin(git_dir: Path) -> tuple[str, bool]:
    """The `origin` and `has_remote` of a repository. This starts no process."""
    folder, url = _without_dot_git(git_dir), _main_remote(git_dir)
    if url is None:
        return folder.as_posix(), False
    if url.startswith("file://"):
        url = re.sub(r"^file://(?:/(?=\w:))?", "", unquote(url))
    elif parts := _URL.fullmatch(url):
        host, path = parts["host"] or parts["scp_host"], parts["path"] or parts["scp_path"] or ""
        return f"{host}/{path.strip('/').removesuffix('.git')}".lower(), True
    return _without_dot_git(real_path(folder / os.path.expanduser(url))).as_posix(), True


def _main_remote(git_dir: Path) -> str | None:
    urls = git.remote_urls(git_dir)
    others = (url for name, url in urls.items() if name not in _ANCESTORS)
    return urls.get("origin") or next(others, None)


def _without_dot_git(git_dir: Path) -> Path:
    return git_dir.parent if git_dir.name == ".git" else git_dir
