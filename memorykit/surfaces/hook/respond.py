"""Answer one hook call: in the listener, or in the hook's own process."""

import time
from collections.abc import Callable
from pathlib import Path

from memorykit.features.recall.injection import Turn, opts_out
from memorykit.surfaces.hook.dialects import DIALECTS, Dialect
from memorykit.workspace.scopes import Scopes
from memorykit.workspace.workspace import Workspace

#: What recording and handing back an answer may take.
_DELIVERY_SECONDS = 0.05


def respond(
    host: str,
    event: str,
    received: str,
    deadline: float,
    chosen: str | None,
    start: str,
    open: Callable[[Path], Workspace] = Workspace,
    switched_off: bool = False,
) -> str:
    """What to print. After `deadline`, by the wall clock, nobody reads it, so nothing is given."""
    dialect = DIALECTS.get(host.lower(), Dialect())
    call = dialect.read(event, received)
    if call is None:
        return ""
    folder = Path(start, call.folder or "")
    if opts_out(chosen, folder, call.session, call.prompt, switched_off=switched_off):
        return ""
    scopes = Scopes.find(chosen, folder, open)
    loaded = map(Path.resolve, dialect.loaded_files(scopes.folder))  # lazy: few calls need them
    turn = Turn(scopes, call.session, dialect.max_bytes, loaded)
    if call.moment in ("start", "compacting"):
        turn.start_over()
    if call.moment in ("start", "resume"):
        turn.open()
    if call.moment == "prompt":
        turn.hear(call.prompt, start_is_announced=dialect.announces_start)
    return dialect.write(call, turn.deliver()) if time.time() < deadline - _DELIVERY_SECONDS else ""
