"""What two machines end up with when both have changed the vault."""

import os
import re

import pytest

from benchmarks.sync import run_history

KNOWLEDGE, LOG = "memory/knowledge.md", "memory/2026-03-04.md"


@pytest.mark.parametrize("seed", range(3))
def test_a_seeded_history_converges_with_nothing_lost(remote, tmp_path, seed):
    outcome = run_history(tmp_path / "history", seed, steps=25)
    assert outcome.faults == []
    assert outcome.steps["sync"] > 1


def test_what_both_added_is_kept_and_each_item_points_at_its_own_entry(desk, laptop, settle, clock):
    for machine, fix in ((desk, "pin the driver"), (laptop, "raise the timeout")):
        with machine.vault() as vault:
            vault.add("S", f"The login test is flaky; fix: {fix}")
            vault.add("K", "Tea steeps at 80 °C")
    clock.advance(days=5)  # so that both logs are trimmed, and read the same
    for machine in (desk, laptop):
        with machine.vault() as vault:
            vault.distill()
    assert settle() == []
    assert re.findall(r"is flaky → skills.md#(\S+)", desk.read(LOG)) == [
        "The-login-test-is-flaky",
        "The-login-test-is-flaky-2",
    ]
    assert desk.read(KNOWLEDGE).count("### ") == 1
    with desk.vault() as vault:
        assert "raise the timeout" in vault.show("skills.md#The-login-test-is-flaky-2").text
        assert (vault.check().problems, vault.distill().changed) == ([], [])


def test_a_real_conflict_keeps_both_texts_and_blocks_no_writing(desk, laptop, settle, clock):
    ref = desk.remember("It is 30 seconds", title="Gateway timeout")
    settle()
    laptop.revise(ref, "It is 45 seconds")
    clock.advance(days=1)
    desk.revise(ref, "It is 60 seconds")
    (copy,) = settle()
    assert "45 seconds" in desk.read(copy) and "60 seconds" in desk.read(copy)
    assert "60 seconds" in desk.read(KNOWLEDGE) and "45 seconds" not in desk.read(KNOWLEDGE)
    desk.remember("Backups run nightly")
    assert desk.sync().waiting == [copy]
    (laptop.root / copy).unlink()
    assert settle() == [] and copy not in desk.notes()


@pytest.mark.parametrize("both_revise", [False, True])
def test_an_entry_is_known_again_under_a_new_title(desk, laptop, settle, both_revise):
    ref = desk.remember("The gateway times out after 30 seconds")
    settle()
    desk.revise(ref, "The gateway times out after 60 seconds")
    desk.remember("Backups run nightly")
    if both_revise:
        laptop.revise(ref, "The gateway times out after 45 seconds")
    else:
        with laptop.open() as memory:
            memory.important(ref)
    assert len(settle()) == both_revise
    assert re.findall(r"### \[K\] (.+)", desk.read(KNOWLEDGE)) == [
        f"The gateway times out after {45 if both_revise else 60} seconds",
        "Backups run nightly",
    ]
    assert ("Importance" in desk.read(KNOWLEDGE)) != both_revise


def test_a_new_link_follows_an_entry_that_the_other_machine_renamed(desk, laptop, settle):
    ref = desk.remember("The gateway times out after 30 seconds")
    settle()
    with desk.vault() as vault:
        vault.rename(ref, "Gateway")
    laptop.write("notes.md", f"See → {ref}\n")
    assert settle() == []
    assert desk.read("notes.md").endswith("knowledge.md#Gateway\n")


def test_lines_typed_into_one_entry_on_both_machines_are_merged(desk, laptop, settle):
    desk.write(KNOWLEDGE, "### [K] Deploys\nBuild first.\n\nThen push.\n")
    settle()
    desk.write(KNOWLEDGE, "### [K] Deploys\nBuild twice.\n\nThen push.\n- From the desk\n")
    laptop.write(KNOWLEDGE, "### [K] Deploys\nBuild first.\n\nThen push.\n- From the laptop\n")
    assert settle() == []
    assert desk.read(KNOWLEDGE).endswith(
        "twice.\n\nThen push.\n- From the desk\n- From the laptop\n"
    )


@pytest.mark.parametrize(
    ("base", "on_desk", "on_laptop", "merged", "conflicts"),
    [
        ("a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n", 0),
        ("a\r\n", "a\r\ndesk\r\n", "a\r\nlaptop\r\n", "a\r\ndesk\r\nlaptop\r\n", 0),
        ("a", "a\ndesk", "a\nlaptop", "a\ndesk\nlaptop\n", 0),
        ("a\nb\n", "a\ndesk\n", "a\nlaptop\n", "a\nlaptop\n", 1),
        ("a\n", None, "edited\n", "edited\n", 1),
        ("a\n", "edited\n", None, "edited\n", 1),
        ("a\n", None, "a\n", None, 0),
        (None, "a\nb\nc\n", "a\nc\n", "a\nb\nc\n", 0),
        (None, "# T\n\n- desk\n", "# T\n\n- laptop\n", "# T\n\n- desk\n- laptop\n", 0),
        (None, "# T\ndesk\n", "# T\nlaptop\n", "# T\nlaptop\n", 1),
    ],
)
def test_a_note_of_your_own(desk, laptop, settle, base, on_desk, on_laptop, merged, conflicts):
    path = 'notes/茶 "tea".md' if os.name == "posix" else "notes/茶 tea.md"
    if base:
        desk.write(path, base)
        settle()
    for machine, text in ((desk, on_desk), (laptop, on_laptop)):
        machine.write(path, text) if text else (machine.root / path).unlink()
    copies = settle()
    assert (desk.notes().get(path), len(copies)) == (merged and merged.encode(), conflicts)
    if conflicts and on_desk and on_laptop:
        assert "desk" in desk.read(copies[0]) and "laptop" in desk.read(copies[0])


def test_other_encodings_keep_their_bytes(desk, laptop, settle):
    unreadable = b"\xef\xbb\xbfcaf\xe9 "
    desk.write("wide.md", "一\n二\n".encode("utf-16"))
    desk.write("odd.md", unreadable)
    settle()
    for machine, wide, odd in ((desk, "壹\n二\n", b"desk"), (laptop, "一\n贰\n", b"laptop")):
        machine.write("wide.md", wide.encode("utf-16"))
        machine.write("odd.md", unreadable + odd)
    (copy,) = settle()
    notes = desk.notes()
    assert notes["wide.md"] == "壹\n贰\n".encode("utf-16")
    assert (notes["odd.md"], notes[copy]) == (unreadable + b"laptop", unreadable + b"desk")


def test_your_lines_in_memory_md_travel(desk, laptop, settle):
    desk.remember("Tea steeps at 80 °C")
    settle()
    desk.write("MEMORY.md", desk.read("MEMORY.md") + "\nBelow, by hand\n")
    laptop.remember("Backups run nightly")
    laptop.write("MEMORY.md", laptop.read("MEMORY.md").replace("| Type", "Inside, by hand\n| Type"))
    assert settle() == []
    for text in ("Below, by hand", "Inside, by hand", "Knowledge | 2"):
        assert desk.read("MEMORY.md").count(text) == 1


def test_only_the_settings_that_shape_notes_travel(desk, laptop, remote):
    desk.set("link_style", "wiki")
    desk.set("listener.poll", True)
    laptop.set("search.top_k", 3)
    desk.sync()
    laptop.sync()
    with laptop.vault() as vault:
        values = [value for value in vault.config.list() if value.source == "vault"]
    assert {value.key: value.value for value in values} == {"link_style": "wiki", "search.top_k": 3}


def test_a_sync_is_one_change_that_can_be_undone(desk, laptop, settle):
    desk.write("notes.md", "Keep me\n")
    settle()
    (desk.root / "notes.md").unlink()
    settle()
    with laptop.vault() as vault:
        assert vault.history.undo().action.startswith("sync")
    settle()
    assert desk.read("notes.md") == "Keep me\n"
