"""Vectors: when they are made, when they are kept, and what happens without them."""

import os
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from indexer.models.cache import MODELS
from memorykit.errors import BadConfig, MemorykitError
from memorykit.home.folders import index_dir
from memorykit.search import drop_idle_models


def test_an_endpoint_embeds_with_the_key_from_the_environment(
    endpoint, configure, texts, write, monkeypatch
):
    monkeypatch.setenv("EMBEDDING_KEY", "sesame")
    configure(endpoint.config + 'endpoint_key_env = "EMBEDDING_KEY"')
    write("1.md", "".join(f"## {number}\n- filler{number}\n" for number in range(50)) + "- tea\n")
    assert texts("tea", mode="vectors")[0] == "tea"
    assert endpoint.keys == {"Bearer sesame"}


def test_a_moved_file_or_a_shifted_line_embeds_nothing_again(endpoint, index, write, root):
    write("tea.md", "- green\n- black\n")
    assert index.update().embedded == 2
    (root / "tea.md").unlink()
    write("drinks/tea.md", "- white\n- green\n- black\n")
    endpoint.seen.clear()
    assert (index.update().pending, endpoint.seen) == (0, ["tea\nwhite"])


def test_another_model_of_the_same_width_is_never_mixed_in(endpoint, configure, index, write):
    write("1.md", "- green\n- black\n")
    index.search("green")
    configure(endpoint.config + 'model = "second"')
    assert (index.status().vectors, index.vectors()[0]) == (0, [])
    index.embed(["loads the model"])
    meanwhile = index.search("green", wait=False)
    assert [hit.text for hit in meanwhile.hits] == ["green"]
    assert meanwhile.degraded.startswith("2 of 2 passages have no vector yet")
    assert index.embed_backlog() == 0
    assert index.search("green").hits[0].scores["cosine"] == pytest.approx(1, abs=0.001)


def test_a_server_that_changes_its_width_has_everything_embedded_again(endpoint, index, write):
    write("1.md", "green\n")
    index.search("green")
    endpoint.width = 32
    assert index.search("green").degraded is None
    assert index.vectors()[1].shape == (1, 32)


def test_a_passage_without_its_vector_is_still_found_first(endpoint, index, write):
    write("1.md", "".join(f"- filler{number}\n" for number in range(50)))
    index.update()
    write("2.md", "oolong\n")
    found = index.search("oolong", wait=False)
    assert (found.hits[0].text, found.degraded[:7]) == ("oolong", "1 of 51")


def test_text_too_long_for_the_server_is_shortened(endpoint, index, write):
    endpoint.longest = 300
    write("1.md", "- short\n- " + "long " * 300)
    assert index.update().embedded == 2


@pytest.mark.parametrize(
    ("reply", "reason"),
    [((503, "Loading model"), "HTTP 503: Loading model"), ((200, "<html>"), "one embedding")],
)
def test_a_failing_server_leaves_the_words(reply, reason, endpoint, index, write):
    write("1.md", "green tea\n")
    endpoint.reply = reply
    found = index.search("tea", mode="vectors")
    assert found.hits[0].text == "green tea"
    assert reason in found.degraded and reason in index.update().degraded
    with pytest.raises(MemorykitError, match=reason):
        index.embed(["tea"])
    endpoint.reply = None
    assert index.search("tea").degraded is None


def test_the_vector_of_removed_text_is_removed(endpoint, index, write, root):
    write("1.md", "secret plan\n")
    index.update()
    packed = index.vectors()[1].astype("<f2").tobytes()
    assert any(packed in file.read_bytes() for file in index_dir(root).iterdir())
    write("1.md", "\n")
    index.scrub()
    assert not any(packed in file.read_bytes() for file in index_dir(root).iterdir())


@pytest.mark.parametrize("offline", ["1", "0"])
def test_without_the_hub_words_answer_and_say_why(offline, vectors, cli_process, write, tmp_path):
    write("a.md", "green tea\n")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        variables = {
            "HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}",
            "HF_HUB_OFFLINE": offline,
            "HF_HOME": str(tmp_path / "hub"),
            "MEMORYKIT_MODELS": str(tmp_path / "models"),
        }
        done = cli_process("search", "tea", "--rerank", "--json", env={**os.environ, **variables})
    assert done.json["hits"][0]["text"] == "green tea"
    assert "is not downloaded" in done.json["degraded"] and "not reranked" in done.json["degraded"]


def test_twenty_first_searches_load_one_model_and_browsing_loads_none(real_model, index, write):
    write("a.md", "周末去图书馆还书\n")
    drop_idle_models(0)
    before = MODELS.loads
    assert index.passages().total == index.status().pending == 1
    assert "not loaded yet" in index.search("书", wait=False).degraded
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(index.search, ["return the library books"] * 20))
    assert MODELS.loads == before + 1
    assert {(found.hits[0].path, found.degraded) for found in answers} == {("a.md", None)}


def test_a_search_does_not_wait_for_a_long_backlog_that_the_listener_has(endpoint, index, write):
    write("1.md", "".join(f"- filler{number}\n" for number in range(1100)))
    index.watched = True
    assert index.search("filler7").degraded.startswith("1,100 of 1,100")
    assert endpoint.seen == ["filler7"]


@pytest.mark.parametrize("line", ['model = "./model"', 'model = ""', 'endpoint = "localhost:1"'])
def test_a_bad_model_or_endpoint_is_a_config_error(line, configure):
    with pytest.raises(BadConfig, match=f"index.{line.split()[0]}"):
        configure(f"[index]\n{line}")


def test_credentials_do_not_reach_an_endpoint(endpoint, index, write):
    token = "ghp_" + "a1B2" * 9
    write("1.md", f"- push with {token}\n")
    assert index.search(f"is {token} still valid?").degraded is None
    assert len(endpoint.seen) > 1 and token not in str(endpoint.seen)


def test_a_passage_with_no_words_does_not_hold_up_the_rest(endpoint, index, write):
    write("memory/2026-03-01.md", "- green tea\n- → skills.md\n")
    assert (index.update().degraded, index.status().pending) == (None, 0)


@pytest.mark.parametrize("key", ["sesame\n", "ses\name", "sesamé"])
def test_the_key_is_never_repeated(key, endpoint, configure, index, write, monkeypatch):
    monkeypatch.setenv("KEY", key)
    configure(endpoint.config + 'endpoint_key_env = "KEY"')
    endpoint.reply = (401, "sesame is no key")
    write("1.md", "green tea\n")
    found = index.search("tea")
    assert found.hits and "ses" not in found.degraded


def test_a_proxy_that_cannot_be_used_leaves_the_words(
    endpoint, configure, index, write, monkeypatch
):
    monkeypatch.setenv("all_proxy", f"socks://127.0.0.1:{endpoint.server_port}")
    monkeypatch.setenv("no_proxy", "")
    configure(endpoint.config.replace("127.0.0.1", "127.1"))  # not known to be this machine
    write("1.md", "green tea\n")
    found = index.search("tea")
    assert found.hits and "proxy" in found.degraded


def test_a_backlog_that_fails_leaves_the_vectors_that_there_are(endpoint, index, write):
    write("1.md", "green tea\n")
    index.update()
    endpoint.replies = [None, (502, "Bad gateway")]
    write("2.md", "black coffee")
    found = index.search("tea")
    assert "meaning" in found.hits[0].scores and "HTTP 502" in found.degraded


def test_private_text_reaches_neither_an_endpoint_nor_a_hit(endpoint, index, write):
    hidden = "<private>qzsecret</private>"
    write("1.md", f"# Plans {hidden}\n## Trip {hidden}\n- tea {hidden}\n  - green\n")
    write("2.md", "- tea\n\n<private>\n\n- qzsecret\n\n## qzsecret\n\n</private>\n\n- black\n")
    write("3.md", f"---\nowner: {hidden}\n---\ntea <private>{'qzsecret. ' * 400}</private> pot\n")
    write("memory/knowledge.md", f"### [K] Long tea\n{'Steep it. ' * 400}{hidden}\n")
    assert index.update().pending == 0
    hits = index.search(f"tea {hidden}", limit=50).hits
    assert {hit.path for hit in hits} == {"1.md", "2.md", "3.md", "memory/knowledge.md"}
    assert "qzsecret" not in str(endpoint.seen)
    assert "qzsecret" not in str(hits)


def test_a_new_layout_of_rows_keeps_the_vectors(endpoint, index, write, root):
    write("1.md", "green tea\n")
    index.update()
    index.close()
    with closing(sqlite3.connect(index_dir(root) / "index.sqlite")) as released, released:
        released.execute("ALTER TABLE passages DROP COLUMN applies_to")
        released.execute("UPDATE meta SET value = 'older' WHERE name = 'recipe'")
    report = index.update()
    assert (report.added, report.embedded, report.pending) == (1, 0, 0)


def test_entry_vectors_are_read_again_only_after_a_change(endpoint, index, write):
    write("memory/knowledge.md", "### [K] Green tea\n")
    index.update()
    first = index.entry_vectors()
    assert index.entry_vectors() is first
    write("memory/skills.md", "### [S] Black tea\n")
    index.update()
    hits, vectors = index.entry_vectors()
    assert hits[(vectors @ index.embed(["black"])[0]).argmax()].title == "Black tea"
