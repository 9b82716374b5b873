"""Commit messages as notes: a file for each day, so that search knows their dates."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from memorykit.entries.tombstones import Tombstones
from memorykit.errors import BadInput
from memorykit.features.capture.project import Project
from memorykit.features.imports.convert import plain_lines
from memorykit.features.imports.git_log import Commit, read_commits, working_tree
from memorykit.features.imports.origin import (
    ImportFilter,
    front_matter,
    origin_of,
    require_changeable,
)
from memorykit.home import locate
from memorykit.home.folders import real_path
from memorykit.notes.blocks import as_bullet
from memorykit.notes.escape import escape_markdown
from memorykit.notes.file_names import slug
from memorykit.notes.layout import IMPORTS
from memorykit.notes.lines import Edit
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

GIT = f"{IMPORTS}git/"

_HASH_LENGTH = 12
_COMMIT_LINE = re.compile(rf"[-*+] `([0-9a-f]{{{_HASH_LENGTH}}})` (.*)")
_TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id): .*\n?")
_LONGEST_BODY = 20_000


@dataclass(frozen=True)
class ImportedCommits:
    vault: str
    origin: str
    added: int
    #: Rebased or amended since they were imported.
    updated: int
    unchanged: int
    changed: list[str]
    change: int | None
    notices: list[str]


def import_commits(
    workspace: Workspace, folder: Path | None, limit: int, after: str | None
) -> ImportedCommits:
    if limit < 1:
        raise BadInput(f"A limit of {limit} leaves nothing to import. Give 1 or more.")
    project = Project(workspace.root).folder
    if folder is None:
        folder = Path.cwd() if locate.find_repository(Path.cwd()) else project
    tree = working_tree(real_path(folder))
    commits = read_commits(tree, limit + 1, after)
    repository = locate.find_repository(tree) or tree
    origin = origin_of(repository, project)

    def build(draft: Draft) -> tuple[Counter[str], list[str]]:
        writer = _Writer(draft, repository.name, origin, commits)
        return writer.write(commits[-limit:]), list(writer.cleaner.notices)

    (counts, notices), plan, change = workspace.write("import-git", build)
    if len(commits) > limit:
        notices.append(f"Only the newest {limit:,} commits were read. --limit takes more.")
    numbers = (counts["added"], counts["updated"], counts["unchanged"])
    return ImportedCommits(str(workspace.root), origin, *numbers, plan.paths, change, notices)


class _Writer:
    """Adds commits to their notes, and updates rewritten ones. The owner's remarks stay."""

    def __init__(self, draft: Draft, name: str, origin: str, branch: Sequence[Commit]) -> None:
        self._draft, self._name, self._origin = draft, name, origin
        self.cleaner = ImportFilter(Tombstones(draft))
        self._on_the_branch = {commit.hash[:_HASH_LENGTH] for commit in branch}
        lines = (line for note in draft.notes(draft.paths(GIT)) for line in note.lines)
        self._known = {found[1] for line in lines if (found := _COMMIT_LINE.match(line))}

    def write(self, commits: Sequence[Commit]) -> Counter[str]:
        counts: Counter[str] = Counter()
        by_day: dict[date, list[list[str]]] = {}
        for commit in commits:
            if commit.hash[:_HASH_LENGTH] in self._known:
                counts["unchanged"] += 1
            elif bullet := self._bullet(commit):
                by_day.setdefault(commit.time.date(), []).append(bullet)
        for day, bullets in by_day.items():
            updated = self._write_day(day, bullets)
            counts.update(updated=updated, added=len(bullets) - updated)
        return counts

    def _bullet(self, commit: Commit) -> list[str]:
        subject = self.cleaner.lines(commit.subject)
        if not subject:
            return []
        signed = escape_markdown(f"{' '.join(subject)} ({commit.author}, {commit.time:%H:%M:%S})")
        body = "\n".join(self.cleaner.lines(_TRAILER.sub("", commit.body))).strip()
        if len(body) > _LONGEST_BODY:
            body = body[:_LONGEST_BODY] + "…"
        first = f"`{commit.hash[:_HASH_LENGTH]}` {signed}"
        return as_bullet([first, *(plain_lines(body) if body else [])])

    def _write_day(self, day: date, bullets: list[list[str]]) -> int:
        """Write one day's commits, and return how many of them updated one that was there."""
        path = f"{GIT}{slug(self._name, 'repository')}/{day}.md"
        if not self._draft.read(path):
            facts = {"origin": f"git repository {self._origin}"}
            lines = front_matter(f"Commits to {self._name}", "", facts)
            self._draft.write(path, "\n".join([*lines, ""]).encode())
        note = self._draft.require(path)
        require_changeable(self._draft, note)
        # A rebase changes a commit's hash, and keeps its subject, author and time.
        rewritten = {
            found[2]: number
            for number, line in enumerate(note.lines, 1)
            if (found := _COMMIT_LINE.match(line)) and found[1] not in self._on_the_branch
        }
        edits, new = [], []
        for bullet in bullets:
            if number := rewritten.pop(bullet[0].partition("` ")[2], None):
                missing = [line for line in bullet[1:] if line not in note.lines]
                edits.append(Edit(number, number, [bullet[0], *missing]))
            else:
                new += bullet
        self._draft.edit(path, [*edits, *([note.appending(new)] if new else [])])
        return len(edits)
