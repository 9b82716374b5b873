"""Bring documents and commits into a vault, and take its entries out."""

from pathlib import Path

from memorykit.features.imports.commits import ImportedCommits, import_commits
from memorykit.features.imports.documents import ImportedDocument, import_document
from memorykit.features.imports.export import Exported, export
from memorykit.features.workspace import Workspace

DEFAULT_COMMITS = 200


class Imports:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def document(self, file: str | Path, *, force: bool = False) -> ImportedDocument:
        """Markdown, text, HTML, PDF or DOCX. `force` replaces an import that was edited since."""
        return import_document(self._workspace, Path(file), force=force)

    def git(
        self,
        repository: str | Path | None = None,
        *,
        limit: int | None = None,
        after: str | None = None,
    ) -> ImportedCommits:
        """The messages of this folder's repository, else the project's, from a date or commit."""
        folder = None if repository is None else Path(repository)
        most = DEFAULT_COMMITS if limit is None else limit
        return import_commits(self._workspace, folder, most, after)

    def export(self, *, unmasked: bool = False) -> Exported:
        """All entries, of any status."""
        return export(self._workspace, unmasked=unmasked)
