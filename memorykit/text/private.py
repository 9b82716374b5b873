"""`<private>` in a note: text that stays in its file, and reaches no agent, index or endpoint."""

import re
from collections.abc import Iterator

from memorykit.text.markup import CODE_SPAN

PLACEHOLDER = "[masked private text]"

_MENTION = re.compile(r"<\s*/?\s*private\b", re.IGNORECASE)
_TAG = re.compile(r"<\s*(?P<closes>/?)\s*private(?:\s[^<>]{0,300})?>", re.IGNORECASE)
_TOKEN = re.compile(
    rf"{CODE_SPAN.pattern}"
    r"|(?P<fence>^[ \t]*(?:`{3,}(?=[^`\n]*$)|~{3,}))|(?P<heading>^#{1,6} )"
    rf"|(?P<tag>{_TAG.pattern})",
    re.IGNORECASE | re.MULTILINE,
)


def private_spans(text: str) -> list[tuple[int, int]]:
    """Where private text starts and ends, tags included. Tags may nest.

    A tag that is never closed hides the rest of its section. A closing tag alone hides its section
    up to there: `text` may be an excerpt that begins inside the private part.
    """
    if not _MENTION.search(text):
        return []
    spans: list[tuple[int, int]] = []
    open_tags: list[int] = []
    headings = [0]
    for token in _tags_and_headings(text):
        if token.lastgroup == "heading":
            headings.append(token.start())
        elif token["closes"]:
            spans.append((open_tags.pop() if open_tags else headings[-1], token.end()))
        else:
            open_tags.append(token.start())
    for start in open_tags:
        spans.append((start, next((at - 1 for at in headings if at > start), len(text))))
    return _merged(spans)


def without_private(text: str, placeholder: str = PLACEHOLDER, *, keep_lines: bool = False) -> str:
    """`text` with `placeholder` for each private part. With `keep_lines`, no line's number changes.

    Show part of a note only after this: a line from the middle of a private part has no tag.
    """
    pieces, position = [], 0
    for start, end in private_spans(text):
        line_ends = "\n" * text.count("\n", start, end) if keep_lines else ""
        pieces += [text[position:start], placeholder, line_ends]
        position = end
    return "".join([*pieces, text[position:]])


def _tags_and_headings(text: str) -> Iterator[re.Match[str]]:
    fence: re.Match[str] | None = None
    for token in _TOKEN.finditer(text):
        if fence:
            if (token["fence"] or "").strip().startswith(fence[0].strip()):
                yield from _closed_tags(text, fence.end(), token.start())
                fence = None
        elif token["fence"]:
            fence = token
        else:
            yield from [token] if token.lastgroup else _closed_tags(text, *token.span())
    if fence:  # one that is never closed must not lay bare what was meant to be hidden
        yield from _TAG.finditer(text, fence.end())


def _closed_tags(text: str, start: int, end: int) -> list[re.Match[str]]:
    """The tags in a piece of code that open and close there. One alone is being written about."""
    paired, open_tags = [], list[re.Match[str]]()
    for tag in _TAG.finditer(text, start, end):
        if not tag["closes"]:
            open_tags.append(tag)
        elif open_tags:
            paired += [open_tags.pop(), tag]
    return sorted(paired, key=lambda tag: tag.start())


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
