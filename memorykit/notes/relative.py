"""Relative addresses, such as those of images, in text that goes to another folder."""

import posixpath
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from memorykit.notes.references import escaped
from memorykit.text.markup import CODE_SPAN

#: Each kind of link has one group, its address.
_ADDRESS = re.compile(
    r"\]\((?:<([^<>]{1,500})>|((?:[^\s()<]|\([^\s()]{0,100}\)){1,1000}))"
    r"|^ {0,3}\[[^\[\]^]{1,100}\]: +([^\s<]+)(?: +\"[^\"]*\")? *$"
    r"|<\w+ [^<>]{0,200}?\b(?:src|href)=[\"']([^\"'<>]{1,1000})"
    r"|\[\[(\.\.?/[^\[\]|\\]{1,500})"
)
_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|[/\\~#?]")


def relative_paths(line: str) -> Iterator[str]:
    """What the links of a line lead to, from the folder that it stands in."""
    return (unquote(path) for _, path in _paths(line))


def is_surely_relative(path: str) -> bool:
    """Whether `path` must be relative. Obsidian also finds `a.png` by its name."""
    return path.startswith(("./", "../"))


def rebased(line: str, old: str, new: str, is_wanted: Callable[[str], bool]) -> str:
    """A line of the file `old` as it must read in `new`, for its wanted paths to lead the same."""
    origin, folder = posixpath.dirname(old), posixpath.dirname(new)
    if origin == folder:
        return line
    way_back = escaped(posixpath.relpath(f"/{origin}", f"/{folder}"))
    for start, path in reversed(list(_paths(line))):
        if is_wanted(unquote(path)):
            moved = _shortest(posixpath.normpath(f"{way_back}/{path}"), folder)
            line = line[:start] + moved + "/" * path.endswith("/") + line[start + len(path) :]
    return line


def _paths(line: str) -> Iterator[tuple[int, str]]:
    if "[" not in line and "<" not in line:
        return
    outside_code = CODE_SPAN.sub(lambda span: " " * len(span[0]), line)
    for found in _ADDRESS.finditer(outside_code):
        group = found.lastindex or 0
        if not _NOT_RELATIVE.match(found[group]):
            yield found.start(group), re.split("[#?]", found[group])[0]


def _shortest(path: str, folder: str) -> str:
    """`path` without a detour out of `folder` and back in."""
    target = posixpath.normpath(posixpath.join(escaped(folder), path))
    is_outside = target.startswith("..")
    return path if is_outside else posixpath.relpath(f"/{target}", f"/{escaped(folder)}")
