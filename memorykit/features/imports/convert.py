"""A document's bytes as Markdown. Each format's library is imported when it is needed."""

import io
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from memorykit.errors import MemorykitError, Refused
from memorykit.notes.escape import as_code, escape_markdown
from memorykit.notes.lines import Text, split_lines
from memorykit.notes.note import Note

_STRUCTURE = re.compile(r"(?P<bullet>(?:[-*+] +)*)(?=#{1,6}(?:\s|$)|```|~~~|[-=_*]{1,}\s*$|>)")
_NOT_CONTENT = ["script", "style", "template", "noscript", "nav", "svg", "iframe", "title"]
_SELF_CLOSING = (
    (["li"], ["ul", "ol", "menu"]),
    (["dt", "dd"], ["dl"]),
    (["thead", "tbody", "tfoot"], ["table"]),
    (["tr"], ["table"]),
    (["td", "th"], ["table"]),
)


class Converted(NamedTuple):
    markdown: str
    title: str = ""
    date: str = ""
    notice: str | None = None


def convert(file: Path, data: bytes) -> Converted:
    converter = _CONVERTERS.get(file.suffix.lower(), _from_text)
    try:
        return converter(data)
    except ImportError as error:
        raise MemorykitError(
            f"{file.name} needs the extra `documents`. "
            "In memorykit's folder, run: pip install '.[documents]'"
        ) from error
    except Refused as error:
        raise Refused(f"{file} {error}") from None
    except Exception as error:  # these parsers raise almost anything at a damaged file
        kind = file.suffix[1:].upper()
        raise Refused(f"{file} cannot be read as {kind} ({error}). Save it again.") from error


def plain_lines(text: str) -> list[str]:
    """Text that is not Markdown, kept from turning into headings, fences or comments."""
    return [_plain_line(line) for line in split_lines(text.replace("\f", "\n"))]


def _plain_line(written: str) -> str:
    if not (line := escape_markdown(written)):
        return ""
    if found := _STRUCTURE.match(line):
        line = f"{found[0]}\\{line[found.end() :]}"
    return written.removesuffix(written.lstrip(" \t")) + line


def _decoded(data: bytes) -> tuple[str, str | None]:
    text = Text.decode(data)
    content = "".join(text.lines)
    if "\0" in content or content.startswith(("%PDF-", "{\\rtf")):
        raise Refused("is not text. Convert it to Markdown, text, HTML, .pdf or .docx.")
    return content, text.doubt and f"Check the result: {text.doubt}."


def _from_text(data: bytes) -> Converted:
    content, notice = _decoded(data)
    return Converted("\n".join(plain_lines(content)), notice=notice)


def _from_markdown(data: bytes) -> Converted:
    content, notice = _decoded(data)
    note = Note("document.md", content.encode())
    lines = list(note.lines)
    # Its links are to files that stay behind.
    outward = (reference for reference in note.references if reference.path)
    for number, references in groupby(outward, lambda reference: reference.line):
        lines[number - 1] = as_code(lines[number - 1], references)
    if note.front.values:
        lines[0], lines[note.front.last - 1] = "~~~~yaml", "~~~~"
    heading = next((top.title for top in note.headings[:1] if top.level == 1), "")
    day = str(note.date or "")
    return Converted("\n".join(lines), note.front.text("title") or heading, day, notice)


def _from_html(data: bytes) -> Converted:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    declared = re.search(rb"charset\s*=", data[:4096], re.IGNORECASE)
    page = BeautifulSoup(data if declared else _decoded(data)[0], "html.parser")
    title = page.title.get_text() if page.title else ""
    for element in page.find_all(_NOT_CONTENT):
        element.extract()
    _close_open_elements(page)
    for image in page.find_all("img"):
        image.replace_with(str(image.get("alt") or ""))
    for link in page.find_all("a"):
        if not str(link.get("href")).startswith(("http://", "https://", "mailto:")):
            link.unwrap()

    class Converter(MarkdownConverter):
        def convert_pre(self, el: Any, text: str, parent_tags: Any) -> str:
            """Its own fence is always three backticks, which the code itself may hold."""
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
            code = text.strip("\n")
            return f"\n\n{fence}\n{code}\n{fence}\n\n" if code else ""

    converter = Converter(
        heading_style="ATX", bullets="-", escape_misc=True, escape_underscores=False
    )
    return Converted(re.sub(r"\n{3,}", "\n\n", converter.convert_soup(page)), title)


def _close_open_elements(page: Any) -> None:
    """Un-nest the siblings that Python's parser nests where HTML leaves out an end tag."""
    for names, parents in _SELF_CLOSING:
        for element in page.find_all(names):
            unclosed = element.find_parent([*names, *parents])
            if unclosed and unclosed.name in names:
                unclosed.insert_after(element, *element.next_siblings)


def _from_pdf(data: bytes) -> Converted:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Refused("has a password. Save a copy without one.")
    texts = [page.extract_text().strip() for page in reader.pages]
    if not any(texts):
        raise Refused("has no text, only pictures. Run it through OCR first.")
    pages = ((number, "\n".join(plain_lines(text))) for number, text in enumerate(texts, 1) if text)
    blank = f"{texts.count('')} of its {len(texts)} pages have no text, and are left out."
    return Converted(
        "\n\n".join(f"## Page {number}\n\n{text}" for number, text in pages),
        str((reader.metadata and reader.metadata.title) or ""),
        notice=None if all(texts) else blank,
    )


def _from_docx(data: bytes) -> Converted:
    import docx

    document = docx.Document(io.BytesIO(data))
    blocks = (_docx_block(block) for block in document.iter_inner_content())
    return Converted("\n\n".join(filter(None, blocks)), document.core_properties.title or "")


def _docx_block(block: Any) -> str:
    if hasattr(block, "rows"):
        return "\n".join(_table([[_cell_text(cell) for cell in row.cells] for row in block.rows]))
    style = (block.style and block.style.name) or ""
    if not block.text.strip():
        return ""
    if level := re.fullmatch(r"Heading ([1-6])|Title", style):
        return f"{'#' * int(level[1] or 1)} {escape_markdown(block.text)}"
    if style.startswith("List"):
        return f"- {plain_lines(escape_markdown(block.text))[0]}"
    return "\n".join(plain_lines(block.text))


def _cell_text(part: Any) -> str:
    """All the text of a table cell. Its `text` attribute leaves out nested tables."""
    if hasattr(part, "rows"):
        return " ".join(_cell_text(cell) for row in part.rows for cell in row.cells)
    if hasattr(part, "tables"):
        return " ".join(map(_cell_text, part.iter_inner_content()))
    return str(part.text)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    width = max(map(len, rows), default=0)
    for number, row in enumerate(rows):
        cells = [escape_markdown(cell).replace("|", "\\|") for cell in row] + [""] * (
            width - len(row)
        )
        yield f"| {' | '.join(cells)} |"
        if not number:
            yield "|" + " --- |" * width


_CONVERTERS: dict[str, Callable[[bytes], Converted]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdc"), _from_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _from_html),
    ".pdf": _from_pdf,
    ".docx": _from_docx,
}
