"""`Follower` is in `relink`."""

from memorykit.entries.relink import Follower

__all__ = ["Follower"]
