"""Where a working folder's git repository stands."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memorykit.errors import MemorykitError
from memorykit.home import checkouts, git
from memorykit.notes.checkpoints import Checkpoint

_SHOWN_DIGITS = 12


def head(folder: str, timeout: float = 10) -> str | None:
    """The commit that is checked out. Empty if there is none; None if git gave no answer."""
    if not os.path.isabs(folder) or not git.working_tree(Path(folder)):
        return ""
    try:
        done = git.run(folder, "rev-parse", "--verify", "--quiet", "HEAD", timeout=timeout)
    except OSError:
        return None
    return done.stdout.decode("ascii", "replace").strip() if done.returncode in (0, 1) else None


def in_its_folder_now(checkpoint: Checkpoint) -> Checkpoint:
    """The checkpoint, with its working folder's new path if the checkout has been moved."""
    then = Path(checkpoint.folder)
    if checkpoint.folder and not os.path.isdir(then):
        with suppress(MemorykitError, OSError):
            for old, new in checkouts.moves().items():
                if then.is_relative_to(old):
                    return replace(checkpoint, folder=str(new / then.relative_to(old)))
    return checkpoint


def change_since(checkpoint: Checkpoint, timeout: float = 10) -> str | None:
    """How the working folder differs from what the checkpoint saw, if it does."""
    if not checkpoint.folder:
        return None
    if not os.path.isdir(checkpoint.folder):
        return f"The working folder {checkpoint.folder} is no longer there, or on another machine."
    now, then = head(checkpoint.folder, timeout), checkpoint.commit
    if now is None:
        return "Git could not say whether the repository has moved." if then else None
    if now == then or (then and now.startswith(then)):
        return None
    before, after = (commit[:_SHOWN_DIGITS] or "no commit" for commit in (then, now))
    return f"The repository has moved from {before} to {after}."
