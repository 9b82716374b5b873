"""What holds for every command, and the first ones that a user meets."""

import os
import shlex
import subprocess
import sys

import click
import pytest

from memorykit.home import folders, registry
from memorykit.surfaces.cli import cli as program
from scripts.surface import all_commands


def parse(arguments, command=program):
    """Read a command line without running it. Raises click.UsageError if it is wrong."""
    context = click.Context(command)
    _, rest, _ = command.make_parser(context).parse_args(list(arguments))
    if isinstance(command, click.Group) and rest:
        _, inner, rest = command.resolve_command(context, rest)
        return parse(rest, inner)
    assert not rest, f"{command.name} takes no {rest}"
    return command


def test_every_command_has_json_and_examples_that_parse(cli):
    for path, command in all_commands():
        shown = cli(*path, "--help")
        assert shown.code == 0
        assert "--json" in shown.out, path
        examples = command.epilog.splitlines()[2:]
        assert examples, path
        for example in examples:
            words = shlex.split(example, comments=True)[1:]
            parse(words[: next((n for n, w in enumerate(words) if w in "<>|>>"), None)])


def test_help_cuts_no_summary_short(cli):
    for path, command in [((), program), *all_commands()]:
        if isinstance(command, click.Group):
            lines = cli(*path, "--help").out.splitlines()[1:]
            assert not [line for line in lines if line.endswith("...")]


def test_help_starts_with_five_commands_for_a_beginner(cli):
    first = cli("--help").out.split("Start here:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in first.splitlines()]
    assert names == ["init", "add", "search", "install", "dashboard"]


@pytest.mark.parametrize(
    ("config", "arguments", "code", "words"),
    [
        ("", ["add", "X", "text"], 2, "There is no type 'X'"),
        ("", ["add", "K", " "], 2, "empty"),
        ("", ["add", "K", "x" * 100_001], 2, "limit of 100,000"),
        ("", ["add", "K", "\udcff"], 2, "not valid Unicode"),
        ("", ["add", "K", "the password is hunter2hunter2"], 1, "credential (password)"),
        ("", ["distill", "--days", "0"], 2, "--days"),
        ("", ["distil"], 2, "distill"),
        ("", ["recall", "tea"], 2, "Did you mean context?"),
        ("", ["thread", "list"], 2, "thread has create, advance, status"),
        ("", ["add", "网关很慢"], 2, "For example: memorykit add S"),
        ("", ["stats", "--global"], 2, "Two vaults"),
        ("", ["show", "nothing.md"], 1, "no file nothing.md"),
        ("", ["show", "../../etc/passwd.md"], 1, "outside the vault"),
        ("language = 'fr'", ["distill"], 1, 'language must be one of "auto", "en", "zh"'),
        ("[index]\nvector = true", ["index"], 1, "Did you mean index.vectors"),
        ("[distill]\nquiet_minutes = -1", ["distill"], 1, "a number from 0"),
        ("files.exclude = ['../x']", ["index"], 1, "inside the vault"),
        ("recall.sources = ['/']", ["index"], 1, "A vault may not set"),
        ("format = 2", ["index"], 1, "Upgrade"),
        ("language = ", ["index"], 1, "line 1"),
        ("controls.mode = 'read-only'", ["add", "K", "x"], 1, "read-only"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_gets_one_clear_line(cli, write, config, arguments, code, words):
    write(".memorykit/config.toml", config + "\n")
    done = cli(*arguments)
    assert (done.code, done.out, done.err.count("\n")) == (code, "", 1)
    assert words in done.err


def test_a_missing_folder_is_an_error_in_json_too(cli, tmp_path):
    done = cli("search", "tea", "--json", vault=tmp_path / "missing")
    assert (done.code, done.json["error"]["code"]) == (1, "not_found")


@pytest.mark.parametrize("wrong", [["nothing"], ["search", "x", "--limt", "3"], ["thread", "x"]])
def test_wrong_usage_is_an_error_in_json_too(cli, wrong):
    assert cli(*wrong, "--json").json["error"]["code"] == "bad_input"
    assert cli(*wrong, "--", "--json").out == ""


def test_common_options_stand_before_or_after_the_command(cli, root):
    assert cli("--json", "where", "--vault", root, vault=None).json["vault"] == str(root)
    assert cli("where", "--global", vault=None).out.strip() == str(folders.global_vault())


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4.4, which only Linux has")
def test_bash_completes_commands_options_and_values(home, python):
    program = home / "memorykit-bin" / "memorykit"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.join(python)} -m memorykit "$@"\n')
    program.chmod(0o755)
    offers = {
        "che": "check checkpoint",
        "checkpoint ta": "takeover",
        "search tea --re": "--rerank",
        "install c": "claude codex cursor copilot",
        "config set search.top": "search.top_k",
    }
    script = ['eval "$(memorykit completion bash)"', "read -ra spec < <(complete -p memorykit)"]
    for line in offers:
        script.append(f"COMP_WORDS=(memorykit {line}); COMP_CWORD={len(line.split())}")
        script.append('COMPREPLY=(); "${spec[-2]}" memorykit; echo "${COMPREPLY[*]}"')
    path = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "--norc", "-c", "\n".join(script)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path})
    assert (done.stdout.splitlines(), done.stderr) == ([*offers.values()], "")


def test_init_overwrites_nothing_and_gives_consent(cli, write, read, root):
    assert cli("init", "--json").json["created"]
    write(".memorykit/config.toml", "# mine\n")
    assert not cli("init", "--json").json["created"]
    assert read(".memorykit/config.toml") == "# mine\n"
    assert registry.registration(root)


def test_which_vault(cli, root, home, monkeypatch):
    def where():
        return cli("where", vault=None).out.strip()

    assert where() == str(folders.global_vault())
    (home / "memory").mkdir()
    assert where() == str(home.resolve())
    cli("init")
    monkeypatch.chdir(root / "memory")
    assert where() == str(root)
    monkeypatch.setenv("MEMORYKIT_VAULT", str(home))
    assert where() == str(home.resolve())


def test_a_projects_log_never_falls_through_to_the_global_vault(cli, root, monkeypatch):
    subprocess.run(["git", "init", "-q", root], check=True)
    monkeypatch.chdir(root)
    assert "no vault" in cli("add", "K", "x", vault=None).err
    assert cli("--global", "add", "K", "x", vault=None).code == 0


def test_text_that_looks_like_an_option_and_text_from_a_pipe(cli, cli_process):
    assert cli("add", "K", "--json", "--", "--force is safe").json["text"] == "--force is safe"
    piped = cli_process("add", "S", "-", "--json", input="回调超时\n- 方案: 走代理\n").json
    assert cli("show", piped["ref"], "--json").json[0]["text"] == "- [S] 回调超时\n  - 方案: 走代理"


def test_show_gives_whole_entries_with_backlinks_and_no_terminal_codes(cli, write):
    write("memory/2026-03-04.md", "- [K] The title is \x1b]0;set\x07 here\n")
    cli("distill")
    shown = cli("show", "the title is")
    assert "- **Source**: → 2026-03-04.md" in shown.out
    assert "← memory/2026-03-04.md:1" in shown.out
    assert "\x1b" not in shown.out


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_no_command_prints_a_credential_unasked(cli, write, form):
    token = "ghp_" + "a1B2" * 9
    write("memory/knowledge.md", f"### [K] Relay\nThe relay takes {token}\n")
    for command in (("search", f"relay {token}"), ("move", "Relay", "S"), ("history",)):
        done = cli(*command, *form)
        assert done.code == 0 and "a1B2" not in done.out, done
    assert token in cli("export", "--unmasked", *form).out


@pytest.mark.parametrize(
    "command", ["import-document", "import-git", "migrate --from", "backfill --kind codex --source"]
)
def test_the_home_of_no_user_is_a_missing_path(cli, command):
    done = cli(*command.split(), "~no-such-user/notes")
    assert done.code == 1 and "no-such-user" in done.err
