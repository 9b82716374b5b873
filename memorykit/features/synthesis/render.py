"""A reflection as Markdown, in the language of its question."""

from collections.abc import Callable, Iterable, Iterator

from memorykit.features.synthesis.results import Quotation, Reflection
from memorykit.notes.escape import escape_markdown
from memorykit.text.words import language_of

PHRASES = {
    "no answer": {"en": "The vault has no answer to this.", "zh": "记忆库中没有这个问题的答案。"},
    "closest": {"en": "The closest notes, oldest first:", "zh": "最接近的笔记（由旧到新）："},
    "quotations": {"en": "What the notes say, oldest first:", "zh": "笔记原文（由旧到新）："},
    "sources": {"en": "Sources, oldest first:", "zh": "来源（由旧到新）："},
    "disagree": {"en": "The sources may disagree:", "zh": "来源之间可能有矛盾："},
    "negation": {"en": "One denies what the other says.", "zh": "一条肯定，另一条否定。"},
    "number": {"en": "They give different figures.", "zh": "数字不一致。"},
    "value": {"en": "They give different answers.", "zh": "说法不一致。"},
    "llm": {"en": "The LLM finds that they contradict.", "zh": "LLM 认为二者矛盾。"},
    "conflicted": {"en": "This is marked as conflicted.", "zh": "此条已标记为冲突。"},
    "outdated": {"en": "These may be out of date:", "zh": "以下内容可能已过时："},
    "replaced": {
        "en": "The first may have been replaced by the second.",
        "zh": "前一条可能已被后一条取代。",
    },
    "undated": {"en": "undated", "zh": "无日期"},
    "question": {"en": "Question", "zh": "问题"},
    "refreshed": {"en": "Refreshed {day}.", "zh": "更新于 {day}。"},
    "stale": {
        "en": "> **Stale**: the sources have changed. Run `memorykit page refresh {name}`.",
        "zh": "> **已过时**：来源有变化。请运行 `memorykit page refresh {name}`。",
    },
}


def phrase(key: str, question: str) -> str:
    return PHRASES[key][language_of(question)]


def answer_lines(
    reflection: Reflection,
    cite: Callable[[Quotation], str],
    escape: Callable[[str], str] = escape_markdown,
) -> list[str]:
    """The answer, with a line for each claim, warning and quotation. `cite` ends a quotation."""
    question, quotations = reflection.question, reflection.quotations
    claims = [f"- {escape(claim.text)} {_marks(claim.citations)}" for claim in reflection.claims]
    disagreements = [
        *(
            f"- {pair.reason} {_marks((pair.first, pair.second))}"
            for pair in reflection.disagreements
        ),
        *(
            f"- {phrase('conflicted', question)} {_marks([quotation.number])}"
            for quotation in quotations
            if quotation.conflicted
        ),
    ]
    outdated = [line for quotation in quotations for line in _warnings(quotation, question, escape)]
    quoted = [
        f"- [{quotation.number}] {quotation.date or phrase('undated', question)}"
        f"{f' · {escape(quotation.context)}' if quotation.context else ''}: "
        f"“{escape(quotation.text)}” {cite(quotation)}"
        for quotation in quotations
    ]
    lead = "sources" if claims else "quotations" if reflection.answered else "closest"
    paragraphs = [
        claims if reflection.answered else [phrase("no answer", question)],
        disagreements and [phrase("disagree", question), *disagreements],
        outdated and [phrase("outdated", question), *outdated],
        quoted and [phrase(lead, question), *quoted],
    ]
    return [line for paragraph in paragraphs if paragraph for line in ("", *paragraph)][1:]


def _warnings(quotation: Quotation, question: str, escape: Callable[[str], str]) -> Iterator[str]:
    for later in quotation.maybe_replaced_by:
        yield f"- {phrase('replaced', question)} {_marks((quotation.number, later))}"
    if quotation.drift:
        yield f"- {escape(quotation.drift)}. {_marks([quotation.number])}"


def _marks(numbers: Iterable[int]) -> str:
    return " ".join(f"[{number}]" for number in numbers)
