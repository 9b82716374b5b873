import json
import os
import subprocess
import sys
from functools import partial

import pytest

from memorykit import Memory, MemorykitError
from memorykit.features.recall.injection import REMINDER
from memorykit.home import folders
from memorykit.notes.generated import END, START
from memorykit.search import RELEVANT
from memorykit.surfaces import listener_client
from memorykit.workspace import chats, opt_outs
from tests.surfaces.hook.conftest import injected

RELAY = "The webhook relay is in Tokyo"
RULE = "Always answer in Chinese"
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "where is the webhook relay?"}


@pytest.fixture(autouse=True)
def notes(write):
    write("memory/knowledge.md", f"### [K] {RELAY}\n")
    write("memory/behaviors.md", f"### [B] {RULE}\n")
    write("MEMORY.md", f"{START}\n- a line of the block\n{END}\n")


def test_a_chat_opens_with_rules_and_gets_each_memory_once_until_it_is_compacted(say, start):
    for part in (RULE, "a line of the block"):
        assert part in start("startup")
    assert RELAY in say("where is the webhook relay?")
    assert RULE in start("resume")
    assert say("the webhook relay again") == ""
    assert RULE in start("compact")
    assert RELAY in say("the webhook relay again")


def test_a_prompt_gets_four_memories_within_the_hosts_limit(say, start, write):
    long = "网关超时" * 200
    write("memory/profile.md", "".join(f"### [P] 偏好 {n}\n{long}\n\n" for n in range(9)))
    write("notes.md", "".join(f"- The zebra cache number {n}\n" for n in range(9)))
    write(".memorykit/config.toml", "[recall]\nopening_budget = 50000\n")
    assert say("zebra cache").count("\n- notes.md:") == 4
    assert 5000 < len(start("startup").encode()) <= 10_000


def test_accounts_are_never_injected_or_named(say, write, root):
    write("memory/accounts.md", "- The treasury login is zebra\n")
    assert say("treasury login") == ""
    with Memory.open(root) as memory:
        assert memory.context("treasury login").memories


@pytest.mark.parametrize(
    "fields",
    [
        {"prompt": "<task-notification>webhook relay</task-notification>"},
        {"agent_id": "a subagent"},
        {"prompt": "thanks, that works"},
        {"prompt": "bake a lemon cake"},
        {"prompt": None},
        {"hook_event_name": "Stop"},
    ],
)
def test_it_is_silent_when_it_has_nothing_to_add(call, write, fields):
    write("chat.md", "- Thanks, that works\n")
    assert call(PROMPT | fields) is None


def test_with_the_model_it_knows_small_talk_that_no_list_holds(vectors, say, write, workspace):
    write("chat.md", "- Ana: that is hilarious\n- The zebra cache is cold\n")
    workspace.index.update()
    assert workspace.index.search("that's hilarious", min_relevance=RELEVANT).hits
    assert say("that's hilarious") == ""
    assert "zebra" in say("zebra cache")


def test_assent_recalls_for_what_the_assistant_last_proposed(say, tmp_path):
    message = {"role": "assistant", "content": "Shall I move the webhook relay out of Tokyo?"}
    transcript = tmp_path / "s1.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "message": message}) + "\n")
    assert say("ok do it") == ""
    assert RELAY in say("ok do it", transcript_path=str(transcript))


def test_a_lasting_rule_brings_a_reminder_unless_nothing_can_be_saved(say, configure):
    assert REMINDER in say("From now on use pnpm")
    configure('[controls]\nmode = "paused"\n')
    assert say("From now on use pnpm") == ""


def test_each_host_is_answered_in_its_own_form(call, root):
    gemini = call(PROMPT | {"hook_event_name": "BeforeAgent", "session_id": "g"}, "gemini")
    assert gemini["hookSpecificOutput"]["hookEventName"] == "BeforeAgent"
    fields = {"cwd": None, "workspace_roots": [str(root)], "hook_event_name": "beforeSubmitPrompt"}
    cursor = call(PROMPT | fields | {"session_id": None, "conversation_id": "c"}, "cursor")
    assert cursor["continue"] is True
    assert RELAY in cursor["additional_context"]
    call(PROMPT)  # Copilot runs Claude Code's hook too, and drops what it prints
    copilot = call({"prompt": PROMPT["prompt"]}, "copilot", "userPromptSubmitted")
    assert RELAY in copilot["additionalContext"]


def test_a_resumed_gemini_chat_has_lost_its_memories_and_gets_them_again(call):
    assert RELAY in injected(call(PROMPT, "gemini"))
    call({"hook_event_name": "SessionStart", "source": "resume"}, "gemini")
    assert RELAY in injected(call(PROMPT, "gemini"))


def test_a_plugins_first_prompt_and_first_after_compaction_open_the_chat(call):
    assert RULE in call(PROMPT, "opencode")["additionalContext"]
    assert call(PROMPT, "opencode") is None
    assert call({"hook_event_name": "PreCompact"}, "opencode") is None
    text = call(PROMPT, "opencode")["additionalContext"]
    assert text.index(RULE) < text.index(f"  {RELAY}")


def test_openclaw_is_answered_only_in_the_owners_direct_chat(call):
    for unsure in ({}, {"owner_direct_chat": False}, {"owner_direct_chat": "true"}):
        assert call(PROMPT | unsure, "openclaw") is None
    text = call(PROMPT | {"owner_direct_chat": True}, "openclaw")["additionalContext"]
    assert RELAY in text
    assert "a line of the block" not in text


def test_a_block_that_claude_imports_is_not_given_twice(start, write):
    write("CLAUDE.md", "Read @MEMORY.md first.\n")
    assert "a line of the block" not in start("startup")


def test_an_answer_that_comes_too_late_does_not_count_as_given(call):
    assert call(PROMPT, seconds=0) is None
    assert RELAY in injected(call(PROMPT))


def test_a_start_that_ran_out_of_time_is_made_up_for_at_the_first_prompt(call, say):
    assert call({"hook_event_name": "SessionStart"}, seconds=0) is None
    assert RULE in say("hello")
    assert say("hello") == ""


def test_an_opted_out_turn_neither_recalls_nor_saves(say, root):
    assert say("#nomemory where is the webhook relay?") == ""
    with Memory.open(root) as memory:
        for session in ("s1", None):
            with pytest.raises(MemorykitError, match="This turn has opted out"):
                memory.remember("K", "Salaries rise in May", session=session)
        assert memory.context("webhook relay", session="s1").skipped
        assert RELAY in say("where is the webhook relay?")
        memory.remember("K", "Tea steeps for three minutes")


def test_an_opted_out_chat_stays_out_until_it_says_otherwise(say, start):
    say("#nomemory-chat")
    assert start("compact") == say("#nomemory webhook relay") == say("webhook relay") == ""
    assert RELAY in say("webhook relay", session_id="another")
    assert RELAY in say("#memory-on webhook relay")


def test_an_opt_out_is_noted_even_if_the_vault_cannot_be_opened(say, write):
    config = write(".memorykit/config.toml", "not TOML")
    assert say("#nomemory-chat") == ""
    config.unlink()
    assert say("webhook relay") == ""


def test_an_old_chat_is_forgotten_but_not_that_it_opted_out(say):
    say("#nomemory-chat")
    assert RELAY in say("webhook relay", session_id="another")
    for record in (folders.data_dir() / "chats").iterdir():
        os.utime(record, (0, 0))
    chats.forget_old_chats()
    assert RELAY in say("webhook relay", session_id="another")
    assert say("webhook relay") == ""


# The whole process.


@pytest.fixture
def run_hook(root, python):
    def run(*arguments, received=None, python=python, **environment):
        prompt = json.dumps(PROMPT | {"cwd": str(root)}).encode()
        # With bytecode, as an installed package has: compiling it all takes most of a hook's time.
        environment["PYTHONDONTWRITEBYTECODE"] = ""
        return subprocess.run(
            [*python, "-m", "memorykit", "hook", *arguments],
            input=prompt if received is None else received,
            capture_output=True,
            timeout=60,
            env=os.environ | environment,
        )

    return run


def test_it_answers_alone_then_starts_a_listener_that_takes_over(run_hook, eventually):
    run_hook = partial(run_hook, python=[sys.executable])
    # On a busy machine one call may run out of time, which is its right.
    assert RELAY in eventually(lambda: run_hook().stdout.decode())
    assert listener_client.ask("status") is None
    starter = eventually(lambda: (done := run_hook(MEMORYKIT_NO_LISTENER="")).stdout and done)
    assert starter.stderr == b""
    eventually(lambda: listener_client.ask("status"))

    def through_the_listener():
        done = run_hook(PYTHONPROFILEIMPORTTIME="1")
        return RELAY in done.stdout.decode() and b"tomllib" not in done.stderr and done.stderr

    imports = eventually(through_the_listener).decode()
    for heavy in ("click", "numpy", "platformdirs", "dataclasses"):
        assert f" {heavy}\n" not in imports


@pytest.mark.parametrize(
    ("arguments", "received"),
    [
        (["--no-such-option", "extra", "--host"], b""),
        (["--host=claude"], b"\xff\xfe not json"),
        ([], b"[1, 2]"),
        (["--vault", "no/such/folder"], None),
    ],
)
def test_whatever_it_is_given_it_exits_0_in_silence(run_hook, arguments, received):
    done = run_hook(*arguments, received=received)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_an_opt_out_is_noted_even_if_the_users_config_is_faulty(run_hook, root, say):
    good = folders.config_file().read_text()
    folders.config_file().write_text("not TOML")
    opting_out = PROMPT | {"cwd": str(root), "session_id": "s1", "prompt": "#nomemory-chat"}
    run_hook(received=json.dumps(opting_out).encode(), MEMORYKIT_NO_LISTENER="")
    folders.config_file().write_text(good)
    assert say("webhook relay", session_id="s1") == ""


def test_it_gives_up_when_stdin_never_closes():
    command = [sys.executable, "-m", "memorykit", "hook"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        assert hook.wait(60) == 0
        assert hook.stdout.read() == b""


def test_it_answers_while_the_vault_is_locked(run_hook, workspace, eventually):
    with workspace.store.lock():
        assert RELAY in eventually(lambda: run_hook().stdout.decode())


def test_the_environment_can_opt_a_chat_out(run_hook, root, listen, eventually):
    listen()
    received = json.dumps(PROMPT | {"cwd": str(root), "session_id": "s1"}).encode()

    def is_recorded():
        assert run_hook(received=received, MEMORYKIT_OFF="1").stdout == b""
        return opt_outs.was_switched_off("s1")

    eventually(is_recorded)
    assert run_hook("--json", MEMORYKIT_OFF="1").stdout.strip() == b"{}"
    with pytest.raises(MemorykitError, match="MEMORYKIT_OFF"):
        opt_outs.require_not_opted_out(root)
    assert RELAY in eventually(lambda: run_hook(MEMORYKIT_OFF="0").stdout.decode())


def test_the_plugins_hook_leaves_the_answer_to_an_installed_one(run_hook, root, write, eventually):
    start = json.dumps({"hook_event_name": "SessionStart", "cwd": str(root)}).encode()

    def plugin():
        return run_hook("--plugin", received=start, CLAUDE_PROJECT_DIR=str(root)).stdout

    assert RULE in eventually(plugin).decode()
    handler = {"type": "command", "command": "memorykit hook --host claude"}
    write(".claude/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [handler]}]}}))
    assert plugin() == b""


def test_the_user_is_told_once_that_a_teams_vault_has_arrived(call, cli, home, monkeypatch):
    project = home / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    monkeypatch.chdir(project)
    assert cli("install", "claude", vault=None).code == 0
    for path, text in ((".memorykit/config.toml", ""), ("memory/behaviors.md", "### [B] Pair up")):
        (project / path).parent.mkdir()
        (project / path).write_text(text)
    start = {"hook_event_name": "SessionStart", "cwd": str(project)}
    first, second = call(start), call(start)
    assert "shared vault" in first["systemMessage"]
    assert "Pair up" in injected(second)
    assert "systemMessage" not in second
