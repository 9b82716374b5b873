"""Servers limit the size of a batch, the rate of requests and what a text may say."""

import time

import pytest


@pytest.fixture
def notes(write):
    write("1.md", "".join(f"- filler{number}\n" for number in range(100)))


def too_many_requests(seconds):
    return 429, "slow down", ("Retry-After", str(seconds))


def test_a_limit_on_batch_size_is_learned_once(endpoint, index, notes, write):
    endpoint.most_texts = 10
    assert index.update().embedded == 100
    write("2.md", "".join(f"- more{number}\n" for number in range(16)))
    endpoint.requests = 0
    assert (index.update().embedded, endpoint.requests) == (16, 2)


def test_a_refused_text_is_named_stalls_nothing_and_keeps_the_batch_size(
    endpoint, index, notes, write
):
    write("memory/2026-03-01.md", "- green tea\n- the forbidden city\n")
    report = index.update()
    assert (report.embedded, report.pending, report.degraded) == (101, 0, None)
    assert [(note.path, note.line) for note in report.skipped] == [("memory/2026-03-01.md", 2)]
    index.search("tea")
    write("2.md", "".join(f"- more{number}\n" for number in range(16)))
    endpoint.requests = 0
    found = index.search("city")
    assert (found.hits[0].text, found.degraded) == ("the forbidden city", None)
    assert endpoint.requests == 2  # the query, and one batch


def test_index_offers_a_refused_text_again(endpoint, index, write):
    write("1.md", "green tea\n")
    endpoint.replies = [(500, "out of memory")]
    assert len(index.update().skipped) == 1
    report = index.update()
    assert (report.embedded, report.skipped) == (1, [])


def test_a_server_that_refuses_everything_is_not_asked_text_by_text(endpoint, index, notes):
    endpoint.reply = (400, "no such model")
    report = index.update()
    assert "no such model" in report.degraded
    assert (report.pending, report.skipped) == (100, [])
    assert endpoint.requests < 10


def test_index_waits_as_long_as_a_rate_limit_asks(endpoint, index, notes):
    endpoint.replies = [None, too_many_requests(0.2)]
    started = time.monotonic()
    report = index.update()
    assert (report.embedded, report.degraded) == (100, None)
    assert time.monotonic() - started >= 0.2


def test_a_search_neither_waits_for_a_rate_limit_nor_ignores_it(endpoint, index, notes):
    endpoint.replies = [too_many_requests(60)]
    for _ in range(2):
        found = index.search("filler7")
        assert found.hits[0].text == "filler7" and "rate limit" in found.degraded
    assert (index.embed_backlog(0.01), endpoint.requests) == (100, 1)


@pytest.mark.parametrize("seconds", [0.001, 86_400])
def test_index_gives_up_on_a_rate_limit_that_does_not_end(seconds, endpoint, index, notes):
    endpoint.reply = too_many_requests(seconds)
    assert "HTTP 429: slow down" in index.update().degraded
