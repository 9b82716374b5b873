"""How often each memory was recalled, by month. Kept with the user, so reading changes no note."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any

from memorykit.home.ledger import Ledger

#: A recall is on the way to a prompt; it is better left uncounted than late.
_WAIT_SECONDS = 0.5


class Usage:
    def __init__(self, folder: Path, clock: Callable[[], datetime]) -> None:
        self._ledger = Ledger(folder / "recalls.json")
        self._clock = clock
        self._cached: tuple[object, dict[str, Any], dict[str, int]] = (None, {}, {})

    def record(self, refs: Iterable[str]) -> None:
        """Count one recall of each ref. Raises Busy rather than wait."""
        today = self._clock().date().isoformat()
        if recalled := set(refs):
            with self._ledger.update(_WAIT_SECONDS) as uses:
                for ref in recalled:
                    use = uses.setdefault(ref, {"months": {}})
                    use["months"][today[:7]] = use["months"].get(today[:7], 0) + 1
                    use["last"] = today

    def counts(self) -> Mapping[str, int]:
        """All recalls, by ref."""
        return self._read()[1]

    def monthly(self, ref: str) -> dict[str, int]:
        return dict(self._read()[0].get(ref, {}).get("months", {}))

    def last_recalled(self, ref: str) -> date | None:
        use = self._read()[0].get(ref)
        return date.fromisoformat(use["last"]) if use else None

    def follow(self, moved: Mapping[str, str | None]) -> None:
        """Move counts from old refs to new ones. A new ref of None drops them."""
        if moved.keys() & self.counts().keys():
            with self._ledger.update() as uses:
                taken = [(new, uses.pop(old)) for old, new in moved.items() if old in uses]
                for new, use in taken:
                    if new:
                        uses.setdefault(new, use)

    def _read(self) -> tuple[dict[str, Any], dict[str, int]]:
        try:
            status = self._ledger.path.stat()
        except FileNotFoundError:
            return {}, {}
        stamp = (status.st_mtime_ns, status.st_size, status.st_ino)
        if stamp != self._cached[0]:
            uses = self._ledger.read()
            totals = {ref: sum(use["months"].values()) for ref, use in uses.items()}
            self._cached = (stamp, uses, totals)
        return self._cached[1:]
