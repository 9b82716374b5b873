from playwright.sync_api import expect

from memorykit.surfaces.web.pages import PAGES

expect.set_options(timeout=30_000)

GATEWAY = "/memories?ref=memory/knowledge.md%23The-gateway-times-out-after-30-seconds"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_search_follows_the_typing_the_filters_and_the_disk(page, write):
    page.goto("/memories")
    hits = page.locator(".hits li")
    page.get_by_role("searchbox").press_sequentially("dock")
    expect(hits).to_have_count(1)
    expect(hits.locator("mark")).to_have_text("Dock")
    expect(page.locator(".entry")).to_contain_text("pin the base image")
    page.locator(".graph").get_by_text("The gateway").click()
    expect(page.locator(".entry h2")).to_contain_text("The gateway")

    write("memory/harbour.md", "The dockyard closes at six\n")
    expect(hits).to_have_count(2)

    page.get_by_role("searchbox").fill("")
    page.locator("select[name=type]").select_option("B")
    expect(hits).to_contain_text(["周五不上线"])
    expect(hits).to_have_count(1)


def test_an_edit_shows_as_a_diff_and_can_be_undone(page, read):
    before = read("memory/knowledge.md")
    page.goto(GATEWAY)
    button(page, "Edit").click()
    page.locator("[name=text]").fill("The gateway times out after 60 seconds")
    button(page, "Save").click()
    expect(page.locator(".rewording del").first).to_have_text("30")
    expect(page.locator(".rewording ins").first).to_have_text("60")
    assert "### [K] The gateway times out after 60" in read("memory/knowledge.md")

    button(page, "Undo").click()
    expect(page.locator("#toast")).to_contain_text("Undone")
    expect(page.locator(".entry h2")).to_contain_text("30 seconds")
    assert read("memory/knowledge.md") == before


def test_a_conflicting_edit_loses_neither_side(page, read, write):
    page.goto(GATEWAY)
    button(page, "Edit").click()
    page.locator("[name=text]").fill("My wording")
    theirs = "- **Note**: Their wording\n- **Domain**: payments\n- **Source"
    write("memory/knowledge.md", read("memory/knowledge.md").replace("- **Source", theirs))
    expect(page.locator(".hits")).to_contain_text("Their wording")

    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("changed while you were editing")
    expect(page.locator("#wording")).to_contain_text("Their wording")
    expect(page.locator("[name=text]")).to_have_value("My wording")
    assert "My wording" not in read("memory/knowledge.md")

    button(page, "Save").click()
    expect(page.locator("#toast")).to_contain_text("Saved")
    for kept in ("**Note**: My wording", "2026-03-04: Their wording", "**Domain**: payments"):
        assert kept in read("memory/knowledge.md")


def test_archiving_and_then_forgetting(page, read):
    page.goto(GATEWAY)
    button(page, "Change status").click()
    page.get_by_label("New status").select_option("archived")
    button(page, "Apply").click()
    expect(page.locator(".entry .state")).to_have_text("Archived")

    page.get_by_role("link", name="Forget…").click()
    expect(page.locator("main")).to_contain_text("memory/2026-03-03.md:3")
    assert "gateway times" in read("memory/knowledge.md")
    button(page, "Forget for good").click()
    expect(page.locator("#toast")).to_contain_text("Forgotten")
    assert "gateway times" not in read("memory/knowledge.md") + read("memory/2026-03-03.md")


def test_a_form_cannot_be_sent_before_its_script_has_come(page):
    def hold_back(route):
        page.wait_for_timeout(1000)
        route.continue_()

    page.goto(GATEWAY)
    page.route("**/forms.js", hold_back, times=1)
    page.get_by_role("link", name="Forget…").click()
    button(page, "Forget for good").click()
    expect(page.locator("#toast")).to_contain_text("Forgotten")
    page.unroute_all()


def test_review_and_suggestions_work_from_the_keyboard(page, memory, read):
    habit = memory.remember("B", "Squashes commits", inferred=True, evidence="did so", task="t").ref
    page.goto("/review")
    cards, press = page.locator("[data-card]"), page.keyboard.press
    expect(cards).to_have_count(4)
    press("j")
    press("a")
    expect(page.locator("#toast")).to_contain_text("Accepted")
    assert memory.show(habit).status == "active"
    expect(cards).to_have_count(3)
    expect(cards.first).to_be_focused()

    press("e")
    page.locator("textarea:focus").fill("Said better")
    press("Control+Enter")
    expect(page.locator("#toast")).to_contain_text("Corrected")
    expect(cards).to_have_count(2)
    press("u")
    expect(cards).to_have_count(3)

    page.goto("/suggestions")
    for key in ("j", "t", "B", "Enter"):
        press(key)
    expect(page.locator("main")).to_contain_text("No suggestions")
    assert "- [B] Always pin the Node" in read("memory/2026-03-03.md")


def test_the_preview_is_what_an_agent_gets_and_counts_no_recall(page, memory, workspace):
    page.goto("/recall")
    page.get_by_label("Task", exact=True).fill("docker build hangs")
    page.keyboard.press("Enter")
    expect(page.locator("#given")).to_contain_text("pin the base image")
    expect(page.locator("#given .scores").first).to_contain_text("relevance")
    expect(page.locator("#budgets")).to_contain_text("of 4,000 characters")
    expect(page.locator("#wider")).to_contain_text("Docker build hangs")
    expect(page.locator("#preview")).to_contain_text("Fell back to words")
    assert workspace.usage.counts() == {}
    assert page.locator("#verbatim").text_content() == memory.context("docker build hangs").text
    assert workspace.usage.counts()


def test_the_board_follows_a_thread(page, vault, root):
    page.goto("/tasks")
    id = vault.threads.create("Move <b>to</b> Postgres").id
    vault.threads.advance(id, "Dumped the schema", by="codex")
    vault.checkpoints.save(id, "Rehearse the switch", folder=root)
    for shown in ("Move <b>to</b> Postgres", "codex", "1 of 1 steps", "1 checkpoint"):
        expect(page.locator("#column-open")).to_contain_text(shown)

    page.locator("#column-open a").click()
    expect(page.locator("main")).to_contain_text("Rehearse the switch")
    page.locator("[name=text]").fill("The disk is full")
    button(page, "Interrupt").click()
    expect(button(page, "Resume")).to_be_visible()
    page.get_by_role("link", name="Tasks").click()
    expect(page.locator("#column-interrupted")).to_contain_text("The disk is full")


def test_a_setting_applies_at_once(page, vault):
    page.goto("/settings")
    page.get_by_label("recall.limit").fill("many")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("recall.limit")
    page.get_by_label("controls.mode").select_option("paused")
    expect(page.locator("#warnings")).to_contain_text("Paused")
    assert vault.config.get("controls.mode").value == "paused"


def test_a_hostile_note_is_only_text(page, vault):
    vault.pages.create("trap")
    for path in (
        "/pages",
        "/recall?task=trap",
        "/memories?q=trap+raw",
        "/memories?ref=trap+%26+'co'.md",
    ):
        page.goto(path)
        expect(page.locator("main")).to_contain_text("window.hacked")
        assert page.evaluate("window.hacked") is None
        assert page.locator("main :is(script, img, iframe, style, u, #escaped)").count() == 0
        for link in page.locator(".prose a[href], .fields a[href]").all():
            assert link.get_attribute("href").startswith(("/memories", "https://example.invalid/"))


def test_every_page_fits_a_phone_in_chinese_and_names_its_controls(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/")
    button(page, "Switch between light and dark").click()
    button(page, "中文").click()
    expect(page.locator("h1")).to_contain_text("件事")
    for path in (*(PAGES.keys() - {"/problems", "/forget", "/thread", "/checkpoint"}), GATEWAY):
        page.goto(path)
        assert page.locator("html").get_attribute("data-theme") == "dark"
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        for line in page.locator("body").aria_snapshot().splitlines():
            role = line.strip(" -:")
            assert role not in ("button", "link", "textbox", "searchbox", "combobox", "img"), path
