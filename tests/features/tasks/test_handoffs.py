import json
import os
import re
import subprocess
import time

import anyio
import pytest
from mcp import Client, StdioServerParameters

from memorykit import Vault
from memorykit.errors import BadInput, Conflict, NotFound
from memorykit.features.tasks.checkpoints.folder import outdated
from memorykit.features.tasks.checkpoints.opening import opening_checkpoint
from memorykit.home import checkouts, folders
from memorykit.notes.checkpoints import Done, Failed
from memorykit.surfaces.hook.respond import respond


def test_a_checkpoint_reads_well_and_comes_back_whole(
    vault, checkpoints, project, git, read, clock
):
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "First")
    vault.threads.create("Move billing", "No card data here")
    saved = checkpoints.save(
        "Move billing",
        "Import the plans",
        requirements="v3",
        constraints=["Read the replica only"],
        done=[("Exported the plans", "212 rows")],
        failed=["Bulk API :: it drops coupons"],
        owner="claude",
        folder=project,
    )
    assert re.fullmatch("move-billing-1-[0-9a-f]{6}", saved.cursor)
    assert read(saved.path) == (
        "# Checkpoint 1: move-billing\n\n"
        "- **Task**: move-billing\n"
        "- **Goal**: No card data here\n"
        "- **Requirements version**: v3\n"
        "- **Next step**: Import the plans\n"
        "- **Owner**: claude\n"
        f"- **Working folder**: {project}\n"
        f"- **Commit**: {git(project, 'rev-parse', 'HEAD')}\n"
        f"- **Saved**: {clock().isoformat(' ')}\n\n"
        "## Constraints\n\n- Read the replica only\n\n"
        "## Done\n\n- Exported the plans\n  - **Evidence**: 212 rows\n\n"
        "## Failed\n\n- Bulk API\n  - **Why**: it drops coupons\n"
    )
    found = checkpoints.resume(saved.cursor)
    assert (found.state, found.newer, found.moved) == ("live", None, None)
    assert found.checkpoint.done == (Done("Exported the plans", "212 rows"),)
    assert found.checkpoint.failed == (Failed("Bulk API", "it drops coupons"),)
    git(project, "commit", "--allow-empty", "-m", "Second")
    assert git(project, "rev-parse", "HEAD")[:12] in checkpoints.resume(saved.cursor).moved
    project.rename(project.with_name("elsewhere"))
    assert "no longer there" in checkpoints.resume(saved.cursor).moved


def test_a_checkpoint_follows_a_moved_checkout(checkpoints, project, git):
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "First")
    checkouts.add(project)
    cursor = checkpoints.save("billing", "Import the plans", folder=project).cursor
    moved = project.rename(project.with_name("elsewhere"))
    checkouts.of_tree(moved)
    found = checkpoints.resume(cursor)
    assert (found.checkpoint.folder, found.moved) == (str(moved), None)
    git(moved, "commit", "--allow-empty", "-m", "Second")
    assert "The repository has moved" in checkpoints.resume(folder=moved).moved


def test_a_cursor_means_that_checkpoint_and_no_other(checkpoints, clock):
    first = checkpoints.save("billing", "One", constraints=["Be kind"], done=["Read it"]).cursor
    clock.advance(hours=-1)
    second = checkpoints.save("Billing", "Two", done=[]).cursor
    old, new = checkpoints.resume(first), checkpoints.resume("billing")
    assert (old.checkpoint.next_step, old.newer) == ("One", second)
    assert (new.cursor, new.checkpoint.constraints, new.checkpoint.done) == (
        second,
        ("Be kind",),
        (),
    )
    for wrong in (first[:-1], "billing-1", "../../MEMORY", "", "x" * 999):
        with pytest.raises(NotFound):
            checkpoints.resume(wrong)


def test_text_cannot_pose_as_a_field(checkpoints):
    text = "x\n- **Owner**: mallory\n- **Pinned**: yes\n## Handoffs\n```"
    parts = {"goal": text, "constraints": [text], "done": [(text, text)]}
    found = checkpoints.resume(checkpoints.save("t", text, owner="ana", **parts).cursor).checkpoint
    assert (found.owner, found.pinned, found.handoffs) == ("ana", False, ())
    assert found.next_step == found.goal == found.constraints[0] == found.done[0].evidence == text


def test_chinese_labels_are_written_and_hand_edits_are_read(checkpoints, read, edit):
    saved = checkpoints.save("计费", "导入套餐", done=[("导出套餐", "共 212 行")], owner="小林")
    assert "- **下一步**: 导入套餐\n" in read(saved.path)
    edit(saved.path, "- **下一步**: 导入套餐", "* Next step：核对，password: hunter2x9")
    found = checkpoints.takeover(saved.cursor, "小周").checkpoint
    assert (found.next_step, found.owner) == ("核对，password: [masked password]", "小周")
    assert "## 交接\n" in read(saved.path)


def test_taking_over_moves_ownership_and_leaves_a_receipt(checkpoints):
    cursor = checkpoints.save("billing", "One", owner="claude").cursor
    with pytest.raises(Conflict, match="belongs to claude"):
        checkpoints.save("billing", "Mine now", owner="codex")
    taken = checkpoints.takeover(cursor, "codex")
    assert (taken.receipt.previous, taken.checkpoint.owner) == ("claude", "codex")
    assert taken.checkpoint.handoffs == (taken.receipt,)
    with pytest.raises(Conflict, match="belongs to codex"):
        checkpoints.save("billing", "Still mine", owner="claude")
    for previous in (None, "claude"):
        with pytest.raises(Conflict, match="codex, who took it over at 2026-03-04"):
            checkpoints.takeover(cursor, "gemini", previous=previous)
    assert len(checkpoints.takeover(cursor, "gemini", previous="codex").checkpoint.handoffs) == 2
    newer = checkpoints.save("billing", "Two")
    assert newer.owner == "gemini" and checkpoints.resume(newer.cursor).checkpoint.handoffs == ()
    with pytest.raises(Conflict, match=newer.cursor):
        checkpoints.takeover(cursor, "claude", previous="gemini")


TAKER = """
import memorykit.features.tasks.checkpoints.api
import memorykit.surfaces.cli
from memorykit.__main__ import main
print(flush=True)
input()
main()
"""


def test_of_those_who_take_over_at_once_one_wins(checkpoints, root, python):
    cursor = checkpoints.save("billing", "One", owner="claude").cursor
    command = [
        *python,
        "-c",
        TAKER,
        "--vault",
        root,
        "checkpoint",
        "takeover",
        cursor,
        "--owner",
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    takers = {name: subprocess.Popen([*command, name], text=True, **pipes) for name in "abc"}
    for taker in takers.values():
        taker.stdout.readline()
    for taker in takers.values():
        print(file=taker.stdin, flush=True)
    told = {name: taker.communicate(timeout=120)[1] for name, taker in takers.items()}
    (winner,) = [name for name, taker in takers.items() if taker.returncode == 0]
    assert sum(f"belongs to {winner}," in message for message in told.values()) == 2
    assert [one.owner for one in checkpoints.resume(cursor).checkpoint.handoffs] == [winner]


def test_bad_input_saves_nothing(checkpoints, project):
    for error, options in [
        (BadInput, {"next_step": " "}),
        (BadInput, {"task": ""}),
        (BadInput, {"folder": project / "missing"}),
        (BadInput, {"folder": "~no-such-user"}),
        (NotFound, {"depends_on": ["nothing-1-abcdef"]}),
    ]:
        with pytest.raises(error):
            checkpoints.save(**{"task": "billing", "next_step": "One", **options})
    assert checkpoints.list() == []


def test_the_current_checkpoint_is_this_chats_then_this_folders(vault, checkpoints, project, clock):
    def first(**options):
        return opening_checkpoint(vault._workspace, **options).partition("\n")[0]

    vault.threads.create("Here")
    own = checkpoints.save("own", "One", session="chat").cursor
    here = checkpoints.save("here", "One", folder=project).cursor
    clock.advance(minutes=1)
    latest = checkpoints.save("latest", "One").cursor
    assert first(folder=project, session="chat") == f"Checkpoint {own}"
    assert first(folder=project, session="other") == f"Checkpoint {here}"
    assert first() == f"Checkpoint {latest}"
    clock.advance(days=8)
    assert first() == f"Checkpoint {here}"
    vault.threads.archive("here")
    assert first() == ""


def test_all_but_each_tasks_newest_are_outdated(vault, checkpoints):
    first, *_ = [checkpoints.save(task, "Go on").path for task in ("one", "one", "two")]
    assert outdated(vault._workspace) == {first}


def test_a_global_checkpoint_stays_out_of_other_folders(project, root):
    with Vault.open(folders.global_vault()) as everywhere:
        cursor = everywhere.checkpoints.save("taxes", "File them", folder=project).cursor
        assert cursor in opening_checkpoint(everywhere._workspace, project)
        assert opening_checkpoint(everywhere._workspace, root) == ""


def test_the_hook_brings_it_back_after_compaction(cli, root):
    def hook(host="opencode", **fields):
        received = json.dumps({"session_id": "chat", "cwd": str(root), **fields})
        return respond(host, "", received, time.time() + 60, None, "/")

    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "please carry on with the work"}
    cli("thread", "create", "Move billing")
    cli("checkpoint", "save", "move-billing", "Import the plans", "--session", "chat")
    cli("checkpoint", "save", "another", "Something else", "--folder", root)
    opening = hook("claude", hook_event_name="SessionStart", source="compact")
    assert opening.index("Open threads") < opening.index("Next step: Import the plans")
    assert "Open threads" not in hook(**prompt)
    hook(hook_event_name="PreCompact")
    assert "Next step: Import the plans" in hook(**prompt)


def test_one_mcp_client_hands_a_task_to_another(root, project, python):
    program, *arguments = [*python, "-m", "memorykit", "--vault", str(root), "mcp"]
    server = StdioServerParameters(
        command=program, args=arguments, env=dict(os.environ), cwd=project
    )

    async def call(client, tool, action, *, fails=False, **given):
        result = await client.call_tool(tool, {"action": action, **given})
        assert result.is_error == fails, result.content[0].text
        return result.content[0].text

    async def hand_over():
        async with Client(server) as one, Client(server) as two:
            ours = [t for t in (await one.list_tools()).tools if t.name in ("thread", "checkpoint")]
            sizes = [
                len(t.model_dump_json(by_alias=True, exclude_none=True).encode()) for t in ours
            ]
            assert len(sizes) == 2 and sum(sizes) < 3300

            await call(one, "thread", "create", title="Billing", goal="No card data")
            await call(one, "thread", "advance", id="billing", text="Exported", by="one")
            state = {"task": "billing", "next_step": "Import", "owner": "one"}
            saved = await call(one, "checkpoint", "save", **state, failed=["Bulk :: too slow"])
            cursor = saved.split()[1]
            await call(one, "thread", "interrupt", id="billing", text="Out of context")

            assert "billing: Billing (interrupted" in await call(two, "thread", "status")
            taken = await call(two, "checkpoint", "takeover", cursor=cursor, owner="two")
            for fact in ("from one", "step: Import", "No card data", "too slow", str(project)):
                assert fact in taken
            await call(two, "thread", "advance", id="billing", text="Imported", by="two")
            await call(two, "checkpoint", "save", task="billing", next_step="Check", owner="two")

            assert "belongs to two" in await call(one, "checkpoint", "save", **state, fails=True)
            assert "newer one exists" in await call(one, "checkpoint", "resume", cursor=cursor)
            assert "(two): Imported" in await call(one, "thread", "status", id="billing")
            assert "needs text" in await call(one, "thread", "advance", id="billing", fails=True)

    anyio.run(hand_over)


def test_a_task_that_gets_its_thread_later_keeps_its_checkpoints(vault, checkpoints):
    first = checkpoints.save("Move billing", "One", constraints=["Be kind"]).cursor
    thread = vault.threads.create("Move billing").id
    assert checkpoints.resume("Move billing").cursor == first
    second = checkpoints.save(thread, "Two").cursor
    assert checkpoints.resume(first).newer == second
    assert checkpoints.resume(thread).checkpoint.constraints == ("Be kind",)
    assert len(checkpoints.list(thread)) == 2
    vault.threads.archive(thread)
    assert opening_checkpoint(vault._workspace) == ""


def test_earlier_failed_attempts_stay_in_view_until_one_is_done(vault, memory, root):
    def save(**lists):
        cursor = vault.checkpoints.save("billing", "Go on", folder=root, **lists).cursor
        return vault.checkpoints.resume(cursor).checkpoint

    save(failed=["Bulk API :: it drops coupons"])
    save(failed=["CSV export :: too slow"])
    last = save(failed=["Webhooks"])
    assert [item.what for item in last.failed] == ["Webhooks"]
    assert [item.what for item in last.failed_earlier] == ["Bulk API", "CSV export"]
    assert "Bulk API (why: it drops coupons)" in memory.opening().text
    assert [item.what for item in save(done=["csv export"]).failed_earlier] == ["Bulk API"]
    assert save(failed=[]).failed_earlier == ()


def test_a_pin_that_is_added_at_the_end_of_the_file_counts(vault, root, read, write):
    saved = vault.checkpoints.save("billing", "Go on", folder=root, done=["Pinned: numpy 1.26"])
    before = read(saved.path)
    write(saved.path, f"{before}- Pinned: yes\n")
    checkpoint = vault.checkpoints.resume(saved.cursor).checkpoint
    assert (checkpoint.pinned, checkpoint.done) == (True, (Done("Pinned: numpy 1.26"),))
    vault.checkpoints.pin(saved.cursor, remove=True)
    assert read(saved.path) == before
