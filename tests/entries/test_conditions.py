"""What limits a memory stays with it, and what the guidance tells an agent to do works."""

import pytest

from memorykit.errors import NotFound


@pytest.mark.parametrize("lead_in", ["On staging:", "**Staging only**:", "仅限测试环境："])
def test_a_filed_rule_keeps_the_line_that_introduces_it(vault, memory, write, lead_in):
    log = f"{lead_in}\n- [B] Reset the database freely\n\nLessons:\n- [B] Write tests first\n"
    write("memory/2026-03-03.md", log)
    vault.distill()
    opening = memory.opening().text
    assert lead_in.replace("**", "")[:-1] in opening and "Lessons" not in opening


def test_facts_about_different_folders_do_not_replace_each_other(memory, clock):
    memory.remember("K", "The request timeout is 30 seconds", applies_to=["services/mail/**"])
    clock.advance(days=1)
    memory.remember("K", "The request timeout is 5 seconds", applies_to=["services/auth/**"])
    text = memory.context("request timeout").text
    assert "30 seconds" in text and "OUTDATED" not in text


def test_a_changed_fact_in_a_vault_of_two_is_still_recalled(memory, clock):
    memory.remember("K", "Logs are kept for 30 days")
    clock.advance(days=1)
    memory.remember("K", "Logs are kept for 7 days")
    assert "7 days" in memory.context("how long are logs kept?").text


def test_a_global_fact_is_replaced_by_its_ref_alone(memory):
    old = memory.remember("P", "My editor is Zed", scope="global")
    assert memory.remember("P", "My editor is Emacs", replaces=old.ref).scope == "global"
    assert memory.show(old.ref).status == "superseded"


def test_replacing_a_log_line_says_what_to_do(memory, write):
    write("memory/2026-03-03.md", "- Sessions are stored in Redis\n")
    with pytest.raises(NotFound, match=r"Nothing was saved.*without `replaces`"):
        memory.remember("K", "Sessions are in Postgres", replaces="memory/2026-03-03.md:1")


def test_keep_needs_no_version(memory):
    ref = memory.remember("K", "Invoices are built in src/billing.py").ref
    assert memory.review.decide(ref, "keep").action == "kept"
