import os
from functools import partial

import pytest

from memorykit.errors import Conflict, NotFound, Refused
from memorykit.features.history.originals import Originals
from memorykit.features.history.overwritten import keep_overwritten
from memorykit.features.history.undo import drop_history

NOTE = "# Tea\n\n- oolong\n- sencha\n- pu'er\n- 龙井\n"


def test_history_lists_changes_with_diffs(vault, write, change):
    write("memory/a.md", "one\n")
    change({"memory/a.md": "one\ntwo\n"})
    change({"memory/a.md": "ONE\ntwo\n", "b.md": "b\n"})
    newest, oldest = vault.history.list()
    assert (newest.id, newest.paths) == (2, ("memory/a.md", "b.md"))
    assert oldest.diff == "--- a/memory/a.md\n+++ b/memory/a.md\n@@ -1,0 +2 @@\n+two\n"
    (only,) = vault.history.list("b.md")
    assert "+b" in only.diff and "ONE" not in only.diff
    assert len(vault.history.list("./memory/")) == 2


def test_undo_walks_back_and_an_undo_can_be_undone(vault, write, change, tree):
    write("a.md", "a")
    states = [tree()]
    for contents in ({"a.md": "a\nb\n"}, {"a.md": "a\nb\nc\n"}, {"b.md": "b\n", "a.md": None}):
        change(contents)
        states.append(tree())
    for state in reversed(states[:-1]):
        last = vault.history.undo()
        assert tree() == state
    with pytest.raises(NotFound, match="nothing to undo"):
        vault.history.undo()
    with pytest.raises(Conflict, match=f"undo {last.change}` redoes"):
        vault.history.undo(1)
    vault.history.undo(last.change)
    assert tree() == states[1]
    assert vault.history.undo().undone == 1


@pytest.mark.parametrize(
    ("before", "ours", "edited", "undone"),
    [
        ("a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\nd\n", "a\nb\nC\nd\n"),
        ("a\n", "a\n- x\n", "top\nA\n- x\n- y\n", "top\nA\n- y\n"),
        ("- x\n", "- x\n- x\n", "- x\n- x\n- y\n", "- x\n- y\n"),
        ("a", "a\n- x\n", "a\n- x\n- y\n", "a\n- y\n"),
        (None, "# Log\n\n- x\n", "# Log\n\n- x\n- y\n", "# Log\n\n- y\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_undo_keeps_later_edits(
    vault, store, write, change, encoding, before, ours, edited, undone
):
    if before:
        write("a.md", before.encode(encoding))
    change({"a.md": ours.encode(encoding)})
    write("a.md", edited.encode(encoding))
    vault.history.undo()
    assert store.read("a.md").decode(encoding) == undone


def test_undo_refuses_with_the_reason_and_changes_nothing(vault, root, write, change, tree):
    write("a.md", "a\n")
    change({"a.md": "b\n", "other.md": "other\n"})
    change({"a.md": "c\n"})
    with pytest.raises(Conflict, match=r"a\.md has been edited since.*Undo 2 first"):
        vault.history.undo(1)
    assert tree() == {"a.md": "c\n", "other.md": "other\n"}
    (root / "a.md").unlink()
    with pytest.raises(Conflict, match="deleted or moved"):
        vault.history.undo()


def test_undoing_a_move_does_not_leave_only_a_link_to_the_note(vault, root, write, change, read):
    write("a.md", NOTE)
    change({"b.md": NOTE, "a.md": None})
    (root / "a.md").symlink_to("b.md")
    with pytest.raises(Refused, match="are one file"):
        vault.history.undo()
    assert read("a.md") == NOTE


def test_a_change_that_was_reverted_by_hand_does_not_block_undo(vault, write, change, tree):
    change({"a.md": "a\n"})
    change({"a.md": "b\n"})
    write("a.md", "a\n")
    assert vault.history.undo().changed == []
    vault.history.undo()
    assert tree() == {}


def test_history_is_bounded_in_count_and_in_size(vault, configure, change):
    configure("[history]\nmax_changes = 3\nmax_mb = 0.01\n")
    for number in range(5):
        change({f"{number}.md": "text"})
    assert [event.id for event in vault.history.list()] == [5, 4, 3]
    for number in range(3):
        change({f"large{number}.md": os.urandom(4000).hex()})
    assert [event.id for event in vault.history.list()] == [8, 7]
    assert drop_history(vault._workspace, 10**9) > 4000
    assert [event.id for event in vault.history.list()] == [8]
    with pytest.raises(NotFound, match="no change 1"):
        vault.history.undo(1)


@pytest.mark.parametrize("faulty", ["", "[search]\ntop_k = 'many'\n"])
def test_changing_a_setting_drops_no_history(vault, cli, configure, change, faulty):
    configure("[history]\nmax_changes = 1000\n")
    change({"a.md": "a\n"})
    log = vault._workspace.store.changelog
    for id in range(2, 600):
        log.path(id).write_bytes(log.path(1).read_bytes())
    configure("[history]\nmax_changes = 1000\n" + faulty)
    cli("config", "set", "language", "zh")
    assert len(log.sizes()) == 600


def test_a_damaged_record_hides_no_other(vault, store, change):
    for name in "abc":
        change({f"{name}.md": name})
    store.changelog.path(1).write_bytes(store.changelog.path(1).read_bytes()[:-3])
    store.changelog.path(2).write_bytes(b"")
    assert [(e.id, bool(e.diff)) for e in vault.history.list()] == [(3, True), (1, False)]


@pytest.mark.parametrize(
    "new", [b"# Tea\n", b"", None, b"# Coffee\n\nall of it is new, and longer\n"]
)
def test_a_note_that_someone_else_cut_can_be_brought_back(vault, write, read, new):
    if new is not None:
        write("a.md", new)
    kept = keep_overwritten(vault._workspace, "a.md", NOTE.encode(), new)
    assert keep_overwritten(vault._workspace, "a.md", NOTE.encode(), new) is None
    with pytest.raises(NotFound):
        vault.history.undo()
    vault.history.undo(kept)
    assert read("a.md") == NOTE


@pytest.mark.parametrize(("old", "new"), [(NOTE, NOTE[:-9]), ("a tpyo\n", "a typo\n"), ("", "")])
def test_ordinary_editing_is_not_kept(vault, old, new):
    assert keep_overwritten(vault._workspace, "a.md", old.encode(), new.encode()) is None


@pytest.mark.parametrize("record", [True, False])
def test_our_own_cut_is_not_taken_for_someone_elses(vault, write, change, record):
    write("a.md", NOTE)
    change({"a.md": "# Tea\n"}, record=record)
    assert keep_overwritten(vault._workspace, "a.md", NOTE.encode(), b"# Tea\n- new\n") is None


def test_erased_lines_stay_out_of_a_kept_version(vault, write, change):
    write("a.md", NOTE)
    change({"a.md": NOTE.replace("- sencha\n", "")}, record=False)
    diff = vault.history.get(keep_overwritten(vault._workspace, "a.md", NOTE.encode(), b"")).diff
    assert "oolong" in diff and "sencha" not in diff


def test_a_note_that_is_cut_a_second_time_is_kept_again(vault, write, read):
    write("a.md", "")
    keep_overwritten(vault._workspace, "a.md", NOTE.encode(), b"")
    grown = NOTE + "- matcha\n"
    vault.history.undo(keep_overwritten(vault._workspace, "a.md", grown.encode(), b""))
    assert read("a.md") == grown


def test_a_cut_that_waited_for_an_erasure_brings_no_erased_line_into_history(vault, write, change):
    write("a.md", "- sencha\n")
    change({"a.md": ""}, record=False)
    kept = keep_overwritten(vault._workspace, "a.md", NOTE.encode(), b"- sencha\n")
    assert "sencha" not in vault.history.get(kept).diff


def test_a_note_comes_back_with_lines_that_were_once_erased_elsewhere(vault, write, read, change):
    workspace, recipe = vault._workspace, "---\ntags: tea\n---\n```\nsteep 3\n```\n"
    write("recipe.md", recipe)
    write("secret.md", "---\ntags: tea\n---\n```\nhidden\n```\n")
    originals = Originals(workspace.store, partial(keep_overwritten, workspace))
    originals.follow([], everything=True)
    change({"secret.md": None}, record=False)
    originals.follow([], everything=False)
    write("recipe.md", "")
    originals.follow(["recipe.md", "secret.md"], everything=False)
    (kept,) = vault.history.list()
    vault.history.undo(kept.id)
    assert read("recipe.md") == recipe


def test_the_commands(cli, write, change, read):
    assert "No changes" in cli("history").out
    write("a.md", "one\n")
    change({"a.md": "二\n"})
    assert "-one\n+二" in cli("history").out
    assert cli("history", "--json").json[0]["paths"] == ["a.md"]
    assert "+one" in cli("undo", "--dry-run").out and read("a.md") == "二\n"
    assert cli("undo", "--json").json["undone"] == 1 and read("a.md") == "one\n"
    assert "(undone by 2)" in cli("history", "--id", 1).out
    refused = cli("undo", 9)
    assert refused.code == 1 and refused.err.count("\n") == 1
