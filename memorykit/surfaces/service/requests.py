"""What the listener answers about vaults. Each calls what a command would call alone."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from memorykit.errors import BadConfig, Refused
from memorykit.memory import Memory
from memorykit.surfaces.cli.relayed import RelayedInvocation
from memorykit.surfaces.hook.respond import respond
from memorykit.surfaces.service.vaults import Vaults
from memorykit.workspace.scopes import Scopes
from memorykit.workspace.workspace import Workspace


def _command(vaults: Vaults, arguments: list[str], **caller: Any) -> object:
    return RelayedInvocation(partial(_workspace, vaults), **caller).run(arguments)


def _nearest(vaults: Vaults, chosen: str | None, start: str, ref: str) -> object:
    return _memory(vaults, chosen, start).nearest(ref)


def _tool(vaults: Vaults, chosen: str | None, start: str, tool: str, arguments: object) -> object:
    from memorykit.surfaces import tools  # and pydantic, which a listener may never need

    # A caller who gets no answer tries again alone, and a write would then be made twice.
    if tool in tools.TOOLS and not tools.TOOLS[tool].read_only:
        raise Refused(f"The listener does not run {tool}, which writes.")
    return tools.call(_memory(vaults, chosen, start), tool, arguments).text


def _after_the_answer(work: Callable[[], None]) -> None:
    """Run `work` in a thread that waits just long enough for the answer to be sent first."""
    timer = threading.Timer(0.002, work)
    timer.daemon = False  # so that a listener that stops finishes it
    timer.start()


def _hook(vaults: Vaults, **call: Any) -> object:
    used = []

    def open_vault(root: Path) -> Workspace:
        used.append(vaults.get(root))
        return used[-1].current()

    try:
        return respond(**call, open=open_vault, defer=_after_the_answer)
    finally:  # only now, since loading a model holds up every thread
        for served in used:
            served.load_models_soon()


REQUESTS: dict[str, Callable[..., object]] = {
    "command": _command,
    "nearest": _nearest,
    "tool": _tool,
    "hook": _hook,
}


def _memory(vaults: Vaults, chosen: str | None, start: str) -> Memory:
    return Memory(Scopes.find(chosen, Path(start), partial(_workspace, vaults)))


def _workspace(vaults: Vaults, root: Path) -> Workspace:
    served = vaults.get(root)
    workspace = served.current()
    if fault := served.faults.get("config"):
        raise BadConfig(fault)  # the command then meets it alone, and tells the user
    return workspace
