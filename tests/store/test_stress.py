"""Short runs of benchmarks/stress."""

import multiprocessing
import sys

import pytest

from benchmarks.stress import appends, kills, writers

needs_leases = pytest.mark.skipif(sys.platform != "linux", reason="a slow appender needs leases")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def short_waits():
    """Not here: these tests show that the real waits are enough."""


@pytest.fixture(autouse=True)
def short_grace():
    """Nor this."""


@pytest.fixture(autouse=True)
def quick_processes(monkeypatch):
    """A forked process need not import memorykit again."""
    if sys.platform == "linux":
        for module in (appends, kills, writers):
            monkeypatch.setattr(module, "processes", multiprocessing.get_context("fork"))


@needs_leases
def test_a_nonstop_appender_loses_no_line_and_starves_no_rewrite(tmp_path):
    race = appends.appends(tmp_path, lines=15_000)
    assert (race.lost, race.doubled) == (0, 0)
    assert race.rewrites > 1


@needs_leases
def test_writers_an_appender_an_editor_and_a_distiller_lose_nothing(tmp_path):
    tally = writers.writers(tmp_path, items=200)
    assert (tally.items, tally.lost, tally.doubled) == (200, [], [])


@pytest.mark.parametrize("command", ["distill", "migrate", "index"])
def test_a_kill_loses_nothing(tmp_path, command):
    result = kills.kills(tmp_path, command, number=2, days=12)
    assert (result.kills, result.lost, result.differing) == (2, 0, 0)
