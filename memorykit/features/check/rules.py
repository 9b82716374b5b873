"""What counts as a flaw. A new rule is one function, and one entry in RULES."""

from collections.abc import Iterator

from memorykit.config import Config
from memorykit.entries.digest import HOST_LIMIT, Size, marker_problem, update_digest
from memorykit.entries.language import vault_language
from memorykit.entries.summaries import summary_edits
from memorykit.errors import MemorykitError
from memorykit.features.check.sync_copies import original_of
from memorykit.features.distill.repair_links import marked_references
from memorykit.notes import layout
from memorykit.notes.headings import Heading, fold_anchor
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.draft import Draft
from memorykit.text.secrets import find_credentials, mask

#: A line and a message.
Flaws = Iterator[tuple[int, str]]

#: Kept as they came, so their links and headings are not the owner's to mend.
_RECORDS = (layout.CHECKPOINTS, layout.IMPORTS)
_RUN_FIX = "`memorykit check --fix` renews it."


def find_problems(draft: Draft, config: Config) -> list[Problem]:
    problems = list(draft.listing().skipped)
    for path in draft.paths():
        try:
            note = draft.require(path)
        except MemorykitError as error:
            problems.append(Problem(path, 1, str(error).removeprefix(f"{path}: ")))
        else:
            problems += _problems_of(draft, note)
    problems += _stale_digest(draft, config)
    return sorted({Problem(one.path, one.line, mask(one.message)) for one in problems})


def _problems_of(draft: Draft, note: Note) -> list[Problem]:
    # Until two versions are one again, whatever else seems wrong with them is noise.
    flaws = [*_conflict_copy(draft, note), *_git_conflict(note)]
    problems = [] if flaws else list(note.problems)
    flaws = flaws or [flaw for rule in RULES for flaw in rule(draft, note)]
    return problems + [Problem(note.path, *flaw) for flaw in (*flaws, *_credentials(note))]


def _conflict_copy(draft: Draft, note: Note) -> Flaws:
    if layout.is_conflict_copy(note.path):
        original = original_of(draft, note.path)
        if original and original.data == note.data:
            yield 1, f"A sync-conflict copy, equal to {original.path}. Delete it."
        else:
            name = original.path if original else "the original"
            yield 1, f"A sync-conflict copy. Move what you need into {name}, then delete it."


def _git_conflict(note: Note) -> Flaws:
    if note.conflict_line:
        way_forward = "`memorykit check --fix` resolves what is certain; edit the rest by hand."
        yield note.conflict_line, f"Git conflict markers. {way_forward}"


def _credentials(note: Note) -> Flaws:
    text = "\n".join(note.lines)
    for kind, start, _ in find_credentials(text):
        line = text.count("\n", 0, start) + 1
        yield line, f"A credential ({kind}). Take the value out, and note where it is kept."


def _references(draft: Draft, note: Note) -> Flaws:
    if note.path.startswith(_RECORDS):
        return
    targets = [(one, draft.links.resolve(note.path, one)) for one in note.references]
    flawed = [(reference, target) for reference, target in targets if target.flaw]
    marks = marked_references(note) if flawed else {}
    for reference, target in flawed:
        if target.path and draft.require(target.path).conflict_line:
            continue
        if target.ambiguous:
            yield reference.line, f"Ambiguous reference: {target.flaw}"
        elif (reference.line, reference.start) not in marks:  # an entry may be deleted
            yield reference.line, f"Broken reference: {target.flaw}"


def _duplicate_anchors(_: Draft, note: Note) -> Flaws:
    """Logs repeat their headings, and so do sections that each have their own "Notes"."""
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


def _stale_summary(_: Draft, note: Note) -> Flaws:
    # A summary that exists names its own language.
    if note.path in TYPE_OF_FILE and note.summary and summary_edits(note, "en"):
        yield note.summary.first, f"The summary is stale. {_RUN_FIX}"


def _digest_shape(_: Draft, note: Note) -> Flaws:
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
            yield number, f"{cause} Move details to files in memory/."
            return


def _stale_digest(draft: Draft, config: Config) -> list[Problem]:
    note = next(draft.notes([layout.DIGEST]), None)
    if note is None or note.managed_block is None:
        return []
    update_digest(draft, vault_language(draft, config), config.link_style)
    is_stale = draft.read(note.path) != note.data
    draft.write(note.path, note.data)  # it was only a trial
    problem = Problem(note.path, note.managed_block.first, f"The block is stale. {_RUN_FIX}")
    return [problem] if is_stale else []


RULES = (_references, _duplicate_anchors, _stale_summary, _digest_shape)
