"""Keep an install's files out of git, by rules that stay on this machine."""

import re
from pathlib import Path

from memorykit.features.hosts.file_edits import IgnoreRule
from memorykit.home import git


def exclude_file(tree: Path) -> Path:
    """The file of ignore rules that stay on this machine. All worktrees share it."""
    return ((git.common_dir(tree) or git.own_dir(tree)) / "info" / "exclude").resolve()


def ignore_rule(path: Path, tree: Path) -> IgnoreRule:
    return IgnoreRule("/" + re.sub(r"([\\*?\[ ])", r"\\\1", path.relative_to(tree).as_posix()))
