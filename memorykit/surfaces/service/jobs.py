"""What the listener does on a timer, in the vaults that the user has had it look after."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from memorykit.config import Config
from memorykit.vault import Vault


class TimedJob(NamedTuple):
    name: str
    #: The pause between runs, or 0 for none. The first run is when the vault is opened.
    seconds: Callable[[Config], float]
    #: Returns lines for the log.
    run: Callable[[Vault], Iterable[str]]


def _heartbeat(vault: Vault) -> list[str]:
    beat = vault.heartbeat(timed=True)
    return [*beat.notices, *beat.errors]


JOBS = (TimedJob("heartbeat", lambda config: config.listener.heartbeat_minutes * 60, _heartbeat),)
