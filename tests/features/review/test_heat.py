import pytest


def knowledge(count, extra=lambda number: ""):
    """Entry 0 is the oldest."""
    entries = (
        f"### [K] Fact {n}\n- **Note**: Thing{n} {'is so. ' * 40}\n{extra(n)}"
        f"- **Date**: 2025-{1 + n // 28:02}-{1 + n % 28:02}\n"
        for n in range(count)
    )
    return "# Knowledge\n\n" + "\n".join(entries)


def notices(vault):
    beat = vault.heartbeat()
    assert beat.errors == []
    return " ".join(notice for notice in beat.notices if "Review" not in notice)


def test_heat_is_frequency_recency_and_importance(memory, vault, workspace, clock):
    ref = memory.remember("K", "The gateway is slow").ref

    def heat():
        measured = vault.entries.heat(ref)
        return measured.heat, measured.tier

    assert heat() == (0.45, "warm")
    clock.advance(days=30)
    assert heat() == (0.3, "warm")
    clock.advance(days=1)
    assert heat()[1] == "cold"
    for tier in ("warm", "warm", "hot"):
        workspace.usage.record([ref])
        assert heat()[1] == tier
    for _ in range(30):
        workspace.usage.record([ref])
    vault.entries.important(ref)
    assert heat() == (1.0, "hot")


def test_heat_breaks_ties_and_reading_changes_no_file(memory, vault, workspace, files):
    refs = [memory.remember("K", f"The gateway is {how}").ref for how in ("slow", "blue")]
    before = files()
    loser = vault.search("gateway").hits[1].ref
    for _ in range(10):
        workspace.usage.record([loser])
    memory.context("gateway")
    assert [heat.ref for heat in vault.entries.by_heat()] == [loser, *set(refs) - {loser}]
    assert vault.search("gateway").hits[0].ref == loser
    vault.stats()
    vault.heartbeat()
    assert files() == before


@pytest.mark.parametrize(("count", "said"), [(15, ""), (16, "at 80%"), (20, "at 100%")])
def test_a_quota_warns_from_eighty_percent(vault, write, count, said):
    write("memory/knowledge.md", knowledge(count))
    vault.config.set("quota.max_entries", 20)
    warning = notices(vault)
    assert (said in warning, bool(warning)) == (True, bool(said))
    assert vault.stats().disk["cold"] == 0
    assert (vault.entries.important("Fact 10").notice or "") == warning


def test_past_the_capacity_the_coldest_move_and_are_still_found(vault, workspace, write, read, log):
    special = {0: "- **Importance**: 1\n", 2: "- **Related**: [next](#k-fact-20)\n"}
    write("memory/knowledge.md", knowledge(21, lambda number: special.get(number, "")))
    write("memory/security.md", security := "### [K] Rule\n- **Date**: 2020-01-01\n")
    write("notes.md", "See → memory/knowledge.md#Fact-3\n")
    workspace.usage.record(["memory/knowledge.md#Fact-1"])
    vault.config.set("quota.max_entries", 20)
    assert "Moved the coldest 4 entries" in notices(vault)

    cold = "memory/cold/cold-knowledge.md"
    moved = {heat.title for heat in vault.entries.by_heat() if heat.ref.startswith(cold)}
    assert moved == {"Fact 2", "Fact 3", "Fact 4", "Fact 5"}
    assert vault.search("thing3").hits[0].ref == f"{cold}#Fact-3"
    assert read("notes.md") == f"See → {cold}#Fact-3\n"
    assert "[next](../knowledge.md#k-fact-20)" in read(cold)
    assert read("memory/security.md") == security
    assert "at 85%" in notices(vault)

    assert log("K", f"Thing3 {'is so. ' * 40}") == f"{cold}#Fact-3"
    assert log("K", "It is also blue → knowledge.md#Fact-4") == f"{cold}#Fact-4"
    assert "cold-knowledge.md#Fact-4" in read("memory/2026-03-04.md")
    assert vault.distill().changed == []


def test_what_may_not_move_stays_past_the_quota(vault, write):
    write("memory/knowledge.md", knowledge(3, lambda _: "- **Importance**: 0.8\n"))
    vault.config.set("quota.max_entries", 2)
    assert "still at 150%" in notices(vault)


def test_past_the_disk_quota_history_goes_before_any_entry(vault, memory):
    for number in range(30):
        noise = " ".join(str(hash((number, n))) for n in range(150))
        ref = memory.remember("K", f"Fact {number}\n```\n{noise}\n```", nearest=False).ref
    vault.heartbeat()
    disk = vault.stats().disk
    vault.config.set("quota.max_mb", (disk["notes"] + disk["index"] + disk["history"]) / 1.01e6)
    assert notices(vault).startswith("Shed")
    stats = vault.stats()
    assert (stats.quotas[0].share <= 0.85, stats.disk["cold"]) == (True, 0)
    assert vault.show(ref)


def test_a_disk_quota_that_shedding_cannot_meet_moves_cold_entries_only(vault, memory, write):
    write("memory/knowledge.md", knowledge(5))
    fresh = memory.remember("K", "Written today").ref
    vault.config.set("quota.max_mb", 0.001)
    assert "Moved the coldest 5 entries" in notices(vault)
    assert [heat.ref for heat in vault.stats().coldest] == [fresh]


def test_stats_count_chart_and_name_the_coldest(vault, memory, log, clock, cli, files):
    old = log("K", "The gateway is slow")
    clock.advance(days=2)
    log("P", "Likes tea")
    memory.remember("B", "Runs the linter", inferred=True)
    vault.add("E", "Not filed yet")
    before = files()
    stats = vault.stats()
    assert (stats.entries, stats.unfiled, stats.by_status["candidate"]) == (3, 1, 1)
    assert stats.by_type == {"P": 1, "E": 0, "K": 1, "B": 1, "S": 0}
    assert list(stats.per_day.values())[-4:] == [0, 1, 0, 3]
    assert stats.disk["notes"] == sum(map(len, before.values()))
    assert stats.coldest[0].ref == old
    assert "3 entries" in cli("stats").out
    assert cli("stats", "--json").json["files"] == 6
    assert files() == before


def test_stats_of_an_empty_folder(cli, files):
    assert "0 entries" in cli("stats").out
    assert files() == {}


def test_nothing_moves_to_a_cold_folder_that_is_not_searched(vault, write, root):
    write(".memorykit/config.toml", 'quota.max_entries = 1\nfiles.exclude = ["memory/cold/**"]\n')
    write("memory/knowledge.md", "### [K] Tea\n\n### [K] Coffee\n")
    vault._workspace.refresh_config()
    vault.heartbeat()
    assert not (root / "memory/cold").exists()


def test_entries_that_leave_together_still_refer_to_each_other(vault, write, read):
    write("memory/knowledge.md", "# Knowledge\n\n### [K] Port\nIt is 8443. → skills.md#Relay\n")
    write(
        "memory/skills.md",
        "# Skills\n\n### [S] Relay\nUse the relay. → knowledge.md#Port\n\n"
        "### [B] Ask first\nAsk before a restart.\n",
    )
    vault.config.set("quota.max_entries", 1)
    assert "Moved the coldest 3 entries" in notices(vault)
    assert not vault.check().problems
    assert "cold-skills.md#Relay" in read("memory/cold/cold-knowledge.md")
    skills = read("memory/cold/cold-skills.md")
    assert "cold-knowledge.md#Port" in skills
    assert "[S] Relay" in skills and "[B] Ask first" in skills
