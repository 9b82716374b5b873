"""Download a model's files from the Hugging Face hub, failing at once when it cannot be reached."""

import io
import logging
import ssl
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2
import huggingface_hub as hub
from huggingface_hub import constants, errors
from huggingface_hub.utils.tqdm import tqdm

from indexer.models import ModelUnavailable, Progress, known

_ABSENT = (403, 404)
_PROBE_SECONDS = 4.0
_TIMEOUT_REMEMBERED_SECONDS = 300


class HubModel:
    def __init__(
        self, name: str, copy_folder: Path, timeout_marker: Path, progress: Progress | None
    ) -> None:
        """`copy_folder` is where the user can put the files by hand, should downloading fail."""
        self._name = name
        self._revision = known.revision_of(name)
        self._copy_folder = copy_folder
        self._timeout_marker = timeout_marker
        self._progress = progress
        self._reached = False
        # Its advice to log in is noise to someone who fetches one public model once.
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    def find(self, file: str, *, needed: bool = True) -> Path | None:
        """The file, downloaded if need be, or None when the model has no such file."""
        cached = self._cached(file)
        if cached is not None:
            return Path(cached) if isinstance(cached, str) else None
        try:
            self._probe()
        except ModelUnavailable:
            # The weights are fetched last, so a cache that has them has all that there is.
            if not needed and self._cached("model.safetensors"):
                return None
            raise
        try:
            return self._download(file)
        except (httpx2.HTTPError, OSError) as error:
            if _status(error) in _ABSENT:
                return None
            raise self._failure(_cause(error)) from error

    def _cached(self, file: str) -> object:
        return hub.try_to_load_from_cache(self._name, file, revision=self._revision)

    def _download(self, file: str) -> Path:
        # Xet, the hub's own transfer protocol, goes to its servers directly: past a mirror, and
        # with a client that reads the proxy settings in its own way.
        xet_was_off, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
        try:
            bar = self._progress_bar(file)
            path = hub.hf_hub_download(self._name, file, revision=self._revision, tqdm_class=bar)
        finally:
            constants.HF_HUB_DISABLE_XET = xet_was_off
        return Path(path)

    def _probe(self) -> None:
        """One short request first: a download would retry, and wait as long as the user lets it."""
        if self._reached:
            return
        if constants.HF_HUB_OFFLINE:
            raise self._failure("HF_HUB_OFFLINE is set")
        if self._timed_out_recently():
            raise self._failure(f"{_route()} did not answer in the last few minutes")
        try:
            url = hub.hf_hub_url(self._name, "config.json", revision=self._revision)
            hub.get_hf_file_metadata(url, timeout=_PROBE_SECONDS)
        except Exception as error:  # A bad proxy address raises ValueError, a SOCKS reply its own.
            if isinstance(error, httpx2.TimeoutException):
                # A network that swallows requests must not slow every later command too.
                self._timeout_marker.write_text(_route(), encoding="utf-8")
            raise self._failure(_cause(error)) from error
        self._reached = True

    def _timed_out_recently(self) -> bool:
        marker = self._timeout_marker
        return (
            marker.exists()
            and time.time() - marker.stat().st_mtime < _TIMEOUT_REMEMBERED_SECONDS
            and marker.read_text(encoding="utf-8") == _route()
        )

    def _failure(self, cause: str) -> ModelUnavailable:
        return ModelUnavailable(
            f"{self._name} is not downloaded: {cause}. Set HTTPS_PROXY to a proxy or HF_ENDPOINT "
            "to a mirror and run `memorykit index`, or copy the model's config.json, "
            f"tokenizer.json and model.safetensors into {self._copy_folder}"
        )

    def _progress_bar(self, file: str) -> Any:
        progress = self._progress if file.endswith((".safetensors", ".onnx", "_data")) else None

        class Reporting(tqdm):
            def __init__(self, **options: Any) -> None:
                total, initial = options.get("total"), options.get("initial", 0)
                super().__init__(total=total, initial=initial, file=io.StringIO())  # type: ignore[no-untyped-call]

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                if progress:
                    progress("download", int(self.n), int(self.total or 0))

        return Reporting


def _causes(error: BaseException | None) -> list[BaseException]:
    return [error, *_causes(error.__cause__ or error.__context__)] if error else []


def _status(error: Exception) -> int | None:
    """The HTTP status behind an error. A mirror's comes wrapped in a second error."""
    answers = (cause for cause in _causes(error) if isinstance(cause, errors.HfHubHTTPError))
    return next((answer.response.status_code for answer in answers), None)


def _cause(error: Exception) -> str:
    """What went wrong, in words that never quote a proxy's password."""
    if status := _status(error):
        advice = " (is the model's name right?)" if status in (401, *_ABSENT) else ""
        return f"{_route()} answered HTTP {status}{advice}"
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"the certificate of {_route()} is not trusted (SSL_CERT_FILE names others)"
        if isinstance(cause, httpx2.TimeoutException):
            return f"{_route()} did not answer in time"
    if isinstance(error, ValueError | httpx2.InvalidURL) and "proxy" in str(error).lower():
        return "a proxy's address must start with http://, https://, socks5:// or socks5h://"
    reason = " ".join(str(error).split())[:120].rstrip(".")
    return f"fetching it from {_route()} failed ({reason or type(error).__name__})"


def _route() -> str:
    """The hub's address and, if one is used, the proxy's."""
    endpoint, proxies = urlsplit(constants.ENDPOINT), getproxies()
    address = f"{endpoint.scheme}://{endpoint.netloc.rpartition('@')[2]}"
    proxy = proxies.get(endpoint.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(endpoint.hostname or ""):
        return address
    return f"{address} through the proxy {proxy.rpartition('@')[2]}"
