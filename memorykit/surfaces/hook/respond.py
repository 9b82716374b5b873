"""Answer one hook call: in the listener, or in the hook's own process."""

import operator
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from memorykit.errors import MemorykitError
from memorykit.features.capture.missed_opt_outs import follow_transcript
from memorykit.features.hosts.outdated import take_setup_news
from memorykit.features.recall.injection import Injection
from memorykit.home import folders, locate
from memorykit.surfaces.hook import transcript
from memorykit.surfaces.hook.dialects import DIALECTS, Dialect, Event
from memorykit.workspace import opt_outs
from memorykit.workspace.chats import Chat
from memorykit.workspace.scopes import Scopes
from memorykit.workspace.workspace import Workspace

#: What recording and handing back an answer may take.
_DELIVERY_SECONDS = 0.05
_SETUP_CHECK_SECONDS = 2.0


def respond(
    host: str,
    event: str,
    received: str,
    deadline: float,
    chosen: str | None,
    start: str,
    open: Callable[[Path], Workspace] = Workspace,
    switched_off: bool = False,
    defer: Callable[[Callable[[], None]], object] = operator.call,
) -> str:
    """What to print. After `deadline`, by the wall clock, nobody reads it, so nothing is given."""
    host = host.lower()
    dialect = DIALECTS.get(host, Dialect())
    call = dialect.read(event, received)
    if call is None:
        return ""
    folder = Path(start, call.folder)
    project = cache(partial(_project_vault, chosen, folder))
    if _opts_out(call, host, project, switched_off):
        return ""
    if call.session and (call.kind in ("start", "compacting") or _was_compacted(call, dialect)):
        Chat(call.session, call.subagent).start_over()
    if call.kind == "compacting" or (call.kind == "tool" and not call.action):
        return ""
    scopes = Scopes.find(chosen, folder, open)
    if call.prompt and scopes.project:
        from memorykit.features.capture.api import note_pause  # slow to import

        with suppress(MemorykitError, OSError):
            note_pause(scopes.project.workspace)
    is_for_the_user = (call.kind == "start" or call.prompt) and not call.subagent
    is_new_chat = is_for_the_user and call.kind == "start"
    setup_news = None
    while True:
        injection = _gather(scopes, call, dialect, host)
        # Looking takes a while, and must not cost the opening: a late hook leaves it to the next.
        if is_new_chat and time.time() < deadline - _SETUP_CHECK_SECONDS:
            setup_news = setup_news or take_setup_news(host, scopes.folder, deadline - 1)
        if time.time() > deadline - _DELIVERY_SECONDS:
            return ""
        if (text := injection.deliver(defer)) is not None:
            news = (setup_news, scopes.location.take_news() if is_for_the_user else None)
            return dialect.write(call, text, " ".join(filter(None, news)))


def _opts_out(
    call: Event, host: str, project: Callable[[], Path | None], switched_off: bool
) -> bool:
    """Whether this very call opts out. Any opt-out is recorded, since writes and capture must know.

    No vault is opened: that can fail, or wait for an index while the agent is already at work.
    """
    # Codex gives a subagent's calls the subagent's own transcript.
    if call.session and call.transcript and not (call.subagent and host == "codex"):
        follow_transcript(
            host or "claude", call.session, call.transcript, project, is_fork=call.is_fork
        )
    asked = opt_outs.BY_VARIABLE if switched_off else opt_outs.opt_out_in(call.prompt)
    return asked not in (None, "resume") and opt_outs.record_opt_out(call.session, asked, project())


def _project_vault(chosen: str | None, folder: Path) -> Path | None:
    root = locate.find_project_vault(chosen, folder)
    return None if root == folders.global_vault() else root


def _gather(scopes: Scopes, call: Event, dialect: Dialect, host: str) -> Injection:
    loaded = map(Path.resolve, dialect.loaded_files(scopes.folder))  # lazy: few calls need them
    injection = Injection(scopes, host, call.session, call.subagent, dialect.max_bytes, loaded)
    if call.kind in ("start", "resume"):
        injection.add_opening()
    elif call.action:
        injection.add_for_action(call.action)
    elif call.kind == "prompt":
        injection.add_for_prompt(
            call.prompt, call.last_reply, start_is_announced=dialect.announces_start
        )
    return injection


def _was_compacted(call: Event, dialect: Dialect) -> bool:
    """Whether the transcript shows a compaction that no earlier call has seen."""
    if not (call.session and dialect.compaction_marker):
        return False
    position = transcript.last_position(call.transcript, dialect.compaction_marker)
    return position is not None and Chat(call.session).is_first_time(f"compacted at {position}")
