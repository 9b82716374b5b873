"""What an install needs to know of git."""

import os
import re
import subprocess
from pathlib import Path

from memorykit.home import locate


def working_tree(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def is_tracked(path: Path) -> bool:
    """Where git cannot say, any file that exists in a repository may be."""
    tree = working_tree(path)
    if tree is None:
        return False
    # A repository's own config could name a command for fsmonitor.
    command = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", "-C", str(tree)]
    try:
        listed = subprocess.run(
            [*command, "ls-files", "--", str(path.relative_to(tree))],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={key: value for key, value in os.environ.items() if not key.startswith("GIT_")},
            timeout=30,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return path.exists()
    return bool(listed.stdout)


def exclude_file(tree: Path) -> Path:
    """The ignore rules that stay on this machine. All worktrees share them."""
    own = locate.git_dir(tree)
    pointer = own / "commondir"
    common = own / os.fsdecode(pointer.read_bytes()).strip() if pointer.is_file() else own
    return (common / "info" / "exclude").resolve()


def ignore_pattern(path: Path, tree: Path) -> str:
    return "/" + re.sub(r"([\\*?\[ ])", r"\\\1", path.relative_to(tree).as_posix())
