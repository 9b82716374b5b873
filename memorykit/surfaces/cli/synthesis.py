"""`reflect` and `page`."""

from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command, group
from memorykit.surfaces.cli.options import given_text

if TYPE_CHECKING:
    from memorykit.features.synthesis.results import Page


@command("reflect", 'reflect "Why did we move the webhooks to Tokyo?"')
@click.argument("question", nargs=-1, required=True)
def reflect(run: Invocation, question: tuple[str, ...]) -> None:
    """Answer a question from your memories, with citations.

    The answer is the best quotations, by date. If you have configured an LLM, it also writes
    claims from them.
    """
    reflection = run.vault.reflect(given_text(question))
    run.warn_degraded(reflection.degraded)
    if reflection.notice:
        run.warn(reflection.notice)
    run.emit(reflection, lambda _: reflection.text)


page = group(
    "page",
    "Keep the answer to a standing question.",
    'page create "How do we deploy?"',
    "page list",
)


@command("create", 'page create "How do we deploy?" --title Deploying', parent=page)
@click.argument("question", nargs=-1, required=True)
@click.option("--title", help="Its heading and file name. Default: the question.")
def create(run: Invocation, question: tuple[str, ...], title: str | None) -> None:
    """Answer a question, and keep that in memory/pages/."""
    _emit(run, run.vault_to_write.pages.create(given_text(question), title))


@command("show", "page show how-do-we-deploy", parent=page)
@click.argument("name", nargs=-1, required=True)
def show(run: Invocation, name: tuple[str, ...]) -> None:
    """Print a page, and say if it is stale."""
    _emit(run, run.vault.pages.show(" ".join(name)))


@command("refresh", "page refresh how-do-we-deploy", "page refresh", parent=page)
@click.argument("name", nargs=-1)
def refresh(run: Invocation, name: tuple[str, ...]) -> None:
    """Answer a page's question again.

    With no NAME, every stale page is refreshed. Your own text in the page stays.
    """
    if name:
        _emit(run, run.vault.pages.refresh(" ".join(name)))
        return
    pages = run.vault.pages.refresh()
    for notice in dict.fromkeys(found.notice for found in pages if found.notice):
        run.warn(notice)
    refreshed = render.lines(f"Refreshed {render.address(found.path)}" for found in pages)
    run.emit(pages, lambda _: refreshed or "No page is stale.")


@command("list", "page list", parent=page)
def list_pages(run: Invocation) -> None:
    """List the pages, and say which are stale."""
    pages = run.vault.pages.list()
    listed = render.lines(
        f"{_heading(found, found.name)}\n  {found.question}".rstrip() for found in pages
    )
    run.emit(pages, lambda _: listed or 'No pages yet. Try: memorykit page create "QUESTION"')


def _emit(run: Invocation, shown: "Page") -> None:
    if shown.notice:
        run.warn(shown.notice)
    where = f" in {shown.vault}" if shown.change else ""
    run.emit(shown, lambda _: f"{_heading(shown, shown.path + where)}\n\n{shown.text}")


def _heading(shown: "Page", name: str) -> str:
    stale = click.style(f"stale: {'; '.join(shown.reasons)}", fg="yellow")
    return f"{render.address(name)}  {stale if shown.stale else render.dim('up to date')}"
