"""The heartbeat's questions to an LLM, and what becomes of its verdicts."""

import pytest

from memorykit.entries.successors import find_successors
from memorykit.features.review.judge import judge_with_llm

OLD, NEW = "memory/knowledge.md#Old", "memory/knowledge.md#New"
LOG = "memory/2026-03-03.md"


@pytest.fixture
def judge(llm, write, workspace, request):
    """judge(verdict, **settings) has the LLM give that verdict, and find the log line worth it."""
    write(
        "memory/knowledge.md",
        "### [K] Old\n- **Note**: Carts expire after 7 days\n- **Date**: 2026-01-01\n\n"
        "### [K] New\n- **Note**: Carts now expire after 30 days\n- **Date**: 2026-02-01\n",
    )
    write(LOG, "- The kiln takes nine hours to cool\n- The vault code is <private>8841</private>\n")

    def run(verdict, **settings):
        llm.configure(calls_per_hour=9, model="small", **settings)
        workspace.refresh_config()
        lines = [
            {"number": 2, "type": "K"},
            {"number": 99, "type": "K"},
            {"number": [], "type": "K"},
        ]
        llm.answer({"pairs": [{"number": 1, "verdict": verdict}], "lines": lines})
        return judge_with_llm(workspace)

    return run


def statuses(vault):
    return [vault.show(ref).status for ref in (OLD, NEW)]


@pytest.mark.parametrize(
    ("verdict", "after"),
    [
        ("replaces", ["superseded", "active"]),
        ("contradicts", ["conflicted", "conflicted"]),
        ("both hold", ["active", "active"]),
    ],
)
def test_a_verdict_is_a_proposal_until_it_is_accepted(llm, judge, vault, files, verdict, after):
    before = files()
    assert "2 proposals" in judge(verdict)
    assert (files(), "8841" in llm.sent) == (before, False)
    queue = vault.review.list()
    proposal = queue.items[0].proposal
    assert (proposal.verdict, proposal.sources, proposal.model) == (verdict, (OLD, NEW), "small")
    assert queue.due.undecided == (verdict != "both hold")
    assert [item.proposal.sources for item in queue.suggestions] == [(f"{LOG}:1",)]

    receipt = vault.review.decide(OLD, "accept", version=queue.items[0].version)
    assert statuses(vault) == after
    assert not any(item.proposal for item in vault.review.list().items)
    vault.history.undo(receipt.change)
    assert vault.review.list().items[0].proposal == proposal
    assert (judge(verdict), len(llm.requests)) == (None, 1)


def test_a_rejected_proposal_goes_and_leaves_the_pair_open(judge, vault, workspace, cli):
    judge("replaces")
    assert f"small finds that {NEW} replaces it" in cli("review").out
    vault.review.decide(OLD, "reject", version=vault.show(OLD).version)
    assert (statuses(vault), vault.review.status().undecided) == (["active", "active"], 0)
    assert OLD in find_successors(workspace, [OLD])


def test_a_proposal_ends_when_an_entry_is_reworded(judge, memory, vault):
    judge("replaces")
    memory.revise(NEW, "Carts of staff never expire")
    assert not any(item.proposal for item in vault.review.list().items)


def test_with_the_opt_in_each_verdict_is_a_change_to_undo(llm, judge, vault, read):
    assert "Applied" in judge("replaces", apply=True)
    assert (statuses(vault), read(LOG)[:14]) == (["superseded", "active"], "- [K] The kiln")
    vault.history.undo()
    vault.history.undo()
    assert (judge("replaces", apply=True), len(llm.requests)) == (None, 1)
    assert (statuses(vault), read(LOG)[:10]) == (["active", "active"], "- The kiln")


def test_a_verdict_that_was_not_offered_is_no_proposal(judge, vault):
    assert "1 proposal:" in judge("delete both", apply=False)
    assert not any(item.proposal for item in vault.review.list().items)


def test_a_failed_call_is_told_and_tried_again(llm, judge):
    llm.reply(status=401)
    assert "HTTP 401" in judge("replaces")
    assert "2 proposals" in judge("replaces")
