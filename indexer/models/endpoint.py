"""Embeddings from an OpenAI-compatible server, such as Ollama or llama.cpp."""

import time
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

import httpx2
import numpy as np

from indexer.arrays import Floats, unit_rows
from indexer.models import ModelUnavailable, RateLimited
from indexer.models.servers import client_for, complaint_in, retry_after

_LARGEST_BATCH = 32
_QUERY_TIMEOUT = httpx2.Timeout(10, connect=2)
_BATCH_TIMEOUT = httpx2.Timeout(120, connect=2)
# Too many texts, too long a text, or one that a filter rejects: each server has its own status.
_REFUSALS = (400, 413, 422, 500)
_SHORT_ENOUGH = 200
_MOST_PAUSES = 5
_LONGEST_PAUSE_SECONDS = 120


class _Refused(ModelUnavailable):
    """The server will not take this request, but may take a smaller one."""


class EndpointEmbedder:
    def __init__(
        self, base_url: str, model: str, key: str | None, mask: Callable[[str], str]
    ) -> None:
        self._url = base_url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._model, self._key, self._mask = model, (key or "").strip(), mask
        # The HTTP library would quote such a key in its error.
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelUnavailable(f"the key for {self._url} holds a character that no key has")
        address = urlsplit(base_url)
        try:
            self._client = client_for(address.scheme, address.hostname, self._key)
        except httpx2.ConnectError as error:
            raise ModelUnavailable(str(error)) from error
        self._batch_size = _LARGEST_BATCH
        self._refused_texts = 0
        self._paused_until = 0.0

    def embed(self, texts: Sequence[str], *, queries: bool = False, wait: float = 0) -> Floats:
        # Servers refuse an empty text.
        masked = [text if text.strip() else "." for text in map(self._mask, texts)]
        rows = self._embed_in_batches(masked, queries, time.monotonic() + wait)
        if len({len(row) for row in rows}) > 1:
            raise ModelUnavailable(f"{self._url} answered with embeddings of different widths")
        return unit_rows(np.stack(rows))

    def warm(self) -> None:
        """Nothing to do: the server loads its model when first asked."""

    def _embed_in_batches(self, texts: list[str], queries: bool, deadline: float) -> list[Floats]:
        rows: list[Floats] = []
        while batch := texts[len(rows) : len(rows) + self._batch_size]:
            try:
                rows += list(self._request(batch, queries, deadline))
            except _Refused as refusal:
                if len(batch) > 1:
                    rows += self._embed_halves(batch, queries, deadline)
                else:
                    rows.append(self._embed_refused(batch[0], refusal, queries, deadline))
        return rows

    def _embed_halves(self, batch: list[str], queries: bool, deadline: float) -> list[Floats]:
        """Embed a refused batch. If none of its texts is to blame, its size was: remember that."""
        refused_before, half = self._refused_texts, (len(batch) + 1) // 2
        rows = self._embed_in_batches(batch[:half], queries, deadline)
        rows += self._embed_in_batches(batch[half:], queries, deadline)
        if self._refused_texts == refused_before:
            self._batch_size = min(self._batch_size, half)
        return rows

    def _embed_refused(
        self, text: str, refusal: _Refused, queries: bool, deadline: float
    ) -> Floats:
        """The vector of the start of a refused text, or zeros if the server refuses that too."""
        self._refused_texts += 1
        if len(text) > _SHORT_ENOUGH:
            return self._embed_in_batches([text[: len(text) // 2]], queries, deadline)[0]
        if queries:
            raise refusal
        # This raises if the server refuses everything, as it does with a wrong model name.
        return np.zeros(self._request(["hello"], queries, deadline).shape[1], np.float32)

    def _request(self, texts: list[str], queries: bool, deadline: float) -> Floats:
        for pauses in range(_MOST_PAUSES + 1):
            self._sit_out_pause(deadline)
            response = self._post(texts, _QUERY_TIMEOUT if queries else _BATCH_TIMEOUT)
            if response.is_success:
                return self._read_vectors(response, len(texts))
            pause = retry_after(response)
            if response.status_code != 429 and not (response.status_code == 503 and pause):
                break
            if (pause or 0) > _LONGEST_PAUSE_SECONDS:
                break
            self._paused_until = time.monotonic() + (pause or 2**pauses)
        complaint = complaint_in(response.text, self._key, self._mask)
        failure = _Refused if response.status_code in _REFUSALS else ModelUnavailable
        raise failure(f"{self._url} answered HTTP {response.status_code}: {complaint}")

    def _sit_out_pause(self, deadline: float) -> None:
        if (left := self._paused_until - time.monotonic()) > 0:
            if self._paused_until > deadline:
                raise RateLimited(f"{self._url} is at its rate limit for {left:.0f} s more")
            time.sleep(left)

    def _post(self, texts: list[str], timeout: httpx2.Timeout) -> httpx2.Response:
        try:
            body = {"model": self._model, "input": texts}
            return self._client.post(self._url, json=body, timeout=timeout)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise ModelUnavailable(f"{self._url} did not answer ({error})") from error

    def _read_vectors(self, response: httpx2.Response, count: int) -> Floats:
        unusable = ModelUnavailable(f"{self._url} did not answer with one embedding for each text")
        try:
            items = sorted(response.json()["data"], key=lambda item: item.get("index", 0))
            vectors = np.array([item["embedding"] for item in items], np.float32)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise unusable from error
        if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all():
            raise unusable
        return vectors
