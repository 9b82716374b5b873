"""A disk that cannot be written leaves a healthy index alone, and searches still answer."""

import signal
from contextlib import contextmanager

import pytest

from memorykit.errors import MemorykitError
from memorykit.search import database

resource = pytest.importorskip("resource", reason="limits on file size are POSIX's")


@contextmanager
def full_disk():
    """Every write to a file fails in this process."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("engine_name", ["fts5", "whoosh"])
@pytest.mark.parametrize("is_open", [True, False])
def test_a_search_is_current_and_the_index_survives(
    is_open, engine_name, endpoint, configure, index, write
):
    configure(f'{endpoint.config}engine = "{engine_name}"')
    write("1.md", "green tea\n")
    index.update()
    if not is_open:
        index.close()
    write("2.md", "black tea\n")
    endpoint.seen.clear()
    with full_disk():
        found, report = index.search("tea"), index.update()
    assert {hit.text for hit in found.hits} == {"green tea", "black tea"}
    assert "green tea" not in str(endpoint.seen)
    assert "cannot be written" in report.degraded
    index.close()
    report = index.update()
    assert (report.added, report.embedded, report.degraded) == (1, 1, None)


def test_a_long_running_process_returns_to_the_disk(index, texts, write, monkeypatch):
    write("1.md", "green tea\n")
    with full_disk():
        index.update()
    index.watched = True
    monkeypatch.setattr(database, "_RETRY_DISK_SECONDS", 0)
    assert texts("tea") == ["green tea"]
    assert "cannot be written" not in index.update().degraded


def test_scrub_does_not_claim_to_have_erased_what_is_still_on_disk(index, write):
    write("1.md", "secret plan\n")
    index.update()
    write("1.md", "\n")
    with full_disk(), pytest.raises(MemorykitError, match="may still be in the search index"):
        index.scrub()
