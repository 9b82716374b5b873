"""The page keeps hold of what it shows, and of what is being typed, while the files change."""

import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from memorykit import Vault
from memorykit.surfaces.web.server import Dashboard
from memorykit.surfaces.web.vaults import OpenVaults
from tests.surfaces.web.test_in_a_browser import GATEWAY, button

OLD = "The gateway times out after 30 seconds"
LOG = "memory/2026-03-03.md"


@pytest.mark.parametrize("by", ["editor", "agent"])
def test_the_page_follows_a_reworded_entry_and_refuses_a_draft_once(page, read, write, memory, by):
    page.goto(GATEWAY)
    button(page, "Edit").click()
    page.locator("[name=text]").fill("My wording")
    if by == "editor":
        write("memory/knowledge.md", read("memory/knowledge.md").replace(OLD, "Payments stall"))
    else:
        memory.revise(OLD, "Payments stall", title="Stalling payments")
    expect(page.locator("#wording")).to_contain_text("Payments stall")
    expect(page.locator("[name=text]")).to_be_focused()

    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("changed while you were editing")
    button(page, "Save").click()
    expect(page.locator("#toast")).to_contain_text("Saved")
    assert "My wording" in read("memory/knowledge.md")


def test_a_log_line_is_followed_and_can_be_corrected(page, read, write):
    page.goto(f"/memories?ref={LOG}:8")
    expect(page.locator("#wording")).to_contain_text("Always pin")
    write(LOG, read(LOG).replace("## Lessons\n", "## Lessons\n- Lunch was late\n"))
    expect(page.locator("#wording")).to_contain_text(f"{LOG}:9")
    expect(page.locator("#wording")).to_contain_text("Always pin")

    button(page, "Correct").click()
    page.locator("[name=text]").fill("- Always pin the Node version in CI")
    button(page, "Save").click()
    expect(page.locator("#toast")).to_contain_text("Corrected")
    assert read(LOG).endswith("- Lunch was late\n- Always pin the Node version in CI\n")

    write(LOG, read(LOG).replace("- Always pin the Node version in CI", "- Rain all day"))
    expect(page.locator("#entry")).to_contain_text("no longer in")
    expect(page.get_by_role("link", name="Forget…")).to_have_count(0)


def test_the_focus_stays_on_its_card_when_an_agent_saves(page, memory, vault):
    page.goto("/review")
    cards = page.locator("[data-card]")
    for _ in range(3):
        page.keyboard.press("j")
    title = cards.nth(2).locator("a").first.text_content()
    memory.remember("B", "Squashes commits", inferred=True, evidence="did so", task="t")
    expect(cards).to_have_count(4)
    page.keyboard.press("a")
    expect(cards).to_have_count(3)
    waiting = [item.title for item in vault.review.list().items]
    assert title not in waiting and "Squashes commits" in waiting


def test_a_draft_is_never_dropped_unasked(page):
    page.goto(GATEWAY)
    button(page, "Edit").click()
    page.locator("[name=text]").fill("My wording")
    page.get_by_role("searchbox").fill("docker")
    expect(page.locator(".hits li")).to_have_count(1)
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.locator(".hits a").click()
    expect(page.locator("[name=text]")).to_have_value("My wording")
    expect(page.locator(".entry h2")).to_contain_text("gateway")

    page.once("dialog", lambda dialog: dialog.accept())
    page.locator(".hits a").click()
    expect(page.locator(".entry h2")).to_contain_text("Docker")
    expect(page.locator("#edit")).to_be_hidden()


def test_an_entry_is_followed_after_leaving_and_coming_back(page, memory):
    page.goto(GATEWAY)
    button(page, "Edit").click()
    page.locator("[name=text]").fill("My wording")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="Tasks").click()
    page.go_back()
    memory.revise(OLD, domain="payments")
    expect(page.locator("#wording")).to_contain_text("payments")


def test_a_status_change_recovers_from_a_stale_version(page, memory):
    page.goto(GATEWAY)
    button(page, "Change status").click()
    page.get_by_label("New status").select_option("stale")
    memory.revise(OLD, domain="payments")
    button(page, "Apply").click()
    expect(page.get_by_role("alert")).to_contain_text("changed while")
    button(page, "Apply").click()
    expect(page.locator(".entry .state")).to_have_text("Stale")


def test_a_form_in_use_does_not_freeze_its_list(page, memory):
    page.goto("/review")
    for key in "je":
        page.keyboard.press(key)
    page.keyboard.type("Mine: ")
    memory.remember("K", "The office closes at six")
    expect(page.locator("[data-card]")).to_have_count(4)
    page.keyboard.type("more ")
    assert page.locator("textarea:focus").input_value().count("Mine: more ") == 1

    page.keyboard.press("Escape")
    page.goto("/suggestions")
    for key in ("j", "t", "K", "Tab", "r"):
        page.keyboard.press(key)
    expect(page.locator("main")).to_contain_text("No suggestions")


def test_a_tab_stays_with_its_project_when_the_dashboard_restarts_in_another(browser, tmp_path):
    roots = [tmp_path / place / "shop" for place in ("work", "hobby")]
    for root in roots:
        with Vault.init(root) as vault:
            vault.add("K", f"This is the {root.parent.name} one")
    port, tabs = 0, []
    with closing(browser.new_context()) as context:
        for root in roots:
            with closing(OpenVaults(root)) as vaults:
                dashboard = Dashboard(vaults, port)
                thread = threading.Thread(target=dashboard.run)
                thread.start()
                try:
                    port = dashboard.keys.port
                    tabs.append(context.new_page())
                    tabs[-1].goto(dashboard.url)
                    tabs[0].get_by_role("link", name="Memories", exact=True).click()
                    expect(tabs[0].locator(".hits")).to_contain_text("the work one")
                    expect(tabs[-1].locator(".scopes")).to_contain_text(f"{root.parent.name}/shop")
                finally:
                    dashboard.stop()
                    thread.join()
