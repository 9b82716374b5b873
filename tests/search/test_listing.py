"""Reading the index without a query."""

import pytest


@pytest.fixture(autouse=True)
def notes(write):
    write("memory/2026-03-01.md", "- first → knowledge.md#tea\n- second [[knowledge]]\n")
    write("memory/2026-03-03.md", "- [E] third\n")
    write(
        "memory/knowledge.md",
        "### [K] Tea is green\n- **Date**: 2026-03-02\n\n### [K] Pots\n- **Status**: candidate\n",
    )


def test_pages_run_from_the_newest(index):
    page = index.passages(offset=1, limit=2)
    assert ([hit.text.split()[0] for hit in page.hits], page.total) == (["Tea", "second"], 4)
    assert [hit.title for hit in index.passages(statuses="candidate").hits] == ["Pots"]


def test_counts(index):
    assert index.counts("type") == {"": 2, "E": 1, "K": 1}
    assert index.counts("date") == {"2026-03-01": 2, "2026-03-02": 1, "2026-03-03": 1}
    assert index.counts("status", kinds=["entry"], history=True) == {"active": 1, "candidate": 1}


def test_links_both_ways(index):
    entry = "memory/knowledge.md#Tea-is-green"
    assert [hit.line for hit in index.backlinks(entry)] == [1]
    assert [hit.line for hit in index.backlinks("memory/knowledge.md")] == [2, 1]
    assert [hit.ref for hit in index.links("memory/2026-03-01.md:1")] == [entry]
    assert index.backlinks("absent.md") == index.links("memory/knowledge.md#absent") == []
