"""The models of this process: each loaded once however many ask, and dropped when idle."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from indexer.models import ModelUnavailable

_Model = TypeVar("_Model")
_RETRY_SECONDS = 30


@dataclass
class _Slot:
    loading: threading.Lock = field(default_factory=threading.Lock)
    model: Any = None
    failure: str | None = None
    last_used: float = 0.0


class ModelCache:
    def __init__(self) -> None:
        self._slots: dict[str, _Slot] = {}
        self.loads = 0

    def get(self, key: str, load: Callable[[], _Model]) -> _Model:
        """The model, loading it if need be. A failure is repeated for a while, not retried."""
        slot = self._slots.setdefault(key, _Slot())
        with slot.loading:
            if slot.failure and time.monotonic() - slot.last_used < _RETRY_SECONDS:
                raise ModelUnavailable(slot.failure)
            try:
                model: _Model = slot.model or self._load(slot, load)
            finally:
                slot.last_used = time.monotonic()
            return model

    def is_loaded(self, key: str) -> bool:
        return key in self._slots and self._slots[key].model is not None

    def failure(self, key: str) -> str | None:
        """Why the last attempt to load failed, if it did."""
        return self._slots[key].failure if key in self._slots else None

    def loaded(self) -> list[str]:
        return [key for key in list(self._slots) if self.is_loaded(key)]

    def drop(self, key: str) -> None:
        if slot := self._slots.get(key):
            slot.model = None

    def drop_idle(self, seconds: float) -> int:
        """Drop the models unused for that long, and return how many were dropped."""
        idle = [
            slot
            for slot in list(self._slots.values())
            if slot.model is not None and time.monotonic() - slot.last_used >= seconds
        ]
        for slot in idle:
            slot.model = None
        return len(idle)

    def _load(self, slot: _Slot, load: Callable[[], _Model]) -> _Model:
        try:
            model = load()
        except ModelUnavailable as error:
            slot.failure = str(error)
            raise
        slot.model, slot.failure = model, None
        self.loads += 1
        return model


MODELS = ModelCache()
