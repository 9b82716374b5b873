"""Install, update and uninstall."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from memorykit.errors import BadConfig, NotFound
from memorykit.features.hosts import own_memory, record
from memorykit.features.hosts.editor import Editor, FileEdit
from memorykit.features.hosts.file_edits import IgnoreRule
from memorykit.features.hosts.gitignore import ignore_rule
from memorykit.features.hosts.launch import PROGRAM
from memorykit.features.hosts.placement import Placer
from memorykit.features.hosts.project_vault import ProjectVault, VaultKind
from memorykit.features.hosts.record import Choice, Install, Placement, Record
from memorykit.features.hosts.site import Site, require_project
from memorykit.home import locate


@dataclass(frozen=True)
class Outcome:
    host: str
    title: str
    #: None: for all of the user's projects.
    project: str | None
    shared: bool
    vault: str
    dry_run: bool
    changes: list[FileEdit] = field(default_factory=list)
    #: What was skipped or went elsewhere, and why.
    notes: list[str] = field(default_factory=list)
    #: What is left for the user to do.
    steps: list[str] = field(default_factory=list)


def installed() -> list[Choice]:
    locate.locate_folder(Path.cwd())  # notices a move, which the record then follows
    return [one.choice for one in record.read().installs]


def is_gone(choice: Choice) -> bool:
    """Whether its project has left its folder, where another may be now."""
    folder = choice.project and Path(choice.project)
    return bool(folder and not (folder.is_dir() and locate.is_trusted(folder)))


def recorded(choice: Choice) -> list[Choice]:
    """The installs of that host for that project, as they were asked for."""
    return [one for one in installed() if (one.host, one.project) == (choice.host, choice.project)]


def install(choice: Choice, kind: VaultKind | None = None, *, dry_run: bool = False) -> Outcome:
    """Set up a host, and remove what an earlier install put elsewhere. A shared one stays shared.

    Without a `kind`, a project that has a vault keeps it.
    """
    require_project(choice)
    with _record(dry_run) as known:
        earlier = _withdraw(known, choice)
        if earlier:
            was = earlier.choice
            named = choice.vault or (None if kind else was.vault)
            choice = replace(choice, shared=choice.shared or was.shared, vault=named)
        site = Site.of(choice)
        vault = ProjectVault.choose(site, kind)
        placed_before = earlier.placements if earlier else []
        placer = Placer(site, vault.root, known, placed_before)
        placer.place_all()
        known.installs.append(Install(choice, placer.placements))
        editor = Editor(known)
        editor.put(placer.placements)
        left_over = [one for one in placed_before if one not in placer.committed]
        editor.take([*left_over, *_stop_ignoring(known, placer)])
        if not dry_run:
            editor.require_writable()
            vault.make(site.project)
            editor.apply()
    return replace(
        _outcome(site, vault, editor, dry_run),
        notes=[*vault.notes, *placer.notes, *editor.notes],
        steps=_steps(site, vault.root),
    )


def updates(choice: Choice | None) -> list[Choice]:
    """The installs to renew: those that `choice` means, or all whose project is still there."""
    if choice is None:
        return [one for one in installed() if not is_gone(one)]
    if found := recorded(choice):
        return found
    raise NotFound(
        f"{choice.host} is not installed for {choice.project or 'this user'}. "
        f"Run `memorykit install {choice.host}`; `memorykit doctor` lists what is installed."
    )


def uninstall(choice: Choice, *, dry_run: bool = False) -> Outcome:
    """Keeps the vault. With no record, it looks for our parts where an install would put them."""
    site = Site.of(choice)
    with _record(dry_run) as known:
        earlier = _withdraw(known, choice) or _withdraw(known, next(iter(recorded(choice)), choice))
        vault = ProjectVault.choose(Site.of(earlier.choice) if earlier else site)
        placements = earlier.placements if earlier else []
        if earlier is None or (choice.shared and not earlier.choice.shared):
            placements += _likely_placements(site, vault, known)
        elif not earlier.choice.shared:  # a pull may have made some of them the team's
            placer = Placer(Site.of(earlier.choice), vault.root, known, placements)
            placer.place_all()
            placements = [one for one in placements if one not in placer.committed]
        editor = Editor(known)
        editor.take(placements)
        if not dry_run:
            editor.apply()
    kept = sorted({one.role for one in known.placements() & set(placements)} - {IgnoreRule.ROLE})
    notes = [f"Kept what another install uses: {', '.join(kept)}."] if earlier and kept else []
    return replace(_outcome(site, vault, editor, dry_run), notes=[*notes, *editor.notes])


@contextmanager
def _record(dry_run: bool) -> Iterator[Record]:
    if dry_run:
        yield record.read()
    else:
        with record.updating() as known:
            yield known


def _withdraw(known: Record, choice: Choice) -> Install | None:
    """One host may be installed twice for a project, for two folders of its settings."""

    def identity(one: Choice) -> tuple[str | None, ...]:
        return one.host, one.project, Site.of(one).names["config"]

    for one in known.installs:
        if one.choice.host == choice.host and identity(one.choice) == identity(choice):
            known.installs.remove(one)
            return one
    return None


def _stop_ignoring(known: Record, placer: Placer) -> list[Placement]:
    """A file that is now the team's must reach git, even if a private install has a part in it."""
    tree = placer.site.project
    if tree is None or not placer.site.choice.shared:
        return []
    paths = [one.path for one in placer.placements if tree in one.path.parents]
    rules = [ignore_rule(path, tree) for path in paths]
    dropped = []
    for other in known.installs:
        if other.choice.project == str(tree):
            dropped += [one for one in other.placements if one.part in rules]
            other.placements = [one for one in other.placements if one.part not in rules]
    return dropped


def _likely_placements(site: Site, vault: ProjectVault, known: Record) -> list[Placement]:
    """For a project, none in the files that serve every project: they may be another's."""
    placer = Placer(site, vault.root, known)
    placer.place_all()
    return [one for one in placer.placements if not (site.project and one in placer.user_wide)]


def _steps(site: Site, vault: Path) -> list[str]:
    steps = [site.worded(step) for step in site.steps_left()]
    with suppress(BadConfig):  # `doctor` reports it
        if folder := own_memory.unread_folder(site):
            steps.append(
                f"{site.host.title} keeps memories of its own for this project, which memorykit "
                f"does not read. {own_memory.offer(folder, vault)}"
            )
    if site.choice.shared and site.project:
        steps.append(
            f"Commit the new files. Each teammate runs `memorykit install {site.host.name}` once."
        )
    if site.choice.shared and not shutil.which(PROGRAM):
        steps.insert(0, "Put `memorykit` on your PATH: shared files name no path of this machine.")
    if not site.project and not site.choice.vault and not site.host.workspace_setting:
        steps.append(
            f"For memory of a project's own, also run `memorykit install {site.host.name}` in it."
        )
    elif site.host.has_transcripts and site.project:
        steps.append("If you wish, `memorykit capture on` proposes memories from your chats here.")
    return steps


def _outcome(site: Site, vault: ProjectVault, editor: Editor, dry_run: bool) -> Outcome:
    host, choice = site.host, site.choice
    changes = editor.edits(backed_up=not dry_run)
    return Outcome(
        host.name, host.title, choice.project, choice.shared, str(vault.root), dry_run, changes
    )
