"""When timed writes must wait, because git expects to find a vault's files as it left them."""

from pathlib import Path

from memorykit.home import git
from memorykit.notes.layout import DIGEST, MEMORY
from memorykit.workspace.workspace import Workspace

#: The file by which git marks each operation that is under way.
_OPERATIONS = {
    "BISECT_START": "a bisect",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
}


def git_pause(workspace: Workspace) -> str | None:
    """A line that says why timed writes wait in this vault, or None if they need not."""
    tree = git.working_tree(workspace.root)
    state = _unsettled_state(tree) if tree else None
    if state is None:
        return None
    notes = (DIGEST, MEMORY, *workspace.config.files.log_folders)
    options = ("--cached", "--others", "--exclude-standard")
    if git.output(workspace.root, "ls-files", *options, "--", *notes) == b"":
        return None  # git ignores the notes
    return f"Timed writes wait while git is {state}. `memorykit heartbeat` does them now."


def _unsettled_state(tree: Path) -> str | None:
    git_dir = git.own_dir(tree)
    for marker, operation in _OPERATIONS.items():
        if (git_dir / marker).exists():
            return f"in {operation}"
    if (git_dir / "reftable").exists():  # then the file HEAD is only a placeholder
        is_on_branch = bool(git.output(tree, "symbolic-ref", "HEAD"))
    else:
        head = git_dir / "HEAD"
        is_on_branch = not head.is_file() or head.read_bytes().startswith(b"ref:")
    return None if is_on_branch else "on a detached HEAD"
