"""The same thing has the same name in a command, a tool and a method, and keeps it."""

import inspect
from operator import attrgetter

import click
import pytest

from memorykit import Memory
from memorykit.surfaces.tools import TOOLS
from scripts.surface import all_commands, promised, surface

COMMANDS = dict(all_commands())

#: Where a tool differs from its command on purpose: what only the tool has, and only the command.
#: `scope` is the command line's --global, and `action` its subcommand.
DIFFERENCES = {
    "context": ("", "opening limit budget readonly explain"),
    "search": ("", "mode path min_score explain"),
    "remember": ("", "again"),
    "review": ("", "list keep_all dry_run"),
    "config": ("", "section changed user"),
    "checkpoint": ("summaries", "edit"),
}
#: The method of each command, where that is not `vault.COMMAND` or `memory.COMMAND`.
METHODS = {
    "backup": "backups",
    "checkpoint": "checkpoints",
    "page": "pages",
    "thread": "threads",
    "history": "history.list",
    "undo": "history.undo",
    "review": "review.decide",
}
#: These set up or run the program, or choose among several methods.
NO_ONE_METHOD = (
    "init where install update uninstall doctor completion listen dashboard mcp hook "
    "capture suggest"
)
#: Options that only choose a method, or how its result is shown.
OF_THE_COMMAND_LINE = {
    "search": "explain",
    "context": "opening explain",
    "show": "refs",
    "review": "list keep_all skip",
    "history": "id",
    "migrate": "yes",
    "export": "output",
}


def names(command):
    """As a user types them: a flag is the name, or its singular if it can be repeated."""
    for one in command.params:
        if one.expose_value and isinstance(one, click.Option):
            flag = max(one.opts, key=len).lstrip("-").replace("-", "_")
            is_same = (flag, one.name) == ("from", "source")  # `from` is a keyword in Python
            yield one.name if is_same or (one.multiple and one.name == f"{flag}s") else flag
        elif one.expose_value:
            shown = one.human_readable_name.strip("[].").lower()
            yield one.name if one.name == f"{shown}s" else shown


@pytest.mark.parametrize("name", TOOLS)
def test_a_tool_has_the_name_and_the_options_of_its_command(name):
    arguments = TOOLS[name].schema["properties"]
    commands = {path: command for path, command in COMMANDS.items() if path[0] == name}
    options = {option for command in commands.values() for option in names(command)}
    of_the_tool, of_the_command = (set(words.split()) for words in DIFFERENCES.get(name, ("", "")))
    assert arguments.keys() - options - {"scope", "action"} == of_the_tool
    assert options - arguments.keys() == of_the_command
    if "action" in arguments:
        assert set(arguments["action"]["enum"]) == {path[1] for path in commands if path[1:]}


def test_a_method_has_the_name_and_the_options_of_its_command(vault, root):
    with Memory.open(root) as memory:
        for (first, *rest), command in COMMANDS.items():
            if isinstance(command, click.Group) or first in NO_ONE_METHOD.split():
                continue
            name = ".".join([METHODS.get(first, first), *rest]).replace("-", "_")
            owner = vault if hasattr(vault, name.partition(".")[0]) else memory
            parameters = inspect.signature(attrgetter(name)(owner)).parameters
            own = set(OF_THE_COMMAND_LINE.get(first, "").split())
            assert set(names(command)) - parameters.keys() == own, name


def test_nothing_promised_disappears_and_nothing_is_promised_unawares():
    now, listed = surface(), promised()

    def beyond(one, other):
        pairs = ((name, word) for name, words in one.items() for word in ("", *words))
        return [f"{n} {w}" for n, w in pairs if n not in other or (w and w not in other[n])]

    assert beyond(listed, now) == [], "Programs rely on these. Bring them back."
    assert beyond(now, listed) == [], "To promise these, run: python -m scripts.surface"


def test_a_write_names_its_vault_and_the_change_to_undo(cli, root, home):
    (home / "guide.md").write_text("Drain the queue first.\n")
    for write in (
        "add K Tea steeps for three minutes",
        "distill",
        "remember K Coffee is ground fresh",
        "important Coffee",
        "set-status Coffee stale",
        "rename Coffee Beans",
        "thread create Billing",
        "checkpoint save billing Export",
        "page create Tea",
        "import-document guide.md",
        "undo",
    ):
        result = cli(*write.split(), "--json").json
        newest = cli("history", "--no-diff", "--json").json[0]
        assert (result.get("vault"), result.get("change")) == (str(root), newest["id"]), write
