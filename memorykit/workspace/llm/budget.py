"""One ledger of LLM calls for all of a user's processes and vaults.

A call reserves its tokens under a lock before it starts, and settles afterwards. One that dies
in between stays charged in full. The windows roll, so midnight and time zones change nothing.
"""

import math
import uuid
from dataclasses import dataclass
from typing import Any

from memorykit.config.schema import LlmConfig
from memorykit.errors import MemorykitError
from memorykit.home import folders
from memorykit.home.ledger import Ledger
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

HOUR, DAY = 3600, 24 * 3600
BAD_JSON = "its answer is not the JSON that was asked for"


class LlmUnavailable(MemorykitError):
    """The message is a clause that says why. Callers fall back and pass it on."""

    code = "llm_unavailable"


@dataclass(frozen=True)
class Budget:
    configured: bool
    #: Used in the last hour, and in the last 24.
    calls_hour: int
    calls_day: int
    tokens_day: int
    max_calls_day: int
    max_tokens_day: int
    reserved_per_call: int
    #: Why no call can be made now.
    blocked: str | None


def budget(workspace: Workspace, *, background: bool = False) -> Budget:
    """What has been spent. Work in the `background` is blocked one call earlier."""
    config = workspace.config.llm
    spent = _Spent(_ledger().read(), workspace.now().timestamp())
    return Budget(
        configured=bool(config.host or config.endpoint),
        calls_hour=spent.calls(HOUR),
        calls_day=spent.calls(DAY),
        tokens_day=spent.tokens,
        max_calls_day=config.calls_per_day,
        max_tokens_day=config.tokens_per_day,
        reserved_per_call=config.tokens_per_call,
        blocked=spent.obstacle(config, calls=2 if background else 1),
    )


class Reservation:
    """One call's share of the budget. Work in the `background` leaves a call for a question."""

    def __init__(self, workspace: Workspace, *, background: bool = False) -> None:
        self._workspace = workspace
        self._id = uuid.uuid4().hex
        config = workspace.config.llm
        with _ledger().update() as data:
            spent = _Spent(data, workspace.now().timestamp())
            if obstacle := spent.obstacle(config, calls=2 if background else 1):
                raise LlmUnavailable(obstacle)
            call = {"at": spent.now, "tokens": config.tokens_per_call}
            data["calls"] = {**spent.recent, self._id: call}
            #: Whether this model has spent all of a call's tokens on thinking before.
            self.model_overthinks = data.get("overthinks") == [_address(config), config.model]

    def settle(self, tokens: int) -> None:
        with _ledger().update() as data:
            if call := data.get("calls", {}).get(self._id):
                call["tokens"] = tokens

    def cancel(self) -> None:
        """Give back a call that never reached the model."""
        with _ledger().update() as data:
            data.get("calls", {}).pop(self._id, None)

    def note_overthinking(self) -> None:
        config = self._workspace.config.llm
        with _ledger().update() as data:
            data["overthinks"] = [_address(config), config.model]

    def hold_off(self, seconds: float) -> None:
        """Make every process respect a server's Retry-After."""
        with _ledger().update() as data:
            until = self._workspace.now().timestamp() + min(seconds, DAY)
            data["held"] = {"endpoint": _address(self._workspace.config.llm), "until": until}


class _Spent:
    def __init__(self, data: dict[str, Any], now: float) -> None:
        self.now = now
        self.recent = {
            id: call for id, call in data.get("calls", {}).items() if call["at"] > now - DAY
        }
        self.tokens: int = sum(call["tokens"] for call in self.recent.values())
        self._held = data.get("held")

    def calls(self, window: int) -> int:
        return sum(call["at"] > self.now - window for call in self.recent.values())

    def obstacle(self, config: LlmConfig, calls: int) -> str | None:
        needed = {
            "calls_per_hour": self.calls(HOUR) + calls,
            "calls_per_day": self.calls(DAY) + calls,
            "tokens_per_day": self.tokens + calls * config.tokens_per_call,
        }
        for key, amount in needed.items():
            if amount > (limit := getattr(config, key)):
                spare = ", but for a call kept for questions" if calls > 1 else ""
                return f"its budget is spent{spare} (llm.{key} is {limit:,})"
        held = self._held
        if held and held["endpoint"] == _address(config) and held["until"] > self.now:
            return f"the server asked for a pause of {math.ceil(held['until'] - self.now)} s more"
        return None


def _address(config: LlmConfig) -> str:
    return config.host or mask(config.endpoint)


def _ledger() -> Ledger:
    return Ledger(folders.data_dir() / "llm.json")
