"""Jobs that repeat. The caller's own loop runs them, so no two of one timetable overlap."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    name: str
    run: Callable[[], object]
    #: The pause between runs, asked each time so that a new setting applies at once. 0: never.
    seconds: Callable[[], float]
    at_start: bool = False


class Timetable:
    """Goes by the wall clock, which unlike the monotonic one goes on while a laptop sleeps."""

    def __init__(
        self,
        jobs: Iterable[Job],
        on_error: Callable[[Job, Exception], None],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._on_error = on_error
        self._clock = clock
        self._last_run = {job: -float("inf") if job.at_start else clock() for job in jobs}

    def run_due(self) -> float:
        """Run what is due, once however many turns it missed. Returns seconds until the next."""
        for job in self._last_run:
            if self._remaining(job) <= 0:
                try:
                    job.run()
                except Exception as error:  # one job must not stop the others
                    self._on_error(job, error)
                self._last_run[job] = self._clock()
        return max(0.0, min(map(self._remaining, self._last_run), default=float("inf")))

    def _remaining(self, job: Job) -> float:
        now, pause = self._clock(), job.seconds()
        self._last_run[job] = min(self._last_run[job], now)  # the clock may have been set back
        return self._last_run[job] + pause - now if pause else float("inf")
