"""Where a working folder's git repository stands."""

import os
import subprocess
from pathlib import Path

from memorykit.features.checkpoints.record import Checkpoint
from memorykit.home import locate

_SHOWN_DIGITS = 12


def head(folder: str, timeout: float = 10) -> str | None:
    """The commit that is checked out. Empty if there is none; None if git gave no answer."""
    if not os.path.isabs(folder) or not locate.find_repository(Path(folder)):
        return ""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "-C", folder, "rev-parse", "--verify", "--quiet", "HEAD"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=timeout,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("ascii", "replace").strip() if done.returncode in (0, 1) else None


def movement(checkpoint: Checkpoint, timeout: float = 10) -> str | None:
    """How the working folder differs from what the checkpoint saw, if it does."""
    if not checkpoint.folder:
        return None
    if not os.path.isdir(checkpoint.folder):
        return f"The working folder {checkpoint.folder} is no longer there."
    now, then = head(checkpoint.folder, timeout), checkpoint.commit
    if now is None:
        return "Git could not say whether the repository has moved." if then else None
    if now == then or (then and now.startswith(then)):
        return None
    before, after = (commit[:_SHOWN_DIGITS] or "no commit" for commit in (then, now))
    return f"The repository has moved from {before} to {after}."
