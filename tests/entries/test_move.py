import os

import pytest

from memorykit.errors import BadInput, Conflict, Refused

LOG = "memory/2026-03-04.md"


@pytest.fixture
def filed(vault, write):
    write("memory/projects.md", "# Projects\n\n## Lantern\n\nSee → skills.md#relay.\n")
    vault.add("S", "Webhook relay → projects.md#Lantern")
    vault.add("S", "Docker hangs on ARM")
    vault.distill()
    return vault


def is_settled(vault):
    return vault.check().problems == [] and vault.distill().changed == []


def test_rename_updates_every_style_of_reference(filed, write, read, workspace):
    write(
        "notes/a.md",
        "[the relay](../memory/skills.md#s-webhook-relay) [[skills#Webhook relay|it]]\r\n"
        "`→ skills.md#Webhook-relay`\r\n",
    )
    workspace.usage.record(["memory/skills.md#Webhook-relay"])
    moved = filed.rename("skills.md#relay", "Tokyo 代理")
    assert (moved.ref, moved.references) == ("memory/skills.md#Tokyo-代理", 4)
    assert read("notes/a.md") == (
        "[the relay](../memory/skills.md#s-tokyo-代理) [[memory/skills#S Tokyo 代理|it]]\r\n"
        "`→ skills.md#Webhook-relay`\r\n"
    )
    assert "See → skills.md#Tokyo-代理.\n" in read("memory/projects.md")
    assert "Tokyo 代理" in read("MEMORY.md") and is_settled(filed)
    assert workspace.usage.counts() == {moved.ref: 1}


def test_a_reference_that_the_new_title_would_capture_keeps_its_target(filed, read):
    filed.rename("Docker hangs on ARM", "Relay")
    assert "→ skills.md#Webhook-relay." in read("memory/projects.md")


def test_renaming_one_of_two_namesakes_keeps_links_to_the_other(vault, write, read):
    write("a.md", "## Notes\n\n## Notes\n\n→ a.md#Notes-2\n")
    vault.rename("a.md#Notes-1", "Ideas")
    assert read("a.md") == "## Ideas\n\n## Notes\n\n→ a.md#Notes\n"


@pytest.mark.parametrize(
    ("ref", "title", "error"),
    [
        ("skills.md#relay", "docker hangs on arm", Conflict),
        ("skills.md#relay", " ?! ", BadInput),
        ("skills.md#relay", "x → a.md", BadInput),
        ("projects.md#Lantern", "[K] x", BadInput),
        ("skills.md", "x", BadInput),
        ("projects.md:5", "x", BadInput),
    ],
)
def test_a_bad_rename_changes_nothing(filed, ref, title, error):
    with pytest.raises(error):
        filed.rename(ref, title)
    assert filed.history.list()[0].action == "distill"


def test_an_entry_moves_to_another_type_and_back_by_undo(filed, read):
    before = read("memory/skills.md"), read(LOG)
    assert filed.move("skills.md#relay", "K").ref == "memory/knowledge.md#Webhook-relay"
    assert "### [K] Webhook relay\n- **Related**" in read("memory/knowledge.md")
    assert "Webhook" not in read("memory/skills.md")
    assert "→ knowledge.md#Webhook-relay <!-- filed" in read(LOG) and is_settled(filed)
    filed.history.undo()
    assert (read("memory/skills.md"), read(LOG)) == before


def test_a_moved_entry_takes_a_free_title_and_its_own_links_follow(filed, write, read):
    write("work/old.md", "# Old\n\n### [S] Webhook relay\nfirst\n")
    assert filed.move("skills.md#relay", "work/old.md").ref == "work/old.md#Webhook-relay-2"
    assert filed.show("work/old.md#Webhook-relay-2").text.count("projects.md#Lantern") == 1
    assert is_settled(filed)


def test_a_file_moves_with_links_in_both_directions(vault, write, read, root):
    write("tea.md", "# Tea\n\n## Oolong\n\n[pot](pot.md) [up](#oolong) ^brew\n").chmod(0o600)
    write("pot.md", "[tea](tea.md#oolong) → tea.md [[tea]] [how](tea.md#^brew)\n")
    vault.move("tea.md", "drinks/")
    assert read("drinks/tea.md").endswith("[pot](../pot.md) [up](#oolong) ^brew\n")
    assert read("pot.md") == (
        "[tea](drinks/tea.md#oolong) → drinks/tea.md [[tea]] [how](drinks/tea.md#^brew)\n"
    )
    assert not (root / "tea.md").exists()
    assert os.name == "nt" or (root / "drinks/tea.md").stat().st_mode & 0o777 == 0o600


def test_an_archived_log_stays_filed(filed, read):
    filed.move(LOG, "memory/archive/")
    assert "→ archive/2026-03-04.md" in read("memory/skills.md") and is_settled(filed)


@pytest.mark.parametrize(
    ("ref", "destination", "error"),
    [
        ("projects.md", "memory/skills.md", Conflict),
        ("projects.md", "../out.md", BadInput),
        ("projects.md", ".hidden/a.md", BadInput),
        ("projects.md", "a.txt", BadInput),
        ("projects.md#Lantern", "K", Refused),
        ("skills.md#relay", "S", Refused),
        ("skills.md#relay", LOG, Refused),
        ("skills.md#relay", "Q", BadInput),
    ],
)
def test_a_bad_move_changes_nothing(filed, ref, destination, error):
    with pytest.raises(error):
        filed.move(ref, destination)
    assert filed.history.list()[0].action == "distill"


def test_a_file_that_cannot_be_updated_is_named(filed, write, cli):
    write("odd.md", "Café: [relay](memory/skills.md#relay)\n".encode("cp1252"))
    done = cli("rename", "skills.md#relay", "Tokyo", "proxy")
    assert done.code == 0 and "odd.md" in done.err and "#Tokyo-proxy" in done.out


def test_a_dry_run_shows_the_diff(filed, cli, read):
    assert "+### [K] Webhook relay" in cli("move", "skills.md#relay", "K", "--dry-run").out
    assert "Webhook" in read("memory/skills.md")


def test_links_to_attachments_follow_a_moved_file(vault, write, read):
    for path in ("memory/img/a b.png", "memory/plan(1).pdf", "assets/logo.png"):
        write(path, b"\x89")
    staying = (
        "![](assets/logo.png) ![[a b.png]] [](https://example.org/a.png) [](/a.png) [](#top)\n"
        "`![](../a.png)`\n\n```\n![](../a.png)\n```\n\n# Top\n"
    )
    write(
        "memory/a.md",
        '![](img/a%20b.png "Shot") [![](<img/a b.png>)](b.md) [plan](plan(1).pdf#page=2)\n'
        '<img src="./img/a b.png"> [code](../../src/) ![[../assets/logo.png|80]]\n\n'
        "[logo]: ../assets/logo.png\n" + staying,
    )
    write("memory/b.md", "b\n")
    vault.move("memory/a.md", "memory/old/")
    assert read("memory/old/a.md") == (
        '![](../img/a%20b.png "Shot") [![](<../img/a b.png>)](../b.md)'
        " [plan](../plan(1).pdf#page=2)\n"
        '<img src="../img/a b.png"> [code](../../../src/) ![[../../assets/logo.png|80]]\n\n'
        "[logo]: ../../assets/logo.png\n" + staying
    )


def test_links_to_attachments_follow_a_moved_entry_and_a_filed_log(vault, write, read):
    write("memory/a.png", b"\x89")
    write("memory/cold/knowledge.md", "# Cold\n\n![](../a.png)\n")
    vault.add("K", "The wiring: ![](a.png)")
    vault.distill()
    vault.move("knowledge.md#wiring", "memory/cold/knowledge.md")
    assert read("memory/cold/knowledge.md").count("![](../a.png)") == 2
    vault.move(LOG, "memory/archive/")
    assert "![](../a.png)" in read("memory/archive/2026-03-04.md") and is_settled(vault)


def test_a_fact_that_was_only_a_heading_survives_its_renaming(vault, log):
    renamed = vault.rename(log("K", "Lamps ship on Mondays"), "Shipping")
    assert "### [K] Shipping\n- **Note**: Lamps ship on Mondays\n" in vault.show(renamed.ref).text
