"""What an agent must know before it relies on a memory: a later rival, or code that has changed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from memorykit.entries.drift import drift_warning
from memorykit.entries.successors import LIKELY, POSSIBLE, find_successors
from memorykit.features.recall.ranking import WITHHELD, Candidate, is_allowed
from memorykit.features.recall.render import warnings
from memorykit.features.recall.results import RecalledMemory
from memorykit.workspace.scopes import Scope, Scopes


def with_marks(
    scopes: Scopes, memories: Sequence[RecalledMemory], least: float = POSSIBLE
) -> list[RecalledMemory]:
    """The memories with their drift warnings, and their successors of a chance of `least`."""
    marked = {}
    for scope in scopes.readable:
        own = {memory.ref: memory for memory in memories if memory.scope == scope.name}
        successors = _successors(scope, own, least)
        for ref, memory in own.items():
            later = tuple(
                replace(
                    _with_drift(scope, new),
                    may_replace=ref,
                    successors=_likely(successors.get(new.ref, [])),
                )
                for new in successors.get(ref, ())
            )
            marked[ref] = replace(_with_drift(scope, memory), successors=later)
    return [marked[memory.ref] for memory in memories]


def warnings_for(scopes: Scopes, versions: dict[str, str]) -> dict[str, list[str]]:
    """For each ref, given with its version: the warnings that a recall would show with it."""
    found = {}
    for scope in scopes.readable:
        refs = [ref for ref in versions if scopes.route(ref)[0] is scope]
        successors = _successors(scope, refs, POSSIBLE)
        for ref in refs:
            later = [new.ref for new in successors.get(ref, ())]
            drift = drift_warning(scope.workspace, ref.removeprefix(scope.prefix), versions[ref])
            found[ref] = warnings(not scope.is_trusted, later, drift)
    return found


def _successors(scope: Scope, refs: Iterable[str], least: float) -> dict[str, list[RecalledMemory]]:
    """For each ref that has any, its possible successors, each scored by that chance."""
    entries = [ref.removeprefix(scope.prefix) for ref in refs if "#" in ref]
    return {
        scope.prefix + ref: [
            Candidate(scope, hit).expand({"replaces": hit.score}).memory
            for hit in hits
            if is_allowed(hit, WITHHELD)
        ]
        for ref, hits in find_successors(scope.workspace, entries, least).items()
    }


def _likely(successors: Iterable[RecalledMemory]) -> tuple[RecalledMemory, ...]:
    return tuple(later for later in successors if later.score >= LIKELY)


def _with_drift(scope: Scope, memory: RecalledMemory) -> RecalledMemory:
    ref = memory.ref.removeprefix(scope.prefix)
    return replace(memory, drift=drift_warning(scope.workspace, ref, memory.version))
