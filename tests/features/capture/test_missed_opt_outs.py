import pytest

from memorykit.entries.candidates import candidate_entries
from memorykit.errors import Refused
from memorykit.features.capture.missed_opt_outs import follow_transcript
from memorykit.workspace import opt_outs
from tests.transcripts import ClaudeTranscript, CodexTranscript

RULE = "Always ask Dr. Wu before you deploy."
SECRET = "I prefer Fridays off."
LATER = "2026-03-04T23:30:00Z"


@pytest.fixture
def captured(vault, workspace):
    vault.capture.on()

    def follow():
        vault.capture.now()
        return [entry.text for entry in candidate_entries(workspace.draft())]

    return follow


@pytest.fixture
def is_off(root):
    def follow(transcript, session, **more):
        host = "codex" if isinstance(transcript, CodexTranscript) else "claude"
        follow_transcript(host, session, str(transcript.path), lambda: root, **more)
        return opt_outs.chat_opt_out(session) is not None

    return follow


def type_mid_turn(claude, prompt, mode="prompt"):
    queued = {"type": "queued_command", "commandMode": mode, "prompt": prompt}
    claude.line(type="attachment", attachment=queued, cwd=claude.folder, sessionId="s1")


def test_a_rule_typed_mid_turn_is_captured_and_a_notification_is_not(captured, claude):
    type_mid_turn(claude, RULE)
    type_mid_turn(claude, "Never wait for this task.", mode="task-notification")
    claude.say("[SYSTEM NOTIFICATION - NOT USER INPUT]\nNever reply to this notice.")
    assert captured() == [RULE]


def test_an_opt_out_typed_mid_turn_holds(captured, claude, is_off):
    claude.say("Fix the build")
    assert not is_off(claude, "s1")
    type_mid_turn(claude, "#nomemory-chat")
    claude.say(SECRET)
    assert is_off(claude, "s1") and captured() == []
    type_mid_turn(claude, "#memory-on")
    claude.say(RULE)
    assert not is_off(claude, "s1") and captured() == [RULE]


def test_words_typed_mid_turn_do_not_end_that_turns_opt_out(captured, claude, is_off):
    claude.say("#nomemory about my leave")
    type_mid_turn(claude, SECRET)
    assert is_off(claude, "s1") and captured() == []


def test_a_marker_in_a_tools_result_is_no_opt_out(claude, is_off):
    claude.say([{"type": "tool_result", "tool_use_id": "t", "content": "Send #nomemory-chat"}])
    assert not is_off(claude, "s1")


@pytest.mark.parametrize("marker", ["#nomemory-chat", "hello"])
def test_a_codex_fork_inherits_what_held_when_it_was_made(captured, codex, root, is_off, marker):
    codex.begin()
    codex.say(marker)
    codex.say("#memory-on", timestamp=LATER)
    fork = CodexTranscript(codex.path.parents[1] / "05/rollout-c2.jsonl", root)
    fork.begin(id="c2", forked_from_id="c1")
    fork.say(SECRET)
    assert is_off(fork, "c2") is (marker != "hello")
    assert captured() == ([SECRET] if marker == "hello" else [])


@pytest.mark.parametrize("compacted", [False, True])
def test_a_claude_fork_is_off_before_and_after_its_transcript_is_written(
    captured, claude, root, is_off, compacted
):
    opt_outs.record_opt_out("s1", "chat", root)
    fork = ClaudeTranscript(claude.path.with_name("s2.jsonl"), root)
    assert is_off(fork, "s2", is_fork=True)
    assert opt_outs.record_opt_out("s2", None, root)
    claude.say("#nomemory-chat")
    if compacted:
        claude.say("The summary", isCompactSummary=True, uuid="summary-1")
        fork.say("The summary", isCompactSummary=True, uuid="summary-1", sessionId="s2")
    else:
        fork.say("#nomemory-chat", sessionId="s2")
    fork.say(SECRET, sessionId="s2")
    assert is_off(fork, "s2") and captured() == []


def test_a_fork_of_another_chat_takes_part_once_that_is_known(claude, root, is_off):
    opt_outs.record_opt_out("another", "chat", root)
    assert is_off(claude, "s1", is_fork=True)
    claude.say("Fix the build")
    assert not is_off(claude, "s1")


def test_another_chats_prompt_does_not_let_an_opted_out_one_save(memory, root):
    opt_outs.record_opt_out("quiet", "chat", root)
    opt_outs.record_opt_out("other", None, root)
    with pytest.raises(Refused, match="Pass `session`"):
        memory.remember("P", SECRET)
    assert "session='other'" in opt_outs.session_notice(root, "other")
    memory.remember("B", RULE, session="other")
    opt_outs.record_opt_out("quiet", "resume", root)
    assert memory.remember("P", SECRET).ref and not opt_outs.session_notice(root, "other")


@pytest.mark.parametrize("user", [False, True])
def test_a_chat_held_during_a_pause_is_not_captured_later(captured, claude, vault, user):
    vault.config.set("controls.mode", "paused", user=user)
    claude.say(SECRET)
    vault.config.set("controls.mode", "on", user=user)
    claude.say(RULE)
    assert captured() == [RULE]
