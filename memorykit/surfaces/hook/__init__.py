"""`memorykit hook`, which hosts run before every prompt.

An exit code of 2 would block the prompt, and a slow hook delays it. So this parses its own
arguments, leaves the work to the listener if it can, and ends in time and with 0 whatever happens.
"""

from __future__ import annotations

import os
import sys
import threading
import time

from memorykit.surfaces import listener_client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

#: Of the two seconds that are promised, the rest is for starting and for starting a listener.
SECONDS = 1.75
GREETING_SECONDS = 0.4
DEBUG_VARIABLE = "MEMORYKIT_DEBUG"

_WITH_VALUE = ("--host", "--event", "--vault")


def is_hook_call(arguments: list[str]) -> bool:
    words, options = _parse(arguments)
    return words[:1] == ["hook"] and not {"-h", "--help"} & options.keys()


def main(arguments: list[str]) -> NoReturn:
    try:
        run = _Run(_parse(arguments)[1])
        worker = threading.Thread(target=run.answer, daemon=True)
        worker.start()
        worker.join(SECONDS)
        run.finish()
    except BaseException:
        _report()
    os._exit(0)  # without waiting for a worker that is late


class _Run:
    def __init__(self, options: dict[str, str]) -> None:
        self._options = options
        self._deadline = time.time() + SECONDS
        self._output = ""
        self._start_listener = False

    def answer(self) -> None:
        try:
            call = self._call()
            output = listener_client.ask(
                "hook", greeting_seconds=GREETING_SECONDS, seconds=SECONDS, **call
            )
            self._output = self._answer_alone(call) if output is None else output
        except Exception:
            _report()

    def finish(self) -> None:
        output = self._output or ("{}" if "--json" in self._options else "")
        if output:
            sys.stdout.buffer.write(output.encode("utf-8", "replace") + b"\n")
            sys.stdout.flush()
        if self._start_listener:  # only now, so that it did not slow the answer
            from memorykit.surfaces.listener_control import start_in_background

            start_in_background()

    def _call(self) -> dict[str, Any]:
        # Not through sys.stdin, whose lock a late worker would still hold.
        received = b"".join(iter(lambda: os.read(0, 1 << 16), b""))
        return {
            "host": self._options.get("--host", ""),
            "event": self._options.get("--event", ""),
            "received": received.decode("utf-8-sig", "replace"),
            "deadline": self._deadline,
            "switched_off": listener_client.is_switched_off(),
            **listener_client.vault_location(self._options.get("--vault")),
        }

    def _answer_alone(self, call: dict[str, Any]) -> str:
        from memorykit.surfaces.listener_control import may_start_unasked

        try:
            self._start_listener = may_start_unasked()
        except Exception:  # an opt-out must be noted even so
            _report()
        from memorykit.surfaces.hook.respond import respond

        return respond(**call)


def _parse(arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    """The plain words, and the options. Nothing is an error."""
    words, options = [], {}
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, value = argument.partition("=")
        if not argument.startswith("-"):
            words.append(argument)
        else:
            options[name] = next(remaining, "") if name in _WITH_VALUE and not equals else value
    return words, options


def _report() -> None:
    if os.environ.get(DEBUG_VARIABLE):
        import traceback

        traceback.print_exc()
