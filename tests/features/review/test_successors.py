"""An entry that may be outdated comes with its successor, until the pair is settled."""

import shutil

import pytest

from memorykit import Memory
from memorykit.entries.successors import find_successors
from memorykit.errors import BadInput
from memorykit.surfaces.tools.curation import review

OLD, NEW = "Guest carts expire after 7 days", "Guest carts now expire after 30 days"
QUESTION = "When do guest carts expire?"


@pytest.fixture
def save(memory, clock):
    """save(text, …) files each a day after the last, indexes them, and gives their refs."""

    def save_all(*texts, type="K"):
        refs = []
        for text in texts:
            clock.advance(days=1)
            refs.append(memory.remember(type, text, nearest=False).ref)
        memory.vault().index()
        return refs

    return save_all


def successors(workspace, ref):
    return [hit.text for hit in find_successors(workspace, [ref]).get(ref, [])]


def test_a_change_in_other_words_or_another_language_is_found(vectors, save, workspace):
    mail, plant, shipping = save(
        "Transactional email is sent through Amazon SES",
        "The office fern is watered on Mondays",
        "欧盟订单满 49 欧元包邮",
    )
    later = [
        "Order confirmations and password resets are now delivered by Postmark",
        "Delivery inside the EU costs nothing once the basket reaches €69",
    ]
    new = save(*later)
    assert [successors(workspace, ref)[:1] for ref in (mail, shipping)] == [later[:1], later[1:]]
    assert find_successors(workspace, [plant, new[1], "memory/knowledge.md#none"]) == {}


def test_a_successor_that_has_no_vector_yet_is_found_by_words(vectors, save, memory, workspace):
    (old,) = save(OLD)
    memory.remember("K", NEW, nearest=False)
    workspace.index.update(embed=False)
    assert successors(workspace, old) == [NEW]


def test_siblings_events_and_retired_entries_are_no_successors(save, memory, workspace):
    old, _, retired = save(OLD, "Staff carts expire after 9 days", NEW)
    memory.set_status(retired, "archived", reason="wrong")
    event, _ = save("Released version 1 of the app", "Released version 2 of the app", type="E")
    assert find_successors(workspace, [old, event]) == {}


def test_of_several_changes_the_latest_is_shown(save, workspace):
    old, *_ = save(*(f"Guest carts expire after {days} days" for days in (7, 14, 21, 30)))
    assert successors(workspace, old)[0] == "Guest carts expire after 30 days"


@pytest.mark.parametrize(("decision", "status"), [("supersede", "superseded"), ("keep", "active")])
def test_one_call_settles_a_pair_on_every_machine(save, memory, root, tmp_path, decision, status):
    old, new = save(OLD, NEW)
    assert "--replacement" in memory.context(QUESTION).text
    assert "may have been replaced" in memory.vault().reflect(QUESTION).text

    call = {"ref": old, "decision": decision, "replacement": new}
    receipt = review.call(memory, call).result
    assert receipt["status"] == status
    with Memory.open(shutil.copytree(root, tmp_path / "clone")) as clone:
        reflection = clone.vault().reflect(QUESTION)
        assert "--replacement" not in clone.context(QUESTION).text + reflection.text
        assert (reflection.disagreements, clone.vault().review.list().pairs) == ((), [])

    memory.vault().history.undo(receipt["change"])
    assert "--replacement" in memory.context(QUESTION).text


def test_a_pair_is_raised_again_when_one_of_them_is_reworded(save, memory, cli, workspace):
    old, new = save(OLD, NEW)
    assert cli("review", old, "keep", "--replacement", new).code == 0
    memory.revise(new, importance=1)
    assert successors(workspace, old) == []
    memory.revise(new, NEW.replace("30", "60"))
    assert successors(workspace, old) == [NEW.replace("30", "60")]


def test_the_queue_shows_a_likely_pair_and_keeping_the_old_one_settles_it(save, vault, workspace):
    (old,) = save("The web app installs its packages with npm")
    vault.review.keep_all()
    (new,) = save("We switched the web app to pnpm")
    (pair,) = vault.review.list().pairs
    assert (pair.first, pair.second, pair.kind) == (old, new, "replacement")
    assert vault.review.keep_all() == 0
    with pytest.raises(BadInput, match="version"):
        vault.review.decide(old, "archive", reason="wrong")
    vault.review.decide(old, "keep", version=vault.show(old).version)
    assert (successors(workspace, old), vault.review.list().pairs) == ([], [])


def test_reflect_and_pages_quote_a_successor_that_the_question_misses(save, vault):
    save("The web app installs its packages with npm")
    page = vault.pages.create("Are packages installed with npm?")
    save("We switched the web app to pnpm")
    old, new = vault.reflect(page.question).quotations
    assert (old.maybe_replaced_by, new.text) == ((2,), "We switched the web app to pnpm")
    assert vault.pages.show(page.name).stale
    refreshed = vault.pages.refresh(page.name)
    assert ("may have been replaced" in refreshed.text, refreshed.stale) == (True, False)
