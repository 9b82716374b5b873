"""What the listener does on a timer, in the vaults where the user allows timed writes."""

from collections.abc import Callable
from typing import NamedTuple

from memorykit.config import Config
from memorykit.entries.drift.check import refresh_drift_if_changed
from memorykit.errors import MemorykitError
from memorykit.features.capture.api import capture_live_chats
from memorykit.features.heartbeat import heartbeat
from memorykit.features.sync.run import sync
from memorykit.features.tasks.checkpoints.purge import purge_due
from memorykit.workspace.git_pause import git_pause
from memorykit.workspace.workspace import Workspace


class TimedJob(NamedTuple):
    name: str
    #: The pause between runs, or 0 for none. The first run is when the vault is opened.
    seconds: Callable[[Config], float]
    #: May return a line for the log.
    run: Callable[[Workspace], str | None]


def _heartbeat(workspace: Workspace) -> str:
    beat = heartbeat(workspace, timed=True)
    if beat.errors:
        raise MemorykitError(" ".join(beat.errors))
    return " ".join(beat.notices)


def _purge(workspace: Workspace) -> str | None:
    return None if git_pause(workspace) else purge_due(workspace)


def _capture(workspace: Workspace) -> str | None:
    return None if git_pause(workspace) else " ".join(capture_live_chats(workspace).notices)


def _sync(workspace: Workspace) -> str | None:
    """One sync covers every vault, so it is a job of the global one alone."""
    if not (workspace.is_global and workspace.config.sync.remote and workspace.config.sync.minutes):
        return None
    vaults = sync(clock=workspace.clock, timed=True).vaults
    flaws = [f"{vault.vault}/{problem}" for vault in vaults for problem in vault.problems]
    copies = (
        f"{vault.vault}/{copy}" for vault in vaults for copy in vault.conflicts + vault.waiting
    )
    flaws += [f"A conflict: both texts are in {copy}." for copy in copies]
    if flaws:
        raise MemorykitError(" ".join(flaws))  # so that `listen --status` and `doctor` show it
    received, sent = sum(len(v.received) for v in vaults), sum(len(v.sent) for v in vaults)
    return f"Synced: files received {received}, sent {sent}." if received or sent else None


JOBS = (
    TimedJob("heartbeat", lambda config: config.listener.heartbeat_minutes * 60, _heartbeat),
    TimedJob("purge", lambda config: config.listener.purge_seconds, _purge),
    TimedJob("capture", lambda config: config.listener.capture_seconds, _capture),
    TimedJob("code", lambda config: 15.0, refresh_drift_if_changed),
    TimedJob("sync", lambda config: config.sync.minutes * 60, _sync),
)
