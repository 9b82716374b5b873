"""Settings for the listener."""

from dataclasses import dataclass

from memorykit.config.settings import setting


@dataclass(frozen=True)
class ListenerConfig:
    heartbeat_minutes: float = setting(30.0, "Time between heartbeats; 0: none.", minimum=0)
    purge_seconds: float = setting(
        300.0, "Time between purges of approved checkpoints that are due; 0: none.", minimum=0
    )
    capture_seconds: float = setting(
        30.0, "Time between looks at transcripts, where capture is on; 0: none.", minimum=0
    )
    debounce_ms: int = setting(
        50, "A saved file is indexed once it has been quiet this long.", minimum=0, maximum=60_000
    )
    rescan_seconds: float = setting(
        300.0, "Time between full scans, which catch what events missed.", minimum=0.1
    )
    poll: bool = setting(False, "Scan all the time instead of watching, as network drives need.")
    poll_seconds: float = setting(2.0, "Time between scans while polling.", minimum=0.1)
    idle_model_minutes: float = setting(
        30.0, "A model unused this long is unloaded; 0: never.", minimum=0, user_only=True
    )
    autostart: bool = setting(True, "A hook starts the listener if none runs.", user_only=True)
