"""`listen`."""

from typing import Any

import click

from memorykit.errors import BadInput
from memorykit.home import registry
from memorykit.surfaces import listener_client, listener_control
from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command


@command("listen", "listen", "listen --background", "listen --status")
@click.option("--background", is_flag=True, help="Start it apart from this terminal, and return.")
@click.option("--status", is_flag=True, help="Say whether it runs, and what it serves.")
@click.option("--stop", is_flag=True, help="Stop it.")
def listen(run: Invocation, background: bool, status: bool, stop: bool) -> None:
    """Keep the index and the entries current, as you write.

    It indexes each save, runs the heartbeat, and answers searches at once. One listener serves
    all your vaults. Running this for a vault allows timed writes to it.
    """
    if background + status + stop > 1:
        raise BadInput("Give only one of --background, --status and --stop.")
    if status:
        run.emit(listener_control.status(), _render)
    elif stop:
        words = {True: "The listener has stopped.", False: "No listener was running."}
        run.emit({"stopped": listener_control.stop()}, lambda result: words[result["stopped"]])
    else:
        registry.register(run.vault.root)
        if background:
            run.emit(listener_control.start(), _render)
        else:
            _listen_in_foreground(run)


def _listen_in_foreground(run: Invocation) -> None:
    from listener.server import AlreadyServed
    from memorykit.surfaces.service.daemon import serve

    if (running := listener_client.ask("status")) and running["background"]:
        listener_control.stop()  # one that was asked for by name takes the place of a hook's
    try:
        serve(background=False, ready=lambda report: run.emit(report, _render))
    except AlreadyServed:
        run.warn("Your listener is already running, and now serves this vault too.")
        run.emit(listener_control.start(), _render)


def _render(report: dict[str, Any]) -> str:
    if not report["running"]:
        return "No listener is running. `memorykit listen` starts one."
    return render.lines(
        [
            f"Listening since {report['started']}, as process {report['pid']}.",
            *map(_render_vault, report["vaults"]),
            *(f"  {reason}" for reason in report["unopened"].values()),
            report["fault"],
            report["models"] and render.count(len(report["models"]), "model") + " loaded.",
            report["log"] and render.dim(f"Log: {report['log']}"),
        ]
    )


def _render_vault(vault: dict[str, Any]) -> str:
    facts = [
        "indexing" if vault["files"] is None else render.count(vault["files"], "file"),
        vault["polling"] and f"polled: {vault['polling']}",
        None if vault["looked_after"] else "only searched",
        (last_run := vault["last_runs"].get("heartbeat")) and f"heartbeat at {last_run[11:16]}",
    ]
    head = f"  {render.address(vault['vault'])}  {render.dim(', '.join(filter(None, facts)))}"
    return render.lines([head, *(f"    {name}: {why}" for name, why in vault["faults"].items())])
