"""`forget`."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from memorykit.home.shell import pasteable
from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.terminal import is_attended

if TYPE_CHECKING:
    from memorykit.features.forget.run import ForgetResult, Removal

_COPIES = {
    "history": ("change in undo history", "changes in undo history"),
    "journal": ("journal entry", "journal entries"),
}


@command(
    "forget", "forget profile.md#home-address", "forget memory/2026-03-04.md:7 --confirm TOKEN"
)
@click.argument("ref")
@click.option("--confirm", metavar="TOKEN", help="Erase what the preview with this token showed.")
def forget(run: Invocation, ref: str, confirm: str | None) -> None:
    """Erase a memory from every file that memorykit manages.

    Without --confirm it shows what would go, and changes nothing. REF is an entry, a line, a
    section or a file. There is no undo; to retire a memory and keep it, archive it.
    """
    result = run.memory.forget(ref, confirm=confirm)
    run.emit(result, _render_done if result.applied else _render_preview)
    if result.applied or run.as_json:
        return
    if not is_attended():
        chosen = ["--vault", run.chosen_vault] if run.chosen_vault else []
        words = ["memorykit", *chosen, "forget", result.ref, "--confirm", result.token]
        line = pasteable(*words)
        run.emit(words, lambda _: f"\nNothing has changed yet. To erase it:\n  {line}")
    elif click.confirm(f"\nErase it for good (token {result.token})?", default=False):
        run.emit(run.memory.forget(ref, confirm=result.token), _render_done)


def _render_preview(preview: "ForgetResult") -> str:
    return render.lines(
        [
            f"Forgetting {render.address(preview.ref)} in {preview.vault} would erase:",
            *(line for removal in preview.removals for line in _removal(removal)),
            f"Also: {_elsewhere(preview)}.",
            *_what_stays(preview),
        ]
    )


def _render_done(done: "ForgetResult") -> str:
    files = render.count(len({removal.path for removal in done.removals}), "file")
    erased = f"Forgotten in {done.vault}: erased from {files}, {_elsewhere(done)}."
    return render.lines([erased, *_what_stays(done)])


def _removal(removal: "Removal") -> list[str]:
    return [
        f"{render.address(f'{removal.path}:{removal.line}')} {render.dim(removal.kind)}",
        *(click.style(f"  - {line}", fg="red") for line in removal.lines),
        *(click.style(f"  + {line}", fg="green") for line in removal.left),
    ]


def _elsewhere(result: "ForgetResult") -> str:
    kinds = Counter(copy.kind for copy in result.copies)
    copies = [render.count(n, *_COPIES.get(kind, (kind,))) for kind, n in kinds.items()]
    index = f"{render.count(result.vectors, 'passage')} in the index, with any vectors"
    return ", ".join([*copies, index])


def _what_stays(result: "ForgetResult") -> list[str]:
    similar = [f"  {render.address(ref)}" for ref in result.similar]
    return [
        *(["These read alike, and stay:", *similar] if similar else []),
        "It cannot reach:",
        *(f"  {place}" for place in result.unreachable),
    ]
