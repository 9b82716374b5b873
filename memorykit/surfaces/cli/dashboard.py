"""`dashboard`."""

import click

from memorykit.surfaces.cli.command import Invocation, command


@command("dashboard", "dashboard", "dashboard --port 8766 --no-open")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--no-open", is_flag=True, help="Only print the address; open no browser.")
def dashboard(run: Invocation, port: int, no_open: bool) -> None:
    """See and correct what is remembered, in a local page."""
    from memorykit.surfaces.web.server import serve

    def announce(url: str) -> None:
        run.emit({"url": url}, lambda _: url, unmasked=True)

    serve(run.chosen_vault, port, announce, open_browser=not no_open)
