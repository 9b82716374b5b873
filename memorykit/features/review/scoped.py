"""`memory.review`: the review as an agent sees it, where a ref names its own vault."""

from collections.abc import Collection

from memorykit.entries.permission import require_writable
from memorykit.entries.receipts import Receipt
from memorykit.errors import BadInput
from memorykit.features.review.api import Review
from memorykit.features.review.results import Batch
from memorykit.workspace.scopes import PROJECT, Scope, Scopes


class ScopedReview:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes

    def batch(self, skip: Collection[str] = (), *, scope: str = PROJECT) -> Batch:
        chosen, _ = self._scopes.route(f"{self._scopes.named(scope).name}:")
        skipped = {ref.removeprefix(chosen.prefix) for ref in skip}
        return Review(chosen.workspace).batch(skipped, suggestions=True).prefixed(chosen.prefix)

    def decide(
        self,
        ref: str,
        decision: str,
        *,
        version: str | None = None,
        text: str | None = None,
        type: str | None = None,
        replacement: str | None = None,
        replacement_version: str | None = None,
        reason: str | None = None,
        dry_run: bool = False,
    ) -> Receipt:
        """See `Review.decide`."""
        scope, within = self._scopes.route(ref, writing=True)
        if text and not dry_run:
            require_writable(self._scopes, scope, text, None, is_new=False)
        receipt = Review(scope.workspace).decide(
            within,
            decision,
            version=version,
            text=text,
            type=type,
            replacement=ref_in_scope(self._scopes, scope, replacement),
            replacement_version=replacement_version,
            reason=reason,
            dry_run=dry_run,
        )
        return receipt.prefixed(scope.prefix)


def ref_in_scope(scopes: Scopes, scope: Scope, ref: str | None) -> str | None:
    """`ref` without its scope, which must be `scope`: no reference leads out of a vault."""
    if not ref:
        return None
    named, within = scopes.route(ref)
    if within != ref and named != scope:
        raise BadInput(f"{ref} is in another vault. Name an entry of the {scope.name} one.")
    return within
