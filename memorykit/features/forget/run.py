"""Show all that would go; then, given that preview's token, erase it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from memorykit.entries.refs import locate
from memorykit.errors import Busy, Conflict, MemorykitError
from memorykit.features.forget.cuts import Erasure
from memorykit.features.forget.erase import GENERATED
from memorykit.features.forget.purge import Purge
from memorykit.features.forget.target import Target
from memorykit.home.folders import VAULT_MARKER
from memorykit.home.git import working_tree
from memorykit.notes.lines import version_of
from memorykit.notes.passages import passages
from memorykit.store.guard import check_mode
from memorykit.store.mirror import STATE_PATH, delete_mirror
from memorykit.store.plan import Purpose
from memorykit.store.traces import Trace
from memorykit.text.private import without_private
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

_SIMILAR = 5
_SYNC_REMOTE = (
    "The git history of your sync remote. Its current files, and your other machines, lose it as "
    "they sync."
)
_BEYOND_REACH = (
    "Hosts' transcripts and chats that were given it, and copies made elsewhere: other vaults, "
    "exports, sync services and system backups."
)


@dataclass(frozen=True)
class Removal:
    #: entry, log, passage, reference, quote, page, file or quarantine.
    kind: str
    path: str
    line: int
    #: The lines as they are, and what is left of them. Credentials are masked.
    lines: tuple[str, ...]
    left: tuple[str, ...] = ()


@dataclass(frozen=True)
class ForgetResult:
    ref: str
    vault: str
    #: Confirms this very preview, and no longer fits once something else would go.
    token: str
    applied: bool
    removals: list[Removal]
    #: Undo history, backups and ledgers that hold it.
    copies: list[Trace]
    #: How many passages leave the index, with their vectors.
    vectors: int
    #: Refs of passages in other words that seem to be about the same, and stay.
    similar: list[str]
    unreachable: list[str]

    def prefixed(self, prefix: str) -> "ForgetResult":
        return replace(self, ref=prefix + self.ref, similar=[prefix + ref for ref in self.similar])


def forget(workspace: Workspace, ref: str, *, confirm: str | None = None) -> ForgetResult:
    if confirm is None:
        return _Forgetting(workspace, ref).preview()
    check_mode(Purpose.UPKEEP, workspace.config, workspace.root)
    with workspace.store.lock():
        forgetting = _Forgetting(workspace, ref)
        if confirm.strip() != forgetting.token:
            raise Conflict(
                "Nothing was forgotten: that is not the token of what would go now. "
                "Preview it again, and confirm with the new token."
            )
        result = forgetting.apply()
    try:
        if _is_synced(workspace):
            delete_mirror()  # outside the vault's lock, which a running sync waits for
    except (Busy, OSError) as error:
        result.unreachable.append(f"Sync's copy of the remote, until the next sync: {error}")
    return result


class _Forgetting:
    def __init__(self, workspace: Workspace, ref: str) -> None:
        self._workspace = workspace
        self._view = workspace.draft()
        location = locate(self._view, ref)
        self._ref = location.ref
        self._text = location.entry.text if location.entry else location.text
        self._target = target = Target.at(self._view, location)
        self._phrases = (target.statements - target.shared) | target.quotes
        self._purge = Purge(workspace, self._view, target)
        self._erasures, self._eraser = self._purge.erasures, self._purge.eraser
        self._removals = [gone for erasure in self._erasures for gone in self._removed(erasure)]
        going = [(removal.path, removal.lines) for removal in self._removals]
        self.token = version_of(repr([workspace.root, self._ref, going]))

    def preview(self) -> ForgetResult:
        return self._result(False, self._purge.copies(), self._similar())

    def apply(self) -> ForgetResult:
        copies, similar = self._purge.copies(), self._similar()
        self._purge.apply(self._phrases)
        return self._result(True, copies, similar)

    def _removed(self, erasure: Erasure) -> Iterator[Removal]:
        note = erasure.note
        if note.path in self._target.files:
            yield Removal("file", note.path, 1, _masked(note.lines))
            return
        public = without_private("\n".join(note.lines), keep_lines=True).split("\n")
        changed = enumerate(sorted(erasure.lines))
        for (_, kind), run in groupby(changed, lambda n: (n[1] - n[0], erasure.kinds[n[1]])):
            numbers = [number for _, number in run if note.lines[number - 1].strip()]
            if kind != GENERATED and numbers:
                lines = [public[number - 1] for number in numbers]
                in_full = (n for n in numbers if public[n - 1] == note.lines[n - 1])
                left = [line for number in in_full if (line := erasure.lines[number])]
                kind = "quarantine" if note.path.startswith(f"{VAULT_MARKER}/") else kind
                yield Removal(kind, note.path, numbers[0], _masked(lines), _masked(left))

    def _similar(self) -> list[str]:
        """The refs of like passages that stay. Found by words: forgetting waits for no model."""
        from memorykit.search import RELEVANT

        touched = {
            (erasure.note.path, line) for erasure in self._erasures for line in erasure.lines
        }
        with suppress(MemorykitError):
            found = self._workspace.index.search(
                self._text[:1000], mode="words", limit=50, min_relevance=RELEVANT, history=True
            )
            staying = (hit.ref for hit in found.hits if (hit.path, hit.line) not in touched)
            return [ref for ref in dict.fromkeys(staying) if not self._target.is_at(ref)][:_SIMILAR]
        return []

    def _result(self, applied: bool, copies: list[Trace], similar: list[str]) -> ForgetResult:
        root = self._workspace.root
        tree = working_tree(root)
        git = f"Git history in {tree}, its remotes and clones." if tree else "Any git history."
        remote = [_SYNC_REMOTE] if _is_synced(self._workspace) else []
        damaged = [trace for trace in copies if trace.kind == "damaged backup"]
        unreadable = [
            f"The backup {trace.name} is damaged and cannot be read." for trace in damaged
        ]
        named = (path for path in self._view.paths() if path not in self._target.files)
        names = [f"The name of {path}." for path in named if self._eraser.mentions(path)]
        return ForgetResult(
            ref=self._ref,
            vault=str(root),
            token=self.token,
            applied=applied,
            removals=sorted(
                self._removals, key=lambda removal: removal.kind not in ("entry", "file")
            ),
            copies=[
                trace for trace in copies if trace not in damaged and trace.kind != "conflict copy"
            ],
            vectors=sum(_passages_in(erasure) for erasure in self._erasures),
            similar=similar,
            unreachable=[git, *remote, _BEYOND_REACH, *self._purge.blocked, *unreadable, *names],
        )


def _is_synced(workspace: Workspace) -> bool:
    return (workspace.root / STATE_PATH).exists()


def _passages_in(erasure: Erasure) -> int:
    note = erasure.note
    gone = {number for number, kind in erasure.kinds.items() if kind != "reference"}
    indexed = [] if note.path.startswith(f"{VAULT_MARKER}/") else passages(note)
    return sum(
        not gone.isdisjoint(range(passage.line, passage.end_line + 1)) for passage in indexed
    )


def _masked(lines: list[str]) -> tuple[str, ...]:
    return tuple(mask("\n".join(lines)).split("\n")) if lines else ()
