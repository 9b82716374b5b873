"""Short runs of benchmarks/stress."""

import sys

import pytest

from benchmarks.stress.appends import appends
from benchmarks.stress.kills import kills
from benchmarks.stress.writers import writers
from memorykit.store import journal


@pytest.mark.skipif(sys.platform != "linux", reason="a slow appender needs leases")
def test_a_nonstop_appender_loses_no_line_and_starves_no_rewrite(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "GRACE_SECONDS", 0.05)
    race = appends(tmp_path, lines=15_000)
    assert (race.lost, race.doubled) == (0, 0)
    assert race.rewrites > 1


def test_writers_an_appender_an_editor_and_a_distiller_lose_nothing(tmp_path):
    tally = writers(tmp_path, items=200)
    assert (tally.items, tally.lost, tally.doubled) == (200, [], [])


@pytest.mark.parametrize("command", ["distill", "migrate", "index"])
def test_a_kill_loses_nothing(tmp_path, command):
    result = kills(tmp_path, command, number=2, days=12)
    assert (result.kills, result.lost, result.differing) == (2, 0, 0)
