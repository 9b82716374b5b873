"""What counts as a flaw. A new rule is one function, and one entry in RULES."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from memorykit.config import Config
from memorykit.entries.digest import HOST_LIMIT, Size, is_block_stale, marker_problem
from memorykit.entries.language import vault_language
from memorykit.entries.summaries import summary_edits
from memorykit.errors import MemorykitError
from memorykit.features.check.links import LinkChecker
from memorykit.notes import layout
from memorykit.notes.headings import Heading, fold_anchor
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.copies import original_of
from memorykit.store.draft import Draft
from memorykit.text.secrets import find_credentials, mask
from memorykit.workspace.workspace import Workspace

#: A line and a message.
Flaws = Iterator[tuple[int, str]]

#: Kept as they came, so their links and headings are not the owner's to fix.
_RECORDS = (layout.CHECKPOINTS, layout.IMPORTS)
_RUN_FIX = "`memorykit check --fix` renews it."


class Findings(NamedTuple):
    problems: list[Problem]
    #: The pages that wiki links name and nobody has written yet.
    unwritten: list[str]


def find_problems(draft: Draft, workspace: Workspace) -> Findings:
    problems, links = list(draft.listing().skipped), LinkChecker(draft, workspace.root)
    for path in draft.paths():
        try:
            note = draft.require(path)
        except MemorykitError as error:
            problems.append(Problem(path, 1, str(error).removeprefix(f"{path}: ")))
            continue
        original = original_of(workspace.root, path)
        # Until two versions are one again, whatever else seems wrong with them is noise.
        flaws = [*_copy(draft, note, original), *_git_conflict(note)]
        if not flaws and not original:
            problems += note.problems
            flaws += [flaw for rule in RULES for flaw in rule(note)]
            flaws += () if path.startswith(_RECORDS) else links.flaws(note)
        problems += [Problem(path, *flaw) for flaw in (*flaws, *_credentials(note))]
    problems += _stale_digest(draft, workspace.config)
    masked = {replace(problem, message=mask(problem.message)) for problem in problems}
    return Findings(sorted(masked), sorted(map(mask, links.unwritten)))


def _copy(draft: Draft, note: Note, original: str | None) -> Flaws:
    """A copy beside its original is a flaw. One in a folder of backups is meant to be there."""
    is_conflict = layout.is_conflict_copy(note.path)
    if is_conflict or (original and posixpath.dirname(original) == posixpath.dirname(note.path)):
        kind = "A sync-conflict copy" if is_conflict else "A copy, which is not searched"
        if original and any(other.data == note.data for other in draft.notes([original])):
            yield 1, f"{kind}, equal to {original}. Delete it."
        else:
            merge = f"Move what you need into {original or 'the original'}, then delete it."
            yield 1, f"{kind}. {merge}{'' if is_conflict else ' If it is no copy, rename it.'}"


def _git_conflict(note: Note) -> Flaws:
    if note.conflict_line:
        way_forward = "`memorykit check --fix` resolves what is certain; edit the rest by hand."
        yield note.conflict_line, f"Git conflict markers. {way_forward}"


def _credentials(note: Note) -> Flaws:
    text = "\n".join(note.lines)
    for kind, start, _ in find_credentials(text):
        line = text.count("\n", 0, start) + 1
        yield line, f"A credential ({kind}). Take the value out, and note where it is kept."


def _duplicate_anchors(note: Note) -> Flaws:
    """Headings that share a title. Logs may, and so may sections that each have their "Notes"."""
    if note.log_date or note.path.startswith(_RECORDS):
        return
    entries = {entry.line for entry in note.entries}
    first_at: dict[tuple[int, str], int] = {}
    above: list[Heading] = []
    for heading in note.headings:
        above = [outer for outer in above if outer.level < heading.level]
        parent = above[-1].line if above and heading.line not in entries else 0
        first = first_at.setdefault((parent, fold_anchor(heading.title)), heading.line)
        if heading.anchor and first != heading.line:
            cause = f"Duplicate anchor: line {first} is also titled {heading.title!r}."
            yield heading.line, f"{cause} Give one a new title with `memorykit rename`."
        above.append(heading)


def _stale_summary(note: Note) -> Flaws:
    # A summary that exists names its own language.
    if note.path in TYPE_OF_FILE and note.summary and summary_edits(note, "en"):
        yield note.summary.first, f"The summary is stale. {_RUN_FIX}"


def _digest_shape(note: Note) -> Flaws:
    if note.path != layout.DIGEST:
        return
    if problem := marker_problem(note):
        yield problem.line, problem.message
    size = Size(0, 0, 0)
    for number, line in enumerate(note.text.lines, 1):
        size = Size(number, size.bytes + len(line.encode()), size.characters + len(line))
        if not size.fits(HOST_LIMIT):
            limit = "{:,} lines, {:,} bytes or {:,} characters".format(*HOST_LIMIT)
            cause = f"Oversized: hosts load only {limit} of this file, which ends here."
            yield number, f"{cause} `memorykit migrate --split` moves your text into entries."
            return


def _stale_digest(draft: Draft, config: Config) -> list[Problem]:
    note = next(draft.notes([layout.DIGEST]), None)
    if note is None or note.managed_block is None:
        return []
    is_stale = is_block_stale(draft, note, vault_language(draft, config), config.link_style)
    problem = Problem(note.path, note.managed_block.first, f"The block is stale. {_RUN_FIX}")
    return [problem] if is_stale else []


RULES = (_duplicate_anchors, _stale_summary, _digest_shape)
