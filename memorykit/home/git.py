"""Where a git repository keeps its files, and the one way to run git in it."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import CompletedProcess

#: Of git's variables, only these are passed on: inside a git hook, others name another repository.
_PASSED_ON = ("GIT_CONFIG_", "GIT_EXEC_PATH")
_REMOTE_URL = re.compile(
    r'^\s*\[remote "(.+)"\][^[]*?^\s*url\s*=\s*"?(.+?)"?\s*$', re.MULTILINE | re.IGNORECASE
)


def working_tree(path: Path) -> Path | None:
    """The top folder of the checkout that `path` is in."""
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def own_dir(tree: Path) -> Path:
    """The git directory of this one working tree, which holds its HEAD."""
    marker = tree / ".git"
    if marker.is_dir():
        return marker
    return tree / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()


def common_dir(tree: Path) -> Path | None:
    """What `git rev-parse --git-common-dir` reads in a worktree; None in any other tree."""
    own = own_dir(tree)
    try:
        return (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()
    except OSError:
        return None


def shared_dir(tree: Path) -> Path:
    """The git directory that all the worktrees of a repository share."""
    return common_dir(tree) or own_dir(tree).resolve()


def main_tree(tree: Path) -> Path:
    """The folder that stands for all the worktrees of a repository."""
    common = common_dir(tree)
    if common is None:
        return tree
    return common.parent if common.name == ".git" else common


def superproject(tree: Path) -> Path | None:
    """The working tree that has `tree` as a submodule."""
    outer = working_tree(tree.parent) if tree != tree.parent else None
    if outer is None:
        return None
    path = re.escape(tree.relative_to(outer).as_posix())
    is_listed = re.search(rf'(?m)^\s*path\s*=\s*"?{path}/?"?\s*$', _read(outer / ".gitmodules"))
    return outer if is_listed else None


def remote_urls(git_dir: Path) -> dict[str, str]:
    """Each remote's URL, by name. Hooks need these, and have no time to start git."""
    remotes = _REMOTE_URL.findall(_read(git_dir / "config"))
    return {name: url.replace("\\\\", "\\") for name, url in remotes}


def has_branches(git_dir: Path) -> bool:
    """False until the first commit or fetch."""
    return (git_dir / "packed-refs").exists() or any((git_dir / "refs/heads").glob("*"))


def was_cloned(git_dir: Path) -> bool:
    """Whether `git clone` made the repository, as far as its reflog remembers."""
    return "\tclone: " in _read(git_dir / "logs/HEAD").partition("\n")[0]


def local_excludes(git_dir: Path) -> str:
    """The text of the ignore rules that stay on this machine."""
    return _read(git_dir / "info/exclude")


def run(
    folder: str | Path,
    *arguments: str,
    timeout: float | None = 30,
    input: bytes | None = None,
    env: Mapping[str, str] | None = None,
) -> "CompletedProcess[bytes]":
    """Run git in `folder`, with literal paths. Raises OSError if it is missing or too slow."""
    import subprocess

    # A repository's own config could name a command for fsmonitor.
    options = ["-c", "core.fsmonitor=false", "--literal-pathspecs", "-C", str(folder)]
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_PASSED_ON)
    }
    try:
        return subprocess.run(
            [_program(), *options, *arguments],
            input=input or b"",
            capture_output=True,
            env={**environment, **(env or {})},
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError(f"git gave no answer in {folder}") from None


def output(folder: str | Path, *arguments: str, timeout: float = 30) -> bytes | None:
    """What git prints, or None if it fails for any reason."""
    try:
        done = run(folder, *arguments, timeout=timeout)
    except OSError:
        return None
    return None if done.returncode else done.stdout


def tracks(path: Path) -> bool | None:
    """Whether git tracks `path`. None if neither git nor a look at its index can say."""
    tree = working_tree(path.parent)
    if tree is None:
        return False
    name = path.relative_to(tree).as_posix()
    listed = output(tree, "ls-files", "--", name)
    return _index_has(own_dir(tree), os.fsencode(name)) if listed is None else bool(listed)


def is_tracked(path: Path) -> bool:
    """Whether `path` may have come with a clone: where git cannot say, any file may have."""
    tracked = tracks(path)
    return os.path.lexists(path) if tracked is None else tracked


def _index_has(git_dir: Path, name: bytes) -> bool | None:
    """Whether the index lists the file `name`. None for an index that abbreviates its entries."""
    try:
        index = (git_dir / "index").read_bytes()
    except FileNotFoundError:
        return False
    except OSError:
        return None
    if index[:8] not in (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3") or any(git_dir.glob("sharedindex.*")):
        return None
    # An entry ends with its name's length, two bytes of flags at times, the name, and a NUL.
    entry = re.escape(bytes([len(name) % 256])) + rb"(?:.\0)?" + re.escape(name) + rb"\0"
    return re.search(entry, index, re.DOTALL) is not None


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except (OSError, ValueError):
        return ""


def _program() -> str:
    if sys.platform != "win32":
        return "git"
    # Given a bare name, Windows looks in the working folder first, which may be anyone's clone.
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if os.path.isfile(program := os.path.join(folder, "git.exe")):
            return program
    raise FileNotFoundError("git is not on the PATH")
