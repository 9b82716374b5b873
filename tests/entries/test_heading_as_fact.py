"""A fact that stands only in its heading is never lost, and a chosen title stays."""

import pytest

KNOWLEDGE = "memory/knowledge.md"


@pytest.mark.parametrize("by", ["rename", "revise"])
@pytest.mark.parametrize(
    ("fact", "title"),
    [
        ("Production database host is db7", "Production database host name"),
        ("Alice owns the billing service", "Who owns the billing service"),
        ("Timeout must be > 30 seconds", "Timeout must be 30 seconds"),
        ("测试数据库端口是 5433", "测试数据库端口配置"),
    ],
)
def test_a_new_title_keeps_the_fact(memory, vault, fact, title, by):
    ref = memory.remember("K", fact).ref
    ref = (vault.rename(ref, title) if by == "rename" else memory.revise(ref, title=title)).ref
    vault.distill()
    [entry] = vault.export().records
    assert entry["title"] == title and fact in entry["text"]


def test_a_problem_survives_a_note_and_then_a_new_title(memory, vault):
    ref = memory.remember("S", "Docker build hangs on ARM; fix: use a native runner").ref
    ref = vault.rename(memory.revise(ref, "Seen only on CI").ref, "CI runners").ref
    assert "Docker build hangs on ARM" in memory.show(ref).text


def test_editing_the_shown_heading_corrects_the_fact(memory):
    ref = memory.remember("K", "The package manager is yarn").ref
    edited = memory.show(ref).text.replace("The package manager is yarn", "We switched to pnpm")
    assert memory.revise(ref, edited).text == "We switched to pnpm"


@pytest.mark.parametrize(
    ("title", "note"),
    [
        ("Who owns the billing service", "Alice owns the billing service"),
        ("Staging database host name", "Staging database host is db7"),
        ("测试数据库端口配置", "测试数据库端口是 5433"),
    ],
)
def test_a_title_chosen_with_version_0_1_stays(vault, write, read, title, note):
    entry = f"### [K] {title}\n- **Note**: {note}\n- **Source**: remember\n- **Date**: 2026-03-01\n"
    write(KNOWLEDGE, entry)
    vault.distill()
    assert entry in read(KNOWLEDGE)


def test_a_checklist_under_its_date_stays_one_entry(vault, write):
    write(
        KNOWLEDGE,
        "### [K] Release checklist for mobile\n- **Date**: 2026-03-01\n- bump it\n- tag it\n",
    )
    assert len(vault.export().records) == 1


def test_a_link_follows_a_figure_that_was_corrected_in_the_heading(memory, vault, write, read):
    memory.remember("K", "Redis port is 6380")
    write("memory/projects.md", "See → knowledge.md#Redis-port-is-6380\n")
    write(KNOWLEDGE, read(KNOWLEDGE).replace("6380", "6381"))
    vault.distill()
    assert "#Redis-port-is-6381" in read("memory/projects.md")


def test_moving_the_first_entry_keeps_the_bullet_below_it_an_entry(memory, vault, write, read):
    ref = memory.remember("K", "Redis port is 6380").ref
    write(KNOWLEDGE, read(KNOWLEDGE) + "- Postgres is on 5433\n")
    vault.move(ref, "S")
    titles = {entry["title"]: entry["type"] for entry in vault.export().records}
    assert titles == {"Redis port is 6380": "S", "Postgres is on 5433": "K"}
