"""What a run of distillation did."""

from dataclasses import dataclass, field

from memorykit.notes.problem import Problem


@dataclass(frozen=True)
class FiledItem:
    #: Where the item stands, as `path:line`, and the entry that it went to.
    item: str
    entry: str
    type: str


@dataclass
class DistillReport:
    vault: str
    dry_run: bool = False
    #: Items that became a new entry, joined one, or replaced wording in one.
    filed: list[FiledItem] = field(default_factory=list)
    merged: list[FiledItem] = field(default_factory=list)
    replaced: list[FiledItem] = field(default_factory=list)
    #: Items and files that were left as they are, with the reason.
    skipped: list[Problem] = field(default_factory=list)
    #: Refs of entries that read alike. Both were kept.
    lookalikes: list[tuple[str, str]] = field(default_factory=list)
    mended: int = 0
    trimmed: int = 0
    #: The files that changed, or would.
    changed: list[str] = field(default_factory=list)
    #: The id to give `undo` for the filing. Trimming is the change after it.
    change: int | None = None
    #: Only for a dry run.
    diff: str = ""

    def skip(self, problem: Problem) -> None:
        if problem not in self.skipped[-50:]:
            self.skipped.append(problem)
