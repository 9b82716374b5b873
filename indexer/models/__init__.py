"""Embedding and reranking models: download, build, load once, run."""

from collections.abc import Callable

#: Called with the name of a stage, how much of it is done, and its total.
Progress = Callable[[str, int, int], None]

#: No model is given more of a text than this.
MAX_TOKENS = 512

#: The environment variables that decide how a model is downloaded, and where it is kept.
DOWNLOAD_VARIABLES = (
    *("HF_ENDPOINT", "HF_HOME", "HF_HUB_OFFLINE", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("https_proxy", "http_proxy", "all_proxy", "no_proxy"),
)


class ModelUnavailable(Exception):
    """A model cannot be used just now. The message says why, in one line."""


class RateLimited(ModelUnavailable):
    """A server asks for a longer pause than the caller can wait. Asking later will work."""
