"""Find the opt-outs that reached no hook: typed mid-turn, inherited by a fork, or timed out."""

import mmap
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memorykit.features.capture.reader import Cursor, Position, Reader
from memorykit.features.capture.transcripts import HOSTS
from memorykit.workspace import opt_outs
from memorykit.workspace.chats import chat_ledger

_MARKER = re.compile(rb"(?:#|\x83|\\uff03)(?:nomemory|memory-on)", re.IGNORECASE)
_FORK = re.compile(rb'"(?:forked_from_id|isCompactSummary)"')
#: Searching this much again costs less than saving how far the search came.
_UNSAVED_BYTES = 256 * 1024


def follow_transcript(
    host: str, session: str, path: str, project: Callable[[], Path | None], *, is_fork: bool = False
) -> None:
    """Bring a chat's opt-out in line with its transcript. `is_fork` is true at a fork's start."""
    if host not in HOSTS:
        return
    if not os.path.isfile(path) or not os.path.getsize(path):
        # Claude Code writes a fork's transcript only after its first prompt.
        if is_fork and opt_outs.has_opted_out_chat(project()):
            opt_outs.record_opt_out(session, opt_outs.UNKNOWN_FORK, project())
        return
    ledger = chat_ledger(session)
    state = ledger.read()
    before, searched = state.get("off", ""), state.get("searched", 0)
    with suppress(OSError, ValueError):
        end, off = _read_on(host, path, searched, "chat" if before == "chat" else "")
        if off is None and before == opt_outs.UNKNOWN_FORK:
            off = ""
        if off is not None and off != before and before != opt_outs.BY_VARIABLE:
            opt_outs.record_opt_out(session, off or "resume", project())
        if off is not None or end - searched > _UNSAVED_BYTES:
            with ledger.update() as state:
                state["searched"] = end


def _read_on(host: str, path: str, start: int, off: str) -> tuple[int, str | None]:
    """Where the whole lines end, and the opt-out there: None if the new ones have no marker."""
    with open(path, "rb") as file:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            end = content.rfind(b"\n") + 1
            start = start if start <= end else 0
            if not (_MARKER.search(content, start) or (not start and _FORK.search(content))):
                return end, None
        reader = Reader(path, file, Cursor(host))
        # With a session set, no later summary is taken for the start of a fork.
        reader.cursor.position = Position(offset=start, session="known" * bool(start), off=off)
        off = reader.opt_out_at()
    return end, off if off in ("turn", "chat") else ""
