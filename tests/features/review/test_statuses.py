import pytest

from memorykit.errors import BadInput, Conflict, Refused
from memorykit.notes.labels import STATUSES

HABIT = "Writes the tests before the code"


def infer(memory, task, evidence="asked for tests first", **more):
    more = {"scope": "global", "inferred": True, "evidence": evidence, "task": task} | more
    return memory.remember("B", HABIT, **more)


def found(vault, query, **options):
    return [hit.ref for hit in vault.search(query, **options).hits]


@pytest.mark.parametrize("status", STATUSES)
def test_only_current_entries_and_their_log_lines_are_found(vault, log, status):
    ref, other = log("K", "The gateway is slow"), log("K", "Backups run at night")
    reason = "wrong" if status == "archived" else None
    replacement = other if status == "superseded" else None
    receipt = vault.entries.set_status(ref, status, reason=reason, replacement=replacement)
    assert receipt.status == status
    assert found(vault, "gateway") == ([ref] if status in ("active", "conflicted") else [])
    assert ref in found(vault, "gateway", history=True)
    assert vault.entries.set_status(ref, "active").status == "active"


def test_a_stated_habit_is_active_at_once(memory):
    assert memory.remember("B", HABIT, scope="global").status == "active"


def test_an_inferred_habit_needs_two_tasks_and_is_then_soft(memory):
    assert infer(memory, "one").status == "candidate"
    assert infer(memory, "One", "asked again").status == "candidate"
    assert not memory.context("tests before code").memories
    assert infer(memory, None, session="two").status == "active"
    rule = memory.remember("B", "Writes the tests before the review", scope="global")
    hits = memory.vault("global").search("writes tests before").hits
    assert [(hit.ref, hit.soft) for hit in hits[:1]] == [(rule.ref.removeprefix("global:"), False)]
    assert hits[1].soft


def test_recalls_edits_and_repeats_are_not_evidence(memory, clock):
    ref = infer(memory, "one").ref
    clock.advance(days=1)
    memory.context(HABIT, session="two")
    memory.revise(ref, domain="testing", session="three")
    memory.remember("B", HABIT, scope="global", inferred=True, session="four")
    with pytest.raises(Refused, match="not evidence"):
        infer(memory, "five", f"<memorykit-context>{HABIT}</memorykit-context>")
    with pytest.raises(BadInput, match="task"):
        infer(memory, None)
    assert memory.revise(ref, f"{HABIT}, always\n- Status: active").status == "candidate"


def test_stating_a_habit_ends_the_doubt(memory):
    infer(memory, "one")
    assert infer(memory, "two").status == "active"
    everywhere = memory.vault("global")
    assert everywhere.search(HABIT).hits[0].soft
    memory.remember("B", HABIT, scope="global")
    assert not everywhere.search(HABIT).hits[0].soft


def test_an_entry_is_stale_after_its_last_day(memory, vault, clock):
    ref = memory.remember("K", "The discount code works", expires="2026-03-05").ref
    new = memory.remember("K", "Prices are fixed").ref
    clock.advance(days=1)
    assert found(vault, "discount") == [ref]
    with pytest.raises(Refused, match="has not expired"):
        vault.entries.set_status(ref, "archived", reason="expired", replacement=new)
    clock.advance(days=1)
    assert found(vault, "discount") == []
    assert vault.stats().by_status["stale"] == 1
    with pytest.raises(Refused, match="still be stale"):
        vault.entries.set_status(ref, "active")
    with pytest.raises(BadInput, match="replaces"):
        vault.entries.set_status(ref, "archived", reason="expired")
    vault.entries.set_status(ref, "archived", reason="expired", replacement=new)
    assert "archived (expired and replaced) → knowledge.md#Prices-are-fixed" in vault.show(ref).text


def test_archiving_takes_a_reason_and_a_replacement_must_be_current(vault, log, files):
    old, new = log("K", "The port is 80"), log("K", "The port is 443")
    vault.entries.set_status(new, "hypothesis")
    before = files()
    for reason in (None, "old"):
        with pytest.raises(BadInput, match="takes a reason"):
            vault.entries.set_status(old, "archived", reason=reason)
    with pytest.raises(Refused, match="hypothesis"):
        vault.entries.set_status(old, "superseded", replacement=new)
    with pytest.raises(BadInput, match="itself"):
        vault.entries.set_status(old, "superseded", replacement=old)
    with pytest.raises(BadInput, match="Did you mean stale"):
        vault.entries.set_status(old, "stael")
    with pytest.raises(Conflict):
        vault.entries.set_status(old, "stale", version="000000000000")
    assert files() == before


def test_a_chinese_entry_gets_a_chinese_status(vault, log, read):
    vault.entries.set_status(log("K", "网关的超时时间是三十秒"), "archived", reason="wrong")
    assert "- **状态**: 已归档 (已证明有误)\n" in read("memory/knowledge.md")


def test_the_commands_follow_a_global_ref(cli, memory):
    ref = memory.remember("B", HABIT, scope="global").ref
    local = memory.remember("B", "Uses tabs").ref
    assert cli("important", ref, "--json").json["action"] == "important"
    assert cli("set-status", local, "superseded", "--replacement", ref).code == 2
    receipt = cli("set-status", ref, "archived", "--reason", "asked", "--json").json
    assert (receipt["ref"], receipt["scope"], receipt["status"]) == (ref, "global", "archived")
