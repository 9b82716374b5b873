"""Plain notes come back as units that make sense, and without what must stay hidden."""

from memorykit.notes.note import Note
from memorykit.notes.passages import passages
from memorykit.surfaces import tools


def texts(found):
    return [memory.text for memory in found.memories]


def test_a_label_is_the_heading_of_its_list_and_never_a_memory(recall, write, memory):
    log = "**Progress**:\n- Ported the importer\n\n**Blocked:**\n\n- **Risks**:\n- Lunch\n\nPlain\n"
    write("memory/2026-03-01.md", log)
    assert texts(recall("progress")) == ["Ported the importer"]
    assert "under Progress" in recall("importer").text
    assert "under" not in recall("plain").text
    assert not memory.search("risks").hits


def test_a_long_outline_gives_its_items_and_not_its_label(recall, write):
    items = "".join(f"  - Step {n} of many, {'described at length ' * 5}\n" for n in range(12))
    write("notes.md", f"- Progress:\n{items}")
    found = recall("progress")
    assert found.memories
    assert all(text.startswith("Step") for text in texts(found))


def test_a_line_that_ends_in_a_colon_comes_with_what_it_introduces(recall, write):
    write(
        "notes.md",
        "To restore the zebra database from a dump, run:\n\n```\npg_restore it\n```\n\n"
        "These must never be done in production:\n\n- truncate the ledger\n- skip a review\n",
    )
    assert "pg_restore it" in texts(recall("restore zebra database"))[0]
    assert "under These must never be done in production" in recall("truncate ledger").text


def test_a_daily_status_comes_once_and_crowds_nothing_out(recall, write):
    for day in range(1, 29):
        write(f"memory/2026-02-{day:02}.md", f"- Backup check passed, {day + 40} files copied\n")
    write("memory/2026-01-05.md", "- The backup check runs from the old laptop in the attic\n")
    found = recall("backup check")
    assert sorted(memory.date for memory in found.memories) == ["2026-01-05", "2026-02-28"]
    assert "much the same on 2026-02-27, 2026-02-26, 2026-02-25 and other days" in found.text
    assert recall("backup check on 2026-02-10").memories[0].date == "2026-02-10"
    assert recall("backup check 45 files").memories[0].date == "2026-02-05"


def test_a_day_that_says_the_opposite_is_no_copy(recall, write):
    write("memory/2026-02-01.md", "- The nightly backup of the ledger did not finish\n")
    write("memory/2026-02-02.md", "- The nightly backup of the ledger did finish\n")
    assert len(recall("nightly ledger backup").memories) == 2


def test_a_memory_too_long_for_the_budget_gives_its_matching_part(recall, write):
    filler = "The runbook goes on about other things. " * 100
    part = "Purge the zebra cache by hand. Never on Mondays."
    write("memory/knowledge.md", f"### [K] Runbook\n- **Note**: {filler}{part} {filler}\n")
    found = recall("purge zebra cache")
    assert part in found.text
    assert "PREVIEW: only the part that matches" in found.text
    assert len(found.text) < 1000


def test_the_matching_part_is_found_across_languages(vectors, recall, write):
    lunch = "Team lunch is at the noodle bar on the corner. "
    backups = "Database backups run every night, and are kept for a month. "
    write("notes.md", lunch * 4 + backups * 8)
    [memory] = recall("数据库备份保留多久", disclosure="index").memories
    assert memory.text.startswith("…Database backups")


def test_a_row_of_a_long_table_comes_with_its_header_and_no_password(recall, write, memory):
    rows = "".join(f"| host{n} in the second rack | Xk{n}!vq9-Tz |\n" for n in range(200))
    write("hosts.md", f"| Machine | Password |\n|---|---|\n{rows}")
    found = recall("host198")
    assert "| Machine | Password |" in found.text
    assert "host198" in found.text
    assert "vq9" not in repr((found, memory.search("host198")))


def test_each_link_of_a_long_line_goes_to_one_piece():
    line = " ".join(f"[[Meeting notes number {n}]]" for n in range(500))
    pieces = passages(Note("index.md", line.encode()))
    assert len(pieces) > 5
    assert sum(len(piece.references) for piece in pieces) == 500


def test_private_text_reaches_no_agent(write, memory):
    write(
        "notes.md",
        "- The zebra budget is set <private>at hush1</private>\n"
        "  - zebra extras <private>hush2\n"
        "  - zebra hush3\n"
        "  - hush4</private> are few\n\n"
        "<private>\n\n## Zebra hush5\n\nAbout zebra hush6:\n\n</private>\n\n- zebra pens\n\n"
        "The zebra plan <private>of hush7</private> is:\n\n- feed <private>hush8</private> it\n",
    )
    long = "Zebra words. " * 400
    write("memory/knowledge.md", f"### [K] Zebra\n- **Note**: {long}<private>hush9</private>\n")
    write("memory/events.md", "### [E] Bought a zebra <private>for hush10</private>\n")
    calls = [
        ("context", {"task": "zebra"}),
        ("context", {"task": "zebra extras budget plan pens feed", "disclosure": "index"}),
        ("search", {"query": "zebra feed", "limit": 50}),
        ("show", {"refs": ["notes.md", "memory/knowledge.md#Zebra"]}),
    ]
    for name, arguments in calls:
        reply = tools.call(memory, name, arguments)
        assert "zebra" in reply.text.lower()
        assert "hush" not in repr(reply), name
    for line in range(1, 19):
        assert "hush" not in repr(memory.show(f"notes.md:{line}")), line


def test_an_exception_in_the_next_bullet_or_paragraph_stays_with_its_rule(recall, write):
    write(
        "notes.md",
        "- Lunch is at noon\n- Dropping tables is allowed.\n- Except in production.\n- Tea\n\n"
        "Merging your own PR is fine.\n\nBut only for dependency bumps.\n\nCoffee.\n",
    )
    for task in ("is dropping tables allowed?", "production"):
        assert texts(recall(task)) == ["Dropping tables is allowed.\n- Except in production."]
    merging = "Merging your own PR is fine.\n\nBut only for dependency bumps."
    assert texts(recall("is merging my own PR fine?")) == [merging]


def test_a_long_rule_that_fits_is_not_cut(recall, write):
    rule = f"Force-push freely. {'There is more to say. ' * 60}But never on main."
    write("memory/behaviors.md", f"### [B] Force-push\n- **Note**: {rule}\n")
    assert "But never on main." in recall("force-push", disclosure="auto").text
    assert recall("force-push", disclosure="index").memories[0].preview
