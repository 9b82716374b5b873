"""`completion`."""

import click
from click.shell_completion import get_completion_class

from memorykit.surfaces.cli.command import Invocation, command


@command("completion", "completion bash >> ~/.bashrc", "completion zsh >> ~/.zshrc")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(run: Invocation, shell: str) -> None:
    """Print the script that completes commands in your shell.

    For fish, save it as ~/.config/fish/completions/memorykit.fish.
    """
    program = click.get_current_context().find_root().command
    completer = get_completion_class(shell)
    assert completer is not None  # click has all three
    script = completer(program, {}, "memorykit", "_MEMORYKIT_COMPLETE").source()
    run.emit({"script": script}, lambda _: script)
