"""Read and write references: arrows, Markdown links and Obsidian's links."""

import posixpath
import re
import string
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from memorykit.notes.layout import MEMORY
from memorykit.text.markup import CODE_SPAN

ARROWS = ("→", "->")

_STOP = r"\s<>\[\]()（）【】「」“”\"`|,，;；。、！？：→"
_ADDRESS = r"(?:[^\s()]|\([^\s()]{0,100}\)){1,1000}"
_REFERENCE = re.compile(
    rf"(?:→|(?<!-)->)[ \t]*(?P<arrow>[^{_STOP}#:*]{{1,255}}?\.md)(?![A-Za-z0-9_/]|\.\w)"
    rf"(?:#(?P<arrow_anchor>[^{_STOP}]*[^{_STOP}.:!?*]))?"
    r"|(?:(?:→|(?<!-)->)[ \t]*)?(?:"
    r"!?\[(?P<label>(?:[^\[\]\\]|\\.|\[[^\[\]]{0,40}\]){0,300})\]"
    r"\((?!\[\[)"  # Logseq's [label]([[Page]]) holds a wiki link
    rf"(?:<(?P<spaced>[^<>]{{1,500}})>|(?P<link>{_ADDRESS}))(?P<tooltip>\s+\"[^\"]*\")?\)"
    r"|!?\[\[(?P<wiki>[^\s\[\]|][^\[\]|]{0,500}?)(?:\\?\|(?P<alias>[^\[\]]{0,300}))?\]\])"
)
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
#: A link whose address is all that can be rewritten: a definition, HTML, or a name with no `.md`.
_BARE_ADDRESS = re.compile(
    r"^ {0,3}\[[^\[\]^]{1,100}\]: +([^\s<]+\.md(?:#\S*)?)(?: +\"[^\"]*\")? *$"
    r"|<a [^<>]{0,200}?\bhref=[\"']([^\"'<>]{1,500}\.md(?:#[^\"'<>]*)?)[\"']"
    r"|\]\(((?:[^\s()<>\[#?/]+/){0,20}[^\s()<>\[#?/.]+(?:#[^\s()]*)?)\)"
)
#: Not any ending: `[[Node.js]]` is a note.
_ATTACHMENT = re.compile(
    r"\.(?:avif|bmp|gif|heic|jpe?g|png|svg|tiff?|webp|3gp|aac|flac|m4a|mp3|ogg|opus|wav|avi|mkv|mov"
    r"|mp4|ogv|webm|base|canvas|drawio|csv|docx?|epub|pdf|pptx?|xlsx?|zip)$",
    re.IGNORECASE,
)
_BETWEEN_REFERENCES = " \t,，、;；"
_NOT_IN_AN_ANCHOR = re.compile(r"['’`*]")
_BETWEEN_WORDS = re.compile(r"[^\w+./]+")


class Reference(NamedTuple):
    line: int
    #: Columns in that line.
    start: int
    end: int
    #: As written, with `.md`; empty for the same file.
    path: str
    anchor: str
    #: arrow, markdown, wiki, or address for a span that holds only a link's address.
    style: str
    label: str = ""


def read_references(text: str, line: int = 1) -> Iterator[Reference]:
    """The references in one line, outside its code spans."""
    if not may_refer(text):
        return
    for found in _outside_code(_REFERENCE, text):
        if target := _target(found):
            yield Reference(line, *found.span(), *target)


def read_addresses(text: str, line: int) -> Iterator[Reference]:
    """The links in one line that only other tools write. They are followed, but never filed."""
    for found in _outside_code(_BARE_ADDRESS, text) if "]" in text or "href" in text else ():
        group = found.lastindex or 0
        path, _, anchor = map(unquote, found[group].partition("#"))
        if not _URL.match(path):
            path = f"{path.removesuffix('.md')}.md"
            yield Reference(line, *found.span(group), path, anchor, "address")


def read_attachments(text: str) -> Iterator[str]:
    """The files other than notes that the wiki links of one line name."""
    for found in _outside_code(_REFERENCE, text) if "[[" in text else ():
        name = (found["wiki"] or "").partition("#")[0].strip()
        if _ATTACHMENT.search(name):
            yield name


def _outside_code(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    code = [span.span() for span in CODE_SPAN.finditer(text)] if "`" in text else []
    for found in pattern.finditer(text):
        if not any(start <= found.start() < end for start, end in code):
            yield found


def may_refer(text: str) -> bool:
    """A quick test that spares most lines the search for references."""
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
    """A link without its arrow. A path that `style` cannot hold gets a Markdown link instead."""
    tagged = f"{type} {title}" if type and title else title
    relative = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{source}"))
    path = target.removeprefix(MEMORY) if _both_in_memory(source, target) else relative
    if style == "arrow" and not re.search(rf"[{_STOP}#:*]", path):
        return path + (f"#{anchor_for(title)}" if title else "")
    if style == "wiki" and not re.search(r"[\[\]|#^]", target):
        name = (path if "../" not in path else target).removesuffix(".md")
        return write_wiki_link(name, tagged, label)
    slug = re.sub(r"[^\w +-]", "", tagged.lower()).replace(" ", "-")
    address = escaped(relative) + (f"#{slug}" if slug else "")
    name = title or posixpath.basename(target)
    return f"[{label or re.sub(r'[][]', '', name).replace(chr(92), '')}]({address})"


def write_wiki_link(name: str, heading: str, label: str) -> str:
    heading = " ".join(re.sub(r"[\[\]|#^:\\`]", " ", heading).split())
    return f"[[{name}{'#' if heading else ''}{heading}{'|' if label else ''}{label}]]"


def with_anchor(link: str, anchor: str) -> str:
    """A link to a file, with an anchor added as it is given."""
    if not anchor:
        return link
    if link.startswith("[["):
        name, bar, label = link[2:-2].partition("|")
        return f"[[{name}#{anchor}{bar}{label}]]"
    return f"{link[:-1]}#{escaped(anchor)})" if link.endswith(")") else f"{link}#{anchor}"


def escaped(path: str) -> str:
    """A path as the address of a Markdown link."""
    return re.sub(r"[\s()<>#%:]", _percent_encode, path)


def retargeted(line: str, old: Reference, link: str) -> str:
    """`line` with `link` in place of one reference, whose arrow, `!` and escaping are kept."""
    written = line[old.start : old.end]
    lead = re.match(r"(?:(?:→|->)[ \t]*)?!?", written)
    was, new = _REFERENCE.fullmatch(written), _REFERENCE.fullmatch(link)
    if new and new["link"] and old.style == "address":
        link = _encoded_like(written, new["link"])
        link = link if ".md" in written else re.sub(r"\.md(?=#|$)", "", link, count=1)
    elif new and new["link"] and was and was["label"] is not None:
        address = new["link"]
        address = f"<{unquote(address)}>" if was["spaced"] else _encoded_like(was["link"], address)
        link = f"[{new['label']}]({address}{was['tooltip'] or ''})"
    elif new and new["wiki"] and was and (was["wiki"] or "").partition("#")[0].endswith(".md"):
        link = re.sub(r"(?=[#|\]])", ".md", link, count=1)
    in_a_table = line.lstrip(" >").startswith("|") and "|" not in written
    if in_a_table or "\\|" in written:  # a bare | would split the cell
        link = re.sub(r"(?<!\\)\|", r"\\|", link)
    return line[: old.start + len(lead[0] if lead else "")] + link + line[old.end :]


def _encoded_like(old_address: str, address: str) -> str:
    encodes_letters = old_address.isascii() and not unquote(old_address).isascii()
    return quote(address, safe=string.punctuation) if encodes_letters else address


def anchor_for(title: str) -> str:
    """A title as the anchor of an arrow reference."""
    return _BETWEEN_WORDS.sub("-", _NOT_IN_AN_ANCHOR.sub("", title)).strip("-.")


def references_in(lines: Sequence[str]) -> list[Reference]:
    return [found for n, line in enumerate(lines, 1) for found in read_references(line, n)]


def _both_in_memory(source: str, target: str) -> bool:
    return source.startswith(MEMORY) and target.startswith(MEMORY)


def _percent_encode(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode())
