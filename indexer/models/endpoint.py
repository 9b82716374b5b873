"""Embeddings from an OpenAI-compatible server, such as Ollama or llama.cpp."""

from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

import httpx
import numpy as np

from indexer.arrays import Floats, unit_rows
from indexer.models import ModelUnavailable
from indexer.models.servers import client_for, complaint_in

_BATCH = 32
_QUERY_TIMEOUT = httpx.Timeout(10, connect=2)
_BATCH_TIMEOUT = httpx.Timeout(120, connect=2)
# Servers refuse a text longer than their context, each with its own status and words.
_MAYBE_TOO_LONG = (400, 413, 500)
_SHORT_ENOUGH = 200


class EndpointEmbedder:
    def __init__(
        self, base_url: str, model: str, key: str | None, mask: Callable[[str], str]
    ) -> None:
        self._url = base_url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._model, self._key, self._mask = model, (key or "").strip(), mask
        # httpx would quote such a key in its complaint.
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelUnavailable(f"the key for {self._url} holds a character that no key has")
        try:
            self._client = client_for(urlsplit(base_url).hostname, self._key)
        except httpx.ConnectError as error:
            raise ModelUnavailable(str(error)) from error

    def embed(self, texts: Sequence[str], *, queries: bool = False) -> Floats:
        timeout = _QUERY_TIMEOUT if queries else _BATCH_TIMEOUT
        # Servers refuse an empty text, and that one would hold up all that wait behind it.
        texts = [self._mask(text) if text.strip() else "." for text in texts]
        batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
        return unit_rows(np.vstack([self._request(batch, timeout) for batch in batches]))

    def warm(self) -> None:
        """The server loads its model when first asked."""

    def _request(self, texts: Sequence[str], timeout: httpx.Timeout) -> Floats:
        try:
            body = {"model": self._model, "input": list(texts)}
            response = self._client.post(self._url, json=body, timeout=timeout)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ModelUnavailable(f"{self._url} did not answer ({error})") from error
        if response.status_code in _MAYBE_TOO_LONG:
            if len(texts) > 1:
                return np.vstack([self._request([text], timeout) for text in texts])
            if len(texts[0]) > _SHORT_ENOUGH:
                return self._request([texts[0][: len(texts[0]) // 2]], timeout)
        if not response.is_success:
            said = complaint_in(response.text, self._key, self._mask)
            raise ModelUnavailable(f"{self._url} answered HTTP {response.status_code}: {said}")
        return self._vectors(response, len(texts))

    def _vectors(self, response: httpx.Response, count: int) -> Floats:
        unusable = ModelUnavailable(f"{self._url} did not answer with one embedding for each text")
        try:
            items = sorted(response.json()["data"], key=lambda item: item.get("index", 0))
            vectors = np.array([item["embedding"] for item in items], np.float32)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise unusable from error
        if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all():
            raise unusable
        return vectors
