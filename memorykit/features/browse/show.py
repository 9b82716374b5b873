"""Read what a ref names, whole, with what refers to it."""

from dataclasses import dataclass, replace
from itertools import takewhile

from memorykit.entries.refs import Location, locate
from memorykit.notes.marks import without_mark
from memorykit.text.private import PLACEHOLDER
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace


@dataclass(frozen=True)
class ShowResult:
    ref: str
    path: str
    line: int
    end_line: int
    type: str | None
    title: str
    date: str | None
    #: The Markdown as it stands in the file, less the marks of filed items.
    text: str
    #: Give this to a write, which then refuses if the text has changed since.
    version: str
    #: Only an entry has one.
    status: str | None
    backlinks: tuple[str, ...]

    def for_agent(self, prefix: str) -> "ShowResult":
        backlinks = tuple(prefix + ref for ref in self.backlinks)
        masked = replace(self, title=mask(self.title), text=mask(self.text))
        return replace(masked, ref=prefix + self.ref, backlinks=backlinks)


def show(workspace: Workspace, ref: str) -> ShowResult:
    found = locate(workspace.draft(), ref)
    note, entry = found.note, found.entry
    day = (entry.date if entry else None) or note.date
    return ShowResult(
        ref=found.ref,
        path=note.path,
        line=found.line,
        end_line=found.end_line,
        type=_type(found),
        title=entry.title if entry else note.title,
        date=day.isoformat() if day else None,
        text=without_mark(_shown_text(found)),
        version=found.version,
        status=entry.status_on(workspace.today()) if entry else None,
        backlinks=tuple(dict.fromkeys(hit.ref for hit in workspace.index.backlinks(found.ref))),
    )


def _shown_text(found: Location) -> str:
    """The location's text, less any opening lines of a private part whose tag is further up."""
    numbers = range(found.line, found.end_line + 1)
    hidden = len(list(takewhile(found.note.private_lines.__contains__, numbers)))
    lines = found.text.split("\n")[hidden:]
    return "\n".join([PLACEHOLDER, *lines] if hidden else lines)


def _type(found: Location) -> str | None:
    item = next((item for item in found.note.items if item.line == found.line), None)
    typed = found.entry or item or found.note
    return typed.type
