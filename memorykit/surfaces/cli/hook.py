"""`hook`, for the help and for completion. A host's call goes straight to `surfaces.hook`."""

import click

from memorykit.surfaces.cli.command import Invocation, command


@command("hook", "hook --host claude < event.json")
@click.option("--host", default="", metavar="NAME", help="Whose format to speak. Default: claude.")
@click.option("--event", default="", metavar="NAME", help="For hosts that do not name it on stdin.")
def hook(run: Invocation, host: str, event: str) -> None:
    """Give an agent's chat its memories. Hosts run this; `install` sets it up.

    It reads the host's event from stdin, and prints what to add to the chat, or nothing. It always
    exits 0, within two seconds (eight at a chat's start). Set MEMORYKIT_DEBUG=1 to see its errors.
    """
    from memorykit.surfaces.hook import main

    options = ["--host", host, "--event", event, "--vault", run.chosen_vault or ""]
    main([*options, *(["--json"] if run.as_json else [])])
