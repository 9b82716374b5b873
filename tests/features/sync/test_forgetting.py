"""What one machine forgot is erased on the other, and never comes back."""

import subprocess

import pytest

from memorykit.errors import Refused
from tests.features.forget.test_forget import MARKER, SECRET, contents


def traces(machine):
    """The files of a machine that hold the marker, and the objects of its copy of the remote."""
    files = filter(lambda file: file.is_file(), machine.home.rglob("*"))
    found = [f for f in files if any(MARKER[:7].encode() in data.lower() for data in contents(f))]
    mirror = machine.home / "cache/sync/mirror.git"
    listing = ["git", "--git-dir", mirror, "cat-file", "--batch", "--batch-all-objects"]
    objects = subprocess.run(listing, capture_output=True).stdout
    return found + ([mirror] if MARKER.encode() in objects else [])


@pytest.mark.parametrize("laptop_syncs_first", [False, True])
def test_the_other_machine_keeps_no_trace(desk, laptop, settle, remote, laptop_syncs_first):
    ref = desk.remember(SECRET)
    desk.remember("Backups run nightly")
    settle()
    laptop.write("trip.md", f"Pack a coat. {SECRET}. See [the code]({ref}).\n")
    laptop.write("memory/captured/candidates.md", f"- {SECRET}\n- Another\n")
    with laptop.vault() as vault:
        vault.add("K", SECRET)
        vault.distill()
        vault.backups.create()
        vault.index()
    if laptop_syncs_first:
        laptop.sync()
    assert any("sync remote" in place for place in desk.forget(ref).unreachable)
    assert traces(desk) == [] and len(traces(laptop)) > 5
    assert [machine.sync().conflicts for machine in (desk, laptop, desk)] == [[], [], []]
    assert traces(desk) == traces(laptop) == []
    assert MARKER not in remote.text() and MARKER in remote.history()
    assert desk.read("trip.md") == laptop.read("trip.md") == "Pack a coat. …. See ….\n"
    assert "Backups run nightly" in laptop.read("memory/knowledge.md")
    with pytest.raises(Refused, match="forgotten"):
        laptop.remember(SECRET)


def test_a_machine_that_never_synced_does_not_bring_it_back(desk, laptop, settle, remote):
    laptop.remember(SECRET)
    desk.forget(desk.remember(SECRET))
    assert settle() == []
    assert traces(laptop) == [] and MARKER not in remote.history()


def test_new_wording_stays_and_the_forgotten_wording_goes(desk, laptop, settle):
    ref = desk.remember(SECRET, title="Door")
    settle()
    desk.forget(ref)
    laptop.revise(ref, "The porter opens it now")
    assert len(settle()) == 1
    assert traces(desk) == traces(laptop) == []
    assert "The porter opens it now" in desk.read("memory/knowledge.md")


def test_an_entry_whose_title_was_forgotten_is_named_for_what_is_left(desk, laptop, settle):
    ref = desk.remember(SECRET)
    settle()
    desk.forget(ref)
    with laptop.vault() as vault:
        vault.add("K", f"The porter has a spare key → {ref.removeprefix('memory/')}")
        vault.distill()
    settle()
    assert "### [K] The porter has a spare key\n" in desk.read("memory/knowledge.md")
    assert "knowledge.md#The-porter-has-a-spare-key " in desk.read("memory/2026-03-04.md")
    assert traces(desk) == traces(laptop) == []


def test_a_short_text_goes_only_from_where_it_was_forgotten(desk, laptop, settle):
    entries = "".join(f"### [P] {name}\n- **Note**: Vegetarian\n\n" for name in ("Ana", "Bo"))
    desk.write("memory/profile.md", entries)
    desk.write("notes.md", f"- {MARKER}\n- Tea\n")
    settle()
    desk.forget("profile.md#Ana")
    desk.forget("notes.md:1")
    laptop.write("notes.md", f"- {MARKER}\n- Tea\n- Rice\n")
    assert settle() == []
    assert "Ana" not in laptop.read("memory/profile.md")
    assert "Bo\n- **Note**: Vegetarian" in laptop.read("memory/profile.md")
    assert (laptop.read("notes.md"), traces(laptop)) == ("- Tea\n- Rice\n", [])


def test_a_forgotten_file_leaves_no_heading_in_history(desk, laptop, settle):
    desk.write("diary.md", f"# About {MARKER}\n\nA first long line of the diary.\n\n- short\n")
    settle()
    desk.forget("diary.md")
    assert settle() == []
    assert traces(laptop) == []


def test_remembering_it_again_travels_too(desk, laptop, settle):
    desk.forget(desk.remember(SECRET))
    settle()
    laptop.remember(SECRET, again=True)
    settle()
    assert SECRET in desk.read("memory/knowledge.md")
