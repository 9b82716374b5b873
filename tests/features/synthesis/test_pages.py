from dataclasses import replace

import pytest

from memorykit.errors import Conflict, NotFound, Refused
from memorykit.features.synthesis.pages import mark_stale_pages

LOG = "memory/2026-03-01.md"
TOKYO = "- The webhook relay runs in Tokyo\n"


@pytest.fixture
def page(write, vault):
    write(LOG, TOKYO + "- Lunch with the team\n")
    return vault.pages.create("Where does the webhook relay run?", title="Relay")


def test_a_page_never_quotes_a_checkpoint(vault):
    vault.checkpoints.save("relay", "Move the webhook relay to Osaka")
    assert vault.search("webhook relay").hits
    assert vault.pages.create("Where does the webhook relay run?").sources == ()


def test_a_page_names_its_sources_and_their_versions(page, vault, read):
    (source,) = page.sources
    assert (page.path, page.stale, source.ref) == ("memory/pages/relay.md", False, f"{LOG}:1")
    assert source.version in read(page.path)
    assert "<!--" not in page.text
    assert vault.pages.show("where does the webhook relay run") == replace(page, change=None)
    assert page.change == vault.history.list()[0].id
    assert vault.check().problems == []


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        (LOG, "- The webhook relay runs in Osaka\n", f"{LOG}:1 has changed"),
        (LOG, "\n- Lunch with the team\n", f"{LOG}:1 is gone"),
        (LOG, f"- Breakfast\n{TOKYO}", f"{LOG}:1 has moved"),
        ("new.md", "A second webhook relay runs in Lima.\n", "new.md:1 is newly relevant"),
    ],
)
def test_what_makes_it_stale_and_a_refresh_mends(page, vault, write, path, text, reason):
    write(path, text)
    assert vault.pages.show("relay").reasons == (reason,)
    assert [one.stale for one in vault.pages.refresh()] == [False]


def test_unrelated_changes_and_other_pages_leave_it_fresh(page, vault, write):
    write(LOG, TOKYO + "- Dinner with the team\n")
    vault.pages.create("Is the webhook relay in Tokyo?")
    assert [one.stale for one in vault.pages.list()] == [False, False]


def test_an_expired_source_makes_it_stale(write, vault, clock):
    write("memory/knowledge.md", "### [K] The relay is in Tokyo\n- **Expires**: 2026-03-05\n")
    vault.pages.create("relay")
    clock.advance(days=3)
    assert vault.pages.show("relay").reasons[0].endswith("has expired")


def test_a_page_is_never_evidence(page, vault, write, read, root):
    write(page.path, read(page.path) + "\nThe webhook relay runs on the moon.\n")
    (root / LOG).unlink()
    assert not vault.reflect("Where does the webhook relay run?").answered
    assert vault.pages.create("webhook relay").sources == ()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_refresh_keeps_the_owners_text_wherever_it_stands(page, vault, write, read, newline):
    text = read(page.path).replace("# Relay\n", "# Relay\n\nAbove,  with  spaces.\n")
    text = text.replace("\n*Refreshed", "Inside, first.\n\nInside, second.\n\n*Refreshed")
    write(page.path, f"{text}\nBelow.\n".replace("\n", newline))
    write(LOG, "- The webhook relay runs in Osaka\n")
    vault.pages.refresh("relay")
    after = read(page.path)
    assert "Osaka" in after
    assert "Tokyo" not in after
    for own in ("Above,  with  spaces.\n", "Inside, first.\n\nInside, second.\n", "Below.\n"):
        assert after.count(own.replace("\n", newline)) == 1
    vault.pages.refresh("relay")
    assert read(page.path) == after


def test_the_heartbeat_warns_in_the_file_until_a_refresh(page, vault, workspace, write, read):
    assert mark_stale_pages(workspace) is None
    write(LOG, "- The webhook relay runs in Osaka\n")
    assert "relay" in mark_stale_pages(workspace)
    assert mark_stale_pages(workspace) is None
    assert read(page.path).count("**Stale**") == 1
    vault.pages.refresh("relay")
    assert "Stale" not in read(page.path)


def test_the_owner_may_reword_the_question(page, vault, write, read):
    write(page.path, read(page.path).replace("Where does the webhook relay run?", "Any lunch?"))
    assert vault.pages.show("relay").reasons == ("the question has changed",)
    assert "Lunch with the team" in vault.pages.refresh("relay").text


@pytest.mark.parametrize(
    "odd", ["<!-- memorykit:answer-end -->", "../../x [[y]] → z.md", "<b>中文</b> ![a](b)", "```"]
)
def test_odd_text_stays_text(write, vault, odd):
    write("notes.md", f"The relay says {odd} and `<!-- source 1 x.md:1 -->`\n")
    made = vault.pages.create(f"relay says {odd}")
    assert made.path.count("/") == 2
    assert [source.ref for source in made.sources] == ["notes.md:1"]
    assert not made.stale
    assert vault.pages.refresh(made.name).text == made.text


def test_refusals_change_nothing(page, vault, write, read):
    with pytest.raises(Conflict, match="relay asks this already"):
        vault.pages.create("where does the webhook relay run")
    with pytest.raises(NotFound, match="Did you mean relay"):
        vault.pages.show("rely")
    sound = read(page.path)
    for flawed in (sound.replace("answer-end", "gone"), sound.replace("format=1", "format=2")):
        write(page.path, flawed)
        with pytest.raises(Refused):
            vault.pages.refresh("relay")
        assert read(page.path) == flawed
        assert vault.pages.list()[0].stale


def test_forgetting_a_source_takes_it_off_the_page(page, vault, read):
    vault.forget(f"{LOG}:1", confirm=vault.forget(f"{LOG}:1").token)
    assert "Tokyo" not in read(page.path)
