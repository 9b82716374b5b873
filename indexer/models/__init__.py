"""Embedding and reranking models: fetch, build, load once, run."""

from collections.abc import Callable

# Told the stage, and how much of how much is done.
Progress = Callable[[str, int, int], None]


class ModelUnavailable(Exception):
    """A model cannot be used just now. The message says why, in one line."""
