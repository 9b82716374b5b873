"""What is found, by words alone."""

from datetime import datetime

import pytest

from memorykit.errors import BadInput

LOG = "memory/2026-03-03.md"


def test_a_hit_says_where_it_is(index, write):
    write(LOG, "# 2026-03-03\n\n## Deploy\n\n- Staging\n  - auth is off\n- [K] The port is 8080\n")
    (hit,) = index.search("auth").hits
    assert (hit.ref, hit.path, hit.line, hit.end_line) == (f"{LOG}:6", LOG, 6, 6)
    assert (hit.type, hit.title, hit.date) == (None, "Deploy", "2026-03-03")
    assert (hit.text, hit.context) == ("auth is off", ("Deploy", "Staging"))
    assert index.search("port").hits[0].type == "K"


def test_a_bullet_is_found_by_what_it_stands_under(texts, write):
    write("a.md", "## Staging\n- auth is off\n\n## Production\n- auth is on\n")
    assert texts("production auth")[0] == "auth is on"


@pytest.mark.parametrize("query", ["图书馆", "还书", "书", "我周末要去图书馆做什么？"])
def test_chinese_is_found_by_words(query, engine, texts, write):
    write("a.md", "周末去图书馆还书\n")
    write("b.md", "网关超时\n")
    assert texts(query) == ["周末去图书馆还书"]


@pytest.mark.parametrize("query", ["it's", "a/b.py", "k:v", '"x', "x OR", ".env", "--force"])
def test_punctuation_in_a_query_is_text(query, engine, texts, write):
    note = "it's in a/b.py: set k:v and x in .env, then --force"
    write("a.md", note)
    assert texts(query) == [note]


@pytest.mark.parametrize("query", ["*", "(", "\0x\ud800", "zz " * 30_000, "2026-02-30", "9" * 99])
def test_an_odd_query_finds_nothing_and_breaks_nothing(query, texts, write):
    write("a.md", "green tea\n")
    assert texts(query) == []


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (" ", {}, "The query is empty"),
        pytest.param("zz " * 50_000, {}, "limit of 100,000 characters", id="too long"),
        ("tea", {"mode": "magic"}, "Use one of hybrid, words, vectors"),
        ("tea", {"path": "/notes/a.md"}, "from the vault's root"),
        ("tea", {"limit": 0}, "Give 1 or more"),
        ("tea", {"types": ["Q"]}, "There is no type 'Q'"),
        ("tea", {"since": "soon"}, "'soon' is no date"),
        ("tea", {"since": "2026-03", "until": "2026-01"}, "Swap since and until"),
        ("tea", {"typs": "K"}, "Did you mean types"),
    ],
)
def test_bad_input_is_named(index, query, options, message):
    with pytest.raises(BadInput, match=message):
        index.search(query, **options)


def test_rules_headings_and_generated_text_are_never_hits(index, write):
    write("rule.md", "---\n")
    write("heading.md", "# Oolong\n")
    write("MEMORY.md", "<!-- memorykit:start -->\n- oolong\n<!-- memorykit:end -->\n")
    assert index.search("oolong").hits == []
    assert index.status().passages == 0


def test_front_matter_and_what_only_looks_like_it_are_searched_and_left_alone(texts, write):
    notes = {
        "a.md": b"---\r\nzip: 01234\r\ncountry: NO # home\r\nversion: 1.10\r\n---\r\nbody\r\n",
        "b.md": b"---\ndescription: use: pnpm\n---\nbody\n",
        "c.md": b"---\nSome prose on walruses\n---\nbody\n",
    }
    files = [write(path, data) for path, data in notes.items()]
    assert all(texts(word) for word in ("01234", "pnpm", "walrus"))
    assert [file.read_bytes() for file in files] == list(notes.values())


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"types": "K"}, {"fact"}),
        ({"types": ["event", "K"]}, {"fact", "event"}),
        ({"domain": "KITCHEN"}, {"fact"}),
        ({"path": "memory/2026"}, {"event", "old"}),
        ({"path": "*/100%.md"}, {"undated"}),
        ({"since": "yesterday"}, {"event"}),
        ({"until": "2026-02"}, {"old", "fact"}),
        ({"since": "2026-02-01", "until": "2026-02-27"}, {"fact"}),
    ],
)
def test_filters(filters, expected, index, texts, write):
    write(LOG, "- [E] tea event\n")
    write("memory/2026-01-05.md", "- tea old\n")
    write(
        "memory/knowledge.md", "### [K] tea fact\n- **Domain**: kitchen\n- **Date**: 2026-02-10\n"
    )
    write("notes/100%.md", "tea undated\n")
    assert {text.split()[-1] for text in texts("tea", **filters)} == expected
    assert {hit.text.split()[-1] for hit in index.passages(**filters).hits} == expected


def test_top_k_and_min_score_are_config(index, texts, write, configure):
    for number in range(5):
        write(f"{number}.md", "green tea\n" if number else "oolong tea\n")
    configure("[index]\nvectors = false\n[search]\ntop_k = 2")
    best, second = index.search("oolong tea").hits
    configure(f"[index]\nvectors = false\n[search]\nmin_score = {(best.score + second.score) / 2}")
    assert texts("oolong tea") == ["oolong tea"]
    assert len(texts("oolong tea", min_score=0)) == 5


def test_a_time_limits_as_its_day_does(texts, write):
    write("memory/2026-03-01.md", "- green tea\n")
    assert texts("tea", since=datetime(2026, 3, 1, 18)) == ["green tea"]


def test_the_bookkeeping_of_threads_and_checkpoints_is_no_hit(vault, index, texts):
    vault.threads.create("Move billing")
    vault.threads.create("Export plans", "As CSV", parent="move-billing")
    vault.checkpoints.save("export-plans", "Ask Ana")
    for query in ("when was the account created?", "open status", "parent", "saved folder task"):
        assert texts(query) == []
    assert texts("billing") == ["Move billing"]
    assert [hit.path for hit in index.backlinks("memory/threads/move-billing.md")] == [
        "memory/threads/export-plans.md"
    ]
    vault.threads.interrupt("move-billing", "The bank is down")
    assert "The bank is down" in texts("bank")[0]
