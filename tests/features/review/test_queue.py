import pytest

from memorykit.entries.review_queue import review_notice
from memorykit.errors import Conflict

FACTS = [
    "The gateway is slow",
    "Backups run at night",
    "Invoices need approval",
    "Ferns want water",
    "Rent is paid monthly",
]


def reasons(vault):
    return {item.title: item.reasons for item in vault.review.list().items}


def keep(vault, ref):
    return vault.review.decide(ref, "keep", version=vault.show(ref).version)


def test_new_entries_make_it_due_for_those_who_ask_and_nobody_is_told(memory, vault):
    receipts = [memory.remember("K", fact) for fact in FACTS[:4]]
    receipts.append(memory.revise(receipts[1].ref, "Backups run at noon"))
    assert not vault.review.status().due
    receipts.append(memory.remember("K", FACTS[4]))
    memory.remember("B", "Writes tests first", inferred=True, evidence="asked for one", task="a")
    assert "6 entries wait" in vault.review.status().notice
    assert [receipt.notice for receipt in receipts] == [None] * 6
    assert "Review is due" not in memory.context("gateway").text + memory.opening().text


def test_what_needs_a_decision_is_told_once_a_chat(memory, vault):
    refs = [memory.remember("K", fact).ref for fact in FACTS[:3]]
    assert memory.set_status(refs[2], "conflicted").notice is None
    texts = [memory.context(task, session="chat").text for task in ("gateway", "backups")]
    assert [text.count("Review is due: 1 conflicted.") for text in texts] == [1, 0]
    keep(vault, refs[2])
    assert "Review is due" not in memory.context("gateway", session="next").text


@pytest.mark.parametrize(("length", "reason"), [(1199, None), (1200, "long")])
def test_it_is_due_at_one_long_entry(memory, vault, length, reason):
    memory.remember("K", ("A long story. " * 100)[: length - 1] + "x")
    assert vault.review.status().reason == reason


def test_it_is_due_after_seven_days_however_often_the_entry_is_edited(memory, vault, clock):
    ref = memory.remember("K", FACTS[0], title="Gateway").ref
    clock.advance(days=6)
    assert memory.revise(ref, "The gateway is fast").notice is None
    clock.advance(days=1)
    assert vault.review.status().reason == "old"


def test_a_started_review_may_finish_its_tail(memory, vault):
    refs = [memory.remember("K", fact).ref for fact in FACTS]
    for ref in refs[:4]:
        keep(vault, ref)
        assert vault.review.status().reason == "started"
    memory.remember("K", "Something new")
    assert keep(vault, refs[4]).notice is None
    assert vault.review.status().waiting == 1


def test_a_hand_edit_is_queued_and_a_restatement_is_not(vault, log, write, read, clock):
    keep(vault, log("K", FACTS[0]))
    clock.advance(days=1)
    log("K", FACTS[0])
    assert vault.review.status().waiting == 0
    write(
        "memory/knowledge.md",
        read("memory/knowledge.md").replace("- **Source", "It did.\n- **Source"),
    )
    assert vault.review.status().waiting == 1
    assert reasons(vault) == {FACTS[0]: ("changed",)}


@pytest.mark.parametrize("status", ["candidate", "conflicted"])
def test_the_undecided_stay_queued_through_any_edit(memory, vault, log, status):
    ref = log("K", FACTS[0])
    vault.entries.set_status(ref, status)
    log("K", FACTS[0])
    assert memory.remember("K", FACTS[0]).status == status
    assert memory.revise(ref, f"{FACTS[0]}, at times").status == status
    assert vault.review.keep_all() == 0
    assert list(reasons(vault).values()) == [(status,)]


@pytest.mark.parametrize("status", ["hypothesis", "stale", "superseded", "archived"])
def test_what_is_set_aside_stays_out_unless_a_log_restates_it(vault, log, status, read):
    ref, other = log("K", FACTS[0]), log("K", FACTS[1])
    reason = "wrong" if status == "archived" else None
    by = other if status == "superseded" else None
    vault.entries.set_status(ref, status, reason=reason, replacement=by)
    aside = read("memory/knowledge.md")
    assert FACTS[0] not in reasons(vault)
    log("K", FACTS[0])
    assert reasons(vault)[FACTS[0]] == ("restated",)
    assert vault.distill().changed == []
    assert keep(vault, ref).status == status
    assert FACTS[0] not in reasons(vault)
    assert read("memory/knowledge.md") == aside


def test_a_batch_holds_eight_entries_with_three_pieces_of_evidence(vault, log, clock, memory):
    for _ in range(5):
        ref = log("K", FACTS[0])
        clock.advance(days=1)
    vault.review.status()
    for word in ("ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "owl"):
        memory.remember("K", word)
    batch = vault.review.batch()
    first = batch.items[0]
    assert (len(batch.items), batch.remaining, first.ref) == (8, 2, ref)
    assert [one.source for one in first.evidence] == [
        f"memory/2026-03-0{n}.md:3" for n in (8, 7, 6)
    ]
    assert first.evidence_left_out == 2
    assert len(vault.review.batch([item.ref for item in batch.items]).items) == 2


def test_a_batch_holds_twelve_thousand_characters(memory, vault):
    huge = memory.remember("K", "Huge story. " * 1100).ref
    for word in ("Alpha", "Bravo", "Delta"):
        memory.remember("K", f"{word} {word[::-1]}. " * 380)
    (cut,) = vault.review.batch().items
    assert (cut.ref, len(cut.text), cut.text_left_out) == (huge, 12_000, 1199)
    assert len(vault.review.batch([huge]).items) == 2


def test_lookalikes_and_contradictions_are_found_across_languages(vectors, memory, vault):
    said = [
        "Goes to bed at eleven and gets up at six",
        "The gateway times out after 30 seconds",
        "Likes green tea",
        "Invoices need approval from finance",
    ]
    old = [memory.remember("K", text).ref for text in said]
    assert vault.review.keep_all() == 4
    again = ["晚上十一点睡，早上六点起", said[1].replace("30", "60"), "Does not like green tea"]
    new = [memory.remember("K", text).ref for text in again]
    queue = vault.review.list()
    assert queue.degraded is None
    assert {(pair.first, pair.second): pair.kind for pair in queue.pairs} == {
        (old[0], new[0]): "lookalike",
        (old[1], new[1]): "contradiction",
        (old[2], new[2]): "contradiction",
    }
    assert {item.ref for item in vault.review.batch().items} == {*old[:3], *new}
    keep(vault, new[0])
    assert len(vault.review.list().pairs) == 2


def test_without_a_model_it_goes_by_words_and_says_so(vault, log, clock):
    for hours in (24, 48):
        log("K", f"Session tokens are valid for {hours} hours")
        log("E", "Deployed the billing service")
        clock.advance(days=1)
    queue = vault.review.list()
    assert [pair.kind for pair in queue.pairs] == ["contradiction"]
    assert "words only" in queue.degraded


def test_a_changed_value_is_found_among_many_notes_of_one_pattern(vault, write):
    names = [f"{one}{other}" for one in ("ash", "elm", "oak") for other in ("dale", "ford", "ton")]
    lines = [f"- [K] The {name} server listens on port 80\n" for name in names]
    write("memory/2026-03-01.md", "".join([*lines, lines[0].replace("80", "443")]))
    vault.distill()
    (pair,) = vault.review.list().pairs
    assert (pair.kind, "ashdale" in pair.first, pair.second[-3:]) == ("contradiction", True, "443")


def test_a_notice_reads_no_note_while_none_has_changed(workspace, memory, monkeypatch):
    memory.set_status(memory.remember("K", FACTS[0]).ref, "candidate")
    review_notice(workspace)
    monkeypatch.setattr(workspace.store, "read", pytest.fail)
    assert "1 not yet accepted" in review_notice(workspace)


@pytest.mark.parametrize("status", ["active", "candidate", "conflicted", "archived"])
def test_the_first_two_decisions_that_an_item_offers_work(vault, log, status):
    ref = log("K", FACTS[0])
    vault.entries.set_status(ref, status, reason="wrong" if status == "archived" else None)
    log("K", FACTS[0])
    (item,) = vault.review.list().items
    yes, other = item.decisions[:2]
    details = {"text": "The gateway is fast"} if other == "correct" else {}
    vault.review.decide(ref, other, version=item.version, dry_run=True, **details)
    assert vault.review.decide(ref, yes, version=item.version).status == "active"
    assert vault.review.list().items == []


def test_rejecting_what_was_said_again_leaves_it_as_it_was(vault, log, read):
    ref = log("K", FACTS[0])
    vault.entries.set_status(ref, "superseded", replacement=log("K", FACTS[1]))
    retired = read("memory/knowledge.md")
    log("K", FACTS[0])
    vault.review.decide(ref, "reject", version=vault.show(ref).version)
    assert read("memory/knowledge.md") == retired


def test_keep_all_leaves_out_what_was_skipped_and_can_be_undone(memory, vault):
    refs = [memory.remember("K", fact).ref for fact in FACTS[:3]]
    kept = vault.review.keep_all(skip=refs[:1])
    assert (kept, list(reasons(vault))) == (2, FACTS[:1])
    vault.history.undo(kept.change)
    assert vault.review.status().waiting == 3


def test_an_agent_settles_suggestions_through_the_review(memory, vault, write, read):
    lines = ["Always run the linter before a commit", "We decided to use Postgres for billing"]
    write("memory/2026-03-03.md", "".join(f"- {line}\n" for line in lines))
    rule, decision = sorted(memory.review.batch().suggestions, key=lambda item: item.text)
    assert (rule.type, rule.decisions) == ("B", ("accept", "reject"))
    write("memory/2026-03-03.md", f"- Lunch\n{read('memory/2026-03-03.md')}")
    with pytest.raises(Conflict, match="batch again"):
        memory.review.decide(decision.ref, "accept", version="000000000000")
    accepted = memory.review.decide(rule.ref, "accept", version=rule.version)
    memory.review.decide(decision.ref, "reject", version=decision.version)
    assert read("memory/2026-03-03.md") == f"- Lunch\n- [B] {lines[0]}\n- {lines[1]}\n"
    assert memory.review.batch().suggestions == []
    vault.history.undo(accepted.change)
    assert [item.text for item in memory.review.batch().suggestions] == lines[:1]
