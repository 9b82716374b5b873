"""What an entry applies to, the entries nearest to it, and the one that it replaces."""

import pytest

from memorykit import MemorykitError
from memorykit.entries.refs import locate_entry
from memorykit.surfaces import tools

NPM = "Packages are installed with npm"
PNPM = "Packages are installed with pnpm"
TARGETS = ("src/**/*.ts", "pnpm add a, b", "echo `date`")


def test_applies_to_is_kept_exactly_and_is_no_part_of_the_text(memory, workspace):
    receipt = memory.remember("K", NPM, applies_to=TARGETS)
    assert receipt.text == NPM
    assert locate_entry(workspace.draft(), receipt.ref).applies_to == TARGETS


def test_applies_to_grows_when_said_again_and_is_set_by_revise(memory, workspace, cli):
    def targets():
        return locate_entry(workspace.draft(), ref).applies_to

    ref = memory.remember("K", NPM, applies_to="a.py").ref
    cli("remember", "K", NPM, "--applies-to", "b.py", "--applies-to", "a.py")
    cli("revise", ref, "--importance", "1")
    assert targets() == ("a.py", "b.py")
    tools.call(memory, "revise", {"ref": ref, "applies_to": ["c/"]})
    assert targets() == ("c/",)
    cli("revise", ref, "--applies-to", "")
    assert targets() == ()


def test_applies_to_can_be_written_by_hand_in_a_log(log, workspace):
    ref = log("K", f"{NPM}\n- 适用于：a.py，docs/")
    entry = locate_entry(workspace.draft(), ref)
    assert entry.applies_to == ("a.py", "docs/")


def test_the_nearest_entry_is_shown_by_words_alone_and_nothing_when_nothing_is_near(memory):
    old = memory.remember("K", NPM)
    assert memory.remember("K", "The office closes at six").nearest == ()
    (near,) = memory.remember("K", PNPM).nearest
    assert (near.ref, near.text, near.version) == (old.ref, NPM, old.version)
    assert near.date == "2026-03-04"


def test_the_nearest_entry_is_found_across_languages(vectors, memory):
    old = memory.remember("K", "The database is backed up every night at three")
    assert memory.remember("P", "Likes green tea").nearest == ()
    new = memory.remember("K", "数据库改为每小时备份一次")
    assert [near.ref for near in new.nearest] == [old.ref]


def test_a_global_neighbour_has_its_prefix(memory):
    old = memory.remember("B", NPM, scope="global")
    new = memory.remember("B", PNPM, scope="global")
    assert [near.ref for near in new.nearest] == [old.ref]
    assert memory.remember("B", PNPM, scope="global", replaces=old.ref).replaced == old.ref


@pytest.mark.parametrize("type", ["K", "B", "E"])
def test_replacing_is_one_change(memory, vault, files, type):
    old = memory.remember("K", NPM)
    before = files()
    new = memory.remember(type, PNPM, replaces=old.ref)
    assert (new.replaced, new.nearest, memory.show(old.ref).status) == (old.ref, (), "superseded")
    assert [hit.text for hit in memory.search("packages").hits] == [PNPM]
    assert vault.check().problems == []
    vault.history.undo(new.change)
    assert files() == before


def test_an_earlier_decision_can_return(memory):
    first = memory.remember("K", NPM)
    second = memory.remember("K", PNPM, replaces=first.ref)
    third = memory.remember("K", NPM, replaces=second.ref)
    assert [hit.ref for hit in memory.search("packages").hits] == [third.ref]
    assert memory.remember("K", NPM).ref == third.ref


@pytest.mark.parametrize(
    ("text", "options", "error"),
    [
        (PNPM, {"replaces": "knowledge.md#yarn"}, "yarn"),
        (NPM, {"replaces": NPM}, "cannot replace itself"),
        (PNPM, {"replaces": NPM, "inferred": True}, "only inferred"),
        (PNPM, {"replaces": "global:memory/knowledge.md#x"}, "no file"),
    ],
)
def test_a_replacement_that_is_refused_writes_nothing(memory, files, text, options, error):
    memory.remember("K", NPM)
    before = files()
    with pytest.raises(MemorykitError, match=error):
        memory.remember("K", text, **options)
    assert files() == before


def test_the_command_line_shows_the_old_text_and_a_way_to_end_it(cli):
    old = cli("remember", "K", NPM, "--json").json["ref"]
    shown = cli("remember", "K", PNPM).out
    assert NPM in shown
    command = shown.splitlines()[-1].replace("REF", old).replace("'", "").split()
    assert cli(*command[1:]).code == 0
    assert cli("show", old, "--json").json[0]["status"] == "superseded"


def test_an_agent_ends_the_old_entry_by_repeating_its_call(memory):
    memory.remember("K", NPM)
    call = {"type": "K", "text": PNPM}
    (near,) = tools.call(memory, "remember", call).result["nearest"]
    again = tools.call(memory, "remember", call | {"replaces": near["ref"]}).result
    assert (again["action"], again["replaced"]) == ("equivalent", near["ref"])
