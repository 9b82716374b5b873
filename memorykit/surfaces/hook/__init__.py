"""`memorykit hook`, which hosts run before every prompt and around tool calls.

An exit code of 2 would block the agent, and a slow hook delays it. So this parses its own
arguments, leaves the work to the listener if it can, and ends in time and with 0 whatever happens.
"""

from __future__ import annotations

import _thread  # `threading` takes longer to import than a silent answer takes
import os
import sys
import time

from memorykit.surfaces import listener_client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

#: Of the two seconds that are promised, the rest is for starting and for starting a listener.
SECONDS = 1.75
#: An opening or an opt-out must not be lost on a busy machine. Hosts are told to wait for ten.
PATIENT_SECONDS = 8.0
GREETING_SECONDS = 0.4
DEBUG_VARIABLE = "MEMORYKIT_DEBUG"

_WORTH_WAITING_FOR = ('"sessionstart"', '"subagentstart"', "nomemory")


def is_hook_call(arguments: list[str]) -> bool:
    words, options = listener_client.split_arguments(arguments)
    return words[:1] == ["hook"] and not {"-h", "--help"} & options.keys()


def main(arguments: list[str]) -> NoReturn:
    try:
        _HookCall(listener_client.split_arguments(arguments)[1]).run()
    except BaseException:
        _report_error()
    os._exit(0)  # without waiting for a worker that is late


class _HookCall:
    def __init__(self, options: dict[str, str]) -> None:
        self._options = options
        self._started = time.time()
        self._deadline = self._started + SECONDS
        self._output = ""
        self._starts_listener = False
        self._working = _thread.allocate_lock()

    def run(self) -> None:
        """Work in another thread, and print what it has by the deadline, which it may extend."""
        self._working.acquire()
        _thread.start_new_thread(self._work, ())
        if not self._working.acquire(timeout=SECONDS):
            self._working.acquire(timeout=max(0.0, self._deadline - time.time()))
        output = self._output or ("{}" if "--json" in self._options else "")
        if output:
            sys.stdout.buffer.write(output.encode("utf-8", "replace") + b"\n")
            sys.stdout.flush()
        if self._starts_listener:  # only now, so that it did not slow the answer
            from memorykit.surfaces.listener_control import start_in_background

            start_in_background()

    def _work(self) -> None:
        try:
            call = self._read_call()
            if "--plugin" in self._options and _is_installed_in_claude():
                return  # the installed hook answers the same event
            text = f'"{call["event"]}"{call["received"]}'.lower()
            if call["switched_off"] or any(cue in text for cue in _WORTH_WAITING_FOR):
                self._deadline = self._started + PATIENT_SECONDS
            # A listener that greets and then hangs leaves time to answer alone.
            seconds = max(SECONDS, (self._deadline - self._started) / 2)
            output = listener_client.ask(
                "hook",
                greeting_seconds=GREETING_SECONDS,
                seconds=seconds,
                deadline=self._started + seconds,
                **call,
            )
            self._output = self._answer_alone(call) if output is None else output
        except Exception:
            _report_error()
        finally:
            self._working.release()

    def _read_call(self) -> dict[str, Any]:
        # Not through sys.stdin, whose lock a late worker would still hold.
        received = b"".join(iter(lambda: os.read(0, 1 << 16), b""))
        return {
            "host": self._options.get("--host", ""),
            "event": self._options.get("--event", ""),
            "received": received.decode("utf-8", "replace").removeprefix("\ufeff"),
            "switched_off": listener_client.is_switched_off(),
            **listener_client.vault_location(self._options.get("--vault")),
        }

    def _answer_alone(self, call: dict[str, Any]) -> str:
        from memorykit.surfaces.listener_control import may_start_unasked

        try:
            self._starts_listener = may_start_unasked()
        except Exception:  # an opt-out must be recorded even so
            _report_error()
        from memorykit.surfaces.hook.respond import respond

        return respond(**call, deadline=self._deadline)


def _is_installed_in_claude() -> bool:
    from pathlib import Path

    from memorykit.home.claude_hooks import installed

    return installed(Path(os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()))


def _report_error() -> None:
    if os.environ.get(DEBUG_VARIABLE):
        import traceback

        traceback.print_exc()
