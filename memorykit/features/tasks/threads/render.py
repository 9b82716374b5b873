"""Threads in plain words, the same for a terminal, a tool's result and a chat's opening."""

from memorykit.features.tasks.threads import views
from memorykit.features.tasks.threads.api import ThreadReceipt
from memorykit.features.tasks.threads.views import Brief, Detail
from memorykit.notes.forms import bullet
from memorykit.notes.threads import ARCHIVED, OPEN, Step, step_text
from memorykit.workspace.workspace import Workspace

_OPENING_THREADS = 6
_DEEPEST_INDENT = 6


def opening_threads(workspace: Workspace) -> str:
    """For a chat's opening context: the open threads that were last worked on."""
    threads = [thread for thread in views.briefs(workspace) if thread.status != ARCHIVED]
    if not threads:
        return ""
    heading = "Open threads (`thread status ID` gives one in full):"
    return f"{heading}\n{overview(threads, _OPENING_THREADS)}"


def overview(threads: list[Brief], limit: int | None = None) -> str:
    lines = []
    for depth, thread in views.as_tree(threads[:limit]):
        lines.append("  " * min(depth, _DEEPEST_INDENT) + _brief_line(thread))
    if limit is not None and len(threads) > limit:
        lines.append(f"- and {len(threads) - limit:,} more")
    return "\n".join(lines) or "No open threads."


def in_full(thread: Detail, last_steps: int | None = None) -> str:
    """A thread as text. With `last_steps`, earlier steps are left out unless still to do."""
    facts = {
        "Goal": thread.goal,
        "Status": " — ".join(filter(None, (thread.status, thread.reason))),
        "Parent": thread.parent,
        "Depends on": ", ".join(thread.depends_on),
        "Waiting for": ", ".join(thread.waiting_for),
        "Blocks": ", ".join(thread.blocks),
        "Related": ", ".join(thread.related),
        "File": thread.path,
    }
    lines = [thread.title if thread.title == thread.id else f"{thread.title} ({thread.id})"]
    lines += labelled(facts)
    to_do = thread.to_do
    done = [step for step in thread.steps if step.done]
    recent = done[-last_steps:] if last_steps else done
    cut = f" (the last {len(recent)} of {len(done):,})" if len(recent) < len(done) else ""
    for heading, steps in ((f"Done{cut}", recent), ("To do", to_do)):
        if steps:
            lines += ["", f"{heading}:", *(line for step in steps for line in _step_lines(step))]
    if thread.children:
        lines += ["", "Parts:", *map(_brief_line, thread.children)]
    return "\n".join(lines)


def receipt(recorded: ThreadReceipt) -> str:
    steps = f"{recorded.steps:,} step{'' if recorded.steps == 1 else 's'}"
    entry = f"\nAlso remembered as {recorded.entry}" if recorded.entry else ""
    return f"{recorded.id}: {recorded.status}, {steps}, in {recorded.vault}{entry}"


def labelled(facts: dict[str, str | None]) -> list[str]:
    """`name: value` lines. A value's further lines are indented, so none can pose as a name."""
    return [f"{name}: {value}".replace("\n", "\n  ") for name, value in facts.items() if value]


def clipped(text: str, characters: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= characters else f"{line[: characters - 1].rstrip()}…"


def _brief_line(thread: Brief) -> str:
    reason = f": {clipped(thread.reason, 80)}" if thread.reason else ""
    facts = [
        thread.status + reason if thread.status != OPEN else "",
        f"waiting for {', '.join(thread.waiting_for)}" if thread.waiting_for else "",
        f"{thread.done} done" + (f", {thread.to_do} to do" if thread.to_do else ""),
        thread.updated,
    ]
    last = f" Last: {clipped(thread.last_step, 100)}" if thread.last_step else ""
    title = "" if thread.title == thread.id else f": {clipped(thread.title, 80)}"
    return f"- {thread.id}{title} ({'; '.join(filter(None, facts))}){last}"


def _step_lines(step: Step) -> list[str]:
    if step.time:
        return bullet(step_text(step.text, step.time, step.by, done=step.done))
    return bullet(f"[{'x' if step.done else ' '}] {step.text}")
