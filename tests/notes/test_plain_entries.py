"""The quick way through a category file gives what the Markdown parser gives."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from memorykit.notes.outline import Outline

LINES = [
    *[
        "### [K] Tea is green",
        "### [E] 09:15 开会",
        "### [S] A → a.md #",
        "## Section",
        "#### Inner",
    ]
    * 2,
    *["- **Date**: 2026-03-04", "- **日期**: 2026-02-01 ", "- **Note**: Tea", "- **Status**: stale"]
    * 3,
    *["- **History**:", "  - 2026-03-01: Old", "- **Importance**: 0.9", "- **Expires**: 2026-04"],
    *[
        "",
        "",
        "",
        "```",
        "- A bullet",
        "Prose",
        "---",
        "- **Owner**: Ana",
        "- **date**: 2026-01-01",
    ],
]


def facts(lines):
    outline = Outline("memory/knowledge.md", "K", lines, lines)
    entries = [
        (e.heading, e.end_line, e.lines, e.body.parts, e.period, e.status, e.importance, e.expires)
        for e in outline.entries
    ]
    return entries, outline.headings, outline.blocks, outline.code


sections = st.tuples(
    st.sampled_from(LINES[:3]),
    st.lists(st.sampled_from(LINES[10:]) | st.sampled_from(LINES), max_size=4),
)


@settings(max_examples=300)
@given(st.lists(sections, max_size=5))
def test_skimming_equals_parsing(sections):
    lines = tuple(line for heading, body in sections for line in (heading, *body))
    skimmed = facts(lines)
    with patch("memorykit.notes.plain_entries._plain_section", return_value=None):
        assert skimmed == facts(lines)
