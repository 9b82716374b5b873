import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from memorykit.home import folders


@pytest.fixture
def index(workspace):
    return workspace.index


@pytest.fixture
def configure(workspace):
    """configure(toml): replace the user's config, and have the open workspace read it."""

    def replace(toml):
        folders.config_file().write_text(toml, encoding="utf-8")
        workspace.refresh_config()

    return replace


@pytest.fixture(params=["fts5", "whoosh"])
def engine(request, configure):
    configure(f'[index]\nvectors = false\nengine = "{request.param}"')
    return request.param


@pytest.fixture
def real_model(configure):
    configure("")


@pytest.fixture
def texts(index):
    return lambda query, **options: [hit.text for hit in index.search(query, **options).hits]


class EmbeddingServer(ThreadingHTTPServer):
    """Speaks OpenAI's /v1/embeddings. A text's vector is a hash of its words and the model."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.seen, self.keys = [], set()
        self.width, self.longest, self.reply = 64, 10_000, None
        #: Answers for the next requests, where None is the usual one. `reply` answers them all.
        self.replies = []
        self.most_texts, self.requests = 2048, 0

    def vector(self, model, text):
        words = text.lower().split()
        seeds = (zlib.crc32(f"{model} {word}".encode()) for word in words)
        return sum(np.random.default_rng(seed).normal(size=self.width) for seed in seeds).tolist()

    def answer(self, request):
        self.requests += 1
        if reply := self.replies.pop(0) if self.replies else self.reply:
            return reply
        if len(request["input"]) > self.most_texts:
            return 400, json.dumps({"error": {"message": "batch size is invalid"}})
        if any("forbidden" in text for text in request["input"]):
            return 400, json.dumps({"error": {"message": "inappropriate content"}})
        if max(map(len, request["input"])) > self.longest:
            return 500, json.dumps({"error": {"message": "input is too large to process"}})
        if not all(text.strip() for text in request["input"]):
            return 400, json.dumps({"error": {"message": "input cannot be an empty string"}})
        self.seen += request["input"]
        data = [
            {"object": "embedding", "index": n, "embedding": self.vector(request["model"], text)}
            for n, text in enumerate(request["input"])
        ]
        # The order is not promised, only each item's index.
        return 200, json.dumps({"object": "list", "data": data[::-1]})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys.add(self.headers["Authorization"])
        is_known = self.path == "/v1/embeddings"
        status, body, *headers = self.server.answer(request) if is_known else (404, "")
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(configure):
    """An embedding server that the config names."""
    with EmbeddingServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        server.config = f'[index]\nendpoint = "{server.url}"\n'
        configure(server.config + 'model = "first"')
        yield server
        server.shutdown()
