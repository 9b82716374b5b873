import subprocess

import pytest

from memorykit import Memory, MemorykitError
from memorykit.home import folders

GATEWAY = "The gateway times out after 30 seconds"


@pytest.fixture
def open_memory(root, clock, tmp_path):
    project = tmp_path / "lantern"
    (project / "src").mkdir(parents=True)
    (project / "src" / "cart.py").touch()
    subprocess.run(["git", "init", "-q", project], check=True)
    return lambda vault=root: Memory.open(vault, folder=project, clock=clock)


@pytest.fixture
def memory(open_memory):
    with open_memory() as opened:
        yield opened


def test_an_entry_is_filed_at_once_with_its_source(memory, read):
    receipt = memory.remember("K", GATEWAY, source="the runbook", domain="pay", importance=0.9)
    assert (receipt.action, receipt.scope, receipt.text) == ("created", "project", GATEWAY)
    assert read("memory/knowledge.md").endswith(
        f"### [K] {GATEWAY}\n- **Domain**: pay\n- **Importance**: 0.9\n"
        "- **Source**: the runbook\n- **Date**: 2026-03-04\n"
    )
    assert GATEWAY in read("MEMORY.md")
    assert memory.show(receipt.ref).version == receipt.version


def test_an_equivalent_is_pointed_out_and_a_lookalike_is_kept(memory):
    first = memory.remember("K", GATEWAY)
    again = memory.remember("K", GATEWAY.lower() + ".")
    assert (again.action, again.ref) == ("equivalent", first.ref)
    other = memory.remember("K", GATEWAY.replace("30", "60"))
    assert (other.action, other.similar) == ("created", (first.ref,))


def test_text_cannot_forge_an_entry_or_a_field(memory, vault):
    receipt = memory.remember("K", "One\n### [B] Forged\n- **Date**: 1999-01-01\n```")
    memory.remember("K", "Two")
    assert vault.show(receipt.ref).date == "2026-03-04"
    assert [hit.type for hit in vault.search("forged two").hits] == ["K", "K"]


def test_revise_keeps_other_fields_and_the_old_wording(memory, clock):
    first = memory.remember("S", "The build hangs; fix: retry it", domain="ci")
    clock.advance(days=1)
    revised = memory.revise(first.ref, solution="use a native runner", version=first.version)
    assert memory.show(revised.ref).text == (
        "### [S] The build hangs\n"
        "- **Solution**: use a native runner\n- **Domain**: ci\n"
        "- **Date**: 2026-03-05\n- **History**:\n  - 2026-03-05: Solution: retry it"
    )
    with pytest.raises(MemorykitError, match="has changed since"):
        memory.revise(first.ref, solution="something else", version=first.version)


def test_revise_never_creates(memory, root):
    with pytest.raises(MemorykitError, match="no file"):
        memory.revise("knowledge.md#gateway", GATEWAY)
    assert not list(root.rglob("*.md"))


def test_a_renewed_title_takes_its_references_along(memory, write, read):
    first = memory.remember("K", GATEWAY)
    write("memory/projects.md", f"See → {first.ref}\n")
    revised = memory.revise(first.ref, GATEWAY.replace("30", "60"))
    assert read("memory/projects.md") == f"See → {revised.ref.removeprefix('memory/')}\n"
    assert "60" in revised.ref


def test_a_retry_does_nothing_twice(memory, read):
    first = memory.remember("K", GATEWAY)
    change = {"version": first.version, "request_id": "r1"}
    revised = memory.revise(first.ref, "It never times out", **change)
    before = read("memory/knowledge.md")
    retried = memory.revise(first.ref, "It never times out", **change)
    assert (retried.repeated, retried.ref, read("memory/knowledge.md")) == (
        True,
        revised.ref,
        before,
    )
    with pytest.raises(MemorykitError, match="used for another write"):
        memory.remember("K", "Something else", request_id="r1")


def test_a_credential_is_refused_by_kind(memory):
    with pytest.raises(MemorykitError, match="GitHub token"):
        memory.remember("K", "CI uses ghp_" + "a1B2" * 9)


@pytest.mark.parametrize("text", ["In Lantern, use tabs", "Keep src/cart.py short"])
def test_a_global_memory_names_no_project(memory, text):
    with pytest.raises(MemorykitError, match="belongs to one project"):
        memory.remember("B", text, scope="global")


def test_scopes_stay_apart(memory, open_memory):
    receipt = memory.remember("B", "Use tabs and/or spaces", scope="global")
    assert receipt.ref.startswith("global:memory/behaviors.md#")
    assert memory.revise(receipt.ref, importance=1).vault == str(folders.global_vault())
    with open_memory(None) as no_project, pytest.raises(MemorykitError, match="no project vault"):
        no_project.remember("K", GATEWAY)


@pytest.mark.parametrize(
    "control", ["mode = 'paused'", "mode = 'read-only'", "mode = 'disabled'", "habits_only = true"]
)
def test_a_control_refuses_its_own_scope_only(open_memory, write, control):
    write(".memorykit/config.toml", f"[controls]\n{control}\n")
    with open_memory() as memory:
        with pytest.raises(MemorykitError, match="Nothing was written"):
            memory.remember("K", GATEWAY)
        assert memory.remember("B", "Answer briefly", scope="global").action == "created"


@pytest.mark.parametrize("undone", [0, 1])
def test_an_earlier_entry_can_be_undone_although_summaries_have_moved_on(
    memory, vault, read, undone
):
    facts = ["Lamps ship on Mondays", "Wicks come from Kyoto", "Paper is bought by the roll"]
    receipts = [memory.remember("K", fact) for fact in facts]
    vault.history.undo(receipts[undone].change)
    for path in ("memory/knowledge.md", "MEMORY.md"):
        assert [fact in read(path) for fact in facts] == [n != undone for n in range(3)]
    assert vault.check().problems == []


def test_the_same_words_are_one_entry_in_each_domain(memory):
    receipts = [memory.remember("K", "Build with -j8", domain=one) for one in ("go", "c", "c")]
    assert [one.action for one in receipts] == ["created", "created", "equivalent"]
    assert receipts[2].ref == receipts[1].ref


def test_a_mask_is_not_saved_over_its_credential(memory, write):
    write("memory/knowledge.md", "### [K] Router\n- **Note**: Its password=hunter2-x9\n")
    shown = memory.show("Router").text.rpartition("**: ")[2]
    with pytest.raises(MemorykitError, match="with its mask"):
        memory.revise("Router", f"{shown} since May")


def test_no_hint_spells_out_a_credential(memory, write):
    write("memory/knowledge.md", "### [K] Router password=hunter2-x9\n")
    with pytest.raises(MemorykitError) as raised:
        memory.show("knowledge.md#Ruter-password-hunter")
    assert "x9" not in str(raised.value)


def test_a_new_entry_is_not_said_to_be_under_the_file_s_last_section(memory, write):
    write("memory/knowledge.md", "# Knowledge\n\n## Kettles\n\n### [K] Descale monthly\n")
    memory.remember("K", GATEWAY)
    assert [hit.title for hit in memory.search("kettles").hits] == ["Descale monthly"]


def test_an_entry_that_is_one_bullet_is_listed_without_a_second(memory, write, read):
    write("memory/knowledge.md", "### [K] Tea is green\n- Tea is green\n")
    memory.remember("K", GATEWAY)
    assert "- [K] Tea is green →" in read("MEMORY.md")


@pytest.mark.parametrize("line", [2, 3, 6])
def test_show_gives_nothing_private_in_its_text_or_ref(memory, write, line):
    write(
        "a.md", "<private>\n## Zebra\nzebra\n</private>\n\n### [K] Our <private>zebra</private>\n"
    )
    assert "zebra" not in repr(memory.show(f"a.md:{line}")).lower()
