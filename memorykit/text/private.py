"""`<private>` in a note: text that stays in its file, and reaches no agent, index or endpoint."""

import re
from collections.abc import Iterator

from memorykit.text.words import CODE_SPAN

PLACEHOLDER = "[masked private text]"

_MENTION = re.compile(r"<\s*/?\s*private\b", re.IGNORECASE)
#: In code, the tag is only being written about.
_TOKEN = re.compile(
    rf"{CODE_SPAN.pattern}"
    r"|(?P<fence>^[ \t]*(?:`{3,}(?=[^`\n]*$)|~{3,}))|(?P<heading>^#{1,6} )"
    r"|(?P<tag><\s*(?P<closes>/?)\s*private(?:\s[^<>]{0,300})?>)",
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
        if token["heading"]:
            headings.append(token.start())
        elif token["closes"]:
            spans.append((open_tags.pop() if open_tags else headings[-1], token.end()))
        else:
            open_tags.append(token.start())
    for start in open_tags:
        spans.append((start, next((at - 1 for at in headings if at > start), len(text))))
    return _merged(spans)


def without_private(text: str, placeholder: str = PLACEHOLDER) -> str:
    """`text` with `placeholder` for each private part."""
    spans = private_spans(text)
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    return placeholder.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _tags_and_headings(text: str) -> Iterator[re.Match[str]]:
    tokens = [token for token in _TOKEN.finditer(text) if token.lastgroup]
    fence, in_code = "", list[re.Match[str]]()
    for token in tokens:
        mark = (token["fence"] or "").strip()
        if fence and mark.startswith(fence):
            fence, in_code = "", []
        elif fence:
            in_code.append(token)
        elif mark:
            fence = mark
        else:
            yield token
    # A fence that is never closed must not lay bare what was meant to be hidden.
    yield from (token for token in in_code if token["tag"])


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
