"""Show all that would go; then, given that preview's token, erase it."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import groupby

from memorykit.entries.refresh import refresh_generated
from memorykit.entries.refs import locate
from memorykit.entries.tombstones import add_tombstones
from memorykit.errors import Conflict, MemorykitError, Refused
from memorykit.features.forget.cuts import Erasure
from memorykit.features.forget.erase import GENERATED, Eraser
from memorykit.features.forget.ledgers import ledgers_mentioning, scrub_ledgers
from memorykit.features.forget.target import Target
from memorykit.home.folders import VAULT_MARKER
from memorykit.home.git import working_tree
from memorykit.notes.layout import DIGEST
from memorykit.notes.lines import version_of
from memorykit.notes.passages import passages
from memorykit.store.draft import Draft
from memorykit.store.guard import check_mode
from memorykit.store.plan import Purpose
from memorykit.store.traces import Trace, Traces
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

_SIMILAR = 5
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
        return replace(self, ref=prefix + self.ref, similar=[prefix + one for one in self.similar])


def forget(workspace: Workspace, ref: str, *, confirm: str | None = None) -> ForgetResult:
    if confirm is not None:
        check_mode(Purpose.UPKEEP, workspace.config, workspace.root)
    with nullcontext() if confirm is None else workspace.store.lock():
        job = _Job(workspace, ref)
        if confirm is None:
            return job.preview()
        if confirm.strip() != job.token:
            raise Conflict(
                "Nothing was forgotten: that is not the token of what would go now. "
                "Preview it again, and confirm with the new token."
            )
        return job.apply()


class _Job:
    def __init__(self, workspace: Workspace, ref: str) -> None:
        self._workspace = workspace
        self._view = view = workspace.draft()
        found = locate(view, ref)
        self._text = found.entry.text if found.entry else found.text
        self._target = target = Target(view, found)
        self._buried = (target.statements - target.shared) | target.quotes
        notes = list(view.notes())
        self._eraser = Eraser(target, notes, workspace.config.files.log_folders)
        erasures = [self._eraser.in_vault(note) for note in notes]
        if found.note.path not in view.paths():
            erasures.append(self._eraser.in_vault(found.note))
        erasures += [self._eraser.in_copy(note) for note in view.notes(_quarantined(workspace))]
        self._erasures: list[Erasure] = []
        self._stuck = [f"{problem.path}: {problem.message}" for problem in view.listing().skipped]
        for erasure in (one for one in erasures if one.lines or one.note.path == target.file):
            obstacle = None if erasure.note.conflict_line else view.obstacle(erasure.note)
            if obstacle and erasure.note.path in target.lines:
                raise Refused(f"Nothing was forgotten. {obstacle}")
            if obstacle:
                self._stuck.append(f"{obstacle} It holds the text, too.")
            else:
                self._erasures.append(erasure)
        self._removals = [one for erasure in self._erasures for one in self._removed(erasure)]
        going = [(one.path, one.lines) for one in self._removals]
        self.token = version_of(repr([workspace.root, target.ref, going]))

    def preview(self) -> ForgetResult:
        return self._result(False, [*self._copies(), *self._ledgers()], self._similar())

    def apply(self) -> ForgetResult:
        workspace, traces = self._workspace, Traces(self._workspace.store)
        copies, similar = [*self._copies(), *self._ledgers()], self._similar()
        # Copies first: if this is cut short, the ref is still there to be forgotten again.
        scrub_ledgers(workspace.store.kept, self._eraser.mentions)
        traces.rewrite(self._eraser.rewrite)
        workspace.write("forget", self._draft, Purpose.UPKEEP, record=False)
        traces.rewrite(self._eraser.rewrite)
        workspace.index.scrub()
        return self._result(True, copies, similar)

    def _draft(self, draft: Draft) -> None:
        # Tombstones first, so that a log line which outlives a crash is not filed again.
        add_tombstones(draft, self._buried)
        for erasure in self._erasures:
            path, now = erasure.note.path, draft.note(erasure.note.path)
            if now and now.data != erasure.note.data:
                erasure = self._eraser.in_copy(now)  # saved by an editor since it was read
            if now:
                draft.write(path, None if path == self._target.file else erasure.result())
        if self._target.entries or self._target.file or self._view.note(DIGEST):
            refresh_generated(draft, self._workspace.config)

    def _removed(self, erasure: Erasure) -> Iterator[Removal]:
        note = erasure.note
        if note.path == self._target.file:
            yield Removal("file", note.path, 1, _masked(note.lines))
            return
        changed = enumerate(sorted(erasure.lines))
        for (_, kind), run in groupby(changed, lambda n: (n[1] - n[0], erasure.kinds[n[1]])):
            numbers = [number for _, number in run if note.lines[number - 1].strip()]
            if kind != GENERATED and numbers:
                lines = [note.lines[number - 1] for number in numbers]
                left = [line for number in numbers if (line := erasure.lines[number])]
                kind = "quarantine" if note.path.startswith(f"{VAULT_MARKER}/") else kind
                yield Removal(kind, note.path, numbers[0], _masked(lines), _masked(left))

    def _copies(self) -> list[Trace]:
        traces, rewrite = Traces(self._workspace.store), self._eraser.rewrite
        while True:
            found = traces.find(lambda path, old: rewrite(path, old) != old)
            if not self._eraser.learn():
                return found

    def _ledgers(self) -> list[Trace]:
        holding = ledgers_mentioning(self._workspace.store.kept, self._eraser.mentions)
        return [Trace("ledger", ledger.path.name, ()) for ledger in holding]

    def _similar(self) -> list[str]:
        """By words alone, since forgetting must not wait for a model."""
        from memorykit.search import RELEVANT

        touched = {(one.note.path, line) for one in self._erasures for line in one.lines}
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
        damaged = [trace for trace in copies if trace.kind == "damaged backup"]
        unreadable = [f"The backup {one.name} is damaged and cannot be read." for one in damaged]
        named = (path for path in self._view.paths() if path != self._target.file)
        names = [f"The name of {path}." for path in named if self._eraser.mentions(path)]
        return ForgetResult(
            ref=self._target.ref,
            vault=str(root),
            token=self.token,
            applied=applied,
            removals=sorted(self._removals, key=lambda one: one.kind not in ("entry", "file")),
            copies=[one for one in copies if one not in damaged and one.kind != "conflict copy"],
            vectors=sum(_passages_in(one) for one in self._erasures),
            similar=similar,
            unreachable=[git, _BEYOND_REACH, *self._stuck, *unreadable, *names],
        )


def _quarantined(workspace: Workspace) -> list[str]:
    files = (workspace.root / VAULT_MARKER).rglob("*.md")
    return sorted(file.relative_to(workspace.root).as_posix() for file in files)


def _passages_in(erasure: Erasure) -> int:
    note = erasure.note
    gone = {number for number, kind in erasure.kinds.items() if kind != "reference"}
    indexed = [] if note.path.startswith(f"{VAULT_MARKER}/") else passages(note)
    return sum(not gone.isdisjoint(range(one.line, one.end_line + 1)) for one in indexed)


def _masked(lines: list[str]) -> tuple[str, ...]:
    return tuple(mask("\n".join(lines)).split("\n")) if lines else ()
