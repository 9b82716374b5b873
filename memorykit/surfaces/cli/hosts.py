"""`install`, `update` and `uninstall`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memorykit.errors import BadInput, MemorykitError
from memorykit.surfaces.cli import complete
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.options import dry_run_option, together
from memorykit.surfaces.cli.render import address, coloured_diff, dim, lines

if TYPE_CHECKING:
    from memorykit.features.hosts.install import InstallResult
    from memorykit.features.hosts.record import InstallSpec

_common_options = together(
    click.option("--user", is_flag=True, help="For all your projects, not just this one."),
    click.option(
        "--project",
        "folder",
        metavar="DIR",
        type=click.Path(path_type=Path),
        help="The project. Default: the one that you are in.",
    ),
    dry_run_option,
)


@command("install", "install claude", "install codex --user", "install cursor --shared --dry-run")
@click.argument("host", shell_complete=complete.hosts)
@click.option("--shared", is_flag=True, help="Keep the vault and the setup in git, for a team.")
@click.option("--private", is_flag=True, help="Only read the team's vault, and keep your own.")
@click.option("--separate", is_flag=True, help="Do not share the vault of another clone.")
@_common_options
def install(
    run: Invocation, host: str, private: bool, separate: bool, dry_run: bool, **options: Any
) -> None:
    """Give an agent memory: guidance, skills, tools and hooks.

    HOST is claude, codex, cursor, gemini, copilot, opencode, deepseek or openclaw. The project
    gets a private vault, and no file that git tracks is changed, unless you give --shared.
    """
    from memorykit.features.hosts import install as installing
    from memorykit.features.hosts import target
    from memorykit.features.hosts.project_vault import VaultKind

    spec = target.spec_from_options(host, vault=run.chosen_vault, **options)
    if (private or separate) and (spec.shared or spec.vault or not spec.project):
        raise BadInput(
            "--private and --separate give one project a vault in your data folder, so they "
            "do not go with --shared, --user or a named vault."
        )
    flags = {
        VaultKind.SEPARATE: separate,
        VaultKind.PRIVATE: private,
        VaultKind.SHARED: spec.shared,
    }
    kind = next((kind for kind, is_given in flags.items() if is_given), None)
    run.emit(installing.install(spec, kind, dry_run=dry_run), _render_installed)


@command("update", "update", "update claude --dry-run")
@click.argument("host", required=False, shell_complete=complete.hosts)
@_common_options
def update(run: Invocation, host: str | None, dry_run: bool, **options: Any) -> None:
    """Renew what `install` wrote, after an upgrade or a move.

    Without HOST, every install is renewed. To upgrade memorykit itself, use pip.
    """
    from memorykit.features.hosts import install as installing
    from memorykit.features.hosts import target

    def render(results: list["InstallResult"]) -> str:
        if not results and installing.installed():
            return "Every install's project is gone or has moved. Run `memorykit doctor`."
        if not results:
            return "Nothing is installed. Run `memorykit install HOST` in a project."
        return "\n\n".join(map(_render_updated, results))

    _require_host_or_none(host, options)
    chosen = installing.to_update(target.spec_from_options(host, **options) if host else None)
    _for_each(run, chosen, lambda spec: installing.install(spec, dry_run=dry_run), render)


@command("uninstall", "uninstall claude", "uninstall --all")
@click.argument("host", required=False, shell_complete=complete.hosts)
@click.option("--all", "everything", is_flag=True, help="Every host, in every project.")
@click.option("--shared", is_flag=True, help="Also what a teammate installed and committed.")
@_common_options
def uninstall(
    run: Invocation, host: str | None, everything: bool, dry_run: bool, **options: Any
) -> None:
    """Take out what `install` put in. The memories stay."""
    from memorykit.features.hosts import install as installing
    from memorykit.features.hosts import target

    def remove(spec: "InstallSpec") -> "InstallResult":
        return installing.uninstall(spec, dry_run=dry_run)

    def render(results: list["InstallResult"]) -> str:
        return "\n\n".join(map(_render_removed, results)) or "Nothing is installed."

    if bool(host) == everything:
        raise BadInput("Name one host, or give --all. See `memorykit uninstall --help`.")
    _require_host_or_none(host, options)
    if host:
        spec = target.spec_from_options(host, vault=run.chosen_vault, **options)
        run.emit(remove(spec), _render_removed)
    else:
        _for_each(run, installing.installed(), remove, render)


def _require_host_or_none(host: str | None, options: dict[str, Any]) -> None:
    if not host and any(options.values()):
        raise BadInput("That option chooses among one host's installs. Name the host.")


def _for_each(
    run: Invocation,
    specs: list["InstallSpec"],
    action: Callable[["InstallSpec"], "InstallResult"],
    render: Callable[[list["InstallResult"]], str],
) -> None:
    """Run `action` on each install, so that one host's broken file holds up no other."""
    results, failures = [], []
    for spec in specs:
        try:
            results.append(action(spec))
        except (MemorykitError, OSError) as error:
            failures.append(error)
    if failures and not results:
        raise failures[0]
    run.emit(results, render)
    for failure in failures:
        run.warn(f"memorykit: {failure}")
    if failures:
        raise click.exceptions.Exit(1)


def _render_installed(result: "InstallResult") -> str:
    verb = "Would set up" if result.dry_run else "Set up"
    headline = f"{verb} {_host_and_project(result)}." if result.changes else _up_to_date(result)
    return lines([headline, _details(result), f"Vault: {address(result.vault)}", _steps(result)])


def _render_updated(result: "InstallResult") -> str:
    if not result.changes:
        return _up_to_date(result)
    verb = "Would update" if result.dry_run else "Updated"
    return lines([f"{verb} {_host_and_project(result)}.", _details(result), _steps(result)])


def _render_removed(result: "InstallResult") -> str:
    verb = "Would remove memorykit from" if result.dry_run else "Removed memorykit from"
    headline = (
        f"{verb if result.changes else 'Nothing to remove from'} {_host_and_project(result)}."
    )
    kept = Path(result.vault).is_dir() and f"The memories stay in {address(result.vault)}"
    return lines([headline, _details(result), kept])


def _up_to_date(result: "InstallResult") -> str:
    return f"{_host_and_project(result)} is up to date."


def _host_and_project(result: "InstallResult") -> str:
    return f"{result.title} for {result.project or 'this user'}"


def _details(result: "InstallResult") -> str:
    changes = result.changes
    if result.dry_run:
        return lines([*(coloured_diff(change.diff) for change in changes), *result.notes])
    rows = [
        f"  {change.action} {_short(change.path, result.project)}  {dim(', '.join(change.roles))}"
        for change in changes
    ]
    backups = {f"Backups: {Path(change.backup).parent}" for change in changes if change.backup}
    return lines([*rows, *result.notes, *map(dim, backups)])


def _short(path: str, project: str | None) -> Path:
    if project and Path(path).is_relative_to(project):
        return Path(path).relative_to(project)
    return Path(path)


def _steps(result: "InstallResult") -> str:
    steps = [f"  {number}. {step}" for number, step in enumerate(result.steps, 1)]
    return lines([steps and click.style("Left for you:", bold=True), *steps])
