"""A list of hashes in the vault's own folder: one a line, so that git can merge two of them."""

import re
from collections.abc import Iterable

from memorykit.errors import require_known_format
from memorykit.home.folders import VAULT_MARKER
from memorykit.store.draft import Draft

FORMAT = 1
_FORMAT = re.compile(r"^# format (\d{1,9})\b", re.MULTILINE)
_HASH = re.compile(r"^(?:\d{1,4}:)?[0-9a-f]{12,64}(?=\r?$)", re.MULTILINE)


class HashList:
    def __init__(self, name: str, purpose: str) -> None:
        self.path = f"{VAULT_MARKER}/{name}.txt"
        self._header = f"# format {FORMAT}. {purpose}\n".encode()

    def read(self, draft: Draft) -> set[str]:
        """Other lines are passed over, so both sides of an unresolved git conflict count."""
        text = (draft.read(self.path) or b"").decode("utf-8-sig", "replace")
        require_known_format(self.path, max(map(int, _FORMAT.findall(text)), default=0), FORMAT)
        return set(_HASH.findall(text))

    def add(self, draft: Draft, hashes: Iterable[str]) -> None:
        if new := sorted(set(hashes) - self.read(draft)):
            before = draft.read(self.path) or self._header
            lines = "".join(f"{one}\n" for one in new).encode()
            draft.write(self.path, before + (b"" if before.endswith(b"\n") else b"\n") + lines)

    def remove(self, draft: Draft, hashes: Iterable[str]) -> None:
        if unwanted := {one.encode() for one in self.read(draft).intersection(hashes)}:
            lines = (draft.read(self.path) or b"").splitlines(keepends=True)
            draft.write(self.path, b"".join(one for one in lines if one.strip() not in unwanted))
