"""An LLM's verdicts on pairs of entries and on untagged log lines, until someone answers them.

They are kept outside the vault, under hashes, so that nothing is put to the LLM twice. The answer
goes into the vault, where `undo` can take it back.
"""

from collections.abc import Iterable, Set
from typing import NamedTuple

from memorykit.entries.reviewed import pair_fingerprint
from memorykit.home.ledger import Ledger
from memorykit.notes.entries import Entry
from memorykit.notes.lines import version_of
from memorykit.workspace.workspace import Workspace

REPLACES, CONTRADICTS, BOTH_HOLD = VERDICTS = ("replaces", "contradicts", "both hold")


class PairVerdict(NamedTuple):
    old: Entry
    new: Entry
    verdict: str
    model: str

    @property
    def answered_hash(self) -> str:
        """What the reviewed list holds once the proposal is accepted or rejected."""
        return pair_fingerprint(self.old.text, self.new.text, "proposal")


def verdicts_ledger(workspace: Workspace) -> Ledger:
    """`pairs` by their fingerprint, and `lines` by their id."""
    return Ledger(workspace.store.kept / "verdicts.json")


def open_verdicts(
    workspace: Workspace, entries: Iterable[Entry], reviewed: Set[str]
) -> list[PairVerdict]:
    """The verdicts that are neither answered nor out of date, in the order of VERDICTS."""
    stored = verdicts_ledger(workspace).read().get("pairs", {})
    today = workspace.today()
    active = (entry for entry in entries if stored and entry.status_on(today) == "active")
    by_hash = {version_of(entry.ref): entry for entry in active}
    verdicts = []
    for fingerprint, record in stored.items():
        old, new = by_hash.get(record["old"]), by_hash.get(record["new"])
        if old and new and record["verdict"] in VERDICTS and fingerprint not in reviewed:
            verdict = PairVerdict(old, new, record["verdict"], record["model"])
            is_unchanged = pair_fingerprint(old.text, new.text) == fingerprint
            if is_unchanged and verdict.answered_hash not in reviewed:
                verdicts.append(verdict)
    return sorted(verdicts, key=lambda verdict: VERDICTS.index(verdict.verdict))
