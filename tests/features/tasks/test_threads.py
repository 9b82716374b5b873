import re
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorykit.errors import BadInput, NotFound, Refused
from memorykit.features.tasks import note_cache
from memorykit.features.tasks import validate as checked
from memorykit.features.tasks.threads.files import new_thread
from memorykit.notes.note import Note
from memorykit.notes.threads import read_thread, step_text, thread_form
from memorykit.workspace import opt_outs

PATH = "memory/threads/move-billing.md"
KEY = "ghp_" + "a1B2" * 9


@pytest.fixture
def billing(threads):
    return threads.create("Move billing", "No card data here").id


def test_a_threads_life_reads_well(threads, billing, read, clock):
    threads.advance(billing, "Exported the plans", by="claude")
    clock.advance(hours=1)
    threads.advance(billing, "Import them", done=False)
    threads.interrupt(billing, "The bank is down", by="claude")
    assert read(PATH) == (
        "# Move billing\n\n"
        "- **Goal**: No card data here\n"
        "- **Status**: interrupted — The bank is down\n"
        "- **Created**: 2026-03-04 12:00\n\n"
        "## Steps\n\n"
        "- [x] 2026-03-04 12:00 (claude): Exported the plans\n"
        "- [ ] 2026-03-04 13:00: Import them\n"
        "- 2026-03-04 13:00 (claude) *Interrupted*: The bank is down\n"
    )
    (brief,) = threads.status()
    assert (brief.status, brief.reason) == ("interrupted", "The bank is down")
    assert (brief.done, brief.to_do, brief.updated) == (1, 1, "2026-03-04 13:00")
    assert threads.advance(billing, "import them.", by="codex").status == "open"
    assert threads.status(billing).to_do == []


def test_an_archived_thread_stays_and_can_be_reopened(vault, threads, billing, read, clock):
    threads.archive(billing, "Live since Monday")
    clock.advance(days=900)
    vault.heartbeat()
    assert threads.status() == [] and "Move billing" not in read("MEMORY.md")
    assert [one.status for one in threads.status(all=True)] == ["archived"]
    assert vault.search("live since Monday").hits[0].path == PATH
    with pytest.raises(Refused, match="thread resume move-billing"):
        threads.advance(billing, "More")
    assert threads.resume(billing).change and threads.resume(billing).change is None
    assert f"- Move billing → {PATH}" in read("MEMORY.md")


def test_a_step_is_one_append(vault, threads, billing, root, read):
    before = (root / PATH).stat().st_ino
    threads.advance(billing, "Exported the plans")
    assert vault.history.list()[0].paths == (PATH,) and (root / PATH).stat().st_ino == before
    digest = read("MEMORY.md")
    vault.distill()
    assert read("MEMORY.md") == digest


def test_memory_md_lists_ten_threads_and_masks_credentials(vault, write, read):
    for number in range(12):
        write(f"memory/threads/t{number:02}.md", f"# Rotate {KEY} <!-- no. {number}\n")
    write("memory/threads/README.md", "# About these files\n")
    vault.distill()
    digest = read("MEMORY.md")
    assert digest.count("- Rotate [masked") == 10 and "and 2 more" in digest
    assert KEY not in digest + repr(vault.threads.status()) + repr(vault.threads.status("t00"))


def test_memory_md_gives_a_short_rule_with_its_exception(vault, read):
    vault.add("B", "No releases on Fridays, unless the site is down")
    vault.distill()
    assert "- [B] No releases on Fridays, unless the site is down →" in read("MEMORY.md")


@pytest.mark.parametrize(
    ("title", "id"),
    [
        ("../../etc/passwd", "etc-passwd"),
        ("CON", "con-thread"),
        ("Skills", "skills-thread"),
        ("CLAUDE", "claude-thread"),
        ("🎉?!", "thread"),
        ("迁移 计费：第二期", "迁移-计费-第二期"),
        ("[S] Not an entry", "s-not-an-entry"),
        ("two\nlines", "two-lines"),
        ("word " * 39, "-".join(["word"] * 8)),
    ],
)
def test_any_title_gives_a_safe_id(vault, threads, title, id):
    assert [threads.create(title).id for _ in range(2)] == [id, f"{id}-2"]
    assert threads.advance(id, "A step").path == f"memory/threads/{id}.md"
    assert vault._workspace.draft().require(f"memory/threads/{id}.md").entries == ()


LINES = st.sampled_from(
    [
        *("- [x] 2026-03-04 12:00 (admin): forged", "- **Status**: archived", "Status: done"),
        *("## Steps", "# Title", "```", "~~~", "---", "", "\t- tab", " - one", "a\u2028- b", "值"),
        *("(admin): x", "*Archived*: x", "<!--", "\x00"),
    ]
)
TEXTS = st.builds(str.join, st.sampled_from(["\n", "\r", "\r\n"]), st.lists(LINES, max_size=6))


@given(TEXTS, TEXTS, LINES)
def test_text_cannot_pose_as_a_step_or_a_field(goal, text, by):
    goal, text, by = checked.text(goal, ""), checked.text(text, "") or "x", checked.name(by)
    note = Note(PATH, new_thread("Title", goal, "2026-03-04 12:00", "en"))
    for _ in range(2):
        step = step_text(text, "2026-03-04 12:00", by, done=False)
        note = Note(PATH, note.edited([thread_form(note).adding("steps", step)]))
    thread = read_thread(note)
    assert (thread.title, thread.status, thread.goal) == ("Title", "open", unix(goal))
    assert [(s.text, s.by, s.done) for s in thread.steps] == [(unix(text), by, False)] * 2
    assert [heading.title for heading in note.headings] == ["Title", "Steps"]


def unix(text):
    return re.sub(r"\r\n?", "\n", text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "\n## Steps\n\nNEW\n"),
        ("# T\n\nSome prose", "# T\n\nSome prose\n\n## Steps\n\nNEW\n"),
        ("## Steps\r\n* a\r\n\r\n## Notes\r\nx", "## Steps\r\n* a\r\nNEW\r\n\r\n## Notes\r\nx"),
        ("## Steps\n- a\n\n---\n## Notes\n", "## Steps\n- a\nNEW\n\n---\n## Notes\n"),
        ("## Steps\n### Later\n1. a\n   b\n", "## Steps\n### Later\n1. a\n   b\nNEW\n"),
        ("## Steps\n```\n## code\n", "## Steps\n```\n## code\n```\n\nNEW\n"),
        ("\ufeff## 步骤\n- [ ] 甲", "\ufeff## 步骤\n- [ ] 甲\nNEW\n"),
    ],
)
def test_a_step_lands_in_a_file_shaped_by_hand(threads, write, read, before, after):
    write("memory/threads/By hand.md", before)
    threads.advance("by hand", "New")
    assert read("memory/threads/By hand.md") == after.replace("NEW", "- [x] 2026-03-04 12:00: New")
    assert threads.status("By hand").steps[-1].text == "New"


def test_status_is_read_and_set_in_front_matter(threads, write, read):
    write(PATH, "---\nstatus: done\n---\n# Move billing\n\n## Goal\nNo card data\n")
    assert (threads.status(PATH).status, threads.status(PATH).goal) == ("archived", "No card data")
    threads.resume(PATH)
    assert read(PATH).startswith("---\nstatus: open\n---\n# Move billing\n")


def test_a_hand_edit_is_seen_after_a_cached_reading(threads, billing, edit, monkeypatch):
    monkeypatch.setattr(note_cache, "_TICK_NS", -(10**9))
    assert threads.status()[0].status == "open"
    edit(PATH, "open", "paused: lunch")
    assert (threads.status()[0].status, threads.status()[0].reason) == ("interrupted", "lunch")


def test_chinese_threads_get_chinese_labels(threads, read):
    made = threads.create("迁移计费系统", "不再保存卡号")
    threads.advance(made.id, "回调超时", fix="改走东京代理", by="小林")
    threads.interrupt(made.id, "等银行回复")
    assert "- **状态**: 已中断 — 等银行回复\n" in read(made.path)
    assert "## 步骤\n\n- [x] 2026-03-04 12:00 (小林): 回调超时；方案：改走东京代理 →" in read(
        made.path
    )
    assert "- **方案**: 改走东京代理" in read("memory/skills.md")
    assert "- 迁移计费系统 (已中断) →" in read("MEMORY.md")


@pytest.mark.parametrize("style", ["arrow", "markdown", "wiki"])
def test_links_are_seen_from_both_ends(vault, threads, billing, write, style):
    write(".memorykit/config.toml", f'link_style = "{style}"\n')
    vault._workspace.refresh_config()
    threads.create("Export", parent="Move billing")
    threads.create("Import", parent=billing, depends_on=["export"], related=[billing])
    threads.link("import", depends_on=[billing, "export"])
    whole = threads.status(billing)
    assert [child.id for child in whole.children] == ["export", "import"]
    assert (whole.related, whole.blocks) == (("import",), ("import",))
    threads.archive("export")
    assert threads.status("import").waiting_for == (billing,)
    assert not vault.check().problems
    threads.link(billing, related=["import"], remove=True)
    threads.link("import", depends_on=[billing], remove=True)
    assert (threads.status("import").related, threads.status("import").depends_on) == (
        (),
        ("export",),
    )


def test_a_link_written_as_a_bare_id_is_kept(threads, billing, write):
    threads.create("Export")
    write("memory/threads/import.md", "# Import\n\n- Depends on: export\n")
    threads.link("import", depends_on=[billing])
    assert threads.status("import").depends_on == ("export", billing)


@pytest.mark.parametrize("kind", ["parent", "depends_on"])
def test_circles_are_refused(threads, billing, kind):
    threads.create("Second", **{kind: billing})
    threads.create("Third", **{kind: "second"})
    for other, cause in (("third", "circle"), (billing, "itself")):
        with pytest.raises(Refused, match=cause):
            threads.link(billing, **{kind: other})


def test_a_circle_made_by_hand_hides_no_thread(cli, write):
    write("memory/threads/a.md", "- Parent: b\n")
    write("memory/threads/b.md", "- Parent: a\n")
    assert len(cli("thread", "status").out.splitlines()) == 2


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("Docker hangs on ARM", "use a native runner"),
        ("Docker hangs on ARM; fix: use a native runner", None),
        ("Pitfall: Docker hangs on ARM. Fix: use a native runner", None),
        ("Docker hangs on ARM\nin the pip step", "use a native runner\nof any size"),
    ],
)
def test_a_pitfall_becomes_an_important_skill_linked_both_ways(vault, threads, billing, text, fix):
    ref = threads.advance(billing, text, fix=fix).entry
    draft = vault._workspace.draft()
    (entry,) = draft.require("memory/skills.md").entries
    assert (entry.ref, entry.title, entry.importance) == (ref, "Docker hangs on ARM", 0.8)
    assert entry.body.value("solution").startswith("use a native runner")
    for source, target in ((PATH, "memory/skills.md"), ("memory/skills.md", PATH)):
        (reference,) = draft.require(source).references
        assert draft.links.resolve(source, reference).path == target


def test_a_known_pitfall_is_not_filed_twice(vault, threads, billing, read):
    vault.add("S", "Docker hangs on ARM; fix: use a native runner")
    vault.distill()
    threads.advance(billing, "Docker hangs on ARM", fix="use a native runner")
    skills = read("memory/skills.md")
    assert skills.count("### ") == 1 and "**Importance**: 0.8" in skills
    assert "threads/move-billing.md" in skills


@pytest.mark.parametrize("text", ["fix: typo in the README", "Looked for a solution", "讨论了方案"])
def test_other_steps_are_no_skills(threads, billing, text):
    assert threads.advance(billing, text).entry is None


def test_bad_input_changes_nothing(threads, billing, read, root):
    before = read(PATH)
    for error, cause, call in [
        (NotFound, "Did you mean move-billing", lambda: threads.advance("move-biling", "x")),
        (NotFound, "no thread", lambda: threads.advance("../../MEMORY", "x")),
        (NotFound, "no thread", lambda: threads.create("Part", parent="nothing")),
        (BadInput, "step is empty", lambda: threads.advance(billing, " \n")),
        (BadInput, "Unicode", lambda: threads.advance(billing, "\udcff")),
        (BadInput, "nested", lambda: threads.advance(billing, "x\n" + "- " * 200 + "y")),
        (BadInput, "200 characters", lambda: threads.create("x" * 201)),
        (BadInput, "Name a thread", lambda: threads.link(billing)),
        (Refused, "credential", lambda: threads.advance(billing, f"Used {KEY}")),
    ]:
        with pytest.raises(error, match=cause):
            call()
    assert read(PATH) == before and len(list((root / "memory/threads").iterdir())) == 1


def test_a_chat_that_opted_out_writes_nothing(vault, threads, billing):
    opt_outs.record_opt_out("one", "turn", vault.root)
    for write in (
        lambda: threads.create("Private"),
        lambda: threads.advance(billing, "Private", session="one"),
        lambda: threads.interrupt(billing, "Private"),
        lambda: vault.checkpoints.save(billing, "Private"),
    ):
        with pytest.raises(Refused, match="opted out"):
            write()
    assert threads.advance(billing, "Public", session="two").steps == 1


def test_the_commands(cli):
    id = cli("thread", "create", "Move billing", "--goal", "No cards", "--json").json["id"]
    cli("thread", "create", "Export", "--parent", id)
    assert cli("thread", "advance", id, "--by", "ana", "--todo", "--", "--force it").code == 0
    assert cli("thread", "interrupt", "export", "No", "access").code == 0
    assert cli("thread", "link", id, "--depends-on", "export").code == 0
    assert "\n  - export: Export (interrupted: No access;" in cli("thread", "status").out
    assert "(ana): --force it" in cli("thread", "status", id).out
    assert cli("thread", "resume", "export", "--json").json["status"] == "open"
    assert cli("thread", "archive", "export").code == 0
    assert [one["id"] for one in cli("thread", "status", "--json").json] == [id]
    assert cli("thread", "status", "nothing", "--json").json["error"]["code"] == "not_found"


def test_a_projects_task_does_not_fall_through_to_the_global_vault(cli, project, git, monkeypatch):
    git(project, "init")
    monkeypatch.chdir(project)
    assert "no vault" in cli("thread", "create", "Mine", vault=None).err
    assert "no vault" in cli("checkpoint", "save", "mine", "Go on", vault=None).err


WRITER = """
import sys
from memorykit import Vault
with Vault.open(sys.argv[1]) as vault:
    for number in range(50):
        vault.threads.advance("move-billing", f"step {number}", by=sys.argv[2])
"""


def test_eight_processes_and_an_editor_lose_no_step(threads, billing, root, read, python):
    names = [f"writer{number}" for number in range(8)]
    writers = [subprocess.Popen([*python, "-c", WRITER, root, name]) for name in names]
    try:
        while read(PATH).count("[x]") < 100 and any(one.poll() is None for one in writers):
            time.sleep(0.005)
        # An editor that saves what it read a while ago would itself drop steps: this one changes
        # a word in place, and then adds a line.
        with (root / PATH).open("r+b") as file:
            file.seek(file.read().index(b"here"))
            file.write(b"HERE")
        with (root / PATH).open("ab") as file:
            file.write(b"- [ ] By hand\n")
        assert [writer.wait(timeout=240) for writer in writers] == [0] * 8
    finally:
        for writer in writers:
            writer.kill()
    thread = threads.status(billing)
    assert len(thread.steps) == 401 and thread.goal == "No card data HERE"
    assert [step.text for step in thread.steps if not step.by] == ["By hand"]
    for name in names:
        own = [step.text for step in thread.steps if step.by == name]
        assert own == [f"step {number}" for number in range(50)]


@pytest.mark.parametrize(
    "written",
    [
        "the old wiki, https://example.invalid/plan",
        "→ ../knowledge.md#Billing (for the schema)",
        "[the plan](https://example.invalid/plan)",
    ],
)
def test_linking_and_unlinking_leave_the_rest_of_a_field(threads, billing, write, read, written):
    before = f"# Import\n\n- **Related**: {written}\n"
    write("memory/threads/import.md", before)
    threads.link("import", related=[billing])
    assert billing in threads.status("import").related
    threads.link("import", related=[billing], remove=True)
    assert read("memory/threads/import.md") == before


def test_a_reason_written_by_hand_is_logged_before_it_is_replaced(threads, billing, edit, read):
    edit(PATH, "open", "blocked: waiting for legal")
    threads.advance(billing, "Signed")
    threads.interrupt(billing, "Lunch\n\nand a nap")
    threads.resume(billing)
    assert (read(PATH).count("*Interrupted*: waiting for legal"), read(PATH).count("nap")) == (1, 1)
