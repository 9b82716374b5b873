"""Recall for files, commands and failures, with events as the real hosts send them."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from memorykit import Memory, MemorykitError
from memorykit.workspace.activity import recent_chats
from memorykit.workspace.chats import chats_folder
from tests.surfaces.hook.conftest import injected

CENTS = "Amounts there are whole cents"
LOCK = "The state lock is shared with the night job"
PITFALL = "Start-up dies with EADDRINUSE on the zebra socket; fix: stop the old quince daemon"
ERROR = "Error: listen EADDRINUSE: zebra socket is in use"
RULE = "Sign each answer with heliotrope"


@pytest.fixture(autouse=True)
def memories(memory):
    memory.remember("K", CENTS, applies_to=["src/billing/*.py"], nearest=False)
    memory.remember("K", LOCK, applies_to=["terraform apply"], nearest=False)
    memory.remember("S", PITFALL, nearest=False)
    memory.remember("B", RULE, nearest=False)


def tool_call(tool, event="PreToolUse", **arguments):
    return {"hook_event_name": event, "tool_name": tool, "tool_input": arguments}


@pytest.fixture
def edit(call, root):
    return lambda path, **more: injected(call(tool_call("Edit", file_path=str(root / path)) | more))


@pytest.fixture
def run(call):
    return lambda command, **more: injected(call(tool_call("Bash", command=command) | more))


@pytest.fixture
def fail(run):
    return lambda error: run("npm start", hook_event_name="PostToolUseFailure", error=error)


def test_a_file_brings_what_applies_to_it_once_and_decides_nothing(call, edit, root):
    assert edit("src/shipping/tax.py") == ""
    output = call(tool_call("Read", file_path=str(root / "src/billing/tax.py")))
    assert CENTS in injected(output)
    assert list(output) == ["hookSpecificOutput"]
    assert list(output["hookSpecificOutput"]) == ["hookEventName", "additionalContext"]
    assert output["hookSpecificOutput"]["hookEventName"] == "PreToolUse"
    assert edit("src/billing/invoice.py") == ""


def test_a_command_brings_what_applies_to_it_and_to_the_files_that_it_reads(run):
    assert run("terraform plan") == run("echo terraform apply") == run("ls src/billing") == ""
    assert LOCK in run("cd infra && TF_LOG=1 terraform apply -auto-approve")
    assert CENTS in run("cd src && sed -n 1,80p billing/tax.py")


def test_a_failure_brings_the_pitfall_that_matches_its_error(fail):
    assert fail("Exit code 1\nsrc/app.ts(3,1): error TS1005: ';' expected.") == ""
    noise = [f"compiling module number {number}" for number in range(3000)]
    assert "quince" in fail("\n".join([*noise, f"\x1b[31m{ERROR}\x1b[0m", *noise[:50]]))
    assert fail(ERROR) == ""


def test_the_same_message_about_another_name_brings_nothing(memory, fail):
    message = "ModuleNotFoundError: No module named '{}'"
    memory.remember("S", f"{message.format('psycopg2')}; fix: add libpq", nearest=False)
    assert fail(message.format("yaml")) == ""
    assert "libpq" in fail(message.format("psycopg2"))


def test_an_opt_out_typed_mid_turn_stops_the_save_that_follows(call, memory, tmp_path):
    typed = {"type": "queued_command", "commandMode": "prompt", "prompt": "#nomemory-chat"}
    transcript = tmp_path / "s1.jsonl"
    transcript.write_text(json.dumps({"type": "attachment", "attachment": typed}) + "\n")
    saving = tool_call("mcp__memorykit__remember", type="K", text="Salaries rise in May")
    assert call(saving | {"transcript_path": str(transcript)}) is None
    with pytest.raises(MemorykitError, match="opted out"):
        memory.remember("K", "Salaries rise in May")


def test_a_global_pitfall_comes_in_any_project(memory, fail):
    pitfall = "gpg failed to sign the data; fix: export GPG_TTY"
    memory.remember("S", pitfall, scope="global", nearest=False)
    assert "GPG_TTY" in fail("error: gpg failed to sign the data")


def test_a_fact_that_only_resembles_an_error_stays_away(vectors, memory, workspace, fail):
    memory.remember("K", "退货期限改为 30 天，从物流显示妥投当天算起", nearest=False)
    memory.remember("B", "跑集成测试要加 -p 1，各个包共用一个库", nearest=False)
    workspace.index.update()
    assert fail("fatal: invalid reference: topic30") == fail("No tests found, exiting") == ""
    assert "quince" in fail(ERROR)


@pytest.mark.parametrize(
    ("type", "text", "path", "comes"),
    [
        ("K", "Never hand-edit config/routes.yaml", "config/routes.yaml", True),
        ("K", "Never hand-edit config/routes.yaml", "test/routes.yaml", False),
        ("K", "所有*.proto文件改完要重新生成", "api/v1/user.proto", True),
        ("K", "Files in db/migrations run in name order", "db/migrations/2.sql", True),
        ("K", "services/mail sends through the relay", "services/mail/doc.go", False),
        ("K", "Ilse approves all that touches services/mail", "services/mail/send.go", True),
        ("B", "In services/mail, log no addresses", "services/mail/send.go", True),
        ("S", "Imports hang in ingest/radar; fix: use spawn", "ingest/radar/doc.py", False),
    ],
)
def test_a_path_in_the_text_counts_unless_it_only_says_where(memory, edit, type, text, path, comes):
    memory.remember(type, text, nearest=False)
    assert bool(edit(path)) == comes


def test_one_wording_for_two_folders_comes_with_each(write, edit):
    entry = "### [K] Generated{}\n- **Note**: Generated, so do not edit\n- **Applies to**: `{}`\n\n"
    write("memory/knowledge.md", entry.format("", "gen/") + entry.format(" (2)", "dist/"))
    assert "dist/" in edit("dist/a.js")
    assert "gen/" in edit("gen/a.go")


def test_a_command_in_the_text_counts(memory, run):
    memory.remember("K", "docker compose down also drops the fixtures", nearest=False)
    assert run("docker compose ps") == ""
    assert "fixtures" in run("docker compose down -v")


def test_of_many_facts_about_a_file_the_task_chooses(memory, say, edit):
    for subject in ("retries", "cookies", "timeouts", "proxies", "redirects", "certificates"):
        text = f"Mind the {subject} when the connection is reused"
        memory.remember("K", text, applies_to=["lib/http.c"], nearest=False)
    given = say("rework the cookies and the retries") + edit("lib/http.c")
    assert given.count("  Mind the cookies") == given.count("  Mind the retries") == 1
    assert "  Mind the timeouts" not in given
    assert edit("lib/http.c") == ""


def test_another_repositorys_file_brings_nothing_of_this_project(edit, root, cli):
    subprocess.run(["git", "init", "-q", root], check=True)
    assert cli("init").code == 0
    assert edit("../other/src/billing/tax.py") == ""
    assert CENTS in edit("lib/../src/billing/tax.py", cwd=str(root / "memory"))


def test_parallel_calls_give_a_memory_once(edit):
    edit("warm.py")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(edit, [f"src/billing/{name}.py" for name in "abcd"]))
    assert sum(CENTS in answer for answer in answers) == 1


def test_a_subagent_gets_the_rules_and_its_own_memories(call, start, edit):
    assert RULE in start("startup")
    assert CENTS in edit("src/billing/tax.py")
    output = call({"hook_event_name": "SubagentStart", "agent_id": "a1"})
    assert output["hookSpecificOutput"]["hookEventName"] == "SubagentStart"
    assert RULE in injected(output)
    assert CENTS in edit("src/billing/tax.py", agent_id="a1")
    assert edit("src/billing/tax.py", agent_id="a1") == edit("src/billing/tax.py") == ""


def test_an_opted_out_chat_and_its_subagents_get_nothing(call, say, edit, fail):
    say("#nomemory-chat")
    assert call({"hook_event_name": "SubagentStart", "agent_id": "a1"}) is None
    assert (
        edit("src/billing/tax.py") == edit("src/billing/a.py", agent_id="a1") == fail(ERROR) == ""
    )


def test_an_opt_out_that_was_typed_mid_turn_silences_the_next_tool_call(edit, tmp_path):
    typed = {"type": "queued_command", "commandMode": "prompt", "prompt": "#nomemory-chat"}
    transcript = tmp_path / "s1.jsonl"
    transcript.write_text(json.dumps({"type": "attachment", "attachment": typed}) + "\n")
    assert edit("src/billing/tax.py", transcript_path=str(transcript)) == ""
    assert CENTS in edit("src/billing/tax.py", session_id="another")


def test_a_clone_that_was_never_installed_in_attaches_nothing_to_files(call, root):
    clone = shutil.copytree(root, root.with_name("clone"))
    (clone / ".memorykit").mkdir(exist_ok=True)
    subprocess.run(["git", "init", "-q", clone], check=True)
    read = tool_call("Read", file_path="src/billing/tax.py")
    assert call(read | {"cwd": str(clone)}) is None
    assert CENTS in injected(call(read))


def after(tool, response, event="PostToolUse", **arguments):
    return tool_call(tool, event, **arguments) | {"tool_response": response}


def copilot(tool, text, **arguments):
    result = {"resultType": "success", "textResultForLlm": text}
    return {"hook_event_name": "postToolUse", "toolName": tool, "toolArgs": arguments} | {
        "toolResult": result
    }


PATCH = "*** Begin Patch\n*** Update File: src/billing/tax.py\n+x\n*** End Patch"
GEMINI_FAILURE = {"llmContent": f"Output: {ERROR}\nExit Code: 1\nProcess Group PGID: 7"}
CURSOR_FAILURE = {"tool_output": json.dumps({"exitCode": 1, "output": ERROR})}


@pytest.mark.parametrize(
    ("host", "fields", "expected"),
    [
        ("codex", after("apply_patch", "Exit code: 0", command=PATCH), CENTS),
        ("codex", after("Bash", ERROR, command="npm start"), "quince"),
        ("codex", after("Bash", ERROR, command="cat old.log | tail"), None),
        ("codex", after("Bash", "zebra socket EADDRINUSE: 0 failed", command="npm test"), None),
        ("gemini", after("read_file", {}, "AfterTool", file_path="src/billing/a.py"), CENTS),
        ("gemini", after("run_shell_command", GEMINI_FAILURE, "AfterTool", command="x"), "quince"),
        ("copilot", copilot("view", "", path="src/billing/a.py"), CENTS),
        ("copilot", copilot("bash", f"{ERROR}\n<done with exit code 1>", command="x"), "quince"),
        ("copilot", copilot("bash", f"{ERROR}\n<done with exit code 0>", command="x"), None),
        ("cursor", tool_call("Shell", "postToolUse", command="x") | CURSOR_FAILURE, "quince"),
        ("opencode", after("edit", False, filePath="src/billing/a.py"), CENTS),
        ("claude", tool_call("mcp__files__read", path="src/billing/a.py"), None),
        ("claude", tool_call("Edit", file_path=["src/billing/a.py"], command=7), None),
        ("claude", tool_call("Edit", file_path="a\0b"), None),
    ],
)
def test_each_hosts_tool_events_are_understood(call, host, fields, expected):
    output = call(fields, host)
    assert expected in json.dumps(output) if expected else output is None


def test_copilot_gets_the_rules_again_after_compaction_even_mid_turn(call):
    view = copilot("view", "", path="README.md")
    assert RULE in call({}, "copilot", "sessionStart")["additionalContext"]
    assert call(view, "copilot") is None
    assert call({}, "copilot", "preCompact") is None
    assert RULE in call(view, "copilot")["additionalContext"]


def test_gemini_gets_the_rules_again_once_its_transcript_shows_a_compaction(call, tmp_path):
    transcript = tmp_path / "chat.jsonl"
    prompt = {"hook_event_name": "BeforeAgent", "prompt": "hi", "transcript_path": str(transcript)}
    assert RULE in injected(call({"hook_event_name": "SessionStart"}, "gemini"))
    for _ in range(2):
        assert call(prompt, "gemini") is None
        with transcript.open("a") as file:
            print(
                json.dumps({"type": "user", "content": [{"text": "<state_snapshot>"}]}), file=file
            )
        assert RULE in injected(call(prompt, "gemini"))


def test_gemini_is_told_how_to_read_the_brackets_that_it_escapes(call, memory):
    start = {"hook_event_name": "SessionStart"}
    assert "&gt;" not in injected(call(start, "gemini"))
    memory.remember("B", "Run the build as `make 2>&1`", nearest=False)
    assert "each &gt; a greater-than sign" in injected(call(start, "gemini"))


def test_a_chats_activity_says_what_came_when_and_why_and_holds_no_prompt(
    start, say, edit, run, fail, root
):
    start("startup")
    say("what holds the state lock, my dear walrus?")
    edit("src/billing/tax.py")
    fail(ERROR)
    (chat,) = recent_chats(root)
    assert [(item.moment, item.reason, item.target) for item in chat.items] == [
        ("opening", "rule", ""),
        ("prompt", "relevant", ""),
        ("file", "applies", "src/billing/*.py"),
        ("failure", "error", ""),
    ]
    assert not any(b"walrus" in record.read_bytes() for record in chats_folder().iterdir())
    say("#nomemory-chat")
    assert recent_chats(root) == []


def test_a_save_is_in_the_activity_until_it_is_forgotten(start, root):
    start("startup")
    with Memory.open(root) as memory:
        ref = memory.remember("K", "The walrus sleeps in the cellar").ref
        assert (recent_chats(root)[0].items[-1].moment, recent_chats(root)[0].items[-1].ref) == (
            "saved",
            ref,
        )
        memory.forget(ref, confirm=memory.forget(ref).token)
    assert not any(b"walrus" in record.read_bytes() for record in chats_folder().iterdir())
    assert len(recent_chats(root)[0].items) == 1


def test_a_memory_follows_its_file_to_a_new_path(root, write, memory, cli, edit):
    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)

    write("src/relay.py", "PORT = 8443\n")
    git("init")
    git("add", ".")
    git("commit", "-m", "Add the relay")
    memory.remember("K", "The port is fixed by the bank", applies_to=["./src/relay.py"])
    git("mv", "src/relay.py", "src/gateway.py")
    git("commit", "-m", "Rename the relay")
    assert edit("src/gateway.py") == ""
    cli("check", "--code")
    given = edit("src/gateway.py")
    assert "fixed by the bank" in given and "has moved to src/gateway.py" in given
