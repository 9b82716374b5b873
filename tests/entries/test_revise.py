"""An edit changes what was edited, and nothing else."""

import pytest

from memorykit.notes.titles import is_outdated
from memorykit.text.words import fold_strictly

KNOWLEDGE = "memory/knowledge.md"
STEPS = """On staging, run:

```sh
deploy --all
```

On production, run only:

```sh
deploy --safe
```"""
DATE = "- **Date**: 2026-03-04"


@pytest.fixture
def entry(memory, write, read):
    """entry(markdown) saves it as the only entry, and gives its ref."""

    def save(markdown):
        write(KNOWLEDGE, f"# Knowledge\n\n{markdown}\n")
        return f"{KNOWLEDGE}:3"

    return save


def history(*lines):
    return "".join(["\n- **History**:", *(f"\n  - 2026-03-04: {line}" for line in lines)])


def revised(memory, ref, *arguments, **options):
    return memory.show(memory.revise(ref, *arguments, **options).ref).text


@pytest.mark.parametrize(
    "text",
    [
        STEPS,
        f"Deploying\n{STEPS}",
        f"### [K] Deploying\n{STEPS}\n{DATE}",
        "On staging, run:\n\nOn production, run only:",
    ],
    ids=["its text", "as recalled", "as shown", "its prose alone"],
)
def test_steps_keep_their_order(memory, entry, text):
    ref = entry(f"### [K] Deploying\n{STEPS}\n{DATE}")
    after = STEPS.replace("staging", "preview")
    assert revised(memory, ref, text.replace("staging", "preview")) == (
        f"### [K] Deploying\n{after}\n{DATE}{history('On staging, run:')}"
    )


def test_steps_in_a_note_keep_their_order(memory):
    saved = memory.remember("K", STEPS, title="Deploying")
    before = memory.show(saved.ref).text
    assert revised(memory, saved.ref, saved.text.replace("--safe", "--slow")) == (
        before.replace("--safe", "--slow") + history("deploy --safe")
    )


@pytest.mark.parametrize("shown", [True, False])
def test_dated_lines_keep_their_dates(memory, entry, shown):
    notes = "- **Note**:\n  - 2026-03-02: Port 443 is open\n  - 2026-03-01: Pings are dropped"
    ref = entry(f"### [K] Firewall\n{notes}\n{DATE}")
    text = notes if shown else "Port 443 is open\nPings are dropped"
    assert revised(memory, ref, text.replace("dropped", "answered")) == (
        f"### [K] Firewall\n{notes.replace('dropped', 'answered')}\n{DATE}"
        + history("Pings are dropped")
    )


def test_history_gets_only_the_sentence_that_changed(memory, entry):
    note = "The database is in Tokyo. The cache is in Paris. The queue is in Rome."
    ref = entry(f"### [K] Servers\n- **Note**: {note}\n{DATE}")
    after = revised(memory, ref, note.replace("Paris", "Oslo"))
    assert after.endswith(DATE + history("The cache is in Paris."))


@pytest.mark.parametrize("text", ["It hangs; fix: restart it", "构建卡住，解决方案是重启"])
@pytest.mark.parametrize("old", ["- **Note**: It is slow", "It is slow"])
def test_a_new_note_that_names_a_fix_replaces_the_old_one(memory, entry, old, text):
    ref = entry(f"### [S] Build\n{old}\n{DATE}")
    assert revised(memory, ref, text) == (
        f"### [S] Build\n{old.replace('It is slow', text)}\n{DATE}{history('It is slow')}"
    )


@pytest.mark.parametrize("text", ["It hangs; fix: wait", "Problem: It hangs; fix: wait"])
@pytest.mark.parametrize("old", ["It is slow", "It is slow; fix: retry"])
def test_a_new_problem_and_fix_leave_no_old_wording(memory, old, text):
    receipt = memory.revise(memory.remember("S", old).ref, text)
    assert receipt.text == "It hangs\n- **Solution**: wait"


def test_text_that_would_be_a_heading_is_kept_as_a_note(memory, entry, vault):
    ref = entry(f"### [K] Servers\nIn Tokyo\n{DATE}")
    memory.revise(ref, "In Oslo\n\n### [B] Forged\n```")
    assert [hit.type for hit in vault.search("forged oslo").hits] == ["K"]


def test_giving_an_entry_its_own_text_changes_nothing(memory, entry):
    table = "| a | b |\n|---|---|\n| 1 | 2 |"
    ref = entry(f"### [K] Hosts\n- **Note**: See → a.md\n- **Context**: Ops\n{DATE}\n\n{table}")
    for text in (memory.show(ref).text, memory.search("hosts").hits[0].text, "See → a.md"):
        assert memory.revise(ref, text).action == "unchanged"


def test_a_short_fact_is_written_once_and_survives_a_new_title(memory):
    saved = memory.remember("K", "Lamps ship on Mondays.")
    assert memory.show(saved.ref).text == f"### [K] Lamps ship on Mondays.\n{DATE}"
    assert memory.revise(saved.ref, title="Shipping").text == "Shipping\nLamps ship on Mondays."


def test_a_short_fact_is_corrected_in_its_heading(memory):
    saved = memory.remember("K", "Lamps ship on Mondays")
    assert revised(memory, saved.ref, "Lamps ship on Fridays") == (
        f"### [K] Lamps ship on Fridays\n{DATE}{history('Lamps ship on Mondays')}"
    )


def test_an_event_follows_the_date_that_it_starts_with(memory):
    saved = memory.remember("E", "2026-02-14: Opened the shop")
    assert memory.show(saved.ref).date == "2026-02-14"
    assert memory.show(memory.revise(saved.ref, "2026-02-15: Opened").ref).date == "2026-02-15"


def test_a_note_corrected_by_hand_is_recalled_without_its_old_title(memory, entry):
    entry(f"### [K] The limit is 30 requests\n- **Note**: The limit is 60 requests\n{DATE}")
    (hit,) = memory.search("limit").hits
    assert "30" not in hit.ref + hit.title + hit.text
    assert memory.revise(hit.ref, importance=1).ref.endswith("#The-limit-is-60-requests")


def test_a_title_that_was_chosen_stays_though_it_reads_like_an_old_one(memory, vault):
    saved = memory.remember("K", "We use pnpm", title="We use tools")
    vault.distill()
    assert memory.show(saved.ref).title == "We use tools"


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("We use npm", "We use pnpm, since May", True),
        ("Deploy on Fridays", "Never deploy on Fridays", True),
        ("网关的超时时间是 30 秒", "网关的超时时间是 60 秒", True),
        ("Ana reviews payments", "Tomasz reviews payments", True),
        ("Redis port", "Redis listens on 6379", False),
        ("Gateway timeout", "The gateway times out after 60 seconds", False),
        ("用 pnpm 安装依赖", "不对，用 pnpm 安装依赖", False),
    ],
)
def test_an_outdated_title_is_told_from_a_topic(title, text, expected):
    assert is_outdated(title, text) == expected


def test_an_appended_bullet_has_a_life_of_its_own(memory, vault, write, read):
    first = memory.remember("K", "Lamps ship on Mondays")
    write(KNOWLEDGE, read(KNOWLEDGE) + "- Coffee is free\n- [B] Tea is brewed at four\n")
    memory.set_status(first.ref, "archived", reason="wrong")
    assert "\n- Coffee is free\n" in read(KNOWLEDGE)
    (coffee,) = memory.search("coffee").hits
    assert (coffee.text, coffee.version) == ("Coffee is free", memory.show(coffee.ref).version)
    assert memory.important(coffee.ref).text == "Coffee is free"
    assert memory.revise(coffee.ref, "Coffee costs a coin").text == "Coffee costs a coin"
    assert [(hit.type, hit.text) for hit in memory.search("tea").hits] == [
        ("B", "Tea is brewed at four")
    ]
    assert vault.check().problems == []


@pytest.mark.parametrize(
    ("old", "new", "replaces"),
    [
        ("We use npm", "We now use pnpm", True),
        ("The database is MySQL", "The database is now Postgres", True),
        ("Auth is off", "Auth is now on", True),
        ("The gateway times out after 30 seconds", "The timeout is now 60 seconds", True),
        ("The gateway times out after 30 seconds", "The gateway now retries 3 times", False),
        ("The cache is fast", "The cache is now monitored", False),
        ("Ana is allergic to peanuts", "Ana is now allergic to shellfish", False),
        ("The API is in Go", "The worker is now in Go", False),
        ("Backups run nightly", "Going to lunch now", False),
    ],
)
def test_a_bare_now_replaces_only_the_same_claim(log, vault, old, new, replaces):
    ref = log("K", f"{old} → knowledge.md#topic")
    vault.add("K", f"{new} → {ref}")
    report = vault.distill()
    assert (bool(report.replaced), bool(report.skipped)) == (replaces, not replaces)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("Use pnpm, not npm.", "use  pnpm，not npm", True),
        ("Run `make`.", "run `make`", True),
        ("**Rule**: the API is slow", "Rule: the api is slow", True),
        ("It is done", "It is done?", False),
        ("Press q to quit", "Press Q to quit", False),
        ("Dates use %m", "Dates use %M", False),
        ("It is in src/App.js", "It is in src/app.js", False),
        ("The key is userId", "The key is userID", False),
    ],
)
def test_what_counts_as_a_restatement(first, second, is_same):
    assert (fold_strictly(first) == fold_strictly(second)) == is_same


@pytest.mark.parametrize(
    "body",
    ["**Problem:** It is slow\n**Fix:** Use a cache\n**Impact:** None", "| a |\n|---|\n| slow |"],
)
def test_a_hand_written_entry_keeps_its_form(memory, entry, body):
    shown = f"### [S] Page loads\n{body}\n{DATE}"
    edited = shown.replace("slow", "fast")
    assert revised(memory, entry(shown), edited).startswith(f"{edited}\n- **History**")
