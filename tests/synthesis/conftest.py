"""A scripted OpenAI-compatible server, and transcripts in the hosts' formats."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memorykit.home import folders


class Server(ThreadingHTTPServer):
    """Gives its replies in turn, and the last one from then on."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.replies = [], []

    def reply(self, body="", status=200, headers=None, drip=0):
        self.replies.append((status, body.encode(), headers or {}, drip))

    def answer(self, content, tokens=500):
        text = content if isinstance(content, str) else json.dumps(content)
        choices = [{"message": {"role": "assistant", "content": text}}]
        self.reply(json.dumps({"choices": choices, "usage": {"total_tokens": tokens}}))

    def configure(self, **settings):
        lines = (f"{key} = {json.dumps(value)}" for key, value in settings.items())
        section = "\n".join(["[llm]", f'endpoint = "{self.url}"', *lines])
        folders.config_file().write_text(f"[index]\nvectors = false\n{section}\n")

    @property
    def sent(self):
        return json.dumps([body for _, body in self.requests], ensure_ascii=False)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((dict(self.headers), body))
        turn = min(len(server.requests), len(server.replies)) - 1
        status, data, headers, drip = server.replies[turn]
        self.send_response(status if self.path == "/v1/chat/completions" else 404)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for _ in range(drip):
                self.wfile.write(b" ")
                time.sleep(0.05)
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def llm(home):
    """Ask for it before `vault`, which reads the config as it opens."""
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.configure()
        yield server
        server.shutdown()


class Transcript:
    def __init__(self, path, folder):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.folder = path, str(folder)

    def raw(self, text):
        with self.path.open("ab") as file:
            file.write(text.encode())

    def line(self, **fields):
        stamped = {"timestamp": "2026-03-04T23:00:00Z", **fields}
        self.raw(json.dumps(stamped, ensure_ascii=False, separators=(",", ":")) + "\n")


class ClaudeTranscript(Transcript):
    def say(self, content, role="user", **more):
        about = {"cwd": self.folder, "sessionId": "s1", **more}
        self.line(type=role, message={"role": role, "content": content}, **about)


class CodexTranscript(Transcript):
    def begin(self, **more):
        self.line(type="session_meta", payload={"id": "c1", "cwd": self.folder, **more})

    def say(self, text, role="user", kind="user.text", **more):
        part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
        payload = {"type": "message", "role": role, "content": [part]}
        if kind:
            payload["internal_chat_message_metadata_passthrough"] = {"content_item_kinds": [kind]}
        self.line(type="response_item", payload=payload, **more)


@pytest.fixture
def claude(home, root):
    return ClaudeTranscript(home / ".claude/projects/slug/s1.jsonl", root)


@pytest.fixture
def codex(home, root):
    return CodexTranscript(home / ".codex/sessions/2026/03/04/rollout-c1.jsonl", root)
