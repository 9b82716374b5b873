"""One chat completion over HTTP, within a deadline. Imported only when an LLM is called."""

import json
import os
import re
import time
from typing import Any, NamedTuple

import httpx2

from indexer.models.servers import client_for, complaint_in, retry_after
from memorykit.config.schema import LlmConfig
from memorykit.text.secrets import mask
from memorykit.workspace.llm.budget import BAD_JSON, LlmUnavailable, Reservation

#: The server did no work, so trying again costs no tokens.
_BUSY = (429, 500, 502, 503, 529)
_MOST_BYTES = 2_000_000
_CONNECT_SECONDS = 5.0
_FIRST_PAUSE_SECONDS = 0.5
#: The most that every common server allows, and what fits beside a request in a small context.
_MOST_ANSWER_TOKENS, _SHORT_ANSWER_TOKENS = 8000, 1000
#: As Ollama and OpenAI, DeepSeek, and llama.cpp and vLLM take it.
_NO_THINKING = {
    "reasoning_effort": "none",
    "thinking": {"type": "disabled"},
    "chat_template_kwargs": {"enable_thinking": False},
}
_RAN_OUT = (
    "its model ran out of tokens before the answer was complete. It is now asked not to think "
    "first; if this happens again, raise llm.tokens_per_call or choose another model"
)


class _Reply(NamedTuple):
    status: int
    text: str
    retry_after: float | None


class ServerCall:
    """One question to a chat server. Settles its reservation with the tokens that are reported.

    Where the server's work is unknown, the whole reservation stays charged.
    """

    def __init__(self, config: LlmConfig, reservation: Reservation) -> None:
        self._config, self._reservation = config, reservation
        self._key = self._read_key()
        self._deadline = time.monotonic() + config.timeout
        self._reached = False

    def complete(self, messages: list[dict[str, str]], schema: dict[str, Any], room: int) -> str:
        """The text of the model's answer, which may take `room` tokens with its thinking."""
        json_schema = {"name": "answer", "strict": True, "schema": schema}
        body: dict[str, Any] = {
            "model": self._config.model or "default",
            "messages": messages,
            "max_tokens": min(room, _MOST_ANSWER_TOKENS),
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": json_schema},
        }
        if self._reservation.model_overthinks:
            body |= _NO_THINKING
        reply = self._post_with_retries(body)
        while reply.status in (400, 422) and (plainer := _plainer(body, reply.text)):
            body = plainer
            reply = self._post_with_retries(body)
        if reply.status == 200:
            return self._content(reply.text)
        if reply.status < 500 or reply.status in _BUSY:
            self._reservation.settle(0)
        if reply.retry_after:
            self._reservation.hold_off(reply.retry_after)
        complaint = complaint_in(reply.text, self._key, mask)
        raise LlmUnavailable(f"the server answered HTTP {reply.status} {complaint}".rstrip())

    def _read_key(self) -> str:
        variable = self._config.key_env
        key = os.environ.get(variable, "").strip() if variable else ""
        if variable and not (key and key.isascii() and key.isprintable()):
            self._reservation.cancel()
            # The name is left out: people paste the key itself into this setting.
            raise LlmUnavailable(
                "the environment variable that llm.key_env names holds no key here. Codex passes "
                "it to memorykit only if its env_vars lists it, and Gemini only if the server's "
                "env does. Or set llm.host, which needs no key"
            )
        return key

    def _content(self, reply: str) -> str:
        try:
            completion = json.loads(reply)
            tokens = (completion.get("usage") or {}).get("total_tokens")
            if isinstance(tokens, int) and tokens > 0:
                self._reservation.settle(tokens)
            choice = completion["choices"][0]
            if choice.get("finish_reason") == "length":
                self._reservation.note_overthinking()
                raise LlmUnavailable(_RAN_OUT)
            content = choice["message"]["content"]
            # Some servers give parts, and the thoughts as one of them.
            return (
                content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise LlmUnavailable(BAD_JSON) from error

    def _post_with_retries(self, body: dict[str, Any]) -> _Reply:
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
            client_for(base.scheme, base.host, self._key) as client,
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
            pause = retry_after(response)
            return _Reply(response.status_code, received.decode("utf-8", "replace"), pause)


def _plainer(body: dict[str, Any], complaint: str) -> dict[str, Any] | None:
    """A request without what the server has refused. None if nothing is left to take out.

    Servers differ in the options that they take, and the prompt alone also asks for JSON.
    """
    named = [option for option in _NO_THINKING if option in body and option in complaint]
    if named:
        return {key: value for key, value in body.items() if key not in named}
    has_schema = "json_schema" in body.get("response_format", ())
    if has_schema and re.search("response_format|json_schema|json_object", complaint):
        return body | {"response_format": {"type": "json_object"}}
    limit = "max_completion_tokens" if "max_completion_tokens" in complaint else "max_tokens"
    limit = limit if "max_tokens" in body else "max_completion_tokens"
    tokens = body.get("max_tokens") or body["max_completion_tokens"]
    if re.search("context|too large|at most|less than", complaint):
        tokens = min(tokens, _SHORT_ANSWER_TOKENS)
    plain = {"model": body["model"], "messages": body["messages"], limit: tokens}
    return plain if plain != body else None
