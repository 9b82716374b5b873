import json
import socket

import pytest

from memorykit import Memory, Vault
from memorykit.errors import BadInput, Refused
from memorykit.features.synthesis.disagreement import disagreements
from memorykit.surfaces import tools

TOKEN = "ghp_" + "a1B2" * 9


def test_quotations_come_by_date_and_each_resolves(write, vault):
    write("memory/2026-03-02.md", "- The webhook relay moved to Osaka\n- Lunch with the team\n")
    write("memory/2026-01-10.md", "- Set up the webhook relay in Tokyo\n")
    answer = vault.reflect("Where is the webhook relay?")
    assert (answer.answered, answer.method, answer.notice) == (True, "quotations", None)
    assert [one.date for one in answer.quotations] == ["2026-01-10", "2026-03-02"]
    for one in answer.quotations:
        assert one.text in vault.show(one.ref).text
        assert f"“{one.text}” ({one.ref})" in answer.text


def test_it_says_when_there_is_no_answer_in_the_questions_language(write, vault):
    write("memory/2026-03-02.md", "- Lunch with the team\n")
    answer = vault.reflect("Who won the regatta?")
    assert (answer.answered, answer.quotations) == (False, ())
    assert answer.text == "The vault has no answer to this."
    assert "没有" in vault.reflect("谁赢了比赛？").text


@pytest.mark.parametrize(
    ("one", "other", "question", "disagree"),
    [
        ("The gateway timeout is 30 seconds", "The gateway timeout is 60 seconds", "gateway", True),
        ("Ana likes green tea", "Ana does not like green tea", "green tea", True),
        ("The database is Postgres", "The database is MySQL", "Which database?", True),
        ("网关的超时时间是 30 秒", "网关的超时时间是 60 秒", "网关的超时时间", True),
        ("我喜欢喝绿茶", "我不喜欢喝绿茶", "绿茶", True),
        ("The gateway timeout is 30 seconds", "The gateway has 2 replicas", "gateway", False),
        ("The staging port is 8080", "The production port is 443", "port", False),
        ("[E] Released the app, version 1.2", "[E] Released the app, version 1.3", "app", False),
    ],
)
def test_disagreement(write, vault, one, other, question, disagree):
    write("memory/2026-03-01.md", f"- {one}\n")
    write("memory/2026-03-02.md", f"- {other}\n")
    answer = vault.reflect(question)
    assert len(answer.quotations) == 2
    assert [(one.first, one.second) for one in answer.disagreements] == [(1, 2)] * disagree


def test_only_current_memories_are_quoted_and_a_conflicted_one_is_flagged(write, vault):
    statuses = ("superseded", "candidate", "conflicted")
    entries = (f"### [K] The relay, {one}\n- **Status**: {one}\n\n" for one in statuses)
    write("memory/knowledge.md", "".join(entries))
    answer = vault.reflect("relay")
    assert [one.title for one in answer.quotations] == ["The relay, conflicted"]
    assert "marked as conflicted. [1]" in answer.text


def test_a_long_passage_is_cut_to_what_was_asked_and_credentials_are_masked(write, vault):
    write("notes.md", "Filler words go here. " * 60 + f"The relay token is {TOKEN}. More filler.\n")
    (quoted,) = vault.reflect("relay token").quotations
    assert "The relay token is [masked" in quoted.text
    assert len(quoted.text) < 700


def test_with_no_llm_no_connection_is_made(write, vault, monkeypatch):
    connections = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: connections.append(address))
    write("notes.md", "The relay is in Tokyo.\n")
    assert vault.pages.create("Where is the relay?").sources
    assert connections == []


def test_refusals(write, root, vault):
    with pytest.raises(BadInput):
        vault.reflect("  ")
    write(".memorykit/config.toml", '[controls]\nmode = "disabled"\n')
    with Vault.open(root) as disabled, pytest.raises(Refused):
        disabled.reflect("relay")


def test_command_line_and_tools(write, root, cli):
    write("notes.md", "The relay is in Tokyo.\n")
    assert cli("reflect", "relay", "--json").json["quotations"][0]["ref"] == "notes.md:1"
    assert cli("page", "create", "Where is the relay?", "--json").json["stale"] is False
    assert "where-is-the-relay  up to date" in cli("page", "list").out
    write("notes.md", "The relay is in Osaka.\n")
    with Memory.open(root) as memory:
        assert "Osaka" in tools.call(memory, "reflect", {"question": "relay"}).text
        assert (
            "stale: notes.md:1 has changed" in tools.call(memory, "page", {"action": "list"}).text
        )
        refresh = {"action": "refresh", "name": "where-is-the-relay"}
        assert "Osaka" in tools.call(memory, "page", refresh).text
    offered = [[one.description, one.schema] for one in map(tools.TOOLS.get, ("reflect", "page"))]
    assert len(json.dumps(offered)) < 1000


def test_locomo_by_words_alone(shared_data):
    case = shared_data / "locomo" / "conv-30"
    asked = [json.loads(line) for line in (case / "questions.jsonl").read_bytes().splitlines()]
    cited = 0
    with Vault.open(case / "vault") as vault:
        for one in asked:
            quotations = vault.reflect(one["q"]).quotations
            assert len(quotations) <= 8
            cited += any([quoted.path, quoted.line] in one["gold"] for quoted in quotations)
    assert cited / len(asked) >= 0.6


def test_disagreement_is_found_whatever_the_questions_language(write, vault):
    write("memory/2026-03-01.md", "- The gateway timeout is 30 seconds\n")
    write("memory/2026-03-02.md", "- The gateway timeout is 60 seconds\n")
    quoted = vault.reflect("gateway timeout").quotations
    assert [one.reason for one in disagreements(quoted, "网关超时是多少？")] == ["number"]
