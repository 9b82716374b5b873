import json
import subprocess
import time

import pytest

from memorykit import Vault
from memorykit.errors import BadConfig, Conflict, Refused
from memorykit.features.synthesis.condense import condense, condense_a_cluster
from memorykit.home import folders
from memorykit.workspace.llm.budget import budget

QUESTION = "What is the gateway timeout?"
TRUE = {"text": "The gateway timeout is 30 seconds.", "sources": [1]}
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def ask(llm, write, root, workspace):
    """ask(**settings) reflects with those settings."""
    write("memory/2026-03-01.md", "- The gateway timeout is 30 seconds\n")

    def reflect(**settings):
        llm.configure(**settings)
        workspace.refresh_config()
        return Vault(workspace).reflect(QUESTION)

    return reflect


def fell_back(answer, cause):
    return (answer.method, answer.answered) == ("quotations", True) and cause in answer.notice


def test_claims_are_cited_and_the_call_is_charged(llm, ask, workspace, write, monkeypatch):
    write("notes.md", f"The gateway timeout is read with {TOKEN}\n")
    monkeypatch.setenv("MY_KEY", "opensesame")
    llm.answer(f"<think>{{hm}}</think>```json\n{json.dumps({'claims': [TRUE]})}\n```", tokens=321)
    answer = ask(key_env="MY_KEY", model="small")
    assert answer.text.startswith("- The gateway timeout is 30 seconds. [1]\n")
    ((headers, body),) = llm.requests
    assert (headers["Authorization"], body["model"]) == ("Bearer opensesame", "small")
    assert "[masked GitHub token]" in llm.sent
    assert (budget(workspace).calls_day, budget(workspace).tokens_day) == (1, 321)


@pytest.mark.parametrize(
    "invented",
    [
        {"text": "The gateway timeout is long.", "sources": [7]},
        {"text": "The gateway timeout is long.", "sources": [1, 7]},
        {"text": "The gateway timeout is long.", "sources": ["memory/other.md"]},
        {"text": "The gateway timeout is long.", "sources": []},
        {"text": "The gateway timeout is long [7].", "sources": [1]},
        {"text": "The gateway timeout is in secret.md.", "sources": [1]},
        {"text": "The gateway timeout is 45 seconds.", "sources": [1]},
        {"text": "Penguins live far south.", "sources": [1]},
        "not an object",
    ],
)
def test_invention_is_not_passed_on(llm, ask, invented):
    llm.answer({"claims": [TRUE, invented], "conflicts": [[1, 9]]})
    llm.answer({"claims": [invented]})
    answer = ask()
    assert ([claim.text for claim in answer.claims], answer.disagreements) == ([TRUE["text"]], ())
    assert "Left out 1" in answer.notice
    assert fell_back(ask(), "none of its claims")


def test_the_llm_may_find_no_answer(llm, ask):
    llm.answer({"claims": []})
    assert ask().text.startswith("The vault has no answer to this.\n\nThe closest notes")


@pytest.mark.parametrize(
    "body", ["<html>", "[]", '{"choices": []}', '{"choices": [{"message": {}}]}']
)
def test_a_bad_reply_falls_back_and_stays_charged(llm, ask, workspace, body):
    llm.reply(body)
    assert fell_back(ask(), "not the JSON")
    assert budget(workspace).tokens_day == 12_000


@pytest.mark.parametrize("content", ["Sure!", '{"claims": [', '{"claims": 3}'])
def test_bad_json_from_the_model_falls_back(llm, ask, content):
    llm.answer(content)
    assert fell_back(ask(), "not the JSON")


def test_a_short_retry_after_is_waited_for(llm, ask, workspace):
    llm.reply(status=429, headers={"Retry-After": "0.7"})
    llm.answer({"claims": [TRUE]})
    started = time.monotonic()
    assert ask().method == "llm"
    assert time.monotonic() - started >= 0.7
    assert (len(llm.requests), budget(workspace).calls_hour) == (2, 1)


def test_a_long_retry_after_holds_later_calls_off(llm, ask, clock):
    llm.reply(status=429, headers={"Retry-After": "600"})
    llm.answer({"claims": [TRUE]})
    assert fell_back(ask(), "HTTP 429")
    assert fell_back(ask(), "pause of 600 s")
    assert len(llm.requests) == 1
    clock.advance(seconds=601)
    assert ask().method == "llm"


def test_retries_are_bounded_and_the_key_is_never_repeated(llm, ask, monkeypatch):
    monkeypatch.setenv("MY_KEY", "opensesame")
    llm.reply("overloaded, opensesame", status=503, headers={"Retry-After": "0.01"})
    assert fell_back(ask(key_env="MY_KEY"), "HTTP 503 overloaded, [key]")
    assert len(llm.requests) == 3


def test_a_reply_that_trickles_times_out(llm, ask, workspace):
    llm.reply("{}", drip=200)
    assert fell_back(ask(timeout=0.5), "timed out")
    assert (len(llm.requests), budget(workspace).tokens_day) == (1, 12_000)


def test_a_server_that_refuses_options_gets_a_plain_request(llm, ask):
    llm.reply("use max_completion_tokens", status=400)
    llm.answer({"claims": [TRUE]})
    assert ask().method == "llm"
    assert set(llm.requests[1][1]) == {"model", "messages", "max_completion_tokens"}


def test_a_call_that_is_never_made_costs_nothing(llm, ask, workspace):
    assert fell_back(ask(key_env="NOT_SET"), "holds no key")
    llm.shutdown()
    llm.server_close()
    assert fell_back(ask(), "cannot be reached")
    assert budget(workspace).calls_day == 0


def test_the_default_budget(llm, ask, clock):
    llm.answer({"claims": [TRUE]})
    for _ in range(4):
        assert [ask().method for _ in range(3)] == ["llm", "llm", "quotations"]
        clock.advance(minutes=61)
    assert fell_back(ask(), "llm.calls_per_day is 8")
    clock.advance(hours=20)
    assert ask().method == "llm"


def test_tokens_are_reserved_before_a_call(llm, ask):
    llm.answer({"claims": [TRUE]}, tokens=10_000)
    methods = [ask(calls_per_hour=9).method for _ in range(6)]
    assert methods == ["llm"] * 5 + ["quotations"]


def test_a_damaged_ledger_allows_no_call(llm, ask):
    folders.data_dir().mkdir(exist_ok=True)
    (folders.data_dir() / "llm.json").write_text("{")
    assert fell_back(ask(), "damaged")
    assert llm.requests == []


def test_a_vault_cannot_name_an_endpoint(llm, write, root):
    write(".memorykit/config.toml", f'[llm]\nendpoint = "{llm.url}"\n')
    with pytest.raises(BadConfig):
        Vault.open(root)


SPENDER = """
import sys
from pathlib import Path
from memorykit.workspace.llm import client
from memorykit.workspace.llm.budget import LlmUnavailable
from memorykit.workspace.workspace import Workspace
workspace = Workspace(Path(sys.argv[1]))
print("ready", flush=True)
sys.stdin.read()
for _ in range(4):
    try:
        client.ask(workspace, client.Task("Say {}", {}, ("hi", {})), ["hello"])
    except LlmUnavailable:
        pass
"""


def test_eight_processes_cannot_overspend(llm, root, python):
    llm.configure(calls_per_hour=99)
    llm.answer({}, tokens=12_000)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([*python, "-c", SPENDER, root], **pipes) for _ in range(8)]
    for process in processes:
        with process.stdout:
            process.stdout.readline()
    for process in processes:
        process.stdin.close()
    assert [process.wait(60) for process in processes] == [0] * 8
    assert len(llm.requests) == 5  # 60,000 tokens a day


ALIKE = [
    "Run the linter before a commit",
    "Run the linter before you commit",
    "Lint before commits",
]


def write_alike(write):
    entries = (f"### [B] {text}\n- **Date**: 2026-03-01\n\n" for text in (*ALIKE, "Walk the dog"))
    write("memory/behaviors.md", "".join(entries))


def test_a_condensed_draft_changes_nothing_until_it_is_accepted(llm, write, read, vault, workspace):
    write_alike(write)
    before = read("memory/behaviors.md")
    llm.answer({"text": "Deploy on 12 servers."})
    llm.answer({"text": "Run the linter before each commit."})
    with pytest.raises(Refused, match="keeps to the entries"):
        condense(workspace, ALIKE)
    ref = condense(workspace, ALIKE)
    assert read("memory/behaviors.md") == before
    vault.review.decide(ref, "accept", version=vault.show(ref).version)
    assert [hit.text for hit in vault.search("linter").hits] == [
        "Run the linter before each commit."
    ]


def test_a_condensed_draft_does_not_replace_a_later_correction(llm, write, vault, workspace):
    write_alike(write)
    llm.answer({"text": "Run the linter before each commit."})
    ref = condense(workspace, ALIKE)
    first = vault.show(ALIKE[0])
    vault.review.decide(first.ref, "correct", version=first.version, text="Lint only in CI")
    with pytest.raises(Conflict, match="since this draft"):
        vault.review.decide(ref, "accept", version=vault.show(ref).version)


def test_the_heartbeat_finds_a_cluster_and_drafts_it_once(llm, write, workspace):
    folders.config_file().write_text(f'[llm]\nendpoint = "{llm.url}"\ncalls_per_hour = 9\n')
    workspace.refresh_config()
    write_alike(write)
    workspace.index.update()
    llm.answer({"text": "Run the linter before each commit."})
    assert "condenses 3 entries" in condense_a_cluster(workspace)
    assert "dog" not in llm.sent
    write("memory/captured/candidates.md", "")
    assert condense_a_cluster(workspace) is None


def test_accounts_reach_neither_the_llm_nor_a_page(llm, ask, vault, write, read):
    write("memory/accounts.md", "- The gateway timeout is billed to card 6225 8801\n")
    llm.answer({"claims": [TRUE]})
    assert ask().method == "llm"
    assert "6225" not in read(vault.pages.create(QUESTION).path) + llm.sent


def test_a_proxy_that_cannot_be_used_falls_back_at_no_cost(llm, ask, workspace, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks://127.0.0.1:{llm.server_port}")
    monkeypatch.setenv("no_proxy", "")
    llm.url = llm.url.replace("127.0.0.1", "127.1")  # not known to be this machine
    assert fell_back(ask(), "proxy")
    assert budget(workspace).calls_day == 0


def test_a_server_with_only_json_object_gets_that(llm, ask, workspace):
    llm.reply("This response_format type is unavailable now", status=400)
    llm.answer({"claims": [TRUE]})
    assert ask().method == "llm"
    assert llm.requests[1][1]["response_format"] == {"type": "json_object"}
    assert budget(workspace).calls_hour == 1


def test_a_model_has_room_to_think_and_is_asked_not_to_once_it_runs_out(llm, ask):
    thinking = {"message": {"content": None, "reasoning_content": "Hm"}, "finish_reason": "length"}
    llm.reply(json.dumps({"choices": [thinking], "usage": {"total_tokens": 9000}}))
    llm.reply("Unknown parameter: chat_template_kwargs", status=400)
    llm.answer({"claims": [TRUE]})
    assert fell_back(ask(), "ran out of tokens")
    assert ask().method == "llm"
    first, _, last = (body for _, body in llm.requests)
    assert (first["max_tokens"], "reasoning_effort" in first) == (8000, False)
    assert (last["reasoning_effort"], "chat_template_kwargs" in last) == ("none", False)


def test_a_server_that_refuses_everything_is_not_asked_for_ever(llm, ask):
    llm.reply("response_format max_completion_tokens thinking context", status=400)
    assert fell_back(ask(), "HTTP 400")
    assert len(llm.requests) == 3
