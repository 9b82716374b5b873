"""`search` and `index`."""

from typing import Any

import click

from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.search_render import describe_hits, describe_report
from memorykit.surfaces.serialize import masked, to_plain

_MODES = ("hybrid", "words", "vectors")


@command(
    "search",
    '''search "why do webhooks time out?"''',
    "search 回调超时 --type S --since 2026-03 --explain",
    "search -- --force",
)
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--limit", "-n", type=click.IntRange(min=1), metavar="N", help="How many hits. Default: 10."
)
@click.option(
    "--mode", type=click.Choice(_MODES), default="hybrid", help="By words, by meaning, or both."
)
@click.option("--rerank", is_flag=True, help="Let a second model reorder the best hits. Slower.")
@click.option("--explain", is_flag=True, help="Show what each hit's score is made of.")
@click.option("--type", "types", multiple=True, help="Only this type: P, E, K, B or S. Repeatable.")
@click.option("--domain", help="Only this domain.")
@click.option("--path", help="Only paths that start so, or fit this glob pattern.")
@click.option("--since", metavar="DATE", help="From 2026-03-04, 2026-03, yesterday, 'last week'…")
@click.option("--until", metavar="DATE", help="Up to and including this date.")
@click.option("--history", is_flag=True, help="Also replaced wording and inactive entries.")
@click.option("--min-score", type=float, help="Leave out hits that score less.")
def search(run: Invocation, query: tuple[str, ...], explain: bool, **options: Any) -> None:
    """Find notes by words and by meaning, in any language."""
    words, marks = " ".join(query), run.is_on_a_terminal
    with run.progress() as progress:
        found = to_plain(run.vault.search(words, progress=progress, **options))
    run.warn_degraded(found["degraded"])
    if not found["hits"] and not run.as_json:
        run.warn(f"Nothing found in {run.root}.")
    # Masked first: an excerpt, or the colour of a match, can cut a credential in two.
    run.emit(masked(found), lambda shown: describe_hits(shown["hits"], words, explain, marks))


@command("index", "index", "index --rebuild")
@click.option("--rebuild", is_flag=True, help="Read and embed everything anew.")
def index(run: Invocation, rebuild: bool) -> None:
    """Bring the search index up to date. It changes no note."""
    with run.progress() as progress:
        report = run.vault.index(rebuild=rebuild, progress=progress)
    for problem in report.skipped:
        run.warn(f"Skipped {problem.path}: {problem.message}")
    run.warn_degraded(report.degraded)
    run.emit(report, describe_report)
