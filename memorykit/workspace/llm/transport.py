"""One chat completion over HTTP, within a deadline. Imported only when an LLM is called."""

import json
import math
import time
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx2

from indexer.models.servers import client_for, complaint_in
from memorykit.config.schema import LlmConfig
from memorykit.text.secrets import mask
from memorykit.workspace.llm.budget import LlmUnavailable, Reservation

#: The server did no work, so trying again costs no tokens.
_BUSY = (429, 500, 502, 503, 529)
_MOST_BYTES = 2_000_000
_CONNECT_SECONDS = 5.0
_FIRST_PAUSE_SECONDS = 0.5


class _Reply(NamedTuple):
    status: int
    text: str
    retry_after: float | None


class Call:
    """Settles its reservation. Where the server's work is unknown, all of it stays charged."""

    def __init__(self, config: LlmConfig, key: str, reservation: Reservation) -> None:
        self._config, self._key, self._reservation = config, key, reservation
        self._deadline = time.monotonic() + config.timeout
        self._reached = False

    def complete(self, body: dict[str, Any]) -> str:
        """The body of the server's successful reply."""
        reply = self._post_patiently(body)
        if reply.status in (400, 422):
            reply = self._post_patiently(_plainer(body, reply.text))
        if reply.status == 200:
            return reply.text
        if reply.status < 500 or reply.status in _BUSY:
            self._reservation.settle(0)
        if reply.retry_after:
            self._reservation.hold_off(reply.retry_after)
        said = complaint_in(reply.text, self._key, mask)
        raise LlmUnavailable(f"the server answered HTTP {reply.status} {said}".rstrip())

    def _post_patiently(self, body: dict[str, Any]) -> _Reply:
        for attempt in range(self._config.retries):
            reply = self._post(body)
            pause = reply.retry_after or _FIRST_PAUSE_SECONDS * 2**attempt
            if reply.status not in _BUSY or time.monotonic() + pause >= self._deadline:
                return reply
            time.sleep(pause)
        return self._post(body)

    def _post(self, body: dict[str, Any]) -> _Reply:
        try:
            reply = self._exchange(body)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL) as error:
            if not self._reached:
                self._reservation.cancel()
            where = mask(self._config.endpoint)
            raise LlmUnavailable(f"{where} cannot be reached ({mask(str(error))})") from error
        except (httpx2.TimeoutException, TimeoutError) as error:
            limit = f"llm.timeout is {self._config.timeout:g} s"
            raise LlmUnavailable(f"the call timed out ({limit})") from error
        except httpx2.HTTPError as error:
            raise LlmUnavailable(f"the connection failed ({type(error).__name__})") from error
        self._reached = True
        return reply

    def _exchange(self, body: dict[str, Any]) -> _Reply:
        base = httpx2.URL(self._config.endpoint)
        path = base.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        left = max(self._deadline - time.monotonic(), 0.01)
        with (
            client_for(base.host, self._key) as client,
            client.stream(
                "POST",
                base.copy_with(path=path),
                content=json.dumps(body).encode(),
                headers={"Content-Type": "application/json"},
                timeout=httpx2.Timeout(left, connect=min(left, _CONNECT_SECONDS)),
            ) as response,
        ):
            received = bytearray()
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() > self._deadline:  # httpx2 times each read, not the whole
                    raise TimeoutError
                if len(received) > _MOST_BYTES:
                    raise LlmUnavailable("its answer is far too long")
            pause = _seconds(response.headers.get("Retry-After", ""))
            return _Reply(response.status_code, received.decode("utf-8", "replace"), pause)


def _plainer(body: dict[str, Any], complaint: str) -> dict[str, Any]:
    """Servers differ in the options that they take. The prompt alone also asks for JSON."""
    limit = "max_completion_tokens" if "max_completion_tokens" in complaint else "max_tokens"
    return {"model": body["model"], "messages": body["messages"], limit: body["max_tokens"]}


def _seconds(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return seconds if math.isfinite(seconds) and seconds > 0 else None
