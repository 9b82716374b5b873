"""Recognize a checkout again: after a move, as a copy, or as another project at its path.

Each has an id of ours in its git directory. The id moves with the folder and no clone brings one,
so the usual lookup needs no git process.
"""

import hashlib
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memorykit.home import git, registry
from memorykit.home.identity import Identity, read_first_commits, read_origin

ID_FILE = "memorykit-id"
#: For a lock or for git, in a lookup: a hook has two seconds in all.
LOOKUP_SECONDS = 0.7


class Checkout(NamedTuple):
    identity: Identity
    #: The main working tree, or a plain folder. None if it is elsewhere, as on another machine.
    folder: Path | None = None
    #: Set once our id is in that directory. Until then the checkout is known by its path.
    git_dir: Path | None = None
    #: The vault that it was given outside its own folder.
    vault: Path | None = None
    #: Git was asked for its first commits, after it had some.
    history_is_read: bool = False
    former_folders: tuple[Path, ...] = ()
    #: The user has been told that the repository has a shared vault beside their own.
    told_of_team: bool = False
    #: Of the file that holds its id. A move keeps it, and a copy does not.
    inode: int = 0

    @property
    def id(self) -> str:
        return self.identity.id

    @property
    def last_folder(self) -> Path | None:
        """Where it is, or was last seen. None if it was never on this machine."""
        return self.folder or next(reversed(self.former_folders), None)

    @property
    def is_present(self) -> bool:
        """Whether it is still where it was last seen."""
        if self.git_dir:
            return read_id(self.git_dir) == self.id
        return self.folder is not None and self.folder.is_dir()


#: By id.
Checkouts = dict[str, Checkout]


def recognize(checkouts: Checkouts, tree: Path) -> Checkout | None:
    """Find `tree` in `checkouts`, and bring them up to date with what happened to it."""
    git_dir = git.shared_dir(tree)
    found = checkouts.get(read_id(git_dir) or "")
    if found and found.git_dir and found.git_dir != git_dir:
        if found.is_present and found.git_dir.samefile(git_dir):  # one folder by two names
            return found
        if is_copy_of(found, git_dir):
            (git_dir / ID_FILE).unlink()  # it must not pass for the original later
            found = None
    earlier = at_path(checkouts, tree)
    if earlier and earlier is not found:
        if found is None and is_same_project(earlier, tree):
            found = _take_over(checkouts, earlier, tree)
        else:
            _set_aside(checkouts, earlier)
    if found is None and (found := moved_without_id(checkouts, tree)):
        del checkouts[found.id]
        found = found._replace(identity=Identity(_write_id(git_dir)))
    if found is None:
        return None
    if found.git_dir != git_dir:
        found = _moved(found, tree)
    checkouts[found.id] = refreshed(found, LOOKUP_SECONDS)
    return checkouts[found.id]


def is_copy_of(checkout: Checkout, git_dir: Path) -> bool:
    """Whether a repository in another place has the checkout's id because it was copied.

    If the original is gone, a copy that has the same remote is as good as moved.
    """
    origin, has_remote = read_origin(git_dir)
    is_new_project = has_remote and origin != checkout.identity.origin
    return checkout.is_present or (is_new_project and inode_of_id(git_dir) != checkout.inode)


def inode_of_id(git_dir: Path) -> int:
    return (git_dir / ID_FILE).stat().st_ino


def add_checkout(checkouts: Checkouts, folder: Path) -> Checkout:
    """A checkout for the project around `folder`. This starts no process."""
    tree = git.working_tree(folder) if folder.is_dir() else None
    if tree is None:
        id = id_of_path(folder)
        checkout = checkouts.get(id, Checkout(Identity(id)))._replace(folder=folder)
    else:
        git_dir = git.shared_dir(tree)
        checkout = Checkout(Identity(id_of_path(git.main_tree(tree))), git.main_tree(tree))
        if earlier := at_path(checkouts, tree):
            _set_aside(checkouts, earlier)
        with suppress(OSError):  # in a repository that we may not write to, the path must do
            identity = Identity(_write_id(git_dir, checkouts), (), *read_origin(git_dir))
            checkout = checkout._replace(identity=identity, git_dir=git_dir)
    checkouts[checkout.id] = checkout
    return checkout


def at_path(checkouts: Checkouts, tree: Path) -> Checkout | None:
    git_dir, folder = git.shared_dir(tree), git.main_tree(tree)
    here = (
        checkout
        for checkout in checkouts.values()
        if checkout.git_dir == git_dir or checkout.folder == folder
    )
    return next(here, None)


def is_same_project(earlier: Checkout, tree: Path) -> bool:
    """Whether a repository without our id is the project that was installed at its path."""
    git_dir = git.shared_dir(tree)
    if earlier.git_dir is None:
        return not git.was_cloned(git_dir) or _has_our_excludes(git_dir)
    now = Identity("", read_first_commits(git_dir, LOOKUP_SECONDS), *read_origin(git_dir))
    return now.matches(earlier.identity)


def moved_without_id(checkouts: Checkouts, tree: Path) -> Checkout | None:
    """The one missing project of version 0.1 that `tree`, which that version set up, must be."""
    git_dir, folder = git.shared_dir(tree), git.main_tree(tree)
    missing = [
        checkout
        for checkout in checkouts.values()
        if checkout.folder and not checkout.git_dir and not checkout.is_present
    ]
    # A missing neighbour may just have been deleted, so that sign counts only for a lone one.
    missing = [
        checkout
        for checkout in missing
        if checkout.folder
        if folder.name == checkout.folder.name
        or (folder.parent == checkout.folder.parent and len(missing) == 1)
    ]
    if len(missing) != 1 or read_id(git_dir) or not _has_our_excludes(git_dir):
        return None
    present = (
        checkout.git_dir
        for checkout in checkouts.values()
        if checkout.git_dir and checkout.is_present
    )
    ours = Identity("", read_first_commits(git_dir, LOOKUP_SECONDS))
    is_copy = any(
        ours.shares_history(Identity("", read_first_commits(other, LOOKUP_SECONDS)))
        for other in present
    )
    return None if is_copy else missing[0]


def is_outdated(checkout: Checkout) -> bool:
    """Whether its remote has changed, or it has gained its first commit."""
    assert checkout.git_dir
    return read_origin(checkout.git_dir)[0] != checkout.identity.origin or (
        not checkout.history_is_read and git.has_branches(checkout.git_dir)
    )


def refreshed(checkout: Checkout, timeout: float, *, thorough: bool = False) -> Checkout:
    git_dir = checkout.git_dir
    if not (git_dir and checkout.is_present):
        return checkout
    has_time = timeout > LOOKUP_SECONDS
    if not (
        thorough or is_outdated(checkout) or (has_time and not checkout.identity.first_commits)
    ):
        return checkout
    first_commits = read_first_commits(git_dir, timeout) or checkout.identity.first_commits
    is_separate = checkout.identity.is_separate
    identity = Identity(checkout.id, first_commits, *read_origin(git_dir), is_separate)
    return checkout._replace(identity=identity, history_is_read=git.has_branches(git_dir))


def id_of_path(folder: Path) -> str:
    """The same on each of a user's machines, for a folder below their home."""
    home = Path.home().resolve()
    path = folder.relative_to(home) if folder.is_relative_to(home) else folder
    return hashlib.sha256(os.fsencode(path.as_posix())).hexdigest()[:32]


def read_id(git_dir: Path) -> str | None:
    try:
        id = (git_dir / ID_FILE).read_bytes().strip()
    except OSError:
        return None
    return id.decode() if re.fullmatch(rb"[0-9a-f]{32}", id) else None


def _write_id(git_dir: Path, used: Collection[str] = ()) -> str:
    """An id that is there already stays, since another MEMORYKIT_HOME may know it."""
    id = read_id(git_dir)
    if id is None or id in used:
        id = os.urandom(16).hex()
        (git_dir / ID_FILE).write_text(f"{id}\n", encoding="ascii")
    return id


def _take_over(checkouts: Checkouts, earlier: Checkout, tree: Path) -> Checkout:
    """`tree` is a new clone of the `earlier` checkout, or that folder made into a repository."""
    git_dir = git.shared_dir(tree)
    identity = Identity(_write_id(git_dir))
    if earlier.git_dir:  # it may have been moved away, and turn up again
        checkouts[earlier.id] = _without_folder(earlier)
    else:
        del checkouts[earlier.id]
    return earlier._replace(identity=identity, git_dir=git_dir, history_is_read=False)


def _set_aside(checkouts: Checkouts, earlier: Checkout) -> None:
    """Another project has taken its path, and must get nothing of it."""
    assert earlier.folder
    registry.relocate(earlier.folder, Path(earlier.id))
    checkouts[earlier.id] = _without_folder(earlier)


def _without_folder(checkout: Checkout) -> Checkout:
    former = tuple(filter(None, (*checkout.former_folders, checkout.folder)))
    return checkout._replace(folder=None, git_dir=None, former_folders=former)


def _moved(checkout: Checkout, tree: Path) -> Checkout:
    old, new = checkout.folder, git.main_tree(tree)
    registry.relocate(old or Path(checkout.id), new)
    former = dict.fromkeys(filter(None, (*checkout.former_folders, old)))
    former.pop(new, None)
    return checkout._replace(folder=new, git_dir=git.shared_dir(tree), former_folders=tuple(former))


def _has_our_excludes(git_dir: Path) -> bool:
    return "# memorykit:start" in git.local_excludes(git_dir)
