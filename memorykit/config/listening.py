"""Settings for the listener."""

from dataclasses import dataclass

from memorykit.config.settings import setting


@dataclass(frozen=True)
class ListenerConfig:
    heartbeat_minutes: float = setting(30.0, "Time between heartbeats; 0: none.", minimum=0)
