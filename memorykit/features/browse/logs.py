"""Tag suggestions, a few logs at a time: judging years of them would take many seconds."""

from dataclasses import dataclass

from memorykit.features.suggest.suggestions import SuggestionList, Suggestions
from memorykit.notes.layout import log_date
from memorykit.workspace.workspace import Workspace

LOGS_PER_PAGE = 30
_LISTED = 30


@dataclass(frozen=True)
class SuggestedInLogs:
    suggested: SuggestionList
    #: The offsets of the pages on either side, if there are any.
    newer: int | None
    older: int | None


def suggested_in_logs(workspace: Workspace, offset: int) -> SuggestedInLogs:
    """`offset` counts logs, from the newest."""
    folders = workspace.config.files.log_folders
    dated = [(day, path) for path in workspace.draft().paths() if (day := log_date(path, folders))]
    logs, end = [path for _, path in sorted(dated, reverse=True)], offset + LOGS_PER_PAGE
    return SuggestedInLogs(
        Suggestions(workspace, logs[offset:end]).list(limit=_LISTED),
        newer=max(offset - LOGS_PER_PAGE, 0) if offset else None,
        older=end if logs[end:] else None,
    )
