"""The logs to read, and the files that a timed run must leave alone."""

from memorykit.features.distill.report import DistillReport
from memorykit.features.distill.trim import is_skeleton
from memorykit.notes import layout
from memorykit.notes.blocks import BULLET
from memorykit.notes.headings import HASHES
from memorykit.notes.items import Item
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.tags import read_tag
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace


def logs_to_read(
    workspace: Workspace, draft: Draft, days: int | None, report: DistillReport
) -> list[str]:
    """The logs' paths by date. With no `days` that is all: a missed heartbeat must lose nothing."""
    folders, today = workspace.config.files.log_folders, workspace.today()
    dated = []
    for path in draft.paths():
        if day := layout.log_date(path, folders):
            if days is None or (today - day).days < days:
                dated.append((day, path))
        elif reason := layout.why_not_a_log(path, folders):
            report.skip(Problem(path, 1, reason))
        elif layout.why_tags_are_not_filed(path, folders):
            report.skipped += (
                missed for note in draft.notes([path]) for missed in note.missed_items
            )
    for problem in draft.listing().skipped:
        if layout.log_date(problem.path, folders):
            report.skip(problem)
    return [path for _, path in sorted(dated)]


def is_settled(log: Note) -> bool:
    """Whether all of a log's items are surely filed and trimmed, judged without parsing it.

    That is true of nearly every log, and keeps a heartbeat cheap however old the vault is.
    """
    if log.text.doubt or log.missed_items:
        return False
    lines = [line for line in log.lines if line.strip()]
    for line, following in zip(lines, [*lines[1:], "- "], strict=False):
        opening = BULLET.match(line) or HASHES.match(line)
        if read_tag(line[opening.end() :] if opening else line.lstrip()) is None:
            continue
        item = Item(1, (line,), is_section=False)
        stands_alone = line.startswith("- ") and following.startswith(("- ", "## ", "### "))
        if not (stands_alone and item.filed and is_skeleton(item)):
            return False
    return True


def hold_busy_files(workspace: Workspace, draft: Draft) -> None:
    """Mark the logs that were saved just now as held: someone may be typing in them."""
    quiet_since = workspace.now().timestamp() - 60 * workspace.config.distill.quiet_minutes
    folders = workspace.config.files.log_folders
    for path, stamp in draft.listing().files.items():
        is_fresh = quiet_since < stamp.mtime_ns / 1e9 <= workspace.now().timestamp() + 60
        if is_fresh and workspace.config.distill.quiet_minutes and layout.log_date(path, folders):
            draft.held[path] = "Edited just now; it will be filed once it has been quiet."
