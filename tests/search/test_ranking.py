"""What comes first, and what stays out of sight."""

import pytest

from memorykit.search import RELEVANT

KNOWLEDGE = "memory/knowledge.md"


def entry(title, *fields):
    return f"### [K] {title}\n" + "".join(f"- {field}\n" for field in fields) + "\n"


def test_the_parts_add_up_to_the_score(index, write):
    write("memory/2026-03-03.md", "- green tea\n- a pot for tea\n")
    write("memory/2026-03-02.md", "- green tea\n")
    for hit in index.search("which tea did I have yesterday?").hits:
        parts = [value for name, value in hit.scores.items() if name != "coverage"]
        assert hit.score == pytest.approx(sum(parts), abs=0.001)


def test_a_question_finds_the_answer_next_to_its_words_and_a_keyword_does_not(texts, write):
    write("chat.md", "- Ana: Which kennel did you pick?\n- Bo: Happy Paws\n\n## Later\n- rain\n")
    assert texts("which kennel was picked?") == [
        "Ana: Which kennel did you pick?",
        "Bo: Happy Paws",
    ]
    assert texts("kennel") == ["Ana: Which kennel did you pick?"]


def test_entries_do_not_lift_their_neighbours(texts, write):
    write(KNOWLEDGE, entry("The kennel was picked") + entry("Rain is due"))
    assert texts("which kennel was picked?") == ["The kennel was picked"]


@pytest.mark.parametrize(
    ("query", "day"),
    [
        ("deploy yesterday", "2026-03-03"),
        ("deploy last week", "2026-02-24"),
        ("去年五月 deploy", "2025-05-20"),
        ("昨天做了什么", "2026-03-03"),
    ],
)
def test_a_date_in_the_question_lifts_its_days(query, day, index, write):
    for written in ("2025-05-20", "2026-01-10", "2026-02-24", "2026-03-03", "2026-03-04"):
        write(f"memory/{written}.md", "- deploy went well\n")
    assert index.search(query).hits[0].date == day


def test_references_are_followed_one_hop(texts, write):
    write(
        KNOWLEDGE,
        entry("Webhooks fail", "**Related**: → #Relay, → knowledge.md#Relay", "**Source**: → a.md")
        + entry("Relay in Tokyo", "**Related**: → knowledge.md#Billing")
        + entry("Billing is monthly"),
    )
    write("memory/a.md", "- lunch\n")
    assert texts("webhooks") == ["Webhooks fail", "Relay in Tokyo"]


def test_a_log_item_and_its_entry_count_once(vault, write):
    write("memory/2026-03-04.md", "- [K] The gateway times out after 30 seconds\n")
    vault.distill()
    assert [hit.path for hit in vault.search("gateway").hits] == [KNOWLEDGE]
    assert len(vault.search("gateway", path="memory/2026").hits) == 1
    write(KNOWLEDGE, "# Knowledge\n")
    assert [hit.path for hit in vault.search("gateway").hits] == ["memory/2026-03-04.md"]


def test_replaced_wording_and_its_log_line_are_history(vault, write):
    write("memory/2026-03-03.md", "- [K] The broker is Rabbit → knowledge.md#Broker\n")
    write("memory/2026-03-04.md", "- [K] The broker is now Kafka → knowledge.md#Broker\n")
    vault.distill()
    assert vault.search("rabbit").hits == []
    past = vault.search("rabbit", history=True).hits
    assert {(hit.kind, hit.history) for hit in past} == {("history", True), ("item", True)}


@pytest.mark.parametrize("field", ["**Status**: archived", "**Expires**: 2026-03-03"])
def test_a_retired_entry_takes_its_log_line_with_it(field, vault, write, read):
    write("memory/2026-03-04.md", "- [K] The broker is Rabbit\n")
    vault.distill()
    assert vault.search("rabbit").hits
    write(KNOWLEDGE, read(KNOWLEDGE) + f"- {field}\n")
    assert vault.search("rabbit").hits == vault.search("rabbit", path="memory/2026").hits == []
    assert vault.search("rabbit", history=True).hits[0].status in ("archived", "stale")


def test_an_entry_expires_without_any_file_changing(texts, write, clock):
    write(KNOWLEDGE, entry("Code freeze", "**Expires**: 2026-03-04", "**Status**: conflicted"))
    assert texts("freeze")
    clock.advance(days=1)
    assert not texts("freeze")


@pytest.mark.parametrize(
    ("loser", "winner"),
    [
        ("**Date**: 2024-03-01", "**Date**: 2024-03-09"),
        ("**Importance**: 0.5", "**Importance**: 0.9"),
        ("**Status**: active (inferred)", "**Status**: active"),
    ],
)
def test_near_ties_are_broken_and_clear_matches_are_not(loser, winner, texts, write):
    write(KNOWLEDGE, entry("Port is 9090", winner) + entry("Port is 8080", loser))
    assert texts("port")[0] == "Port is 9090"
    assert texts("port 8080")[0] == "Port is 8080"


def test_use_breaks_a_tie(index, workspace, write):
    write(KNOWLEDGE, entry("Port is 9090") + entry("Port is 8080"))
    second = index.search("port").hits[1]
    workspace.usage.record([second.ref])
    assert index.search("port").hits[0].ref == second.ref


def test_a_long_entry_is_one_whole_hit(index, write):
    lines = [f"Step {number} is to turn the next valve slowly." for number in range(150)]
    write(KNOWLEDGE, "### [K] Draining\n" + "\n".join(lines) + "\nFinally call the plumber.\n")
    for query in ("plumber", "valve"):
        (hit,) = index.search(query).hits
        assert hit.text.startswith("Draining\nStep 0") and hit.text.endswith("the plumber.")
    assert index.passages().total == 1


def test_one_shared_word_does_not_make_a_hit_relevant(index, write):
    write("a.md", "Docker builds hang on ARM; use a native runner\n")
    assert index.search("why does the docker build hang?").hits[0].relevance >= RELEVANT
    assert index.search("how do I treat a broken arm at home?").hits[0].relevance < RELEVANT


@pytest.mark.parametrize("query", ["what did we do yesterday?", "昨天我们做了什么"])
def test_a_question_that_only_names_days_finds_them_relevant(query, texts, write):
    write("memory/2026-03-03.md", "- Shipped the importer\n")
    write("memory/2026-03-04.md", "- Lunch\n")
    assert texts(query, min_relevance=RELEVANT) == ["Shipped the importer"]
    assert texts("how was the weather yesterday?", min_relevance=RELEVANT) == []


def test_a_line_that_answers_beats_one_that_asks(texts, write):
    write("1.md", "- The kennel is booked?\n")
    write("2.md", "- The kennel is booked.\n")
    assert texts("is the kennel booked?")[0] == "The kennel is booked."


def test_an_unmarked_correction_comes_first_even_when_it_matches_less(index, write):
    old = entry("The planner queue holds 500 jobs", "**Date**: 2025-01-01")
    new = entry("These days the planner queue holds 900 jobs", "**Date**: 2025-06-01")
    write(KNOWLEDGE, old + new)
    assert [hit.date for hit in index.search("planner queue").hits] == ["2025-06-01", "2025-01-01"]
    assert index.search("planner queue 500").hits[0].date == "2025-01-01"
