import json
import os
import re
import subprocess
from collections import Counter
from datetime import date

import pytest

from memorykit.config import load_config
from memorykit.errors import BadInput, NotFound
from memorykit.features.migrate.other_tools import count_new_notes
from memorykit.features.migrate.prose import type_category_files
from memorykit.features.migrate.report import Migration
from memorykit.home import registry

KNOWLEDGE = """\
# Knowledge

> **Summary**: What I know about our servers.
> 3 entries, last updated 2026-01-02.

## Gateway
The timeout is 30 seconds.

```sh
# not a heading
curl gateway
```

## Databases

### Postgres
- Port: 5433

### Redis
Evicts under load → knowledge.md#Gateway
"""
MEMORY = """\
# Long-term memory

Ana runs a tea shop. See → memory/preferences.md and → memory/preferences.md#Food.

## Statistics

| Type | Entries | Last update |
|---|---|---|
| [K] Knowledge | 3 | 2026-01-02 |
| [E] Events | 2 | 2026-02-10 |

## Suppliers

| Name | Count |
|---|---|
| Leaf & Co | 4 |
"""
OLD_VAULT = {
    "MEMORY.md": MEMORY,
    "AGENTS.md": "# Agents\n\nBe kind.\n",
    "memory/knowledge.md": KNOWLEDGE,
    "memory/events.md": "# 事件\r\n\r\n## 2026-02\r\n- 2026-02-10：开业\r\n- 第一笔订单，五元\r\n",
    "memory/skills.md": "# Skills\n\n## Docker on ARM\n### Problem\nHangs\n### Fix\nGo native\n",
    "memory/preferences.md": (
        "# Preferences\n\n## Food\n- Likes oolong\n- No cilantro\n\n"
        "## Other\n- Prefers dark mode\n- Always run the tests before pushing\n\n"
        "## 工作习惯\n上午写代码，下午开会。\n"
    ),
    "memory/accounts.md": (
        "# Accounts\n\n## User\n- **Name**: Ana Reyes\n- 时区：UTC+8\n- Email: a@example.com\n\n"
        "## GitHub\n- Name: ana-r\n- Password: hunter2-x9\n"
    ),
    "memory/2026-02-01.md": "## Lessons\n- Steep oolong twice, or it tastes thin\n",
}


def snapshot(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def words_of(files):
    return Counter(re.findall(r"\w+", b"\n".join(files.values()).decode()))


def headings(text):
    return [line for line in text.splitlines() if line.startswith("##")]


@pytest.fixture
def before(root, write):
    for path, text in OLD_VAULT.items():
        write(path, text)
    return snapshot(root)


def test_a_dry_run_changes_nothing_and_gives_no_consent(before, root, vault):
    preview = vault.migrate(dry_run=True)
    assert "+## [K] Gateway" in preview.diff and preview.suggestions == 1
    assert preview.can_hand_over == ["memory/knowledge.md", "MEMORY.md"]
    assert snapshot(root) == before and registry.registration(root) is None


def test_prose_becomes_entries_with_its_text_intact(before, vault, read):
    vault.migrate()
    assert re.sub(r"\[K\] ", "", read("memory/knowledge.md")) == KNOWLEDGE
    assert headings(read("memory/knowledge.md")) == [
        "## [K] Gateway",
        "## Databases",
        "### [K] Postgres",
        "### [K] Redis",
    ]
    assert headings(read("memory/skills.md")) == ["## [S] Docker on ARM", "### Problem", "### Fix"]
    assert "### [E] 开业\r\n- 2026-02-10：开业\r\n" in read("memory/events.md")
    dates = [vault.show(title).date for title in ("开业", "第一笔订单")]
    assert list(map(str, dates)) == ["2026-02-10", "2026-02-01"]


def test_loose_text_gets_headings(vault, write, read):
    write(
        "memory/skills.md", "- Relay hooks\n  - via Tokyo\n- Relay hooks\n\nTo reset:\n1. a\n2. b"
    )
    vault.migrate()
    titles = ["Relay hooks", "Relay hooks (2)", "To reset"]
    assert headings(read("memory/skills.md")) == [f"### [S] {title}" for title in titles]
    assert vault.show("To reset").text.endswith("To reset:\n1. a\n2. b")


def test_any_commonmark_keeps_its_lines_and_settles_at_once(shared_data, workspace):
    examples = json.loads((shared_data / "commonmark-examples.json").read_bytes())
    for text in (example["markdown"] for example in examples):
        draft, runs = workspace.draft(), []
        draft.write("memory/events.md", text.encode())
        for _ in range(2):
            type_category_files(draft, "en", Migration("", True))
            runs.append((draft.read("memory/events.md") or b"").decode())
        assert runs[0] == runs[1], text
        lines = iter(line.replace("[E] ", "").lstrip("# \t") for line in runs[0].splitlines())
        assert all(line.lstrip("# \t") in lines for line in text.splitlines()), text


def test_preferences_split_and_references_follow(before, root, vault, read):
    vault.migrate()
    assert headings(read("memory/profile.md"))[:2] == ["### [P] Food", "### [P] Prefers dark mode"]
    assert headings(read("memory/behaviors.md")) == [
        "### [B] Always run the tests before pushing",
        "### [B] 工作习惯",
    ]
    assert not (root / "memory/preferences.md").exists()
    assert "See → memory/profile.md and → memory/profile.md#Food." in read("MEMORY.md")


def test_user_facts_are_offered_and_accounts_are_not(before, vault, read):
    vault.migrate()
    assert read("memory/accounts.md") == OLD_VAULT["memory/accounts.md"]
    assert [vault.show(one).status for one in ("Ana Reyes", "时区")] == ["candidate"] * 2
    assert not re.search("example.com|ana-r|hunter2", read("memory/profile.md") + read("MEMORY.md"))


def test_no_word_is_lost_and_only_the_credential_is_a_problem(before, root, vault, read):
    vault.migrate()
    assert set(words_of(before) - words_of(snapshot(root))) == {"Preferences", "preferences"}
    assert read("AGENTS.md").startswith("# Agents\n\nBe kind.\n\n<!-- memorykit")
    assert [problem.path for problem in vault.check().problems] == ["memory/accounts.md"]
    assert registry.registration(root)
    assert load_config(root).distill.trim_from == date(2026, 3, 4)


def test_a_second_run_changes_nothing_and_one_undo_takes_all_back(before, root, vault, clock):
    change = vault.migrate().change
    clock.advance(days=2)
    assert vault.migrate().changed == vault.distill().changed == []
    vault.history.undo(change)
    assert snapshot(root) == before


def test_summaries_and_statistics_are_handed_over_on_request(before, vault, read):
    vault.migrate(hand_over=True)
    assert "> **Summary**: Covers Redis, Postgres, Gateway. <!-- auto -->" in read(
        "memory/knowledge.md"
    )
    own = read("MEMORY.md").split("<!-- memorykit:end -->")[1]
    assert "Statistics" not in own and "Knowledge" not in own and "| Leaf & Co | 4 |" in own


def test_a_file_that_cannot_be_written_is_named_and_the_rest_goes_on(before, vault, write):
    odd = write("memory/skills.md", "## Café\ncafé ".encode() + b"\xff\n")
    write("AGENTS.md", "<!-- memorykit-guidance:start -->\n")
    done = vault.migrate()
    assert [problem.path for problem in done.skipped] == ["AGENTS.md", "memory/skills.md"]
    assert odd.read_bytes().startswith("## Café".encode()) and "memory/events.md" in done.changed


def test_the_command_previews_then_applies(before, cli):
    out = cli("migrate").out
    assert out.index("would change") < out.index("Migrated") < out.index("1 untagged log item")
    assert cli("migrate", "--json").json["changed"] == []


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_at_a_terminal_it_asks_first(before, root, python):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\n")
    command = [*python, "-m", "memorykit", "--vault", root, "migrate"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert "Apply this?" in done.stderr and snapshot(root) == before


def folder_of(tmp_path, name, files):
    for path, text in files.items():
        (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name / path).write_bytes(text.encode())
    return tmp_path / name


def claude_memory(name, type, body):
    return (
        f"---\nname: {name}\ndescription: About {name}\nmetadata:\n  type: {type}\n---\n\n{body}\n"
    )


def test_claude_codes_memories_become_entries(tmp_path, root, vault, read):
    files = {
        "MEMORY.md": "# Index\n- [Role](user_role.md) — who\n",
        "user_role.md": claude_memory("user-role", "user", "Ana is a potter. See [[real-db]]."),
        "tests.md": claude_memory("real-db", "feedback", "No mocks.\n\n## Why\n```\nthey lied"),
        "keys.md": claude_memory("keys", "reference", "The password: hunter2-x9"),
        "debugging.md": "# Debugging\n\nRead the logs.\n",
    }
    source = folder_of(tmp_path, "-home-ana-kiln/memory", files)
    untouched = snapshot(source)
    done = vault.migrate(source=source)
    assert "Ana is a potter. See [[behaviors#B real db|real-db]]." in vault.show("user role").text
    assert headings(read("memory/behaviors.md")) == ["### [B] real db"]
    assert "they lied" in vault.show("real db").text
    assert read("memory/adopted/home-ana-kiln/debugging.md") == files["debugging.md"]
    assert "hunter2" not in read("memory/knowledge.md") and "keys.md" in done.skipped[0].path
    assert vault.check().problems == [] and snapshot(source) == untouched
    again = vault.migrate(source=source)
    assert (again.changed, len(again.skipped)) == ([], 1)
    vault.history.undo(done.change)
    assert snapshot(root) == {}


def test_a_basic_memory_project_comes_whole_and_its_links_work(tmp_path, vault, read):
    note = "---\ntitle: {}\ntype: note\npermalink: {}\n---\n\n- [method] {}\n- requires [[{}]]\n"
    files = {
        "tea/brewing.md": note.format("Tea Brewing", "tea/brewing", "Rinse first", "Water Quality"),
        "water.md": note.format("Water Quality", "water", "Use soft water", "brewing"),
    }
    source = folder_of(tmp_path, "main", files)
    vault.migrate(source=source)
    assert read("memory/adopted/main/water.md") == files["water.md"]
    assert vault.check().problems == []
    assert vault.search("rinse").hits[0].path == "memory/adopted/main/tea/brewing.md"
    (source / "water.md").write_text("changed")
    assert "now differs" in vault.migrate(source=source).skipped[0].message
    assert read("memory/adopted/main/water.md") == files["water.md"]


def test_a_wrong_source_is_refused(tmp_path, root, vault):
    (tmp_path / "empty").mkdir()
    for source, error in (("gone", NotFound), ("empty", NotFound), (root, BadInput)):
        with pytest.raises(error):
            vault.migrate(source=tmp_path / source)


@pytest.mark.parametrize(
    "text",
    [
        "# Office\n\n- Prefers tea\n\n# Holidays\n\n- Prefers coffee\n",
        "# Preferences\n\n[wiki]: https://example.com/Holidays/Office\n\n- Prefers tea\n",
        "# Preferences\n\n## Holidays\n\n### [P] Tea\n- **Context**: Office\n",
    ],
)
def test_preferences_go_only_when_all_their_words_are_elsewhere(root, write, vault, text):
    write("memory/preferences.md", text)
    vault.migrate()
    assert {"Office", "Holidays"} <= set(words_of(snapshot(root)))


def test_it_never_falls_through_to_the_global_vault(cli, root, write, monkeypatch, tmp_path):
    write("tea.md", "Tea is hot\n")
    monkeypatch.chdir(root)
    done = cli("migrate", vault=None)
    assert done.code == 1 and "--vault . migrate" in done.err
    subprocess.run(["git", "init", "-q"], check=True)
    (tmp_path / "other").mkdir()
    (tmp_path / "other/relay.md").write_text("The relay is in Tokyo\n")
    assert "has no vault" in cli("migrate", "--from", tmp_path / "other", vault=None).err
    assert registry.registrations() == []


def test_a_version_is_not_taken_for_a_date(vault, write, read):
    write("memory/knowledge.md", "## Home Assistant 2024.10.3\nBroke\n\n## Moved (2024.10.3)\nx\n")
    write("memory/events.md", "- 2024.10.3 broke the thermostat\n")
    vault.migrate()
    assert read("memory/knowledge.md").count("**Date**") == 1
    assert str(vault.show("Moved").date) == "2024-10-03"
    assert "### [E] 2024.10.3 broke" in read("memory/events.md")
    assert "**Date**" not in read("memory/events.md")


def test_claude_codes_memories_keep_their_dates_types_and_links(tmp_path, vault, workspace):
    files = {
        "MEMORY.md": "- [Pier hours™](reference_pier_hours.md) — when it is open\n",
        "ask.md": "---\nname: ask-first\ndescription: Ask: always\nmetadata:\n"
        "  node_type: feedback\n  modified: 2025-08-12T12:00:00.000Z\n---\nAsk before a rebase.\n",
        "reference_pier_hours.md": "---\nname: opening\nmetadata:\n  node_type: memory\n"
        "  lastUpdated: 2025-01-02\n---\nThe pier closes at six.\n",
        "project_ferry.md": claude_memory(
            "ferry", "project", "| [[reference-pier-hours]] | [[pier_hours]] | [a](ask.md) |"
        ),
    }
    source = folder_of(tmp_path, "kiln/memory", files)
    assert count_new_notes(workspace, source) == 3
    vault.migrate(source=source)
    ask, pier = vault.show("ask first"), vault.show("Pier hours")
    assert (ask.type, str(ask.date)) == ("B", "2025-08-12")
    assert (pier.type, str(pier.date)) == ("K", "2025-01-02")
    assert r"[[knowledge#K Pier hours™\|pier_hours]]" in vault.show("ferry").text
    report = vault.check()
    assert (report.problems, report.unwritten) == ([], [])
    assert count_new_notes(workspace, source) == 0


def test_with_no_input_the_command_does_not_ask(before, root, python):
    command = [*python, "-m", "memorykit", "--vault", root, "migrate"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    assert done.returncode == 0 and b"Migrated" in done.stdout
