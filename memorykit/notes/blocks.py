"""Where a note's blocks are. markdown-it only locates them; text always comes from the source."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_LIST_DEPTH = 30
_MAX_LEVEL = 2 * MAX_LIST_DEPTH + 2  # a list and its item are a level each

BULLET = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$))+")
INDENTED_BULLET = re.compile(r"\s+[-*+] ")
_ONE_LINE_FIELD = re.compile(r"- \*\*\w")

Kind = Literal["heading", "paragraph", "bullet", "code", "table", "quote", "rule"]
_KIND_OF_TOKEN: dict[str, Kind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "list_item_open": "bullet",
    "fence": "code",
    "code_block": "code",
    "table_open": "table",
    "blockquote_open": "quote",
    "hr": "rule",
}


class TooDeep(ValueError):
    """Lists nest past the parser's limit, where it would silently drop the rest of the file."""


class Block(NamedTuple):
    kind: Kind
    #: Counted from 1, inclusive, without trailing blank lines.
    first: int
    last: int
    children: tuple["Block", ...] = ()
    #: `###` or `-` for a heading, the fence for fenced code.
    markup: str = ""

    @property
    def lead(self) -> "Block | None":
        """The paragraph that a bullet starts with."""
        opening = self.children[0] if self.kind == "bullet" and self.children else None
        is_text = opening and opening.kind == "paragraph" and opening.first == self.first
        return opening if is_text else None

    def shifted(self, by: int) -> "Block":
        children = tuple([child.shifted(by) for child in self.children])
        return Block(self.kind, self.first + by, self.last + by, children, self.markup)


def read_blocks(lines: Sequence[str]) -> tuple[Block, ...]:
    """The top-level blocks of `lines`, which have no line ends. Raises TooDeep."""
    starts = [number for number, line in enumerate(lines) if line.startswith("### [")]
    if not starts:
        return _parse(lines)
    # An entry's heading ends every block but a fence, so entries parse alone, and a large
    # category file costs only the entries that changed.
    blocks: list[Block] = []
    for start, end in pairwise([0, *starts, len(lines)]):
        part = _parse_entry("\n".join(lines[start:end]).rstrip("\n"))
        if open_fence(part, lines[start:end]):
            return (*blocks, *(block.shifted(start) for block in _parse(lines[start:])))
        blocks += [block.shifted(start) for block in part]
    return tuple(blocks)


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        yield from walk(block.children)


def code_lines(blocks: Sequence[Block]) -> set[int]:
    code = (block for block in walk(blocks) if block.kind == "code")
    return {number for block in code for number in range(block.first, block.last + 1)}


def open_fence(blocks: Sequence[Block], lines: Sequence[str]) -> Block | None:
    """A code fence that is never closed, and would swallow whatever is appended."""
    if not blocks or blocks[-1].kind != "code" or not blocks[-1].markup:
        return None
    fence = blocks[-1]
    closing = rf" {{0,3}}{fence.markup}{fence.markup[0]}*[ \t]*"
    closed = fence.last > fence.first and re.fullmatch(closing, lines[fence.last - 1])
    return None if closed else fence


def bullet_content(lines: Sequence[str]) -> list[str]:
    """A bullet's lines without its marker and the indent that goes with it."""
    marker = BULLET.match(lines[0])
    start = marker.end() if marker else 0
    width = len(lines[0][:start].expandtabs(4))
    return [lines[0][start:], *(_dedent(line, width) for line in lines[1:])]


def as_bullet(content: Sequence[str]) -> list[str]:
    return [f"- {content[0]}".rstrip(), *(f"  {line}" if line else "" for line in content[1:])]


def _dedent(line: str, width: int) -> str:
    while width > 0 and line[:1] in (" ", "\t"):
        width -= 4 if line[0] == "\t" else 1
        line = line[1:]
    return line


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # As HTML, an unclosed `<!--` would swallow later items; as a definition, `[S]: x` would vanish.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _MAX_LEVEL + 2})
    return parser.enable("table").disable(["reference", "inline", "text_join"])


@lru_cache(maxsize=10_000)
def _parse_entry(source: str) -> tuple[Block, ...]:
    lines = source.split("\n")
    if not (lines[0].startswith("### [") and all(map(_ONE_LINE_FIELD.match, lines[1:]))):
        return _parse(lines)
    # Most entries are just a heading and such fields, and asking the parser costs ten times more.
    fields = (
        Block("bullet", number, number, (Block("paragraph", number, number),), "-")
        for number in range(2, len(lines) + 1)
    )
    return (Block("heading", 1, 1, (), "###"), *fields)


def _parse(lines: Sequence[str]) -> tuple[Block, ...]:
    open_tokens: list[Token] = []
    siblings: list[list[Block]] = [[]]
    for token in _parser().parse("\n".join(lines) + "\n"):
        if token.level > _MAX_LEVEL:
            raise TooDeep
        if token.nesting == 1:
            open_tokens.append(token)
            siblings.append([])
            continue
        opening, children = (open_tokens.pop(), siblings.pop()) if token.nesting else (token, [])
        if opening.type in _KIND_OF_TOKEN and opening.map:
            first, last = opening.map[0] + 1, min(opening.map[1], len(lines))
            while last > first and not lines[last - 1].strip(" \t"):
                last -= 1
            kind = _KIND_OF_TOKEN[opening.type]
            if kind == "heading" and opening.level and opening.markup == "-":
                kind = "paragraph"  # a bullet's text, with an empty bullet left under it
            siblings[-1].append(Block(kind, first, last, tuple(children), opening.markup))
        else:
            siblings[-1] += children  # a list is no block of ours; its items are
    return tuple(siblings[0])
