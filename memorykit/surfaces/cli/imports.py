"""`import-document`, `import-git` and `export`."""

from pathlib import Path

import click

from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command


@command("import-document", "import-document docs/runbook.html")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace an import that you have edited since.")
def import_document(run: Invocation, file: Path, force: bool) -> None:
    """Copy a document into memory/imports/, as Markdown.

    FILE is Markdown, text or HTML; or PDF or DOCX, with the extra `documents`. Importing it
    again updates the copy.
    """
    done = run.vault_to_write.import_document(file, force=force)
    for notice in done.notices:
        run.warn(notice)
    summary = f"{done.action.capitalize()}: {render.address(done.path)} in {done.vault}"
    run.emit(done, lambda _: summary)


@command("import-git", "import-git --limit 50", "import-git ~/code/lantern --after v1.2")
@click.argument("repository", required=False, type=click.Path(path_type=Path))
@click.option(
    "--limit", type=click.IntRange(1), default=200, metavar="N", help="The newest N. Default: 200."
)
@click.option("--after", metavar="WHEN", help="From this date on, or after this commit or tag.")
def import_git(run: Invocation, repository: Path | None, limit: int, after: str | None) -> None:
    """Copy commit messages into memory/imports/git/.

    Importing again adds only what is new.
    """
    done = run.vault_to_write.import_git(repository, limit=limit, after=after)
    for notice in done.notices:
        run.warn(notice)
    summary = (
        f"Added {render.count(done.added, 'commit')} in {done.vault}; "
        f"{done.updated:,} updated, {done.unchanged:,} there already."
    )
    run.emit(done, lambda _: summary)


@command("export", "export > memory.jsonl")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="A file to write instead.")
@click.option("--unmasked", is_flag=True, help="Keep credentials as they are.")
def export(run: Invocation, output: Path | None, unmasked: bool) -> None:
    """Print all entries as JSON Lines.

    With --json they come as one list.
    """
    exported = run.vault.export(unmasked=unmasked)
    for notice in exported.notices:
        run.warn(notice)
    if output is None:
        # Its fields are masked already, unless they were asked for as they are.
        run.emit(exported.records, lambda _: "\n".join(exported.json_lines()), unmasked=True)
        return
    exported.save(output)
    entries = len(exported.records)
    summary = f"Wrote {render.count(entries, 'entry', 'entries')} to {output}"
    run.emit({"path": output, "entries": entries}, lambda _: summary)
