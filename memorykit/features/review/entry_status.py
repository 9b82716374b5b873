"""An entry's bookkeeping: its status, importance and heat."""

from collections.abc import Callable

from memorykit.entries import statuses
from memorykit.entries.curated import curated_entries, save_entry
from memorykit.entries.language import vault_language
from memorykit.entries.receipts import Outcome, Receipt, write_entry
from memorykit.entries.refs import locate_entry
from memorykit.notes.entries import Entry
from memorykit.search import heat
from memorykit.search.heat import Heat
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace


class Entries:
    """`vault.entries`. Nothing here changes an entry's Date, which is that of its wording."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def set_status(
        self,
        ref: str,
        status: str,
        *,
        reason: str | None = None,
        replacement: str | None = None,
        version: str | None = None,
    ) -> Receipt:
        """Change an entry's status.

        Archiving takes a `reason`: asked, wrong or expired. Expired and superseded take the ref of
        the current `replacement`.
        """
        status = statuses.require_status(status)

        def change(draft: Draft, entry: Entry, language: str) -> Entry:
            return statuses.transition(
                entry,
                status,
                reason=reason,
                replacement=locate_entry(draft, replacement) if replacement else None,
                today=self._workspace.today(),
                language=language,
                link_style=self._workspace.config.link_style,
            )

        return self._change("status", status, ref, version, change)

    def important(self, ref: str, *, remove: bool = False, version: str | None = None) -> Receipt:
        """Mark an entry as important: first in MEMORY.md, and never moved to the cold folder."""

        def change(_: Draft, entry: Entry, language: str) -> Entry:
            return entry.with_value("importance", "" if remove else "1", language)

        return self._change(
            "important", "ordinary" if remove else "important", ref, version, change
        )

    def heat(self, ref: str) -> Heat:
        workspace = self._workspace
        return heat.measure(
            locate_entry(workspace.draft(), ref), workspace.usage, workspace.today()
        )

    def by_heat(self) -> list[Heat]:
        """The heat of every entry, hottest first."""
        workspace = self._workspace
        entries = curated_entries(workspace.draft())
        return [
            measured for _, measured in heat.by_heat(entries, workspace.usage, workspace.today())
        ]

    def _change(
        self,
        action: str,
        done: str,
        ref: str,
        version: str | None,
        change: Callable[[Draft, Entry, str], Entry],
    ) -> Receipt:
        def build(draft: Draft) -> Outcome:
            old = locate_entry(draft, ref, version)
            new = change(draft, old, vault_language(draft, self._workspace.config))
            return Outcome(done if save_entry(draft, old, new) else "unchanged", old.ref)

        return write_entry(self._workspace, action, build, purpose=Purpose.UPKEEP)
