from listener.timers import Job, Timetable


def timetable(clock, *jobs, failures=None):
    def failed(job, error):
        failures.append((job.name, type(error)))

    return Timetable(jobs, failed, lambda: clock().timestamp())


def test_a_job_runs_once_however_many_turns_it_missed(clock):
    runs = []
    table = timetable(clock, Job("beat", lambda: runs.append("beat"), lambda: 60))
    assert (table.run_due(), runs) == (60, [])
    clock.advance(hours=8)
    assert (table.run_due(), runs) == (60, ["beat"])


def test_a_new_pause_applies_at_once_and_none_means_never(clock):
    runs, setting = [], {"seconds": 0}
    table = timetable(clock, Job("beat", lambda: runs.append("beat"), lambda: setting["seconds"]))
    clock.advance(days=1)
    assert (table.run_due(), runs) == (float("inf"), [])
    setting["seconds"] = 5
    assert (table.run_due(), runs) == (5, ["beat"])


def test_a_failing_job_is_reported_and_stops_no_other(clock):
    runs, failures = [], []
    broken = Job("broken", lambda: 1 / 0, lambda: 10, at_start=True)
    sound = Job("sound", lambda: runs.append("sound"), lambda: 20, at_start=True)
    assert timetable(clock, broken, sound, failures=failures).run_due() == 10
    assert (runs, failures) == (["sound"], [("broken", ZeroDivisionError)])


def test_a_clock_set_back_delays_a_job_by_one_pause_at_most(clock):
    table = timetable(clock, Job("beat", lambda: None, lambda: 60))
    clock.advance(days=-1)
    assert table.run_due() == 60
