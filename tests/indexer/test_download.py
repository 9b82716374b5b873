"""The first download: from a mirror, through a proxy, by hand, and what a failure says."""

import hashlib
import select
import shutil
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import huggingface_hub.constants
import pytest

from indexer.models import DOWNLOAD_VARIABLES, ModelUnavailable, choice, files, known
from indexer.models.choice import ModelChoice
from tests.indexer.tiny_model import write_tiny_model

MODEL = known.GRANITE_R2


class Hub(BaseHTTPRequestHandler):
    """Serves the pinned revision alone, and offers Xet as the real hub does."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        name = urlsplit(self.path).path.removeprefix(f"/{MODEL.name}/resolve/{MODEL.revision}/")
        file = self.server.folder / name.lstrip("/")
        data = file.read_bytes() if file.is_file() else b""
        self.send_response(self.server.status or (200 if data else 404))
        self.send_header("Content-Length", str(len(data)))
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("X-Repo-Commit", MODEL.revision)
        self.send_header("X-Xet-Hash", "a" * 64)
        self.send_header("X-Xet-Refresh-Route", f"{self.server.url}/xet-token")
        self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


class Socks(StreamRequestHandler):
    """A SOCKS5 proxy that leads to the test's hub, whatever is asked for."""

    def handle(self):
        for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)):
            self.request.recv(1024)
            self.request.sendall(reply)
        self.server.asked.append("connect")
        with socket.create_connection(self.server.hub.server_address) as hub:
            other = {hub: self.request, self.request: hub}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@contextmanager
def serving(server):
    with server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A mirror, as if HF_ENDPOINT had named it, with an empty cache and no proxy."""
    for name in DOWNLOAD_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Hub)) as server:
        server.folder, server.status = write_tiny_model(tmp_path / "published"), None
        constants = {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_XET": False,
        }
        for name, value in constants.items():
            monkeypatch.setattr(huggingface_hub.constants, name, value)
        huggingface_hub.close_session()
        yield server
        huggingface_hub.close_session()


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@pytest.fixture
def models(tmp_path):
    return tmp_path / "models"


def test_a_mirror_gives_the_pinned_revision_without_xet(hub, models):
    assert ModelChoice(MODEL.name, models).embedder().embed(["tea"]).shape == (1, 32)
    assert not [path for path in hub.asked if "xet" in path]


def test_a_download_goes_through_an_http_proxy(hub, models, monkeypatch):
    monkeypatch.setenv("http_proxy", hub.url)
    files.prepare(MODEL.name, models)
    assert all(path.startswith("http://") for path in hub.asked)  # as only a proxy is asked


def test_a_download_goes_through_a_socks_proxy(hub, models, monkeypatch):
    with serving(ThreadingTCPServer(("127.0.0.1", 0), Socks)) as proxy:
        proxy.hub = hub
        monkeypatch.setenv("all_proxy", proxy.url.replace("http", "socks5"))
        files.prepare(MODEL.name, models)
    assert len(proxy.asked) == len(hub.asked) > 0


@pytest.mark.parametrize(
    ("scheme", "cause"),
    [("http", "through the proxy 127.0.0.1:.* failed"), ("socks", "must start with http://")],
)
def test_a_bad_proxy_is_named_without_its_password(
    scheme, cause, hub, closed_port, models, monkeypatch
):
    monkeypatch.setenv("all_proxy", f"{scheme}://me:sesame@127.0.0.1:{closed_port}")
    with pytest.raises(ModelUnavailable, match=cause) as failure:
        files.prepare(MODEL.name, models)
    assert "sesame" not in str(failure.value)


def test_a_failure_names_the_ways_out_and_a_copy_by_hand_then_works(hub, models):
    hub.status = 451
    with pytest.raises(ModelUnavailable, match=r"HTTP 451.*HTTPS_PROXY.*HF_ENDPOINT") as failure:
        files.prepare(MODEL.name, models)
    copy = models / str(failure.value).rpartition(" into ")[2]
    shutil.copytree(hub.folder, copy, ignore=shutil.ignore_patterns("1_Pooling", "model.*"))
    with pytest.raises(ModelUnavailable, match=r"has no model\.safetensors"):
        files.prepare(MODEL.name, models)
    shutil.copy(hub.folder / "model.safetensors", copy)
    assert files.describe(files.prepare(MODEL.name, models)).pooling == "first"


def test_without_onnxruntime_nothing_is_downloaded_and_the_reason_is_given(
    hub, models, monkeypatch
):
    monkeypatch.setattr(choice, "_has_runtime", lambda: False)
    model = ModelChoice(MODEL.name, models)
    assert model.failure.startswith("onnxruntime is not installed")
    with pytest.raises(ModelUnavailable, match="onnxruntime is not installed"):
        model.embedder()
    assert hub.asked == []
