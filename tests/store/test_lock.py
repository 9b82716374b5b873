"""Writers get the lock in order of arrival, and only a queue that stands still refuses one."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

from memorykit.store import lock


def wait_for_tickets(folder, number):
    while len(list(folder.glob("queue/*"))) < number:
        time.sleep(0.001)


def test_writers_take_turns_in_order_of_arrival(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "_STALE_SECONDS", 600)
    order = []

    def write(number):
        with lock.hold(tmp_path, 60):
            order.append(number)

    with ThreadPoolExecutor(8) as writers:
        with lock.hold(tmp_path, 0):
            for number in range(8):
                writers.submit(write, number)
                wait_for_tickets(tmp_path, number + 1)
        write("the holder again")
    assert order == [*range(8), "the holder again"]
    assert list(tmp_path.glob("queue/*")) == []


def test_a_long_wait_is_no_refusal_while_the_queue_moves(tmp_path, monkeypatch):
    (tmp_path / "queue").mkdir()
    ahead = [tmp_path / "queue" / f"0-{number}" for number in range(7)]
    for ticket in ahead:
        ticket.touch()
    monkeypatch.setattr(lock, "_STALE_SECONDS", 600)
    monkeypatch.setattr(time, "sleep", lambda _: ahead.pop().unlink())
    monkeypatch.setattr(time, "monotonic", lambda: -45.0 * len(ahead))
    with lock.hold(tmp_path, 60):
        assert ahead == []


def test_the_ticket_of_a_killed_writer_holds_nobody_up(tmp_path):
    (tmp_path / "queue").mkdir()
    (ticket := tmp_path / "queue" / "0-dead").touch()
    os.utime(ticket, (1, 1))
    with lock.hold(tmp_path, 0):
        assert not ticket.exists()
