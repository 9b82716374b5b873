import json
import shutil
import subprocess
import sys
import time
from functools import partial
from itertools import count
from urllib.parse import quote

import pytest

from memorykit import Memory, Vault
from memorykit.errors import Conflict, MemorykitError, Refused
from memorykit.features.tasks.checkpoints.summaries import count_tokens, covers, draft_summary
from memorykit.home import folders, registry
from memorykit.notes.checkpoints import Checkpoint, Done, Failed
from memorykit.surfaces import tools
from tests.crashes import crash_at

NOT_COVERED = "not covered by a reviewed summary"


def path(cursor):
    return f"memory/checkpoints/{cursor}.md"


def retired(plan):
    return [cursor for group in plan.groups for cursor in group.retire]


def reasons(result):
    return {one.cursor: "; ".join(one.reasons) for one in result.protected}


@pytest.fixture
def nine(save_many, clock):
    """Nine checkpoints of one task, old enough for the normal lane."""
    cursors = save_many(9)
    clock.advance(hours=24)
    return cursors


@pytest.fixture
def due(nine, checkpoints, clock):
    """The first six of them are in quarantine, and due. Gives their summary's path."""
    (summary,) = checkpoints.apply(checkpoints.plan()).summaries
    clock.advance(hours=72)
    return summary


def test_a_task_with_over_eight_keeps_three(checkpoints, save_many, clock, vault):
    cursors = save_many(8)
    clock.advance(days=2)
    assert checkpoints.plan().groups == ()
    cursors += save_many(1)
    changes = vault.history.list()
    plan = checkpoints.plan()
    assert retired(plan) == cursors[:6] and reasons(plan) == {cursors[8]: "the newest of its task"}
    assert vault.history.list() == changes and plan == checkpoints.plan()


def test_a_folder_with_over_twenty_keeps_ten_and_each_tasks_newest(checkpoints, save_many):
    cursors = [cursor for task in "abcd" for cursor in save_many(5, task)]
    assert checkpoints.plan(fast=True).groups == ()
    save_many(1, "e")
    plan = checkpoints.plan(fast=True)
    assert retired(plan) == [*cursors[:4], *cursors[5:9], cursors[10]]
    assert reasons(plan)[cursors[4]] == "the newest of its task"


def test_the_lanes(checkpoints, save_many, clock):
    cursors = save_many(9)
    clock.advance(hours=23, minutes=52)
    plan = checkpoints.plan()
    assert retired(plan) == cursors[:1] and reasons(plan)[cursors[1]] == "under 24 hours old"
    checkpoints.apply(checkpoints.plan(fast=True).id)
    clock.advance(minutes=59)
    assert checkpoints.purge().waiting == 6
    clock.advance(minutes=1)
    assert checkpoints.purge().purged == tuple(cursors[:6])


@pytest.mark.parametrize("stage", ["plan", "apply", "purge"])
@pytest.mark.parametrize(
    "reason",
    [
        "the newest of its task",
        "pinned",
        "in use by an active chat",
        "depended on by other-1",
        "depended on by memory/projects.md",
        "of unknown task",
        "of unknown time",
        "of unknown folder",
    ],
)
def test_each_protection_holds_at_each_stage(checkpoints, nine, clock, edit, write, stage, reason):
    cursor, file = nine[1], path(nine[1])
    if stage != "plan":
        plan = checkpoints.plan()
    if stage == "purge":
        checkpoints.apply(plan)
        clock.advance(hours=72)
        file = f".memorykit/checkpoints/quarantine/{cursor}.md"
    {
        "task": lambda: edit(file, "**Task**: billing", "" if "unknown" in reason else "Task: own"),
        "pinned": lambda: edit(file, "- **Task**", "- Pinned: yes\n- **Task**"),
        "chat": lambda: checkpoints.resume(cursor, session="chat"),
        "other-1": lambda: checkpoints.save("other", "One", depends_on=[cursor]),
        "memory/projects.md": lambda: write("memory/projects.md", f"- See [[{cursor}]]\n"),
        "time": lambda: edit(file, "**Saved**: ", "**Saved**: about "),
        "folder": lambda: edit(file, "Working folder", "Somewhere"),
    }[reason.split()[-1]]()
    if stage == "plan":
        checkpoints.save("billing", "One more")
        result = checkpoints.plan()
        checkpoints.apply(result)
    else:
        result = checkpoints.apply(plan) if stage == "apply" else checkpoints.purge()
    # Alone in a task of its own, it is in no group, and a plan has no cause to list it.
    assert (stage, reason) == ("plan", "the newest of its task") or reason in reasons(result)[
        cursor
    ]
    states = {one.cursor: one.state for one in checkpoints.list(all=True)}
    expected = ("quarantined", "purged") if stage == "purge" else ("live", "quarantined")
    assert (states[cursor], states[nine[0]]) == expected


def test_use_ends_when_the_chat_moves_on_or_goes_quiet(checkpoints, nine, clock):
    checkpoints.resume(nine[0], session="chat")
    checkpoints.resume(nine[1], session="chat")
    checkpoints.resume(nine[2])
    assert retired(checkpoints.plan()) == [nine[0], *nine[3:6]]
    clock.advance(hours=4)
    assert retired(checkpoints.plan()) == nine[:6]


def test_what_an_edited_summary_leaves_out_stays(checkpoints, nine, read):
    plan = checkpoints.plan()
    summary = plan.groups[0].summary.replace(f"- `{nine[0]}`\n", "") + "\nIt went well.\n"
    with pytest.raises(Refused, match="over the limit of 2,000"):
        checkpoints.apply(plan, [summary + "word " * 2000])
    applied = checkpoints.apply(plan, [summary])
    assert reasons(applied) == {nine[0]: NOT_COVERED} and read(applied.summaries[0]) == summary


def test_only_the_plan_that_was_reviewed_is_applied(checkpoints, nine, edit):
    plan = checkpoints.plan()
    edit(path(nine[0]), "Step 1", "Step one")
    with pytest.raises(Conflict, match="review it again"):
        checkpoints.apply(plan.id)
    assert reasons(checkpoints.apply(plan)) == {nine[0]: "changed since the plan was made"}


def test_nothing_moves_unless_the_summary_reads_back(vault, checkpoints, nine, write, monkeypatch):
    plan, store = checkpoints.plan(), vault._workspace.store
    apply = store.apply

    def apply_and_lose_half(change, **options):
        done = apply(change, **options)
        write(plan.groups[0].path, plan.groups[0].summary[:50])
        return done

    monkeypatch.setattr(store, "apply", apply_and_lose_half)
    with pytest.raises(Conflict, match="did not read back"):
        checkpoints.apply(plan)
    assert len(checkpoints.list()) == 9


@pytest.mark.parametrize("word", ["migration", "迁移计费"])
@pytest.mark.parametrize("number", [3, 400])
def test_a_draft_keeps_to_its_budget(word, number):
    group = [
        Checkpoint(
            f"{word}-{n}-abcdef",
            goal=word * 99,
            owner=word * 9 + str(n),
            done=(Done(f"{n} {word * 40}"),),
            failed=(Failed(f"attempt{n}", word),),
        )
        for n in range(number)
    ]
    summary = draft_summary(word * 20, group, "en" if word.isascii() else "zh")
    covered = [one for one in group if covers(summary, one.cursor)]
    assert count_tokens(summary) <= 2000 and covered == group[: len(covered)]
    assert len(covered) >= min(number, 60) and covered[-1].failed[0].what in summary


def test_the_tokenizer_is_fixed():
    assert count_tokens("Migration 2026: 回调\n") == 3 + 2 + 1 + 2 + 1


def test_what_a_draft_has_no_room_for_waits_for_the_next_plan(checkpoints, nine, write, read):
    for number in range(10, 130):
        write(path(f"billing-{number}-abcdef"), read(path(nine[8])))
    plan = checkpoints.plan()
    assert NOT_COVERED in reasons(plan).values()
    checkpoints.apply(plan)
    checkpoints.apply(checkpoints.plan())
    assert len(checkpoints.list()) == 3


def test_from_quarantine_to_tombstone(vault, checkpoints, nine, clock):
    def found(**options):
        return {hit.path for hit in vault.search("shard1", **options).hits}

    before = checkpoints.resume(nine[0], session="chat").checkpoint
    clock.advance(days=1)
    assert path(nine[0]) in found()
    (summary,) = checkpoints.apply(checkpoints.plan()).summaries
    assert not {summary, path(nine[0])} & found() and summary in found(history=True)
    waiting = checkpoints.resume(nine[0])
    assert (waiting.state, waiting.checkpoint, waiting.newer) == ("quarantined", before, nine[8])
    clock.advance(hours=71, minutes=59)
    assert checkpoints.purge().purged == ()
    clock.advance(minutes=1)
    assert "purged from quarantine: 6" in " ".join(vault.heartbeat().notices)
    gone = checkpoints.resume(nine[0])
    assert (gone.state, gone.checkpoint, gone.summary, gone.newer) == (
        "purged",
        None,
        summary,
        nine[8],
    )
    with pytest.raises(Refused, match=summary):
        checkpoints.restore(nine[0])
    assert not vault.check().problems


def test_the_heartbeat_approves_nothing(vault, checkpoints, nine, clock):
    clock.advance(days=400)
    vault.heartbeat()
    assert len(checkpoints.list()) == 9


def test_restore_brings_it_back_pinned(checkpoints, nine, due, read):
    original = read(f".memorykit/checkpoints/quarantine/{nine[0]}.md")
    assert checkpoints.restore(nine[0]).restored
    assert checkpoints.resume(nine[0]).checkpoint.pinned
    assert checkpoints.purge().purged == tuple(nine[1:6])
    checkpoints.pin(nine[0], remove=True)
    assert read(path(nine[0])) == original


@pytest.mark.parametrize("flaw", ["has changed", "is gone"])
def test_a_changed_summary_needs_a_new_approval(checkpoints, nine, due, root, edit, clock, flaw):
    if flaw == "is gone":
        (root / due).unlink()
    else:
        edit(due, "# History", "# The story")
    assert f"{NOT_COVERED}: {due} {flaw}" in reasons(checkpoints.purge())[nine[0]]
    assert checkpoints.apply(checkpoints.plan().id).summaries == (due,)
    assert checkpoints.purge().waiting == 6
    clock.advance(hours=72)
    assert len(checkpoints.purge().purged) == 6


def test_a_failed_index_update_blocks_the_purge(checkpoints, nine, due, vault, monkeypatch):
    def fail(**_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(vault._workspace.index, "update", fail)
        with pytest.raises(MemorykitError, match=r"No checkpoint was purged.*No space"):
            checkpoints.purge()
    assert len(checkpoints.purge().purged) == 6


def test_an_unreadable_approval_purges_nothing_of_its_own(checkpoints, nine, due, edit, write):
    approval = ".memorykit/checkpoints/approvals/{}.json".format
    edit(approval(nine[0]), '"format": 1', '"format": 2')
    write(approval(nine[1]), "{")
    result = checkpoints.purge()
    assert "newer memorykit" in reasons(result)[nine[0]] and "damaged" in reasons(result)[nine[1]]
    assert result.purged == tuple(nine[2:6]) and checkpoints.restore(nine[1]).restored


def test_git_sees_threads_but_no_checkpoint(vault, root, git, due):
    git(root, "init")
    vault.threads.create("Billing")
    seen = git(root, "ls-files", "--others", "--exclude-standard").split()
    assert seen == ["MEMORY.md", "memory/threads/billing.md"]


def test_the_commands(cli, tmp_path, monkeypatch):
    save = ("checkpoint", "save", "billing", "Go", "on", "--done", "Export :: 212 rows", "--json")
    cursors = [cli(*save).json["cursor"] for _ in range(9)]
    assert "Export (evidence: 212 rows)" in cli("checkpoint", "resume").out
    assert "Nothing to retire" in cli("checkpoint", "plan").out
    cli("checkpoint", "pin", cursors[0])
    assert f"- {cursors[0]}: pinned" in cli("checkpoint", "plan", "--fast").out
    plan, file = cli("checkpoint", "plan", "--fast", "--json").json, tmp_path / "plan.json"
    elsewhere = {**plan, "groups": [{**plan["groups"][0], "path": "MEMORY.md"}]}
    for wrong in ("{", "[]", json.dumps({**plan, "lane": "now"}), json.dumps(elsewhere)):
        file.write_text(wrong)
        assert cli("checkpoint", "apply", file).code == 2
    file.write_text(json.dumps(plan))
    editor = tmp_path / "editor.py"
    editor.write_text("import sys; open(sys.argv[1], 'a').write('Edited.')")
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{editor}"')
    applied = cli("checkpoint", "apply", file, "--edit", "--json").json
    assert applied["quarantined"] == cursors[1:6]
    assert "Edited." in cli("show", applied["summaries"][0]).out
    assert "in quarantine until" in cli("checkpoint", "resume", cursors[1]).out
    assert "Restored and pinned" in cli("checkpoint", "restore", cursors[1]).out
    assert "Not due yet: 4" in cli("checkpoint", "purge").out
    assert cli("checkpoint", "list", "billing", "--all").out.count("quarantined") == 4


def test_the_tool(root, nine, clock):
    with Memory.open(root, clock=clock) as memory:

        def call(action, **given):
            return tools.call(memory, "checkpoint", {"action": action, **given}).result

        assert (
            call("pin", cursor=nine[0])["pinned"]
            and not call("pin", cursor=nine[0], remove=True)["pinned"]
        )
        applied = call("apply", plan=call("plan")["id"], summaries=[f"{nine[0]}, {nine[1]}"])
        assert applied["quarantined"] == nine[:2] and call("restore", cursor=nine[0])["restored"]
        clock.advance(hours=72)
        assert call("purge")["purged"] == [nine[1]]
        assert call("list", all=True)[-1]["state"] == "purged"


def test_a_kill_at_any_stage_of_apply_loses_nothing(checkpoints, nine, root, clock, tmp_path):
    for cursor in nine[2:6]:
        checkpoints.pin(cursor)
    originals = {cursor: (root / path(cursor)).read_bytes() for cursor in nine}
    plan, start = checkpoints.plan(), shutil.copytree(root, tmp_path / "start")
    seen = set()
    for step in count():
        copy = shutil.copytree(start, tmp_path / f"killed-{step}")
        with Vault.open(copy, clock=clock) as vault:
            applying = partial(vault.checkpoints.apply, plan)
            was_killed = crash_at(step, applying, [copy, folders.kept_dir(vault.root)])
        assert {file.read_bytes() for file in copy.rglob("*.md")} >= set(originals.values())
        with Vault.open(copy, clock=clock) as vault:
            states = {one.state for one in vault.checkpoints.list(all=True)}
            seen.add(("quarantined" in states, (copy / plan.groups[0].path).exists()))
            assert vault.checkpoints.apply(plan).quarantined == tuple(nine[:2])
            assert all(vault.checkpoints.resume(cursor).checkpoint for cursor in nine[:2])
        if not was_killed:
            break
    assert seen == {(False, False), (False, True), (True, True)}


def test_the_real_listener_takes_checkpoints_to_their_tombstones(root, python):
    with folders.config_file().open("a") as config:
        config.write("[listener]\nheartbeat_minutes = 0\npurge_seconds = 0.2\n")
        config.write("[checkpoints]\nfast_quarantine_minutes = 0.02\n")
    registry.register(root)
    command = [*python, "-m", "memorykit", "--vault", root, "listen"]
    listener = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        with Vault.open(root) as vault:
            cursors = [vault.checkpoints.save("billing", f"Step {n}").cursor for n in range(9)]
            applied = vault.checkpoints.apply(vault.checkpoints.plan(fast=True))
            deadline = time.monotonic() + 90
            while (found := vault.checkpoints.resume(cursors[0])).state == "quarantined":
                assert time.monotonic() < deadline and listener.poll() is None
                time.sleep(0.05)
            assert (found.state, found.summary) == ("purged", applied.summaries[0])
            assert found.purged >= applied.due and len(vault.checkpoints.list()) == 3
    finally:
        listener.kill()
        listener.wait()


def test_a_percent_encoded_link_protects_too(checkpoints, save_many, write):
    first, *_ = save_many(9, "计费")
    write("notes.md", f"[Before](memory/checkpoints/{quote(first)}.md)\n")
    protected = {one.cursor: one.reasons for one in checkpoints.plan(fast=True).protected}
    assert protected[first] == ("depended on by notes.md",)
