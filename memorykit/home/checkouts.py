"""The record of the checkouts that the user installed in, and the vault that each one has."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from memorykit.errors import Busy
from memorykit.home import folders, git, registry
from memorykit.home.identity import Identity, read_first_commits, read_origin
from memorykit.home.ledger import LOCK_SECONDS, Ledger
from memorykit.home.recognize import (
    LOOKUP_SECONDS,
    Checkout,
    Checkouts,
    add_checkout,
    at_path,
    id_of_path,
    inode_of_id,
    is_copy_of,
    is_outdated,
    is_same_project,
    moved_without_id,
    read_id,
    recognize,
    refreshed,
)
from memorykit.home.upgrade import link_registrations

_GIT_SECONDS = 60.0


def known() -> list[Checkout]:
    return list(_read().values())


def of_tree(tree: Path) -> Checkout | None:
    """The checkout that has the working tree `tree`, if the user installed in it."""
    git_dir = git.shared_dir(tree)
    id = read_id(git_dir) or ""
    if record := _ledger().read().get(id):  # the usual case, in which no other is looked at
        checkout = _checkout_from_json(record)
        if checkout.git_dir == git_dir and not is_outdated(checkout):
            return checkout
    checkouts = _read()
    stamped = checkouts.get(id)
    found = stamped or at_path(checkouts, tree) or moved_without_id(checkouts, tree)
    if found is None:
        return _made_around_a_vault(tree)
    try:
        with _updating(LOOKUP_SECONDS) as checkouts:
            return recognize(checkouts, tree)
    except (OSError, Busy):  # as in an agent's sandbox: answer all the same, and record it later
        is_copy = found.git_dir not in (None, git_dir) and is_copy_of(found, git_dir)
        is_ours = not is_copy if stamped else is_same_project(found, tree)
        return found if is_ours else None


def plain_folders() -> dict[Path, Checkout]:
    """The installed projects that are known by their path alone."""
    return {
        checkout.folder: checkout
        for checkout in known()
        if checkout.folder and not checkout.git_dir
    }


def add(folder: Path, vault: Path | None = None, *, is_separate: bool = False) -> None:
    """Record that the user installed in `folder`. Without `vault`, it keeps the one it has."""
    tree = git.working_tree(folder)
    with _updating() as checkouts:
        checkout = (recognize(checkouts, tree) if tree else None) or add_checkout(checkouts, folder)
        if is_separate or (vault and vault != checkout.vault):
            checkout = checkout._replace(
                identity=checkout.identity._replace(is_separate=is_separate)
            )
        if vault and vault != checkout.vault:
            checkout = checkout._replace(vault=vault, told_of_team=False)
        checkouts[checkout.id] = refreshed(checkout, _GIT_SECONDS, thorough=True)


def moves() -> dict[Path, Path]:
    """Each folder that a checkout has left, with the one that it is in now."""
    present = [
        (checkout.folder, checkout)
        for checkout in known()
        if checkout.folder and checkout.is_present
    ]
    occupied = {folder for folder, _ in present}
    return {
        former: folder
        for folder, checkout in present
        for former in checkout.former_folders
        if former not in occupied
    }


def mark_told_of_team(checkout: Checkout) -> None:
    with suppress(OSError, Busy), _updating(LOOKUP_SECONDS) as checkouts:
        if checkout.id in checkouts:
            checkouts[checkout.id] = checkouts[checkout.id]._replace(told_of_team=True)


def identify(folder: Path) -> Identity:
    """The identity of a project that has no id yet. This runs git."""
    if not (folder / ".git").exists():
        return Identity(id_of_path(folder))
    git_dir = git.shared_dir(folder)
    return Identity("", read_first_commits(git_dir, _GIT_SECONDS), *read_origin(git_dir))


def others_of_project(folder: Path, identity: Identity) -> list[Checkout]:
    """The other checkouts of the project in `folder`; those on this machine come first."""
    found = []
    for checkout in known():
        is_likely = checkout.git_dir and read_origin(checkout.git_dir)[0] == identity.origin
        other = refreshed(checkout, _GIT_SECONDS, thorough=bool(is_likely))
        if other.is_present and other.folder and other.identity.origin != identity.origin:
            # Side by side, they are one project only if one was cloned from the other.
            is_same = identity.origin == other.folder.as_posix()
            is_same |= other.identity.origin == folder.as_posix()
        else:
            is_same = identity.matches(other.identity)
        if is_same:
            found.append(other)
    return sorted(found, key=lambda other: not other.is_present)


def unused_private_vault(project: Path) -> Path:
    """Where a new private vault for `project` goes: never into one that another project has."""
    used = {checkout.vault for checkout in known()}
    used |= {registration.vault for registration in registry.registrations()}
    candidates = (folders.private_vault(project, attempt) for attempt in count())
    return next(vault for vault in candidates if vault not in used)


def private_vaults() -> dict[Path, list[Identity]]:
    """Every private vault, with the identities of its checkouts on this machine. This runs git."""
    with _updating() as checkouts:
        checkouts |= {id: refreshed(checkout, _GIT_SECONDS) for id, checkout in checkouts.items()}
    local = [checkout for checkout in checkouts.values() if checkout.last_folder]
    vaults = {registration.vault for registration in registry.registrations()}
    return {
        vault: [checkout.identity for checkout in local if checkout.vault == vault]
        for vault in sorted(filter(folders.is_private_vault, vaults))
    }


def receive_private_vault(
    name: str, identities: Iterable[Identity], taken: Collection[Path] = ()
) -> Path:
    """This machine's vault for a project from another one. A later install in it joins that vault.

    It is the vault known by one of these ids, else a matching one not in `taken`, else a new one.
    """
    theirs = {identity.id: identity for identity in identities}
    new_vault = unused_private_vault(Path(re.sub(r"[^\w-]+", "-", name)))
    with _updating() as checkouts:
        private = [
            checkout for checkout in checkouts.values() if folders.is_private_vault(checkout.vault)
        ]
        by_id = [checkout.vault for checkout in private if checkout.id in theirs]
        by_match = [
            checkout.vault
            for checkout in private
            if checkout.vault not in taken and any(map(checkout.identity.matches, theirs.values()))
        ]
        vault = next(filter(None, [*by_id, *by_match]), new_vault)
        for id, identity in theirs.items():
            if id not in checkouts or not checkouts[id].last_folder:
                checkouts[id] = Checkout(identity, vault=vault)
    vault.mkdir(parents=True, exist_ok=True, mode=0o700)
    if registry.registration(vault) is None:
        registry.register(vault)
    return vault


def _made_around_a_vault(tree: Path) -> Checkout | None:
    """A checkout for `tree`, if `git init` made it around a vault that the user had set up."""
    vaults = (registration.vault for registration in registry.registrations())
    inside = (vault for vault in vaults if vault.is_relative_to(tree))
    if any(
        not folders.is_in_data_dir(vault) and git.working_tree(vault) == tree for vault in inside
    ):
        with suppress(OSError, Busy):
            if not git.was_cloned(git.shared_dir(tree)):
                with _updating(LOOKUP_SECONDS) as checkouts:
                    return recognize(checkouts, tree) or add_checkout(checkouts, tree)
    return None


def _read() -> Checkouts:
    checkouts = _from_json(_ledger().read())
    if unlinked := _unlinked():
        try:
            with _updating(LOOKUP_SECONDS) as checkouts:
                pass
        except (OSError, Busy):
            link_registrations(checkouts, unlinked)
    return checkouts


@contextmanager
def _updating(timeout: float = LOCK_SECONDS) -> Iterator[Checkouts]:
    with _ledger().update(timeout) as stored:
        checkouts = _from_json(stored)
        unlinked = _unlinked()
        link_registrations(checkouts, unlinked)
        yield checkouts
        stored.clear()
        stored |= {id: _to_json(checkout) for id, checkout in checkouts.items()}
    if unlinked:
        registry.mark_linked(unlinked)


def _unlinked() -> list[registry.Registration]:
    """The registrations that may lack a checkout: all of them, if the record was lost."""
    return registry.unlinked() if _ledger().path.exists() else registry.registrations()


def _to_json(checkout: Checkout) -> dict[str, Any]:
    paths = {name: getattr(checkout, name) for name in ("folder", "git_dir", "vault")}
    if checkout.git_dir and checkout.is_present:
        checkout = checkout._replace(inode=inode_of_id(checkout.git_dir))
    return {
        **checkout._asdict(),
        **{name: path and str(path) for name, path in paths.items()},
        "identity": checkout.identity._asdict(),
        "former_folders": list(map(str, checkout.former_folders)),
    }


def _from_json(stored: dict[str, Any]) -> Checkouts:
    return {id: _checkout_from_json(record) for id, record in stored.items()}


def _checkout_from_json(record: dict[str, Any]) -> Checkout:
    return Checkout(
        Identity.from_json(record["identity"]),
        folder=record["folder"] and Path(record["folder"]),
        git_dir=record["git_dir"] and Path(record["git_dir"]),
        vault=record["vault"] and Path(record["vault"]),
        history_is_read=record["history_is_read"],
        former_folders=tuple(map(Path, record["former_folders"])),
        told_of_team=record["told_of_team"],
        inode=record["inode"],
    )


def _ledger() -> Ledger:
    return Ledger(folders.data_dir() / "checkouts.json")
