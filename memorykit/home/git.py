"""Where a git repository keeps its files, and the one way to run git in it."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import CompletedProcess

#: Of git's variables, only these are passed on: inside a git hook, others name another repository.
_PASSED_ON = ("GIT_CONFIG_", "GIT_EXEC_PATH")


def working_tree(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def own_dir(tree: Path) -> Path:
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


def run(
    folder: str | Path, *arguments: str, timeout: float | None = 30
) -> "CompletedProcess[bytes]":
    """Paths are no patterns. Raises OSError if there is no git, or it takes too long."""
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
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError(f"git gave no answer in {folder}") from None


def output(folder: str | Path, *arguments: str, timeout: float = 30) -> bytes | None:
    """None if git cannot say, for whatever reason."""
    try:
        done = run(folder, *arguments, timeout=timeout)
    except OSError:
        return None
    return None if done.returncode else done.stdout


def is_tracked(path: Path) -> bool:
    """Where git cannot say, any file that exists in a repository may be."""
    tree = working_tree(path.parent)
    if tree is None:
        return False
    listed = output(tree, "ls-files", "--", path.relative_to(tree).as_posix())
    return os.path.lexists(path) if listed is None else bool(listed)


def _program() -> str:
    if sys.platform != "win32":
        return "git"
    # Given a bare name, Windows looks in the working folder first, which may be anyone's clone.
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if os.path.isfile(program := os.path.join(folder, "git.exe")):
            return program
    raise FileNotFoundError("git is not on the PATH")
