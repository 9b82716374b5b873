"""Install, update and uninstall."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from memorykit.errors import BadConfig, NotFound
from memorykit.features.hosts import own_memory
from memorykit.features.hosts import record as install_record
from memorykit.features.hosts.editor import FileEdit, FileEditor
from memorykit.features.hosts.file_edits import IgnoreRule
from memorykit.features.hosts.gitignore import ignore_rule
from memorykit.features.hosts.launch import PROGRAM
from memorykit.features.hosts.placement import Planner
from memorykit.features.hosts.project_vault import ProjectVault, VaultKind
from memorykit.features.hosts.record import Install, InstallRecord, InstallSpec, Placement
from memorykit.features.hosts.target import InstallTarget, require_project
from memorykit.home import locate


@dataclass(frozen=True)
class InstallResult:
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


def installed() -> list[InstallSpec]:
    locate.locate_folder(Path.cwd())  # notices a move, which the record then follows
    return [install.spec for install in install_record.read().installs]


def is_gone(spec: InstallSpec) -> bool:
    """Whether an install's project has left its folder, where another may be now."""
    folder = spec.project and Path(spec.project)
    return bool(folder and not (folder.is_dir() and locate.is_trusted(folder)))


def installed_for(spec: InstallSpec) -> list[InstallSpec]:
    """The installs of that host for that project, as they were asked for."""
    return [
        other for other in installed() if (other.host, other.project) == (spec.host, spec.project)
    ]


def install(
    spec: InstallSpec, kind: VaultKind | None = None, *, dry_run: bool = False
) -> InstallResult:
    """Set up a host, and remove what an earlier install put elsewhere. A shared one stays shared.

    Without a `kind`, a project that has a vault keeps it.
    """
    require_project(spec)
    with _open_record(dry_run) as record:
        earlier = _pop_install(record, spec)
        if earlier:
            named = spec.vault or (None if kind else earlier.spec.vault)
            spec = replace(spec, shared=spec.shared or earlier.spec.shared, vault=named)
        target = InstallTarget.of(spec)
        vault = ProjectVault.choose(target, kind)
        placed_before = earlier.placements if earlier else []
        planner = Planner(target, vault.root, record, placed_before)
        planner.place_all()
        record.installs.append(Install(spec, planner.placements))
        editor = FileEditor(record)
        editor.add(planner.placements)
        left_over = [placement for placement in placed_before if placement not in planner.committed]
        editor.remove([*left_over, *_stop_ignoring(record, planner)])
        if not dry_run:
            editor.require_writable()
            vault.make(target.project)
            editor.apply()
    return replace(
        _result(target, vault, editor, dry_run),
        notes=[*vault.notes, *planner.notes, *editor.notes],
        steps=_steps(target, vault.root, is_first=earlier is None),
    )


def to_update(spec: InstallSpec | None) -> list[InstallSpec]:
    """The installs that `spec` means; without one, all whose project is still there."""
    if spec is None:
        return [spec for spec in installed() if not is_gone(spec)]
    if found := installed_for(spec):
        return found
    raise NotFound(
        f"{spec.host} is not installed for {spec.project or 'this user'}. "
        f"Run `memorykit install {spec.host}`; `memorykit doctor` lists what is installed."
    )


def uninstall(spec: InstallSpec, *, dry_run: bool = False) -> InstallResult:
    """Remove a host's setup and keep the vault. With no record, look in the default places."""
    target = InstallTarget.of(spec)
    with _open_record(dry_run) as record:
        earlier = _pop_install(record, spec)
        if earlier is None and (with_other_config := installed_for(spec)):
            earlier = _pop_install(record, with_other_config[0])
        vault = ProjectVault.choose(InstallTarget.of(earlier.spec) if earlier else target)
        placements = earlier.placements if earlier else []
        if earlier is None or (spec.shared and not earlier.spec.shared):
            placements += _default_placements(target, vault, record)
        elif not earlier.spec.shared:  # a pull may have made some of them the team's
            planner = Planner(InstallTarget.of(earlier.spec), vault.root, record, placements)
            planner.place_all()
            placements = [
                placement for placement in placements if placement not in planner.committed
            ]
        editor = FileEditor(record)
        editor.remove(placements)
        if not dry_run:
            editor.apply()
    still_used = record.placements() & set(placements)
    kept = sorted({placement.role for placement in still_used} - {IgnoreRule.ROLE})
    notes = [f"Kept what another install uses: {', '.join(kept)}."] if earlier and kept else []
    return replace(_result(target, vault, editor, dry_run), notes=[*notes, *editor.notes])


@contextmanager
def _open_record(dry_run: bool) -> Iterator[InstallRecord]:
    if dry_run:
        yield install_record.read()
    else:
        with install_record.updating() as record:
            yield record


def _pop_install(record: InstallRecord, spec: InstallSpec) -> Install | None:
    """Take the matching install out of the record. Each config folder of a host has its own."""

    def identity(other: InstallSpec) -> tuple[str | None, ...]:
        return other.host, other.project, InstallTarget.of(other).names["config"]

    for install in record.installs:
        if install.spec.host == spec.host and identity(install.spec) == identity(spec):
            record.installs.remove(install)
            return install
    return None


def _stop_ignoring(record: InstallRecord, planner: Planner) -> list[Placement]:
    """Drop the ignore rules of private installs for files that are now to be committed."""
    tree = planner.target.project
    if tree is None or not planner.target.spec.shared:
        return []
    paths = [placement.path for placement in planner.placements if tree in placement.path.parents]
    rules = [ignore_rule(path, tree) for path in paths]
    dropped = []
    for other in record.installs:
        if other.spec.project == str(tree):
            dropped += [placement for placement in other.placements if placement.part in rules]
            other.placements = [
                placement for placement in other.placements if placement.part not in rules
            ]
    return dropped


def _default_placements(
    target: InstallTarget, vault: ProjectVault, record: InstallRecord
) -> list[Placement]:
    """Where an install would put things; for a project, not in the user's own files."""
    planner = Planner(target, vault.root, record)
    planner.place_all()
    return [
        placement
        for placement in planner.placements
        if not (target.project and placement in planner.user_wide)
    ]


def _steps(target: InstallTarget, vault: Path, *, is_first: bool) -> list[str]:
    """What is left to do. What is merely offered is offered once."""
    left = (step for step in target.steps_left() if is_first or not step.optional)
    steps = list(map(target.step_text, left))
    with suppress(BadConfig):  # `doctor` reports it
        if folder := own_memory.unread_folder(target):
            steps.append(
                f"{target.host.title} keeps memories of its own for this project, which memorykit "
                f"does not read. {own_memory.offer(folder, vault)}"
            )
    if target.spec.shared and target.project:
        steps.append(
            f"Commit the new files. Each teammate runs `memorykit install {target.host.name}` once."
        )
    if target.spec.shared and not shutil.which(PROGRAM):
        steps.insert(0, "Put `memorykit` on your PATH: shared files name no path of this machine.")
    if not target.project and not target.spec.vault and not target.host.workspace_setting:
        steps.append(
            f"For memory of a project's own, also run `memorykit install {target.host.name}` in it."
        )
    elif target.host.has_transcripts and target.project and is_first:
        steps.append("If you wish, `memorykit capture on` proposes memories from your chats here.")
    return steps


def _result(
    target: InstallTarget, vault: ProjectVault, editor: FileEditor, dry_run: bool
) -> InstallResult:
    host, spec = target.host, target.spec
    changes = editor.edits(backed_up=not dry_run)
    return InstallResult(
        host.name, host.title, spec.project, spec.shared, str(vault.root), dry_run, changes
    )
