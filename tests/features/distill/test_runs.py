"""When distillation runs, on which files, and within which limits."""

import os
import subprocess

import pytest

from memorykit import Vault
from memorykit.home import folders, registry
from memorykit.notes.note import Note

LOG = "memory/2026-03-04.md"


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)


def test_a_dry_run_prints_the_diff_and_writes_nothing(cli, write, root):
    write(LOG, "- [K] The shop runs on Fastify\n")
    done = cli("distill", "--dry-run")
    assert "+### [K] The shop runs on Fastify" in done.out
    assert [path.name for path in root.rglob("*.md")] == ["2026-03-04.md"]


def test_an_old_unfiled_log_is_read_unless_days_is_given(vault, write):
    write("memory/2025-01-01.md", "- [K] Old fact\n")
    write(LOG, "- [K] New fact\n")
    assert [one.item for one in vault.distill(days=3).filed] == [f"{LOG}:1"]
    assert [one.item for one in vault.distill().filed] == ["memory/2025-01-01.md:1"]


def test_a_settled_log_is_read_again_once_it_changes(vault, write, read, root):
    write(LOG, "- [K] Old fact\n")
    vault.distill()
    vault.distill()
    cache = folders.index_dir(root) / "finished-logs.json"
    assert "fact" not in cache.read_text()
    write(LOG, read(LOG) + "- [K] New fact\n")
    assert len(vault.distill().filed) == 1
    cache.write_text("{damaged")
    write(LOG, read(LOG) + "- [K] Newer fact\n")
    assert len(vault.distill().filed) == 1


def test_a_correction_said_twice_replaces_once(vault, write):
    write("memory/knowledge.md", "### [K] Hosts\nThe queue is in Rome. The cache is in Paris.\n")
    for log in ("memory/2026-03-03.md", LOG):
        write(log, "- [K] The cache is now in Berlin → knowledge.md#hosts\n")
    report = vault.distill()
    assert (len(report.replaced), len(report.merged)) == (1, 1)


def test_a_log_of_odd_lines_gives_one_entry(vault, write):
    write(LOG, "ran make -j4\n##\n- [P]\n- [P] likes tea\n")
    assert [one.entry for one in vault.distill().filed] == ["memory/profile.md#likes-tea"]


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_linked_memory_md_stays_a_link(vault, write, read, root):
    write("notes/index.md", "# Mine\n")
    (root / "MEMORY.md").symlink_to("notes/index.md")
    write(LOG, "- [K] The shop runs on Fastify\n")
    vault.distill()
    assert (root / "MEMORY.md").is_symlink() and "Fastify" in read("notes/index.md")
    assert vault.distill().changed == []


@pytest.mark.parametrize(
    "name",
    [
        "2026-03-04-cache-fix.md",
        "2026-03-04-0915.md",
        "archive/2026-03/2026-03-04.md",
        "daily/2026-3-4.md",
        "logs/2026_03_04.md",
        "2026.03.04.md",
        "20260304.md",
        "2026年3月4日.md",
    ],
)
def test_every_spelling_of_a_logs_name(vault, write, read, name):
    write(f"memory/{name}", "- [K] A fact\n")
    assert len(vault.distill().filed) == 1
    assert "- **Date**: 2026-03-04" in read("memory/knowledge.md")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("04-03-2026.md", "day or month first"),
        ("2026-02-30.md", "not in the calendar"),
        ("review-2026-03-04.md", None),
        ("2026-W10.md", None),
        ("schedules/2026-03-04.md", "not a log folder"),
        ("2026-03-04.sync-conflict-20260304-101500-ABCDEF.md", None),
    ],
)
def test_files_with_a_date_that_are_no_logs(vault, write, name, reason):
    write(f"memory/{name}", "- [K] A fact\n")
    report = vault.distill()
    assert report.changed == []
    assert [reason in problem.message for problem in report.skipped] == [True] * bool(reason)


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [
        ("utf-8", "\r\n"),
        ("utf-8", "\r"),
        ("utf-8-sig", "\n"),
        ("utf-16", "\r\n"),
        ("utf-16-le", "\n"),
        ("gb18030", "\r\n"),
    ],
)
def test_a_log_keeps_its_encoding_and_line_ends(vault, write, read, root, encoding, newline):
    text = "# 2026-03-04\n\n午饭吃了面\n\n- [K] 网关的超时时间是 30 秒"
    write(LOG, text.replace("\n", newline).encode(encoding))
    vault.add("P", "喜欢绿茶")
    assert len(vault.distill().filed) == 2
    after = (root / LOG).read_bytes()
    assert after.startswith(text.replace("\n", newline).encode(encoding))
    assert after.decode(encoding).count(newline) == 6
    assert "网关的超时时间是 30 秒" in read("memory/knowledge.md")


@pytest.mark.parametrize(
    ("flawed", "cause"),
    [
        ("- [K] 网关的超时时间".encode() + b"\xff\xfe\n", "not valid UTF-8"),
        ("- [K] Café au lait\n".encode("cp1252"), "is a guess"),
        (("- [K] a\n" + "".join(f"{'  ' * n}- b\n" for n in range(1, 40))).encode(), "30 levels"),
        (b"<<<<<<< HEAD\n- [K] a\n=======\n- [K] b\n>>>>>>> other\n", "git conflict"),
    ],
)
def test_a_flawed_log_is_named_and_stops_nothing(vault, write, flawed, cause):
    path = write("memory/2026-03-03.md", flawed)
    write(LOG, "- [K] A fact\n")
    report = vault.distill()
    assert [one.item for one in report.filed] == [f"{LOG}:1"]
    assert cause in report.skipped[0].message
    assert path.read_bytes() == flawed


def test_a_timed_run_needs_consent_and_a_quiet_log(vault, write, root, clock):
    log = write(LOG, "- [K] A fact\n")
    os.utime(log, (clock().timestamp(),) * 2)
    clock.advance(minutes=9)
    assert vault.heartbeat(timed=True).distill is None
    registry.register(root)
    assert vault.heartbeat(timed=True).distill.changed == []
    clock.advance(minutes=2)
    assert len(vault.heartbeat(timed=True).distill.filed) == 1


def test_two_clones_that_distill_the_same_logs_merge_cleanly(write, root, tmp_path, clock):
    write(LOG, "- [K] A fact\n- [S] 回调超时；解决方案是走代理\n")
    for command in ("init", "add .", "commit -m log", f"clone . {tmp_path / 'clone'}"):
        git(root, *command.split())
    for clone in (root, tmp_path / "clone"):
        with Vault.open(clone, clock=clock) as vault:
            vault.distill()
        git(clone, "add", ".")
        assert git(clone, "commit", "-m", f"distill in {clone.name}").returncode == 0
        clock.advance(hours=20)
    assert git(root, "pull", "--no-rebase", "--no-edit", tmp_path / "clone").returncode == 0


def test_memory_md_stays_small_and_a_late_correction_is_reachable(vault, write, read):
    facts = [
        f"- [K] 第 {n} 台服务器的端口是 {8000 + n}，放在东京机房的机柜里\n" for n in range(249)
    ]
    write("memory/2026-03-03.md", "".join(facts))
    write(LOG, "- [K] 第 0 台服务器的端口改为 9999 → knowledge.md#第-0-台服务器的端口是-8000\n")
    vault.distill()
    digest = read("MEMORY.md")
    assert len(digest.splitlines()) <= 62
    assert len(digest.encode()) <= 6100
    assert "9999" in digest
    assert "是 8000" not in digest


@pytest.mark.parametrize("own_lines", [175, 190])
def test_the_block_shrinks_before_it_pushes_the_owners_text_out(vault, write, read, own_lines):
    own = "".join(f"Rule {n}\n" for n in range(own_lines))
    write("MEMORY.md", f"# Mine\n\n{own}")
    write(LOG, "".join(f"- [K] Fact number {n}\n" for n in range(30)))
    vault.distill()
    digest = read("MEMORY.md")
    assert digest.endswith(own)
    assert len(digest.splitlines()) <= 200
    assert ("| [K] Knowledge | 30 |" in digest) == (own_lines == 175)
    assert vault.distill().changed == []


@pytest.mark.parametrize(
    "ending", ["```sh\nmake\n", "~~~~\n```\n", "<!--\n", "| a |\n|---|\n| b |", "### [S] Title\n"]
)
def test_nothing_at_the_end_of_a_log_swallows_an_added_item(vault, write, ending):
    write(LOG, ending)
    added = vault.add("knowledge", "A fact\n- [P] no item of its own\n# nor a heading")
    filed = {one.item: one.type for one in vault.distill().filed}
    assert filed[added.ref] == "K"
    assert "P" not in filed.values()


def test_relative_links_of_a_log_in_a_subfolder_keep_their_target(vault, write, read):
    write("memory/projects.md", "# Projects\n")
    write(
        "memory/daily/2026-02-01.md",
        "- [K] The roadmap, in [the plan](../projects.md) and ![](./a.png), is final\n"
        "- [K] The wiring, as in ![](img/b.png)\n",
    )
    vault.distill()
    assert "[the plan](projects.md) and ![](daily/a.png), is" in read("memory/knowledge.md")
    log = read("memory/daily/2026-02-01.md")
    assert "is final" not in log and "![](img/b.png)" in log
    assert vault.check().problems == []


def test_an_item_that_a_block_link_can_name_is_not_trimmed(vault, write, read):
    write("memory/2026-02-01.md", "- [K] The rent is due, on the first ^rent\n")
    write("a.md", "[[2026-02-01#^rent]]\n")
    vault.distill()
    assert vault.check().problems == []


def test_a_title_that_starts_with_a_time_slot_keeps_its_tag(vault, write, read):
    write("memory/profile.md", "# Profile\n\n## 12:00-13:00 lunch\nNo calls.\n")
    vault.migrate()
    vault.add("P", "09:00-10:00 is focus time")
    vault.add("B", "17:00-18:00 is for mail")
    vault.distill()
    vault.move("behaviors.md#mail", "P")
    entries = Note("a.md", read("memory/profile.md").encode()).entries
    assert [entry.title[:5] for entry in entries] == ["12:00", "09:00", "17:00"]
    assert vault.migrate().changed == []


def test_an_empty_bullet_under_an_item_does_not_hide_it(vault, write, read):
    write("memory/2026-03-04.md", "- [K] The rent is due on the first\n  - \n")
    assert len(vault.distill().filed) == 1 and vault.distill().changed == []


@pytest.mark.parametrize(
    "text",
    ["Problem: builds hang\nSolution: use a cache", "问题：builds hang\n- 方案：use a cache"],
)
def test_fields_are_read_from_lines_of_their_own(vault, read, text):
    vault.add("S", text)
    vault.distill()
    (entry,) = Note("a.md", read("memory/skills.md").encode()).entries
    values = [entry.body.value(field) for field in ("note", "problem", "solution")]
    assert (entry.title, values) == ("builds hang", ["", "builds hang", "use a cache"])


@pytest.mark.parametrize(
    ("old", "new", "now"),
    [
        ("Allergic to peanuts", "Now also allergic to shellfish", None),
        ("Allergic to peanuts", "Is now allergic to shellfish too.", None),
        ("Allergic to peanuts", "Now allergic to shellfish as well", None),
        ("配置在 etc 目录", "配置修改成功后要重启", None),
        ("配置在 etc 目录", "配置的修改成本很高", None),
        (
            "The limit is 100 rps; tokens last an hour",
            "The limit is now 200 rps",
            "The limit is now 200 rps; tokens last an hour",
        ),
        ("超时是 30 秒；日志保留七天", "超时改为 60 秒", "超时改为 60 秒；日志保留七天"),
        ("Limit 100; retries 3", "Limit now 200 and retries 5", "Limit now 200 and retries 5"),
        ("The limit is 100", "The limit is now too low", None),
    ],
)
def test_a_correction_takes_only_what_it_is_about(vault, read, old, new, now):
    for text in (old, new):
        vault.add("K", f"{text} → knowledge.md#topic")
        vault.distill()
    (entry,) = Note("a.md", read("memory/knowledge.md").encode()).entries
    assert [one.text for one in entry.wording] == ([now] if now else [new, old])


@pytest.mark.parametrize("stop", [".", ";"])
def test_a_log_line_that_was_corrected_in_part_is_history_in_search(vault, stop):
    vault.add("K", f"The limit is 100 rps{stop} Tokens last an hour → knowledge.md#api")
    vault.add("K", "The limit is now 200 rps → knowledge.md#api")
    vault.distill()
    assert not [hit for hit in vault.search("limit 100 rps").hits if "100" in hit.text]
