"""Read and write references: arrows, Markdown links and Obsidian's links."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from memorykit.notes.layout import MEMORY
from memorykit.text.words import CODE_SPAN

ARROWS = ("→", "->")

_STOP = r"\s<>\[\]()（）【】「」“”\"`|,，;；。、！？：→"
_REFERENCE = re.compile(
    rf"(?:→|(?<!-)->)[ \t]*(?P<arrow>[^{_STOP}#:*]{{1,255}}?\.md)(?![A-Za-z0-9_/]|\.\w)"
    rf"(?:#(?P<arrow_anchor>[^{_STOP}]*[^{_STOP}.:!?*]))?"
    r"|(?:(?:→|(?<!-)->)[ \t]*)?(?:"
    r"(?<!!)\[(?P<label>(?:[^\[\]\\]|\\.|\[[^\[\]]{0,40}\]){0,300})\]"
    r"\((?:<(?P<spaced>[^<>]{1,500})>|(?P<link>[^\s()]{1,1000}))(?:\s+\"[^\"]*\")?\)"
    r"|!?\[\[(?P<wiki>[^\s\[\]|][^\[\]|]{0,500}?)(?:\\?\|(?P<alias>[^\[\]]{0,300}))?\]\])"
)
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_ATTACHMENT = re.compile(r"\.(png|jpe?g|gif|svg|webp|pdf|mp[34]|wav|mov|canvas|base)$", re.I)
_BETWEEN_REFERENCES = " \t,，、;；"


class Reference(NamedTuple):
    line: int
    #: Columns in that line.
    start: int
    end: int
    #: As written, with `.md`; empty for the same file.
    path: str
    anchor: str
    style: str
    label: str = ""


def read_references(text: str, line: int = 1) -> Iterator[Reference]:
    """The references in one line, outside its code spans."""
    if not may_refer(text):
        return
    code = [span.span() for span in CODE_SPAN.finditer(text)] if "`" in text else []
    for found in _REFERENCE.finditer(text):
        if any(start <= found.start() < end for start, end in code):
            continue
        if target := _target(found):
            yield Reference(line, *found.span(), *target)


def may_refer(text: str) -> bool:
    return ".md" in text or "[[" in text or "](#" in text


def _target(found: re.Match[str]) -> tuple[str, str, str, str] | None:
    if found["arrow"]:
        return found["arrow"], found["arrow_anchor"] or "", "arrow", ""
    if found["wiki"]:
        name, _, anchor = (part.strip() for part in found["wiki"].partition("#"))
        if _ATTACHMENT.search(name):
            return None
        path = name if not name or name.endswith(".md") else f"{name}.md"
        return path, anchor, "wiki", found["alias"] or ""
    link = found["spaced"] or found["link"]
    path, _, anchor = map(unquote, link.partition("#"))
    if _URL.match(link) or not (path.endswith(".md") or (anchor and not path)):
        return None
    return path, anchor, "markdown", found["label"]


def split_trailing(text: str) -> tuple[str, list[Reference]]:
    """A line without the references that it ends in, and those references.

    A link that is part of the sentence ("see [the guide](a.md)") stays in the text.
    """
    trailing: list[Reference] = []
    end = len(text.rstrip(_BETWEEN_REFERENCES + ".。"))
    for reference in reversed(list(read_references(text))):
        if reference.end < end or not text.startswith(ARROWS, reference.start):
            break
        trailing.insert(0, reference)
        end = len(text[: reference.start].rstrip(_BETWEEN_REFERENCES))
    return (text[:end] if trailing else text.rstrip()), trailing


def without_references(text: str) -> str:
    """A line as it reads aloud: arrows go, and links leave their words."""
    for reference in reversed(list(read_references(text))):
        pointer = text.startswith(ARROWS, reference.start)
        words = reference.label or f"{reference.path.removesuffix('.md')} {reference.anchor}"
        text = text[: reference.start] + ("" if pointer else words.strip()) + text[reference.end :]
    return text.rstrip()


def write_reference(
    source: str, target: str, title: str = "", style: str = "arrow", type: str | None = None
) -> str:
    """A reference, with its arrow, from the file `source` to `target` or the heading `title` there.

    `type` is that heading's tag, which is part of the anchor to GitHub and to Obsidian.
    """
    return "→ " + write_link(source, target, title, style, type)


def write_link(
    source: str, target: str, title: str, style: str, type: str | None = None, label: str = ""
) -> str:
    """What follows the arrow. A path that an arrow or a wiki link cannot hold gets Markdown's."""
    tagged = f"{type} {title}" if type and title else title
    relative = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{source}"))
    path = target.removeprefix(MEMORY) if _both_in_memory(source, target) else relative
    if style == "arrow" and not re.search(rf"[{_STOP}#:*]", path):
        return path + (f"#{anchor_for(title)}" if title else "")
    if style == "wiki" and not re.search(r"[\[\]|#^]", target):
        name = (path if "../" not in path else target).removesuffix(".md")
        heading = " ".join(re.sub(r"[\[\]|#^:\\`]", " ", tagged).split())
        return f"[[{name}{'#' if heading else ''}{heading}{'|' if label else ''}{label}]]"
    slug = re.sub(r"[^\w +-]", "", tagged.lower()).replace(" ", "-")
    address = escaped(relative) + (f"#{slug}" if slug else "")
    name = title or posixpath.basename(target)
    return f"[{label or re.sub(r'[][]', '', name).replace(chr(92), '')}]({address})"


def escaped(path: str) -> str:
    """A path as the address of a Markdown link."""
    return re.sub(r"[\s()<>#%:]", _percent_encode, path)


def retargeted(line: str, old: Reference, link: str) -> str:
    """`line` with `link` in place of one reference. Its arrow or embedding mark stays."""
    lead = re.match(r"(?:(?:→|->)[ \t]*)?!?", line[old.start :])
    return line[: old.start + len(lead[0] if lead else "")] + link + line[old.end :]


def anchor_for(title: str) -> str:
    kept = re.sub(r"[^\w\s+./-]", " ", re.sub(r"['’`*]", "", title))
    return re.sub(r"[\s-]+", "-", kept).strip("-.")


def references_in(lines: Sequence[str]) -> list[Reference]:
    return [found for n, line in enumerate(lines, 1) for found in read_references(line, n)]


def _both_in_memory(source: str, target: str) -> bool:
    return source.startswith(MEMORY) and target.startswith(MEMORY)


def _percent_encode(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode())
