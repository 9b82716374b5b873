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
    from memorykit.features.hosts.install import Outcome
    from memorykit.features.hosts.record import Choice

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
    from memorykit.features.hosts import site
    from memorykit.features.hosts.project_vault import VaultKind

    choice = site.choose(host, vault=run.chosen_vault, **options)
    if (private or separate) and (choice.shared or choice.vault or not choice.project):
        raise BadInput(
            "--private and --separate give one project a vault in your data folder, so they "
            "do not go with --shared, --user or a named vault."
        )
    flags = {
        VaultKind.SEPARATE: separate,
        VaultKind.PRIVATE: private,
        VaultKind.SHARED: choice.shared,
    }
    kind = next((kind for kind, is_given in flags.items() if is_given), None)
    run.emit(installing.install(choice, kind, dry_run=dry_run), _render_installed)


@command("update", "update", "update claude --dry-run")
@click.argument("host", required=False, shell_complete=complete.hosts)
@_common_options
def update(run: Invocation, host: str | None, dry_run: bool, **options: Any) -> None:
    """Renew what `install` wrote, after an upgrade or a move.

    Without HOST, every install is renewed. To upgrade memorykit itself, use pip.
    """
    from memorykit.features.hosts import install as installing
    from memorykit.features.hosts import site

    def render(outcomes: list["Outcome"]) -> str:
        if not outcomes and installing.installed():
            return "Every install's project is gone or has moved. Run `memorykit doctor`."
        if not outcomes:
            return "Nothing is installed. Run `memorykit install HOST` in a project."
        return "\n\n".join(map(_render_updated, outcomes))

    _require_host_or_none(host, options)
    chosen = installing.updates(site.choose(host, **options) if host else None)
    _for_each(run, chosen, lambda one: installing.install(one, dry_run=dry_run), render)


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
    from memorykit.features.hosts import site

    def remove(choice: "Choice") -> "Outcome":
        return installing.uninstall(choice, dry_run=dry_run)

    def render(outcomes: list["Outcome"]) -> str:
        return "\n\n".join(map(_render_removed, outcomes)) or "Nothing is installed."

    if bool(host) == everything:
        raise BadInput("Name one host, or give --all. See `memorykit uninstall --help`.")
    _require_host_or_none(host, options)
    if host:
        choice = site.choose(host, vault=run.chosen_vault, **options)
        run.emit(remove(choice), _render_removed)
    else:
        _for_each(run, installing.installed(), remove, render)


def _require_host_or_none(host: str | None, options: dict[str, Any]) -> None:
    if not host and any(options.values()):
        raise BadInput("That option chooses among one host's installs. Name the host.")


def _for_each(
    run: Invocation,
    choices: list["Choice"],
    action: Callable[["Choice"], "Outcome"],
    render: Callable[[list["Outcome"]], str],
) -> None:
    """One host's broken file does not hold up the others."""
    outcomes, failures = [], []
    for choice in choices:
        try:
            outcomes.append(action(choice))
        except (MemorykitError, OSError) as error:
            failures.append(error)
    if failures and not outcomes:
        raise failures[0]
    run.emit(outcomes, render)
    for failure in failures:
        run.warn(f"memorykit: {failure}")
    if failures:
        raise click.exceptions.Exit(1)


def _render_installed(outcome: "Outcome") -> str:
    verb = "Would set up" if outcome.dry_run else "Set up"
    headline = f"{verb} {_subject(outcome)}." if outcome.changes else _up_to_date(outcome)
    return lines([headline, _details(outcome), f"Vault: {address(outcome.vault)}", _steps(outcome)])


def _render_updated(outcome: "Outcome") -> str:
    if not outcome.changes:
        return _up_to_date(outcome)
    verb = "Would update" if outcome.dry_run else "Updated"
    return lines([f"{verb} {_subject(outcome)}.", _details(outcome), _steps(outcome)])


def _render_removed(outcome: "Outcome") -> str:
    verb = "Would remove memorykit from" if outcome.dry_run else "Removed memorykit from"
    headline = f"{verb if outcome.changes else 'Nothing to remove from'} {_subject(outcome)}."
    kept = Path(outcome.vault).is_dir() and f"The memories stay in {address(outcome.vault)}"
    return lines([headline, _details(outcome), kept])


def _up_to_date(outcome: "Outcome") -> str:
    return f"{_subject(outcome)} is up to date."


def _subject(outcome: "Outcome") -> str:
    return f"{outcome.title} for {outcome.project or 'this user'}"


def _details(outcome: "Outcome") -> str:
    changes = outcome.changes
    if outcome.dry_run:
        return lines([*(coloured_diff(one.diff) for one in changes), *outcome.notes])
    rows = [
        f"  {one.action} {_short(one.path, outcome.project)}  {dim(', '.join(one.roles))}"
        for one in changes
    ]
    backups = {f"Backups: {Path(one.backup).parent}" for one in changes if one.backup}
    return lines([*rows, *outcome.notes, *map(dim, backups)])


def _short(path: str, project: str | None) -> Path:
    if project and Path(path).is_relative_to(project):
        return Path(path).relative_to(project)
    return Path(path)


def _steps(outcome: "Outcome") -> str:
    steps = [f"  {number}. {step}" for number, step in enumerate(outcome.steps, 1)]
    return lines([steps and click.style("Left for you:", bold=True), *steps])
