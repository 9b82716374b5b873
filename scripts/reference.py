"""Write docs/commands.md and docs/config.md from the code: `python -m scripts.reference`."""

from collections.abc import Iterator
from pathlib import Path

import click
import tomlkit

from memorykit.config.schema import SETTINGS
from memorykit.config.setting import Setting
from memorykit.surfaces.cli import COMMANDS, cli

DOCS = Path(__file__).resolve().parents[1] / "docs"
GENERATED = "<!-- Made by `python -m scripts.reference`. Change the code, not this page. -->"

COMMANDS_INTRODUCTION = """\
`memorykit [--vault DIR | --global] COMMAND`. Results go to stdout, progress and warnings to stderr.
With `--json` a command prints one JSON value; a failure is then
`{"error": {"code": …, "message": …}}`. The exit code is 0 on success, 1 on failure and 2 on wrong
usage. `--` ends the options.

The vault is `--vault`, else `MEMORYKIT_VAULT`, else that of the project you are in, else the global
one. [Which vault](vaults.md) has the rule, and `memorykit where` says why it chose as it did."""

CONFIG_INTRODUCTION = """\
```sh
memorykit config set quota.max_entries 2000   # for this vault
memorykit config set --user language zh       # for all your vaults
memorykit config list --changed
```

Settings are kept in two TOML files, which you can also edit. Your own file holds for every vault;
`memorykit where --json` names it. A vault's `.memorykit/config.toml` overrides it, except in [a
clone that you never installed in](vaults.md#a-clone-that-you-never-installed-in). An unknown key or
a bad value is an error. `config set` keeps your comments, and a running listener follows at once.

A vault may arrive with a clone, so settings that name an endpoint, a key or an outside path are
*user only*. Agents can change the settings marked *agents* over MCP.

| Variable | Does |
|---|---|
| `MEMORYKIT_VAULT` | names the vault, like `--vault` |
| `MEMORYKIT_HOME` | holds config, the global vault, kept data and indexes: a separate profile |
| `MEMORYKIT_MODELS` | holds the built models, which all profiles share |
| `MEMORYKIT_OFF` | opts a host's chats out of recall, writes and capture |
| `MEMORYKIT_NO_LISTENER` | stops hooks from starting the listener |
| `MEMORYKIT_MCP_TOKEN` | is the token that `mcp --http` requires |
| `MEMORYKIT_DEBUG` | makes a silent hook say why |"""


def commands_page() -> str:
    context = click.Context(cli)
    parts = ["# Commands", GENERATED, COMMANDS_INTRODUCTION]
    for section, names in COMMANDS.items():
        parts.append(f"## {section}")
        for name in names:
            parts += _describe(name, cli.get_command(context, name))
    return "\n\n".join(parts) + "\n"


def _describe(name: str, command: click.Command | None) -> Iterator[str]:
    assert command is not None
    context = click.Context(command)
    arguments = [param for param in command.params if isinstance(param, click.Argument)]
    usage = [name, *(piece for param in arguments for piece in param.get_usage_pieces(context))]
    yield f"### `{' '.join(usage)}`"
    paragraphs = (command.help or "").replace("\b", "").split("\n\n")
    yield " ".join(" ".join(paragraphs).split())
    records = (param.get_help_record(context) for param in command.params if param not in arguments)
    if options := [f"- `{r[0]}`: {r[1]}" for r in records if r and r[0] != "--json"]:
        yield "\n".join(options)
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from _describe(f"{name} {inner_name}", inner)


def config_page() -> str:
    rows = ["| Key | Default | Meaning |", "|---|---|---|"]
    rows += [_row(key, setting) for key, setting in SETTINGS.items()]
    return "\n\n".join(["# Config", GENERATED, CONFIG_INTRODUCTION, "\n".join(rows)]) + "\n"


def _row(key: str, setting: Setting) -> str:
    default = list(setting.default) if isinstance(setting.default, tuple) else setting.default
    notes = [setting.help]
    if setting.choices:
        choices = (f"`{choice}`" if choice else '`""`' for choice in setting.choices)
        notes.append(f"One of {', '.join(choices)}.")
    notes += ["*User only.*"] * setting.user_only + ["*Agents.*"] * setting.harmless
    return f"| `{key}` | `{tomlkit.item(default).as_string()}` | {' '.join(notes)} |"


PAGES = {"commands.md": commands_page, "config.md": config_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), encoding="utf-8", newline="\n")
