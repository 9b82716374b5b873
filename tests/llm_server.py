"""A scripted OpenAI-compatible server."""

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
