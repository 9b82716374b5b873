"""What a migration did, or would do."""

from dataclasses import dataclass, field

from memorykit.notes.problem import Problem


@dataclass(frozen=True)
class Step:
    path: str
    what: str


@dataclass
class Migration:
    vault: str
    dry_run: bool
    steps: list[Step] = field(default_factory=list)
    #: Files with a hand-kept summary or statistics table that `hand_over` would take on.
    can_hand_over: list[str] = field(default_factory=list)
    #: How many entries `split` would make of the owner's text in MEMORY.md, if it is worth it.
    can_split: int = 0
    skipped: list[Problem] = field(default_factory=list)
    #: Untagged log items that look worth keeping, going by their words alone.
    suggestions: int = 0
    changed: list[str] = field(default_factory=list)
    #: What `undo` takes. None for a dry run, and when nothing changed.
    change: int | None = None
    diff: str = ""
    #: Old ref → new ref.
    _refs: dict[str, str] = field(default_factory=dict)

    def did(self, path: str, what: str) -> None:
        self.steps.append(Step(path, what))


def entries(number: int) -> str:
    """A number of entries, in words for a step."""
    return "1 entry" if number == 1 else f"{number} entries"
