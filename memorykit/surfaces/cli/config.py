"""`config get`, `set`, `unset` and `list`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import complete, render
from memorykit.surfaces.cli.command import Invocation, command, group
from memorykit.surfaces.serialize import to_json

if TYPE_CHECKING:
    from memorykit.features.settings import ConfigFiles, Value

config = group(
    "config",
    "Read and change settings.\n\nThe vault's file overrides yours, which holds for every vault.",
    "config list",
    "config set search.top_k 5",
)


@command("list", "config list", "config list recall", "config list --changed", parent=config)
@click.argument("section", required=False)
@click.option("--changed", is_flag=True, help="Only those that a file sets.")
def list_settings(run: Invocation, section: str | None, changed: bool) -> None:
    """Show every setting, or one SECTION's, with what it does."""
    run.emit(_files(run).list(section, changed=changed), _render_all)


@command("get", "config get search.top_k", parent=config)
@click.argument("key", shell_complete=complete.keys)
def get(run: Invocation, key: str) -> None:
    """Print the value in force."""
    run.emit(_files(run).get(key), lambda setting: to_json(setting.value).strip('"'))


@command(
    "set",
    "config set search.top_k 5",
    "config set files.exclude drafts,old",
    "config set --user language zh",
    parent=config,
)
@click.argument("key", shell_complete=complete.keys)
@click.argument("value")
@click.option("--user", is_flag=True, help="Set it for all your vaults.")
def set_value(run: Invocation, key: str, value: str, user: bool) -> None:
    """Set a value for this vault. A running listener follows at once.

    A setting that names an endpoint, a key or an outside path always goes to your own file.
    """
    now = _files(run).set(key, value, user=user)
    run.emit(now, _render_change)
    if user and now.source == "vault":
        run.warn(f"This vault overrides it. `memorykit config unset {key}` ends that.")
    if key.endswith("key_env"):
        run.warn("Run `memorykit update`, so that Codex and Gemini CLI pass this variable on.")
    if not user and not now.user_only and now.source == "user":
        run.warn("Your own setting stays in force until you run `install` or `init` in this clone.")


set_value.context_settings["ignore_unknown_options"] = True  # or -1 would be an option


@command("unset", "config unset search.top_k", parent=config)
@click.argument("key", shell_complete=complete.keys)
@click.option("--user", is_flag=True, help="Take it out of your own file.")
def unset(run: Invocation, key: str, user: bool) -> None:
    """Take a setting out of this vault's file."""
    now = _files(run).unset(key, user=user)
    run.emit(now, lambda setting: _render_change(setting) if setting else f"Removed {key}.")


def _files(run: Invocation) -> "ConfigFiles":
    from memorykit.features.settings import ConfigFiles

    return ConfigFiles(run.root)


def _assignment(value: "Value") -> str:
    return f"{render.address(value.key)} = {to_json(value.value)}"


def _render_change(value: "Value") -> str:
    return f"{_assignment(value)}  {render.dim(value.path or 'the default')}"


def _render_all(values: Sequence["Value"]) -> str:
    lines = []
    for value in values:
        source = click.style(f"  ({value.source})", fg="yellow") if value.path else ""
        choices = f" One of: {', '.join(value.choices)}." if value.choices else ""
        lines += [_assignment(value) + source, render.dim(f"    {value.help}{choices}")]
    return render.lines(lines) or "Every setting has its default."
