"""A model server on loopback that keeps what agent hosts send it.

It streams in the wire formats of Anthropic's messages, OpenAI's responses and chat completions,
and Gemini, and answers with `reply`, or with the tool calls that `call_tool` has queued.
"""

import json
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any, Self

Json = dict[str, Any]
_NUMBERS = count(1)


@dataclass(frozen=True)
class Tool:
    name: str
    #: Codex groups a server's tools under one.
    namespace: str = ""

    @property
    def full_name(self) -> str:
        return f"{self.namespace}__{self.name}" if self.namespace else self.name

    def is_ours(self, name: str) -> bool:
        return "memorykit" in self.full_name and re.split("[-_]", self.name)[-1] == name


@dataclass(frozen=True)
class Request:
    path: str
    body: Json

    @property
    def text(self) -> str:
        """All that was sent, to look for words in."""
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def tools(self) -> list[Tool]:
        return list(_tools(self.body.get("tools", [])))


@dataclass(frozen=True)
class Call:
    tool: Tool
    arguments: Json


class MockModel:
    def __init__(self, reply: str = "Noted.") -> None:
        self.reply = reply
        self.requests: list[Request] = []
        self._pending: list[tuple[str, Json]] = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def call_tool(self, name: str, /, **arguments: object) -> None:
        """Queue a call of memorykit's tool `name`, or the host's, for a request that offers it."""
        self._pending.append((name, arguments))

    def answer(self, request: Request) -> str | Call:
        self.requests.append(request)
        if self._pending:
            name, arguments = self._pending[0]
            for tool in request.tools:
                if tool.is_ours(name) or tool.name == name:
                    del self._pending[0]
                    return Call(tool, arguments)
        return self.reply


def _tools(listed: list[Json], namespace: str = "") -> Iterator[Tool]:
    for tool in listed:
        if inner := tool.get("tools") or tool.get("functionDeclarations"):
            yield from _tools(inner, tool.get("name", ""))
        elif name := tool.get("function", tool).get("name"):
            yield Tool(name, namespace)


def _anthropic(answer: str | Call, number: int) -> Iterator[Json]:
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock"}
    block: Json
    if isinstance(answer, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": answer.tool.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}
    reason = "tool_use" if isinstance(answer, Call) else "end_turn"
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(answer: str | Call, number: int) -> Iterator[Json]:
    item: Json
    if isinstance(answer, Call):
        item = {
            "type": "function_call",
            "call_id": f"call_{number}",
            "namespace": answer.tool.namespace or None,
            "name": answer.tool.name,
            "arguments": json.dumps(answer.arguments),
        }
    else:
        content = [{"type": "output_text", "text": answer}]
        item = {"type": "message", "role": "assistant", "content": content}
    yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}}


def _chat(answer: str | Call, number: int) -> Iterator[Json]:
    delta: Json = {"role": "assistant", "content": answer}
    if isinstance(answer, Call):
        function = {"name": answer.tool.name, "arguments": json.dumps(answer.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    reason = "tool_calls" if isinstance(answer, Call) else "stop"
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "model": "mock"}
    yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def _gemini(answer: str | Call, _: int) -> Iterator[Json]:
    part: Json = {"text": answer}
    if isinstance(answer, Call):
        part = {"functionCall": {"name": answer.tool.name, "args": answer.arguments}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


#: By the end of the request's path.
_FORMATS = {
    "/messages": _anthropic,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":streamGenerateContent": _gemini,
}


def _handler(model: MockModel) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = self.path.partition("?")[0]
            stream = next((_FORMATS[end] for end in _FORMATS if path.endswith(end)), None)
            if stream is None:
                self.send_error(404)
                return
            answer = model.answer(Request(path, json.loads(body)))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in stream(answer, next(_NUMBERS)):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if stream is _chat:
                self.wfile.write(b"data: [DONE]\n\n")

        def log_message(self, format: str, *args: Any) -> None:
            pass

    return Handler
