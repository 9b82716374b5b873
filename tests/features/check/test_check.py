import re

import pytest

ENTRY = "### [S] {}\n- **Note**: {}\n- **Date**: 2026-03-01\n"


def found(vault, **options):
    return [str(problem) for problem in vault.check(**options).problems]


def files_of(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def distilled(vault):
    vault.add("S", "Docker hangs on ARM; fix: build on a native runner")
    vault.add("K", "网关的超时时间是 30 秒")
    vault.distill()
    return vault


def test_a_distilled_vault_is_clean(distilled, cli):
    done = cli("check")
    assert (done.code, done.out) == (0, "No problems in 4 files.\n")


def test_each_flaw_has_its_path_and_line_and_nothing_is_written(root, write, cli):
    write("memory/skills.md", "# Skills\n\n" + ENTRY.format("Relay one", "a") + "\n")
    write("memory/projects.md", "# Projects\n\n## Port 80\n\n## Port 443\n\n## Port 443\n")
    write("a.md", "→ skills.md#nothing\n→ gone.md\n→ projects.md#Port\n`→ code.md`\n")
    write("b.md", "x\n<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> other\n")
    write("b.sync-conflict-20260304-101010-ABC.md", "x\n")
    write("c.md", b"caf\xc3\xa9 caf\xc3\xa9 \xff\n")
    write("d.md", "\nThe password: hunter2-x9\n")
    write("MEMORY.md", "<!-- memorykit:start -->\n" + "- line\n" * 250)
    (root / "e.md").symlink_to("nowhere.md")
    before = files_of(root)
    done = cli("check")
    expected = [
        "MEMORY.md:1: Not updated",
        "MEMORY.md:201: Oversized",
        "a.md:1: Broken reference",
        "a.md:2: Broken reference",
        "a.md:3: Ambiguous reference",
        "b.md:2: Git conflict",
        "b.sync-conflict-20260304-101010-ABC.md:1: A sync-conflict copy",
        "c.md:1: Searched but not written",
        "d.md:2: A credential",
        "e.md:1: ",
        "memory/projects.md:7: Duplicate anchor",
    ]
    lines = done.out.splitlines()[:-1]
    assert [line[: len(start)] for line, start in zip(lines, expected, strict=True)] == expected
    assert done.code == 1 and "hunter2" not in done.out
    assert len(cli("check", "--json").json["problems"]) == len(expected)
    assert files_of(root) == before


def test_headings_may_repeat_in_logs_and_under_different_parents(vault, write):
    write("memory/2026-03-04.md", "## Deploy\n- a\n## Deploy\n- b\n")
    write("memory/projects.md", "## Lantern\n### Notes\n## Kite\n### Notes\n")
    assert found(vault) == []


def test_a_mark_whose_entry_was_deleted_is_no_problem(distilled, write):
    write("memory/skills.md", "# Skills\n")
    assert [one for one in found(distilled) if "2026-03-04.md" in one] == []


def test_stale_summaries_are_found_and_renewed(distilled, write, read):
    write("memory/skills.md", read("memory/skills.md") + "\n" + ENTRY.format("Relay", "by hand"))
    assert [one.split(":")[0] for one in found(distilled)] == ["MEMORY.md", "memory/skills.md"]
    report = distilled.check(fix=True)
    assert (report.problems, len(report.fixed)) == ([], 2)
    assert "2 entries" in read("memory/skills.md")


def test_fix_mends_a_link_only_where_one_target_fits(vault, write, read, root):
    write("memory/projects.md", "## The Lantern launch plan\n\n## Port 443\n")
    write("a.md", "→ projects.md#Lantern-plan\n→ projects.md#Port-80\n")
    assert [one[:7] for one in found(vault, fix=True)] == ["a.md:2:"]
    assert read("a.md") == "→ memory/projects.md#The-Lantern-launch-plan\n→ projects.md#Port-80\n"
    assert not (root / "MEMORY.md").exists()


def test_fix_deletes_a_conflict_copy_only_if_it_is_equal(vault, write, root):
    write("a.md", "same\n")
    write("a (conflicted copy 2026-03-04).md", "same\n")
    write("a.sync-conflict-20260304-1-A.md", "other\n")
    assert len(found(vault, fix=True)) == 1
    assert {path.name for path in root.glob("*.md")} == {"a.md", "a.sync-conflict-20260304-1-A.md"}


def test_without_git_generated_text_is_resolved_and_the_owners_is_not(distilled, write, read):
    def disputed(found):
        return f"<<<<<<< HEAD\n{found[0]}\n=======\n{found[0].replace('1', '7')}\n>>>>>>> b"

    skills, prose = read("memory/skills.md"), "<<<<<<< HEAD\nmine\n=======\nyours\n>>>>>>> b\n"
    write("memory/skills.md", re.sub(r"> 1 entry.*", disputed, skills))
    write("memory/2026-03-01.md", prose)
    assert [one[:22] for one in found(distilled, fix=True)] == ["memory/2026-03-01.md:1"]
    assert (read("memory/skills.md"), read("memory/2026-03-01.md")) == (skills, prose)
