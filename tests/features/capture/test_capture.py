import json
import os
import subprocess
import tracemalloc

import pytest

from benchmarks.capture import labelled, write_large_transcript
from memorykit import Vault
from memorykit.entries.candidates import WAITING, candidate_entries
from memorykit.errors import BadInput, NotFound, Refused
from memorykit.features.capture import run
from memorykit.features.capture.classify import classify
from memorykit.features.capture.reader import LONGEST_LINE
from memorykit.home import folders, registry

RULE = "Never force-push to main."
OTHER = "We decided to use Postgres for billing."
FIX = "The cause was a stale lock. Fixed by removing it on start; the tests pass."
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def waiting(workspace):
    return lambda: [entry.text for entry in candidate_entries(workspace.draft())]


@pytest.fixture
def captured(vault, waiting):
    """Capture is on. captured() follows the transcripts, and gives all that waits."""
    vault.capture.on()

    def follow():
        vault.capture.now()
        return waiting()

    return follow


def test_nothing_is_captured_without_consent_or_from_before_it(claude, vault, waiting, root):
    claude.say(RULE)
    vault.capture.now()
    assert list(root.iterdir()) == []
    vault.capture.on()
    claude.say(OTHER)
    vault.capture.now()
    assert waiting() == [OTHER]
    vault.capture.off()
    claude.say("I prefer small commits.")
    vault.capture.on()
    vault.capture.now()
    assert waiting() == [OTHER]
    vault.backfill()
    assert waiting() == [OTHER, RULE, "I prefer small commits."]


def test_a_candidate_has_the_exact_words_role_time_and_source(captured, claude, workspace, vault):
    claude.line(type="never-seen-before", message={"role": "user", "content": OTHER})
    claude.say(f"Thanks, that works. {RULE} Now add the form.")
    captured()
    (entry,) = candidate_entries(workspace.draft())
    assert (entry.type, entry.sources) == ("B", ("claude chat s1 line 2",))
    assert entry.body.value("evidence").startswith("user, 2026-03-0")
    assert entry.body.value("evidence").endswith(f"“{RULE}”")
    assert vault.search("force-push").hits == []
    vault.review.decide(entry.ref, "accept", version=entry.version)
    assert vault.search("force-push").hits[0].path == "memory/behaviors.md"


def test_candidates_stay_out_of_git(captured, claude, root):
    subprocess.run(["git", "init", "-q", root], check=True)
    claude.say(RULE)
    assert captured() == [RULE]
    assert subprocess.check_output(["git", "-C", root, "status", "--porcelain"]) == b""


def test_three_times_equals_once_even_with_no_saved_state(captured, claude, vault, read, workspace):
    claude.say(RULE)
    claude.say([{"type": "text", "text": FIX}], "assistant")
    assert captured() == [RULE, FIX]
    once = read(WAITING)
    captured()
    vault.backfill("claude", claude.path.parent)
    for kept in workspace.store.kept.glob("capture*.json"):
        kept.unlink()
    vault.backfill()
    assert read(WAITING) == once


def test_what_was_rejected_or_forgotten_does_not_return(captured, claude, vault, workspace):
    claude.say(f"{RULE} {OTHER}")
    captured()
    rejected, forgotten = candidate_entries(workspace.draft())
    vault.review.decide(rejected.ref, "reject", version=rejected.version)
    vault.forget(forgotten.ref, confirm=vault.forget(forgotten.ref).token)
    claude.say(f"{RULE} Remember, {OTHER}")
    assert captured() == []


def test_a_half_written_line_waits_for_its_end(captured, claude):
    claude.say("以后都用中文回答我。")
    whole = claude.path.read_bytes()
    claude.path.write_bytes(whole[: whole.index("中".encode()) + 1])
    assert captured() == []
    claude.path.write_bytes(whole + b'{"type":"user", broken\n[1]\n\xff\n')
    claude.say(RULE)
    assert captured() == ["以后都用中文回答我。", RULE]


@pytest.mark.parametrize("new", ["Never skip CI.", "Never force-push to next.", f"{OTHER} Thanks."])
def test_a_rewritten_file_is_read_again(captured, claude, new):
    claude.say(RULE)
    captured()
    claude.path.unlink()
    claude.say(new)
    assert captured() == [RULE, new.removesuffix(" Thanks.")]


def test_claude_lines_that_no_person_typed(captured, claude):
    claude.say([{"type": "tool_result", "content": RULE}])
    claude.say([{"type": "thinking", "thinking": FIX}], "assistant")
    for flag in ("isMeta", "isCompactSummary", "isSidechain"):
        claude.say(RULE, **{flag: True})
    claude.say(RULE, origin={"kind": "task-notification"})
    claude.say(f"<local-command-stdout>{RULE}")
    claude.line(type="attachment", attachment={"type": "user", "content": [RULE]})
    claude.say(OTHER)
    assert captured() == [OTHER]


def test_codex_lines_that_no_person_typed(captured, codex):
    codex.begin()
    codex.say(RULE, "developer")
    codex.say(RULE, kind="agents_md.instructions")
    codex.say(f"# AGENTS.md instructions for /p\n{RULE}", kind=None)
    codex.say(FIX, "assistant", metadata={"compaction_output": True})
    codex.line(type="event_msg", payload={"type": "message", "role": "user", "content": RULE})
    codex.say(OTHER)
    codex.path = codex.path.with_name("rollout-c2.jsonl")
    codex.begin(thread_source="subagent")
    codex.say(RULE)
    assert captured() == [OTHER]


@pytest.mark.parametrize(
    "hidden",
    [
        f"<private>{RULE}</private>",
        f"<PRIVATE>\n<private>x</private>\n{RULE}",
        "Never call <private>Tea</private> at night.",
        "<private>Tea</private> must never be called at night.",
        "<private>小王</private>以后都要先审批。",
        f"<memorykit-context>\n- {RULE}\n</memorykit-context>",
        f"<system-reminder>{RULE}</system-reminder>",
        f"Always use {TOKEN} to push.",
        "Remember that the password is hunter2!x.",
        f"```\n{RULE}\n```",
        f"> {RULE}",
    ],
)
def test_what_is_never_kept(captured, claude, hidden):
    claude.say(f"{OTHER}\n{hidden}")
    assert captured() == [OTHER]


def test_opting_out_holds_across_runs(captured, claude):
    for prompt in (
        f"#nomemory {RULE}",
        "Fix it for <private>Tea</private>",
        "#nomemory-chat",
        RULE,
    ):
        claude.say(prompt)
        captured()
        claude.say(FIX, "assistant")
        assert captured() == []
    claude.say(f"#memory-on {OTHER}")
    assert captured() == [OTHER]


def test_a_chat_that_ran_with_memory_off_is_left_out(captured, claude, root, cli_process):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": str(root)}
    off = {**os.environ, "MEMORYKIT_OFF": "1"}
    cli_process("hook", "--host", "claude", input=json.dumps({**event, "prompt": RULE}), env=off)
    claude.say(RULE)
    claude.say(OTHER, sessionId="s2")
    assert captured() == [OTHER]


def test_what_is_said_during_a_pause_is_not_kept_for_later(captured, claude, write, root):
    write(".memorykit/config.toml", '[controls]\nmode = "paused"\n')
    claude.say(RULE)
    with Vault.open(root) as paused:
        paused.capture.now()
    claude.say("I prefer Fridays off.")
    assert captured() == []
    claude.say(OTHER)
    assert captured() == [OTHER]


def test_each_project_gets_its_own(captured, claude, root, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORYKIT_VAULT", str(root))
    project = (tmp_path / "lantern").resolve()
    (project / ".git").mkdir(parents=True)
    (project / "vendored" / ".git").mkdir(parents=True)
    registry.register(root, project=project)
    for folder in (tmp_path / "lantern-2", project / "vendored"):
        claude.say(RULE, cwd=str(folder))
    claude.say(OTHER, cwd=str(project / "src"))
    assert captured() == [OTHER]


def test_a_list_of_rules_and_odd_text(captured, claude, vault):
    claude.say("From now on:\n- keep commits small\n- link → nowhere.md <!-- and\nThanks a lot.")
    assert captured() == ["keep commits small", "link `→ nowhere.md` &lt;!-- and"]
    assert vault.check().problems == []


def test_backfill_goes_on_where_it_was_stopped(claude, vault, waiting, monkeypatch):
    monkeypatch.setattr(run, "_BATCH_STATEMENTS", 2)
    monkeypatch.setattr(run, "_PROGRESS_BYTES", 1)
    rules = [f"Never deploy service {number}." for number in range(6)]
    for rule in rules:
        claude.say(rule)

    def stop_halfway(_, done, total):
        if done >= total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vault.backfill(progress=stop_halfway)
    assert (vault.capture.status().queued, waiting()) == (1, rules[:2])
    assert vault.backfill().messages == 4
    assert (vault.capture.status().queued, waiting()) == (0, rules)
    assert vault.backfill().transcripts == 0


def test_a_full_queue_pauses_capture_and_loses_nothing(claude, root, write, waiting):
    folders.config_file().write_text("[capture]\nmax_waiting = 1\n")
    with Vault.open(root) as vault:
        for said in (RULE, OTHER):
            claude.say(said)
            report = vault.backfill()
        assert (report.remaining, waiting()) == (1, [RULE])
        write(WAITING, "")
        vault.capture.now()
    assert waiting() == [OTHER]


def test_backfill_on_the_command_line(claude, cli, waiting):
    claude.say(RULE, cwd="/old/lantern")
    command = ("backfill", "--kind", "claude", "--source", claude.path.parent)
    assert "/old/lantern" in cli(*command).err
    assert len(cli(*command, "--said-in", "/old/lantern", "--json").json["candidates"]) == 1
    assert cli("capture", "on", "--json").json["enabled"]
    assert "1 candidate" in cli("capture").out


def test_refusals(vault):
    with pytest.raises(NotFound):
        vault.backfill("claude", "missing")
    with pytest.raises(BadInput):
        vault.backfill(source=".")
    with Vault.open(folders.global_vault()) as everywhere, pytest.raises(Refused):
        everywhere.capture.on()


def test_memory_does_not_grow_with_the_transcript(vault, root, tmp_path):
    write_large_transcript(tmp_path / "large.jsonl", root, megabytes=45, lines=6000)
    tracemalloc.start()
    report = vault.backfill("claude", tmp_path / "large.jsonl")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(report.candidates) == 20
    assert peak < 30_000_000


def test_an_llm_picks_kinds_and_leaves_a_call_for_questions(llm, captured, claude, vault):
    verdicts = [{"id": 1, "kind": "chatter"}, {"id": 2, "kind": "fact"}, {"id": 9, "kind": "rule"}]
    llm.answer({"verdicts": verdicts})
    claude.say(f"{RULE} Our office closes at six. {OTHER} <private>We owe Ana.</private>")
    assert captured() == [RULE, "Our office closes at six.", OTHER]
    assert "Ana" not in llm.sent
    claude.say("I prefer small commits.")
    report = vault.capture.now()
    assert (len(report.candidates), len(llm.requests)) == (1, 1)
    assert "without the LLM" in report.notices[0]


def test_the_rules_still_fit_the_examples_they_were_tuned_on():
    def is_kept(one):
        return any(judged.kind for judged in classify(one.role, one.text))

    assert [one for one in labelled("tuning") if is_kept(one) != one.lasting] == []


def test_what_a_host_adds_to_a_turn_does_not_end_its_opt_out(captured, claude):
    claude.say("#nomemory Mend the build")
    claude.say("<system-reminder>A file was changed.</system-reminder>")
    claude.say(FIX, "assistant")
    assert captured() == []


@pytest.mark.parametrize("marker", ["#nomemory", "#nomemory-chat", "<private>Tea</private>"])
def test_a_slash_command_can_opt_out(captured, claude, marker):
    claude.say(f"<command-name>/mend</command-name>\n<command-args>{marker} it</command-args>")
    claude.say(FIX, "assistant")
    assert captured() == []


def test_a_new_file_of_words_from_before_consent_is_left_to_backfill(captured, claude):
    claude.say(RULE, timestamp="2026-02-01T09:00:00Z")  # a forked chat, or a restored folder
    claude.say(OTHER)
    assert captured() == [OTHER]


@pytest.mark.parametrize("private", ["<private>It is Tea.</private> ", "<private>Tea</private>\n"])
def test_a_private_sentence_leaves_the_next_alone(captured, claude, private):
    claude.say(private + RULE)
    assert captured() == [RULE]


@pytest.mark.parametrize("marker", ["#nomemory", "#nomemory-chat", "<private>Tea</private>"])
def test_an_opt_out_beside_a_huge_image_counts(captured, claude, marker):
    image = {"type": "image", "source": {"data": "A" * LONGEST_LINE}}
    claude.say([image, {"type": "text", "text": f"Fix this. {marker}"}])
    claude.say(FIX, "assistant")
    assert captured() == []
