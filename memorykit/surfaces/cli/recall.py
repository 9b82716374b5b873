"""The `context` command."""

from typing import Any

import click

from memorykit.errors import BadInput
from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.serialize import to_plain

_WHY_LEFT_OUT = {
    "limit": "past the limit of memories",
    "budget": "too long for the budget",
    "global_limit": "past the global vault's share of memories",
    "global_budget": "too long for the global vault's share",
    "seen": "this chat has it",
}


@command("context", 'context "the webhook times out" --intent debug', "context --opening")
@click.argument("task", nargs=-1)
@click.option("--opening", is_flag=True, help="What a chat starts with, instead of a task.")
@click.option("--intent", metavar="KIND", help="Lift memories for debug, deploy, review…")
@click.option("--domain", metavar="NAME", help="Only memories of this domain.")
@click.option("--limit", type=int, metavar="N", help="At most N memories. Default: 5.")
@click.option("--budget", type=int, metavar="N", help="At most N characters. Default: 4000.")
@click.option(
    "--disclosure",
    type=click.Choice(["full", "auto", "index"]),
    default="full",
    help="Previews for long memories (auto) or for all (index); `show` expands them.",
)
@click.option("--session", metavar="ID", help="Leave out what this chat has, unless it changed.")
@click.option("--force", is_flag=True, help="Give the chat even what it has.")
@click.option("--readonly", is_flag=True, help="Record nothing: no counts, nothing for the chat.")
@click.option("--explain", is_flag=True, help="Show scores, budgets and what was left out.")
def context(
    run: Invocation, task: tuple[str, ...], opening: bool, explain: bool, **options: Any
) -> None:
    """Recall the few memories that matter for a task.

    They come within a budget, from this project and your global vault, each with any later one
    that may have replaced it. When none is relevant, nothing is printed.
    """
    if opening == bool(task):
        raise BadInput("Give either a task or --opening. See `memorykit context --help`.")
    if opening:
        wanted = {name: options[name] for name in ("session", "budget", "readonly")}
        recalled = to_plain(run.memory.opening(**wanted))
    else:
        recalled = to_plain(run.memory.context(" ".join(task), **options))
    run.emit(
        recalled, _render_explanation if explain and task else lambda result: str(result["text"])
    )
    run.warn_degraded(recalled.get("degraded"))
    for scope, reason in recalled.get("skipped", {}).items():
        run.warn(f"{scope}: {reason}")


def _render_explanation(recalled: dict[str, Any]) -> str:
    def listed(scores: dict[str, float]) -> str:
        return ", ".join(f"{name} {value:.2f}" for name, value in scores.items() if value)

    lines = [recalled["text"] or "Nothing relevant.", ""]
    for memory in recalled["memories"]:
        lines.append(f"{memory['score']:.2f} {render.address(memory['ref'])}")
        lines.append(render.dim(f"     {listed(memory['scores'])}"))
        lines.append(render.dim(f"     in its vault: {listed(memory['search_scores'])}"))
    for memory in recalled["left_out"]:
        reason = _WHY_LEFT_OUT[memory["reason"]]
        lines.append(f"{memory['score']:.2f} {render.address(memory['ref'])} left out: {reason}")
    for scope, used in recalled["budgets"].items():
        lines.append(
            f"{scope}: {used['memories']} of {used['max_memories']} memories, "
            f"{used['characters']:,} of {used['max_characters']:,} characters"
        )
    return "\n".join(lines)
