"""Erase a target from a whole vault: its notes, their stored copies, its ledgers and its index."""

from collections.abc import Iterable

from memorykit.entries.refresh import refresh_generated
from memorykit.entries.tombstones import add_tombstones
from memorykit.errors import Refused
from memorykit.features.forget.cuts import Erasure
from memorykit.features.forget.erase import Eraser
from memorykit.features.forget.ledgers import ledgers_mentioning, scrub_ledgers
from memorykit.features.forget.target import Target
from memorykit.home.folders import VAULT_MARKER
from memorykit.notes.layout import DIGEST
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose
from memorykit.store.traces import Trace, Traces
from memorykit.text.phrases import Phrase
from memorykit.workspace.workspace import Workspace


class Purge:
    def __init__(self, workspace: Workspace, view: Draft, target: Target) -> None:
        """Work out the cuts in the notes of `view`, and change nothing yet."""
        self._workspace, self._view, self._target = workspace, view, target
        self._traces = Traces(workspace.store)
        notes = list(view.notes())
        self.eraser = Eraser(target, notes, workspace.config.files.log_folders)
        unlisted = view.notes(target.lines.keys() - set(view.paths()))
        erasures = [self.eraser.in_vault(note) for note in (*notes, *unlisted)]
        erasures += [self.eraser.in_copy(note) for note in view.notes(quarantined(workspace))]
        self.erasures: list[Erasure] = []
        #: The files that cannot be changed or read, each with the reason.
        self.blocked = [f"{problem.path}: {problem.message}" for problem in view.listing().skipped]
        for erasure in erasures:
            note = erasure.note
            if not (erasure.lines or note.path in target.files):
                continue
            obstacle = None if note.conflict_line else view.obstacle(note)
            if obstacle and note.path in target.lines:
                raise Refused(f"Nothing was forgotten. {obstacle}")
            if obstacle:
                self.blocked.append(f"{obstacle} It holds the text, too.")
            else:
                self.erasures.append(erasure)

    def copies(self) -> list[Trace]:
        """The stored copies that hold the target. Reading them may reveal its older wording."""
        while True:
            found = self._traces.find(lambda path, old: self.eraser.rewrite(path, old) != old)
            if not self.eraser.learn():
                break
        ledgers = ledgers_mentioning(self._workspace.store.kept, self.eraser.mentions)
        return [*found, *(Trace("ledger", ledger.path.name, ()) for ledger in ledgers)]

    def apply(self, tombstones: Iterable[Phrase]) -> None:
        """Erase it for good, and record the wording that is not to be filed again."""
        workspace, phrases = self._workspace, list(tombstones)

        def erase(draft: Draft) -> None:
            # Tombstones first, so that a log line which outlives a crash is not filed again.
            add_tombstones(draft, phrases)
            self._erase_notes(draft)

        # Copies first: if this is cut short, the ref is still there to be forgotten again.
        scrub_ledgers(workspace.store.kept, self.eraser.mentions)
        self._traces.rewrite(self.eraser.rewrite)
        workspace.write("forget", erase, Purpose.UPKEEP, record=False)
        self._traces.rewrite(self.eraser.rewrite)
        workspace.index.scrub()

    def _erase_notes(self, draft: Draft) -> None:
        for erasure in self.erasures:
            path, current = erasure.note.path, draft.note(erasure.note.path)
            if current and current.data != erasure.note.data:
                erasure = self.eraser.in_copy(current)  # saved by an editor since it was read
            if current:
                draft.write(path, None if path in self._target.files else erasure.result())
        target = self._target
        if self.erasures and (target.entries or target.files or self._view.note(DIGEST)):
            refresh_generated(draft, self._workspace.config)


def quarantined(workspace: Workspace) -> list[str]:
    """The paths of the notes in the vault's own hidden folder."""
    files = (workspace.root / VAULT_MARKER).rglob("*.md")
    return sorted(file.relative_to(workspace.root).as_posix() for file in files)
