import json
import subprocess
import sys
from urllib.parse import urlsplit

import httpx2
import pytest

from memorykit.home import folders
from memorykit.surfaces import tools
from memorykit.surfaces.web.app import MAX_BODY_BYTES
from memorykit.surfaces.web.pages import PAGES

REMEMBER = {"tool": "remember", "args": {"type": "K", "text": "Tea is at four"}}


def test_nothing_is_answered_without_the_token(stranger, dashboard, root):
    name = dashboard.keys.cookie_name
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": f"{name}=wrong"}):
        for path in (*PAGES, "/pulse", "/static/main.js", "/?token=", "/?token=错"):
            assert stranger.get(path, headers=headers).status_code == 401
        for path in ("/rpc", "/do/undo"):
            assert stranger.post(path, json=REMEMBER, headers=headers).status_code == 401
    assert list(root.iterdir()) == []


def test_the_token_is_exchanged_for_a_cookie_of_this_port(stranger, dashboard, address):
    exchanged = stranger.get(dashboard.url)
    assert (exchanged.status_code, exchanged.headers["location"]) == (303, f"{address}/")
    cookie = exchanged.headers["set-cookie"]
    assert cookie.startswith(f"memorykit-{dashboard.keys.port}=")
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert dashboard.keys.token not in cookie
    assert (
        "default-src 'none'"
        in stranger.get("/").raise_for_status().headers["content-security-policy"]
    )


def test_the_token_given_to_a_browser_works_once(stranger, dashboard):
    once = dashboard.keys.address(dashboard.keys.single_use_token())
    assert stranger.get(once).status_code == 303
    stranger.cookies.clear()
    assert stranger.get(once).status_code == 401


def test_a_wrong_host_or_a_foreign_origin_is_refused_even_with_the_token(client, address, root):
    for headers in (
        {"Host": "example.invalid"},
        {"Host": f"example.invalid:{urlsplit(address).port}"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "https://example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.get("/", headers=headers).status_code == 403
        assert client.post("/rpc", json=REMEMBER, headers=headers).status_code == 403
    assert list(root.iterdir()) == []
    assert client.post("/rpc", json=REMEMBER, headers={"Origin": address}).status_code == 200


def test_rpc_gives_what_the_tool_gives(client, memory):
    assert client.post("/rpc", json=REMEMBER).json()["action"] == "created"
    found = client.post("/rpc", json={"tool": "search", "args": {"query": "tea"}}).json()
    assert found["hits"]
    assert found == tools.call(memory, "search", {"query": "tea"}).result


def test_rpc_names_what_is_wrong(client):
    for body, status, said in (
        (b"{", 400, "no JSON object"),
        (b"[" * 100_000, 400, "no JSON object"),
        (b'{"tool": 1}', 400, '"tool": NAME'),
        (b'{"tool": "nap"}', 404, "remember"),
        (b'{"tool": "search", "args": {"q": "x"}}', 400, "search takes query"),
        (iter([b" " * MAX_BODY_BYTES, b"{}"]), 413, "Send less"),
    ):
        answer = client.post("/rpc", content=body)
        assert answer.status_code == status
        assert said in answer.json()["error"]["message"]


def test_no_path_leaves_the_vault(client, root, vault, write):
    write("memory/a.md", "Inside\n")
    outside = root.parent / "outside.md"
    outside.write_text("A private diary\n")
    for ref in ("../outside.md", str(outside), "memory/../../outside.md:1", "global:../outside.md"):
        for answer in (
            client.get("/memories", params={"ref": ref}),
            client.get("/memories", params={"ref": ref, "beside": "../x.md"}),
            client.get("/memories", params={"project": str(root.parent)}),
            client.get("/forget", params={"ref": ref}),
            client.get("/thread", params={"id": ref}),
            client.get("/checkpoint", params={"id": ref}),
            client.post("/rpc", json={"tool": "show", "args": {"refs": [ref]}}),
        ):
            assert answer.status_code < 500 and "private diary" not in answer.text
    assert client.get("/static/%2e%2e/guard.py").status_code == 404
    archive = str(vault.backups.create().path)
    assert client.post("/do/restore", json={"id": archive}).json()["error"]["code"] == "not_found"
    widening = {"key": "recall.sources", "value": str(root.parent)}
    assert client.post("/do/configure", json=widening).json()["error"]["code"] == "refused"


@pytest.mark.usefixtures("notes")
def test_the_command_prints_its_address_and_browsing_loads_no_model(root, home, vault):
    vault.pages.create("When does the gateway time out?")
    folders.config_file().write_text("")  # vectors are on
    command = ["-X", "importtime", "-m", "memorykit", "--vault", root, "dashboard", "--no-open"]
    imports = home / "imports.txt"
    with imports.open("w") as log:
        server = subprocess.Popen(
            [sys.executable, *command, "--json"], stdout=subprocess.PIPE, stderr=log
        )
    with server, httpx2.Client(trust_env=False, follow_redirects=True, timeout=120) as browser:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            browser.get(url).raise_for_status()
            for path in (
                *(PAGES.keys() - {"/forget", "/thread", "/checkpoint"}),
                "/memories?q=gateway",
            ):
                browser.get(url.partition("/?")[0] + path).raise_for_status()
        finally:
            server.terminate()
    assert "jinja2" in imports.read_text()
    assert "onnxruntime" not in imports.read_text()


def test_a_port_in_use_is_one_clear_line(cli, dashboard):
    refused = cli("dashboard", "--no-open", "--port", dashboard.keys.port)
    assert refused.code == 1 and "Choose another with --port" in refused.err
