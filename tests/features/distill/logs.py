"""Strategies for daily logs: ordinary ones, and ones full of Markdown's sharp edges."""

from hypothesis import strategies as st

WORDS = (
    "tea", "port 80", "port 443", "not", "now", "C++", "-5", "`a, b`", "**bold**", "网关", "改为",
    "30 秒", "，", ";", ".", "fix:", "Problem:", "Correction:", "🙂", "a/b.py", "<!--", "#", "|",
    "[x](projects.md)", "\\", "→ 5", "\u2028",
)  # fmt: skip
ENDINGS = (
    "", "", "", " → knowledge.md", " → knowledge.md#tea", " -> skills.md#port", " → events.md#tea",
    " → projects.md#Lantern", " [[knowledge#网关]]", " <!-- filed 123456 -->",
)  # fmt: skip
NESTED = (
    "  - {}", "  - Problem: {}", "  - **Solution**: {}", "\t- {}", "  {}", "{}", "\n  {}",
    "  ```\n  {}\n  ```", "  - Importance: 0.9", "  1. {}", "  - Status: {}", "  > {}", "  ## {}",
)  # fmt: skip
OTHER = (
    "", "{}", "## {}", "## 09:15", "- {}", "- [x] {}", "---", "```\n- [K] {}\n```", "> - [K] {}",
    "| a | b |\n|---|---|", "- {}\n  - [K] {}", "### [S] {}", "### [K] {}\n{}", "1. [E] {}",
)  # fmt: skip

sentence = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)


def filled(templates):
    return st.builds(str.format, st.sampled_from(templates), sentence, sentence)


item = st.builds(
    lambda type, text, ending, nested: "\n".join([f"- [{type}] {text}{ending}", *nested]),
    st.sampled_from("KKSEP"),
    sentence,
    st.sampled_from(ENDINGS),
    st.lists(filled(NESTED), max_size=2),
)
log = st.builds(
    lambda blocks, newline, last: ("\n".join(blocks) + last).replace("\n", newline),
    st.lists(item | filled(OTHER), min_size=1, max_size=8),
    st.sampled_from(["\n", "\n", "\r\n"]),
    st.sampled_from(["\n", ""]),
)
logs = st.dictionaries(
    st.sampled_from([f"memory/{day}.md" for day in ("2026-02-20", "2026-03-03", "2026-03-04")]),
    log,
    min_size=1,
)
