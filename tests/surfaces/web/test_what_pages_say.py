"""Each page says what is true, and offers what can be done."""

import json
import re
import shutil
import time

import pytest
from playwright.sync_api import expect

from memorykit import Vault
from memorykit.home import folders
from memorykit.surfaces.hook.respond import respond
from tests.search.conftest import configure, endpoint  # noqa: F401
from tests.surfaces.web.test_in_a_browser import GATEWAY, button
from tests.surfaces.web.test_pages import act

OLD = "The gateway times out after 30 seconds"


def card(page, text):
    return page.locator("[data-card]", has=page.get_by_role("link", name=text))


def test_a_review_offers_only_decisions_that_work(page, memory, vault):
    memory.set_status(OLD, "conflicted")
    memory.set_status("Docker build hangs on ARM", "archived", reason="asked")
    vault.add("S", "Docker build hangs on ARM; fix: pin the base image")
    vault.distill()
    page.goto("/review")
    expect(button(card(page, OLD), "Accept")).to_have_count(0)
    button(card(page, OLD), "Keep").click()
    expect(card(page, OLD)).to_have_count(0)
    expect(button(card(page, "Docker"), "Keep")).to_have_count(0)
    button(card(page, "Docker"), "Accept").click()
    expect(card(page, "Docker")).to_have_count(0)
    assert [memory.show(name).status for name in (OLD, "Docker build hangs")] == ["active"] * 2


def test_keep_all_counts_leaves_the_skipped_and_can_be_undone_later(page, vault):
    page.clock.install()
    page.goto("/review")
    card(page, OLD).get_by_role("link", name="Skip").click()
    expect(card(page, OLD)).to_have_count(0)
    button(page, "Keep all that are merely new").click()
    expect(page.locator("#toast")).to_contain_text("Kept 2 entries")
    assert [item.title for item in vault.review.list().items] == [OLD]
    page.clock.fast_forward(60_000)
    button(page, "Undo").click()
    expect(page.locator("[data-card]")).to_have_count(2)
    page.close()  # its clock cannot be put back


def test_a_first_memory_is_added_from_the_page(page, read):
    page.goto("/memories?scope=global")
    button(page, "Add a memory").click()
    page.get_by_label("What should be remembered?").fill("Answer in Chinese")
    page.locator("[name=new_type]").select_option("B")
    button(page, "Save").click()
    expect(page.locator(".entry h2")).to_have_text("Answer in Chinese")
    assert "Answer in Chinese" in (folders.global_vault() / "memory/behaviors.md").read_text()


def test_a_thread_takes_ctrl_enter_ticks_its_to_do_and_opens_its_checkpoint(page, vault, root):
    id = vault.threads.create("Move to Postgres").id
    vault.threads.advance(id, "Dump the schema", done=False)
    vault.checkpoints.save(id, "Rehearse the switch", folder=root, constraints=["No downtime"])
    page.goto(f"/thread?id={id}")
    expect(page.locator(".steps")).to_contain_text("To do")
    page.locator("[name=text]").fill("Dump the schema")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".steps")).not_to_contain_text("To do")
    page.get_by_role("link", name="Rehearse the switch").click()
    expect(page.locator("main")).to_contain_text("No downtime")


def test_a_possible_replacement_is_settled_with_one_key(page, memory, clock):
    clock.advance(days=3)
    memory.remember("K", "The gateway now times out after 90 seconds", applies_to=["src/pay/**"])
    page.goto(GATEWAY)
    expect(page.locator(".successor")).to_contain_text("90 seconds")
    page.keyboard.press("p")
    expect(page.locator(".entry .state")).to_have_text("Superseded")
    page.locator(".hits").get_by_text("90 seconds").click()
    expect(page.locator("#wording")).to_contain_text("src/pay/**")


def test_activity_shows_what_a_chat_got_and_saved_and_marks_it_outdated(page, root, memory):
    def hook(session, event, **more):
        call = json.dumps({"hook_event_name": event, "session_id": session, **more})
        return respond("claude", "", call, time.time() + 60, str(root), str(root))

    page.goto("/activity")
    expect(page.locator("main")).to_contain_text("No chats yet")
    for session in ("open", "quiet"):
        assert hook(session, "SessionStart")
    hook("quiet", "UserPromptSubmit", prompt="#nomemory-chat about my salary")
    memory.remember("K", "The office closes at six", session="open")
    expect(page.locator("main")).to_contain_text("The office closes at six")
    expect(page.locator("article")).to_have_count(1)
    expect(page.locator("article dt")).to_contain_text(["Opening", "Saved"])
    button(page.locator("li", has_text="周五不上线"), "Mark outdated").click()
    expect(page.locator("li .state")).to_have_text("Stale")
    assert not memory.search("周五不上线").hits


def test_recall_names_the_reason_for_giving_nothing(client, notes, memory):
    memory.revise(OLD, domain="payments")
    asked = {"task": OLD, "domain": "search"}
    assert "belongs to another domain" in client.get("/recall", params=asked).text
    memory.set_status(OLD, "archived", reason="asked")
    assert "is not current" in client.get("/recall", params={"task": OLD}).text


def test_a_disabled_vault_is_not_called_empty(client, notes, vault):
    vault.config.set("controls.mode", "disabled")
    for path in ("/memories", "/recall"):
        text = client.get(path).text
        assert "Nothing is remembered yet" not in text and "isabled" in text


def test_projects_tells_the_truth_and_is_reached_when_a_vault_is_missing(client, tmp_path):
    Vault.init(tmp_path / "moth").close()
    listed = client.get("/projects").text
    assert "The listener is not running" in listed and "Looked after by" not in listed
    moth = re.search(r'href="/\?(project=\w+)">moth<', listed)[1]
    shutil.rmtree(tmp_path / "moth")
    failure = client.get(f"/?{moth}").text
    way_out = client.get(re.search(r'href="(/projects[^"]*)"', failure)[1])
    assert way_out.status_code == 200 and "Folder is missing" in way_out.text


def test_a_count_opens_a_list_of_that_length(client, notes, memory, write):
    write("memory/2026-03-04.md", "- [K] Not filed yet\n")
    memory.set_status(OLD, "stale")
    link, count = re.search(r'type-K"><a href="([^"]+)">\s*<b>(\d+)', client.get("/").text).groups()
    assert count == "2"
    assert client.get(link.replace("&amp;", "&")).text.count('<li id="hit-') == 2


def test_backups_name_what_a_restore_deletes_and_what_a_change_was_about(
    client, vault, write, memory
):
    id = vault.backups.create().id
    write("a-long-note.md", "A line\n" * 500)
    write("zebra.md", "Stripes\n")
    memory.remember("K", "The office closes at six")
    text = client.get("/backups", params={"restore": id}).text
    assert "<code>zebra.md</code>" in text
    assert "The office closes at six" in text.partition('id="changes"')[2]


@pytest.mark.parametrize("user", [False, True])
def test_a_bad_setting_can_be_reset_from_the_page(client, write, vault, user):
    path = folders.config_file() if user else write(".memorykit/config.toml", "")
    path.write_text(path.read_text() + '[recall]\nlimit = "many"\n')
    shown = client.get("/settings")
    assert shown.status_code == 200 and 'aria-label="Reset recall.limit"' in shown.text
    act(client, "configure", key="recall.limit", unset="yes")
    assert vault.config.get("recall.limit").value == 5


def test_a_global_setting_says_that_the_project_keeps_its_own(client, vault):
    vault.config.set("recall.limit", 7)
    done = client.post("/do/configure?scope=global", json={"key": "recall.limit", "value": "2"})
    assert "The project keeps its own value: 7" in done.json()["message"]


def test_a_page_by_an_llm_shows_with_its_budget_and_can_be_removed(client, notes, llm, vault):
    llm.answer({"claims": [{"text": "It times out after 30 seconds", "sources": [1]}]})
    act(client, "create_page", question="When does the gateway time out?")
    assert "It times out after 30 seconds" in client.get("/pages").text
    assert "1 of 8 calls today" in client.get("/").text
    done = act(client, "remove_page", name=vault.pages.list()[0].path)
    assert vault.pages.list() == []
    client.post(done["undo"], json={})
    assert len(vault.pages.list()) == 1


def test_problems_are_fixed_and_told_in_chinese(client, notes, write, read):
    write("see.md", "→ nowhere.md\n\n→ memory/skills.md#Docker-build-hangs-on-the-ARM\n")
    assert "没有文件 nowhere.md" in client.get("/problems?lang=zh").text
    refusal = client.post("/do/add?lang=zh", json={"new_type": "K", "new_text": " "}).json()
    assert refusal["error"]["message"].startswith("内容是空的")
    assert act(client, "fix")["undo"] and "#Docker-build-hangs-on-ARM" in read("see.md")


def test_an_embedding_endpoint_is_used_and_its_failure_is_shown(client, notes, vault, endpoint):  # noqa: F811
    vault.config.set("index.model", "first")
    vault.index()
    assert "Fell back to words" not in client.get("/recall?task=the+gateway+timeout").text
    assert "the gateway timeout" in endpoint.seen
    endpoint.shutdown()
    endpoint.server_close()
    assert "Fell back to words" in client.get("/recall?task=docker+on+ARM").text
