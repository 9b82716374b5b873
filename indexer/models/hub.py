"""Files of a model on the Hugging Face hub, failing at once when it cannot be reached."""

import io
import logging
import time
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import tqdm

from indexer.models import ModelUnavailable, Progress

_ABSENT = (403, 404)
_PROBE_SECONDS = 4.0
_SILENCE_REMEMBERED_SECONDS = 300


class HubModel:
    def __init__(self, name: str, silence_marker: Path, progress: Progress | None) -> None:
        self._name = name
        self._silence_marker = silence_marker
        self._progress = progress
        self._reached = False
        # Its advice to log in is noise to someone who fetches one public model once.
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    def find(self, file: str, *, needed: bool = True) -> Path | None:
        """The file, downloaded if need be, or None when the model has no such file."""
        cached = hub.try_to_load_from_cache(self._name, file)
        if cached is not None:
            return Path(cached) if isinstance(cached, str) else None
        try:
            self._reach()
        except ModelUnavailable:
            # The weights are fetched last, so a cache that has them has all that there is.
            if not needed and hub.try_to_load_from_cache(self._name, "model.safetensors"):
                return None
            raise
        try:
            return Path(hub.hf_hub_download(self._name, file, tqdm_class=self._bar(file)))
        except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError) as error:
            # The hub says plainly that a file is missing; a mirror's answer comes wrapped.
            answer = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__
            if isinstance(answer, errors.HfHubHTTPError) and answer.response.status_code in _ABSENT:
                return None
            raise

    def _reach(self) -> None:
        """One short request first: a download would retry, and wait as long as the user lets it."""
        if self._reached:
            return
        if hub.constants.HF_HUB_OFFLINE:
            raise ModelUnavailable(f"{self._name} is not downloaded, and HF_HUB_OFFLINE is set")
        unreachable = f"{self._name} is not downloaded, and {hub.constants.ENDPOINT} is unreachable"
        if self._recently_silent():
            raise ModelUnavailable(unreachable)
        started = time.monotonic()
        try:
            url = hub.hf_hub_url(self._name, "config.json")
            hub.get_hf_file_metadata(url, timeout=_PROBE_SECONDS)
        except errors.HfHubHTTPError as error:
            raise ModelUnavailable(
                f"the hub will not give {self._name} (HTTP {error.response.status_code}); "
                "check the name, or name a folder"
            ) from error
        except Exception as error:  # Whichever HTTP library this version of the hub uses.
            if time.monotonic() - started > _PROBE_SECONDS / 2:
                # A network that swallows requests must not slow every later command too.
                self._silence_marker.write_text(hub.constants.ENDPOINT, encoding="utf-8")
            raise ModelUnavailable(unreachable) from error
        self._reached = True

    def _recently_silent(self) -> bool:
        marker = self._silence_marker
        return (
            marker.exists()
            and time.time() - marker.stat().st_mtime < _SILENCE_REMEMBERED_SECONDS
            and marker.read_text(encoding="utf-8") == hub.constants.ENDPOINT
        )

    def _bar(self, file: str) -> Any:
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
