"""What an agent sees: its project's vault, the global one, and read-only sources."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from memorykit.errors import NotFound
from memorykit.vault import Vault
from memorykit.workspace.scopes import GLOBAL, PROJECT, Scopes
from memorykit.workspace.workspace import Clock, Workspace

if TYPE_CHECKING:
    from memorykit.entries.receipts import NearEntry, Receipt
    from memorykit.features.browse.show import ShowResult
    from memorykit.features.forget.run import ForgetResult
    from memorykit.features.recall.results import Context, Opening
    from memorykit.features.review.scoped import ScopedReview
    from memorykit.features.sync.run import SyncReport
    from memorykit.search import SearchResult

_TITLE_CHARACTERS = 200


class Memory:
    """Refs in the global vault start with `global:`. Credentials in notes come masked."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes

    @classmethod
    def open(
        cls,
        vault: str | Path | None = None,
        *,
        folder: str | Path | None = None,
        clock: Clock | None = None,
    ) -> Self:
        """For work in `folder` (default: the current one), or with `vault` as the project's."""
        start = Path(folder) if folder else None
        return cls(Scopes.find(vault, start, lambda root: Workspace(root, clock)))

    @property
    def folder(self) -> Path:
        """The folder that the agent works in."""
        return self._scopes.folder

    def vault(self, scope: str = PROJECT) -> Vault:
        """The project's vault or the global one, for threads, pages, review and the rest."""
        return Vault(self._scopes.named(scope).workspace)

    def close(self) -> None:
        self._scopes.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def context(
        self,
        task: str,
        *,
        intent: str | None = None,
        domain: str | None = None,
        limit: int | None = None,
        budget: int | None = None,
        disclosure: str = "full",
        session: str | None = None,
        force: bool = False,
        readonly: bool = False,
    ) -> Context:
        """The few memories that bear on a task, whole and within a budget."""
        from memorykit.features.recall.context import context

        return context(
            self._scopes,
            task,
            intent=intent,
            domain=domain,
            limit=limit,
            budget=budget,
            disclosure=disclosure,
            session=session,
            force=force,
            readonly=readonly,
        )

    def opening(
        self, *, session: str | None = None, budget: int | None = None, readonly: bool = False
    ) -> Opening:
        """What a chat starts with: work in progress, rules, the owner's text, and subjects."""
        from memorykit.features.recall.opening import opening

        return opening(self._scopes, session=session, budget=budget, readonly=readonly)

    def search(self, query: str, **options: Any) -> SearchResult:
        """`Vault.search`, with its options, over every scope."""
        from memorykit.features.recall.ranking import search

        return search(self._scopes, query, **options)

    def show(self, ref: str) -> ShowResult:
        from memorykit.features.browse.show import show

        scope, within = self._scopes.route(ref)
        return show(scope.workspace, within).for_agent(scope.prefix)

    def warnings(self, versions: dict[str, str]) -> dict[str, list[str]]:
        """For each ref, given with its version: the reasons not to take it at its word."""
        from memorykit.features.recall.marks import warnings_for

        return warnings_for(self._scopes, versions)

    def remember(
        self,
        type: str,
        text: str,
        *,
        scope: str = PROJECT,
        title: str | None = None,
        source: str | None = None,
        domain: str | None = None,
        importance: float | None = None,
        expires: date | str | None = None,
        applies_to: Sequence[str] | None = None,
        replaces: str | None = None,
        inferred: bool = False,
        evidence: str | None = None,
        task: str | None = None,
        again: bool = False,
        session: str | None = None,
        request_id: str | None = None,
        nearest: bool = True,
    ) -> Receipt:
        """File an entry at once, or point out the one that says the same.

        `applies_to` lists the paths, globs or commands that it is about. The entry that it
        `replaces` is superseded in the same change; if that is global, so is the new one.
        With `nearest=False` no model is loaded.
        An `inferred` habit is a candidate until two tasks (by default, sessions) gave `evidence`.
        Wording that was forgotten is refused, unless it is wanted `again`.
        """
        from memorykit.entries import permission, remember, validate

        if scope == PROJECT and replaces and replaces.startswith(f"{GLOBAL}:"):
            scope = GLOBAL  # a replacement belongs in the vault of what it replaces
        chosen = self._scopes.named(scope)
        if replaces is not None:
            from memorykit.features.review.scoped import ref_in_scope  # slow to import

            replaces = ref_in_scope(self._scopes, chosen, replaces)
        words = f"{title or ''}\n{text}"
        permission.require_writable(self._scopes, chosen, words, session, is_new=True)
        new = remember.NewEntry(
            type,
            text,
            source or "",
            title,
            validate.checked_fields(domain, importance, expires, applies_to),
            inferred=inferred,
            evidence=evidence,
            task=task or session,
            again=again,
            replaces=replaces,
        )
        receipt = remember.remember(chosen.workspace, new, request_id).prefixed(chosen.prefix)
        return self._after_save(receipt, session, nearest)

    def revise(
        self,
        ref: str,
        text: str | None = None,
        *,
        title: str | None = None,
        problem: str | None = None,
        solution: str | None = None,
        source: str | None = None,
        domain: str | None = None,
        importance: float | None = None,
        expires: date | str | None = None,
        applies_to: Sequence[str] | None = None,
        version: str | None = None,
        session: str | None = None,
        request_id: str | None = None,
        nearest: bool = True,
    ) -> Receipt:
        """Change an entry. Fields that are not given stay, and old wording goes to History."""
        from memorykit.entries import permission, revise, validate

        scope, within = self._scopes.route(ref, writing=True)
        words = "\n".join(filter(None, (title, text, problem, solution)))
        permission.require_writable(self._scopes, scope, words, session, is_new=False)
        fields = validate.checked_fields(domain, importance, expires, applies_to)
        revision = revise.Revision(text, title, problem, solution, fields, source)
        receipt = revise.revise(scope.workspace, within, revision, version, request_id)
        receipt = receipt.prefixed(scope.prefix)
        return self._after_save(receipt, session, nearest)

    def nearest(self, ref: str) -> tuple[NearEntry, ...]:
        """Up to three other active entries of the same vault that are close in meaning."""
        from memorykit.entries.nearest import nearest_entries

        scope, within = self._scopes.route(ref)
        return nearest_entries(scope.workspace, within, scope.prefix)

    def set_status(
        self,
        ref: str,
        status: str,
        *,
        reason: str | None = None,
        replacement: str | None = None,
        version: str | None = None,
    ) -> Receipt:
        """Archiving takes a `reason`, and superseding a `replacement`."""
        from memorykit.features.review.scoped import ref_in_scope

        scope, within = self._scopes.route(ref, writing=True)
        replacement = ref_in_scope(self._scopes, scope, replacement)
        entries = Vault(scope.workspace).entries
        return entries.set_status(
            within, status, reason=reason, replacement=replacement, version=version
        ).prefixed(scope.prefix)

    def important(self, ref: str, *, remove: bool = False, version: str | None = None) -> Receipt:
        """Put an entry first in MEMORY.md and keep it out of the cold, or `remove` that mark."""
        scope, within = self._scopes.route(ref, writing=True)
        entries = Vault(scope.workspace).entries
        return entries.important(within, remove=remove, version=version).prefixed(scope.prefix)

    def forget(self, ref: str, *, confirm: str | None = None) -> ForgetResult:
        """Preview all that would go. With the preview's token as `confirm`, erase it."""
        scope, within = self._scopes.route(ref, writing=True)
        return Vault(scope.workspace).forget(within, confirm=confirm).prefixed(scope.prefix)

    def sync(self, remote: str | None = None) -> SyncReport:
        """Exchange the global and private vaults through a git `remote`, which is remembered."""
        from memorykit.features.sync.run import sync

        return sync(remote, clock=self._scopes.everywhere.workspace.clock)

    @cached_property
    def review(self) -> ScopedReview:
        from memorykit.features.review.scoped import ScopedReview

        return ScopedReview(self._scopes)

    def _after_save(self, receipt: Receipt, session: str | None, nearest: bool) -> Receipt:
        """Credit the save to its chat, and add the nearest entries if they are wanted."""
        from memorykit.workspace.activity import record_save

        project = self._scopes.project.workspace.root if self._scopes.project else None
        if receipt.change:
            record_save(
                project, session, receipt.ref, receipt.text.partition("\n")[0][:_TITLE_CHARACTERS]
            )
        with suppress(NotFound):  # another writer has renamed the entry already
            return replace(receipt, nearest=self.nearest(receipt.ref)) if nearest else receipt
        return receipt
