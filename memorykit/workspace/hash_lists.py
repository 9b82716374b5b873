"""A set of hashes, kept in the vault's own folder, one a line so that versions can be merged."""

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
        return self.parse(draft.read(self.path))

    def parse(self, content: bytes | None) -> set[str]:
        """The hashes in a version of the file. Both sides of an unresolved git conflict count."""
        text = (content or b"").decode("utf-8-sig", "replace")
        require_known_format(self.path, max(map(int, _FORMAT.findall(text)), default=0), FORMAT)
        return set(_HASH.findall(text))

    def add(self, draft: Draft, hashes: Iterable[str]) -> None:
        if new := set(hashes) - self.read(draft):
            draft.write(self.path, self._with(draft.read(self.path), new))

    def remove(self, draft: Draft, hashes: Iterable[str]) -> None:
        if unwanted := self.read(draft).intersection(hashes):
            draft.write(self.path, _without(draft.read(self.path), unwanted))

    def merged(self, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes:
        """Our version of the file, with the hashes that their side added and removed.

        A side with no file has lost it, and removes nothing.
        """
        old, our_hashes, their_hashes = map(self.parse, (base, ours, theirs))
        if ours is None or theirs is None:
            return ours or theirs or self._header
        return self._with(_without(ours, old - their_hashes), their_hashes - old - our_hashes)

    def _with(self, content: bytes | None, hashes: set[str]) -> bytes:
        content = content or self._header
        line_end = b"\n" if hashes and not content.endswith(b"\n") else b""
        return content + line_end + "".join(f"{digest}\n" for digest in sorted(hashes)).encode()


def _without(content: bytes | None, hashes: set[str]) -> bytes:
    unwanted = {digest.encode() for digest in hashes}
    lines = (content or b"").splitlines(keepends=True)
    return b"".join(line for line in lines if line.strip() not in unwanted)
