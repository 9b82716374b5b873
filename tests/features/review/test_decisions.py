import os
import subprocess

import pytest

from memorykit.errors import BadInput, Conflict, Refused

TEA = "memory/knowledge.md#Green-tea"
OTHER = "memory/knowledge.md#Tea-in-the-morning"
CANDIDATE = "memory/knowledge.md#Oolong"
KNOWLEDGE = """# Knowledge

### [K] Green tea
- **Note**: Likes a pot of green tea, every single morning
- **Importance**: 0.9
- **Source**: → 2026-03-01.md
- **Date**: 2026-03-01

```sh
# boil it
kettle --to 80
```

### [K] Tea in the morning
- **Note**: Starts the day with tea
- **Source**: chat
- **Date**: 2026-02-01

### [K] Oolong
- **Note**: Might prefer oolong
- **Status**: candidate
"""
DECISIONS = {
    "accept": (CANDIDATE, {}, "active"),
    "reject": (CANDIDATE, {}, "archived"),
    "keep": (TEA, {}, "active"),
    "shorten": (TEA, {"text": "Likes green tea"}, "active"),
    "retag": (TEA, {"type": "profile"}, "active"),
    "merge": (TEA, {"replacement": OTHER}, "active"),
    "correct": (TEA, {"text": "Likes black tea"}, "active"),
    "supersede": (TEA, {"replacement": OTHER}, "superseded"),
    "archive": (TEA, {"reason": "asked"}, "archived"),
}


@pytest.fixture(autouse=True)
def notes(vault, write):
    write("memory/knowledge.md", KNOWLEDGE)
    write("memory/2026-03-01.md", "# 2026-03-01\n\n- Brewed some → knowledge.md#green-tea\n")
    vault.distill()


@pytest.fixture
def decide(vault):
    return lambda ref, decision, **details: vault.review.decide(
        ref, decision, version=vault.show(ref).version, **details
    )


@pytest.mark.parametrize("decision", DECISIONS)
def test_each_is_checked_gives_a_receipt_and_can_be_undone(vault, decide, files, decision):
    ref, details, status = DECISIONS[decision]
    before, version = files(), vault.show(ref).version
    with pytest.raises(Conflict, match="has changed"):
        vault.review.decide(ref, decision, version="000000000000", **details)
    diff = vault.review.decide(ref, decision, version=version, dry_run=True, **details).diff
    assert (files(), bool(diff)) == (before, decision != "keep")

    receipt = decide(ref, decision, **details)
    assert (receipt.status, receipt.version) == (status, vault.show(receipt.ref).version)
    assert not {ref, receipt.ref} & {item.ref for item in vault.review.list().items if item.since}
    assert vault.distill().changed == []

    assert vault.history.undo().undone == receipt.change
    assert files() == before
    assert vault.review.status().waiting == 3


def test_an_earlier_keep_can_be_undone_after_later_ones(vault, decide):
    first = decide(TEA, "keep")
    decide(OTHER, "keep")
    vault.history.undo(first.change)
    assert {item.ref for item in vault.review.list().items if item.since} == {TEA, CANDIDATE}


def test_a_merge_loses_nothing_and_references_follow(vault, decide, read):
    decide(TEA, "merge", replacement=OTHER)
    assert vault.show(OTHER).text == (
        "### [K] Tea in the morning\n"
        "- **Note**: Starts the day with tea\n"
        "- **Importance**: 0.9\n"
        "- **Source**: chat, → 2026-03-01.md\n"
        "- **Date**: 2026-03-01\n"
        "- **History**:\n"
        "  - 2026-03-04: Title: Green tea\n"
        "  - 2026-03-04: Likes a pot of green tea, every single morning\n"
        "  - 2026-03-04: Green tea\n"
        "    ```sh\n"
        "    # boil it\n"
        "    kettle --to 80\n"
        "    ```"
    )
    assert "→ knowledge.md#Tea-in-the-morning" in read("memory/2026-03-01.md")


def test_a_merge_across_files_takes_a_new_text(vault, decide, log, read):
    ref = log("P", "Drinks tea at dawn")
    receipt = decide(ref, "merge", replacement=OTHER, text="Starts the day with tea, at dawn")
    assert receipt.text.endswith("Starts the day with tea, at dawn")
    assert "dawn" not in read("memory/profile.md")
    assert "→ knowledge.md#Tea-in-the-morning <!-- filed" in read("memory/2026-03-04.md")
    assert vault.distill().changed == []


def test_a_retag_moves_the_entry(decide, read):
    assert decide(TEA, "retag", type="P").ref == "memory/profile.md#Green-tea"
    assert "### [P] Green tea" in read("memory/profile.md")
    assert "→ profile.md#Green-tea" in read("memory/2026-03-01.md")


def test_shortening_keeps_the_date_and_the_old_words(vault, decide):
    decide(TEA, "shorten", text="Likes green tea")
    shown = vault.show(TEA).text
    assert "**Date**: 2026-03-01" in shown
    assert "2026-03-04: Likes a pot of green tea" in shown


def test_a_correction_replaces_what_it_labels_or_else_all(vault, decide, memory):
    ref = memory.remember("S", "The build hangs; fix: wait", title="Build").ref
    vault.entries.set_status(ref, "conflicted")
    receipt = decide(ref, "correct", text="Solution: use a native runner")
    assert (receipt.status, "hangs" in receipt.text, "wait" in receipt.text) == ("active", 1, 0)
    assert decide(ref, "correct", text="It never hung").text.endswith("It never hung")
    assert vault.search("native runner").hits == []


def test_accepting_brings_a_captured_entry_home_and_retires_its_originals(
    vault, decide, write, read
):
    write(
        "memory/captured/candidates.md",
        "### [P] All about tea\n- **Note**: Green tea opens the day\n"
        "- **Related**: → knowledge.md#Green-tea, → knowledge.md#Tea-in-the-morning\n"
        "- **Status**: candidate\n- **Evidence**: raw chat\n- **Source**: condensed by a model\n",
    )
    receipt = decide("memory/captured/candidates.md#All-about-tea", "accept")
    assert (receipt.ref, receipt.status) == ("memory/profile.md#All-about-tea", "active")
    assert "raw chat" not in read("memory/profile.md")
    assert read("memory/knowledge.md").count("superseded → profile.md#All-about-tea") == 2


@pytest.mark.parametrize(
    ("ref", "decision", "details", "error", "message"),
    [
        (TEA, "accept", {}, Refused, "only a candidate"),
        (CANDIDATE, "keep", {}, Refused, "Accept it or reject it"),
        (TEA, "shorten", {"text": "Longer. " * 20}, BadInput, "no shorter"),
        (TEA, "correct", {}, BadInput, "the new text"),
        (TEA, "keep", {"text": "x"}, BadInput, "takes no text"),
        (TEA, "retag", {"type": "Z"}, BadInput, "no type"),
        (TEA, "merge", {"replacement": TEA}, BadInput, "itself"),
        (TEA, "merge", {"replacement": CANDIDATE}, Refused, "would hide"),
        (TEA, "merge", {"replacement": OTHER, "replacement_version": "0"}, Conflict, "has changed"),
        (TEA, "archive", {}, BadInput, "takes a reason"),
        (TEA, "delete", {}, BadInput, "no decision"),
    ],
)
def test_what_cannot_be_is_refused(decide, files, ref, decision, details, error, message):
    before = files()
    with pytest.raises(error, match=message):
        decide(ref, decision, **details)
    assert files() == before


def test_the_command_prints_a_batch_and_decides(cli):
    item = cli("review", "--json").json["items"][0]
    assert item["ref"] == CANDIDATE
    assert item["version"] in cli("review").out
    assert "version" in cli("review", CANDIDATE, "accept").err
    arguments = ("review", CANDIDATE, "accept", "--version", item["version"])
    assert "-- **Status**: candidate" in cli(*arguments, "--dry-run").out
    assert cli(*arguments).out.startswith(f"Accepted {CANDIDATE}")
    assert cli("review", "--keep-all", "--json").json == {"kept": 2}
    assert cli("review", "--list").out == "Nothing waits for review.\n"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_at_a_terminal_it_is_a_walk_with_diffs(root, vault, python):
    ours, theirs = os.openpty()
    command = [*python, "-m", "memorykit", "--vault", str(root), "review"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        os.write(ours, b"a\ny\nc\nLikes black tea\ny\nn\n")
        shown = b""
        while b"still waiting" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 0
    assert b"+- **Note**: Likes black tea" in shown
    assert b"2 decided, 1 still waiting" in shown
    assert [item.ref for item in vault.review.list().items if item.since] == [OTHER]


def test_a_corrected_event_keeps_its_day(vault, decide, memory, write):
    write("memory/events.md", "### [E] Wedding\n- **Note**: In Olso\n- **Date**: 2020-06-01\n")
    decide("Wedding", "correct", text="In Oslo")
    memory.revise("Wedding", importance=1)
    assert "**Date**: 2020-06-01" in vault.show("Wedding").text


@pytest.mark.parametrize(
    ("remark", "decision", "details"),
    [
        ("Date**: 2026-01-05, at the notary", "correct", {"text": "Ends in June"}),
        ("Status**: draft, at the notary", "archive", {"reason": "asked"}),
        ("Status**: draft, at the notary", "merge", {"replacement": OTHER}),
    ],
)
def test_an_owner_s_remark_goes_to_history(vault, decide, write, remark, decision, details):
    write("memory/projects.md", f"### [K] Lease\n- **Note**: Ends in May\n- **{remark}\n")
    receipt = decide("memory/projects.md#Lease", decision, **details)
    assert "at the notary" in vault.show(receipt.ref).text.partition("**History**")[2]


def test_links_follow_an_entry_that_is_retagged_where_it_stands(vault, decide, write):
    write("memory/projects.md", "### [K] Alpha plan\n- **Note**: Ships in May\n")
    write("a.md", "[plan](memory/projects.md#k-alpha-plan), [[projects#K Alpha plan]]\n")
    decide("memory/projects.md#Alpha-plan", "retag", type="P")
    assert [one for one in vault.check().problems if one.path == "a.md"] == []
