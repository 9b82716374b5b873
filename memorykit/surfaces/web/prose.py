"""A note's text as HTML. Its own HTML stays text, and nothing in it is fetched or run."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup, escape

from indexer.analysis import matches
from memorykit.notes.references import ARROWS, Reference, read_references, without_references
from memorykit.text.secrets import mask

#: Gives the address of what a reference leads to.
Linker = Callable[[str], str]

_WEB_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_OUR_COMMENT = re.compile(r" ?<!-- ?(?:auto|memorykit|filed|source)\b[^>\n]{0,2000}-->")
_MARKUP = re.compile(r"^\s*(?:(?:[-*+>]|#{1,6}) +)?(?:\[[PEKBS]\] |[-|: ]{3,}$)?|\*\*|`")
_NEW_BLOCK = re.compile(r"\n(?= *[-*+|] )")
_WORD = re.compile(r"[A-Za-z0-9_]+|.", re.DOTALL)
_MOST_COMPARED_WORDS = 2000
_EXCERPT, _LEAD_IN = 220, 40
#: A page has its own first levels of headings.
_HEADING_DROP = 2


def markdown(text: str, link: Linker) -> Markup:
    environment = {"link": link, "own": set()}
    return Markup(_PARSER.render(_OUR_COMMENT.sub("", mask(text)), environment))


def plain_words(text: str) -> str:
    """On one line, as it reads aloud."""
    blocks = _NEW_BLOCK.split(_OUR_COMMENT.sub("", mask(text)))
    said = list(filter(None, map(_read_aloud, blocks)))
    if len(said) > 1 and (first_field := said[1].partition(": ")[2]).startswith(said[0]):
        said[:2] = [first_field]  # the title only repeats it
    return " · ".join(said)


def excerpt(text: str, query: str = "") -> Markup:
    """The part of `text` around its first match, with the matches marked."""
    words = plain_words(text)
    spans = sorted(_matches(words, query))
    start = spans[0][0] - _LEAD_IN if spans and spans[0][1] > _EXCERPT // 2 else 0
    start = max(start, 0)
    end, done = start + _EXCERPT, start
    parts = [Markup("…" if start else "")]
    for first, last in spans:
        first, last = max(first, done), min(last, end)
        if first < last:
            parts += [escape(words[done:first]), Markup("<mark>%s</mark>") % words[first:last]]
            done = last
    parts += [escape(words[done:end]), Markup("…" if words[end:] else "")]
    return Markup("").join(parts).replace(Markup("</mark><mark>"), "")


def word_diff(before: str, after: str) -> Markup:
    old, new = _WORD.findall(before), _WORD.findall(after)
    if len(old) + len(new) > _MOST_COMPARED_WORDS:
        old, new = [before], [after]
    parts = []
    for change, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change == "equal":
            parts.append(escape("".join(old[a:b])))
            continue
        parts += [Markup("<del>%s</del>") % "".join(old[a:b])] if a < b else []
        parts += [Markup("<ins>%s</ins>") % "".join(new[c:d])] if c < d else []
    return Markup("").join(parts)


def _read_aloud(block: str) -> str:
    lines = (_MARKUP.sub("", without_references(line)) for line in block.split("\n"))
    return " ".join(" ".join(lines).split()).strip("| ")


def _matches(text: str, query: str) -> Iterator[tuple[int, int]]:
    yield from matches(text, query) if query else ()
    for fragment in query.split():
        yield from (match.span() for match in re.finditer(re.escape(fragment), text, re.IGNORECASE))


def _link_references(state: StateCore) -> None:
    """Arrows and Obsidian's links become Markdown's, leading to our own pages."""

    def as_link(line: str, reference: Reference) -> str:
        target = reference.path + (f"#{reference.anchor}" if reference.anchor else "")
        address = state.env["link"](target)
        state.env["own"].add(state.md.normalizeLink(address))
        label = reference.label or re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", target)
        arrow = "→\u00a0" if line.startswith(ARROWS, reference.start) else ""
        return f"{line[: reference.start]}{arrow}[{label}](<{address}>){line[reference.end :]}"

    for token in state.tokens:
        if token.type == "inline":
            lines = token.content.split("\n")
            for number, line in enumerate(lines):
                for reference in reversed(list(read_references(line))):
                    lines[number] = as_link(lines[number], reference)
            token.content = "\n".join(lines)


def _disarm(state: StateCore) -> None:
    for block in state.tokens:
        block.attrs.pop("style", None)  # a table's alignment, which the policy would refuse
        if block.type.startswith("heading_"):
            block.tag = f"h{min(int(block.tag[1]) + _HEADING_DROP, 6)}"
        for token in block.children or ():
            if token.type == "image":
                token.type, token.content = "text", f"[{token.content or token.attrs['src']}]"
            elif token.type == "link_open":
                _disarm_link(token, state.env["own"])


def _disarm_link(token: Token, own: set[str]) -> None:
    address = str(token.attrs["href"])
    if _WEB_LINK.match(address):
        token.attrs.update(rel="noreferrer noopener", target="_blank", title=address)
    elif address not in own:
        token.attrs = {}


_PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True})
_PARSER.enable(["table", "strikethrough"])
_PARSER.core.ruler.before("inline", "references", _link_references)
_PARSER.core.ruler.push("disarm", _disarm)
