"""Draft the history summary of a group of checkpoints, by rule and within a budget of tokens."""

import re
from collections.abc import Iterable, Sequence

from memorykit.features.tasks.threads.render import clipped
from memorykit.notes.checkpoints import LABELS, Checkpoint
from memorykit.text.secrets import mask

MAX_TOKENS = 2000

#: The one tokenizer. It must never change: that would change which summaries are allowed.
_TOKEN = re.compile(r"[A-Za-z]{1,4}|[0-9]{1,3}|\n|\S")
#: The rest of the budget is for what the checkpoints say.
_CURSOR_TOKENS = 1000
_LINE_CHARACTERS = 240
_WORDS = {
    "en": {
        "title": "History of {}",
        "period": "Period",
        "covers": "Checkpoints covered",
        "steps": "Next steps, as they were planned",
        "more": "{} more lines did not fit.",
    },
    "zh": {
        "title": "{} 的历史",
        "period": "时间",
        "covers": "涵盖的检查点",
        "steps": "当时计划的下一步",
        "more": "另有 {} 行未能放入。",
    },
}


def count_tokens(text: str) -> int:
    """A token is up to four ASCII letters, up to three digits, a line end, or any other sign."""
    return len(_TOKEN.findall(text))


def covers(summary: str, cursor: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(cursor)}(?![\w-])", summary))


def draft_summary(name: str, checkpoints: Sequence[Checkpoint], language: str) -> str:
    """`checkpoints` come oldest first. It covers as many of them as it has room to name."""
    words, covered = _WORDS[language], _those_that_fit(checkpoints)
    first, last = (clipped(one.saved, 40)[:10] for one in (covered[0], covered[-1]))
    head = [
        f"# {words['title'].format(_line(name))}",
        "",
        f"- **{words['period']}**: {first if first == last else f'{first} – {last}'}",
    ]
    for field in ("goal", "requirements", "owner", "commit"):
        values = _distinct(getattr(one, field) for one in covered)
        shown = [commit[:12] for commit in values] if field == "commit" else values
        head += LABELS.field(field, clipped("; ".join(shown), 120), language) if values else []
    tail = ["", f"## {words['covers']}", "", *map(_cursor_line, covered), ""]
    sections = _sections(covered, language)
    frame = [*head, *tail, *(f"\n## {title}\n" for title in sections), "", words["more"]]
    kept = _shared_out(sections, MAX_TOKENS - count_tokens("\n".join(frame)))
    body = [line for title, own in kept.items() if own for line in ("", f"## {title}", "", *own)]
    left_out = sum(map(len, sections.values())) - sum(map(len, kept.values()))
    more = ["", words["more"].format(left_out)] if left_out else []
    return "\n".join([*head, *body, *more, *tail])


def _those_that_fit(checkpoints: Sequence[Checkpoint]) -> Sequence[Checkpoint]:
    used = 0
    for count, one in enumerate(checkpoints):
        used += count_tokens(_cursor_line(one)) + 1
        if used > _CURSOR_TOKENS and count:
            return checkpoints[:count]
    return checkpoints


def _sections(covered: Sequence[Checkpoint], language: str) -> dict[str, list[str]]:
    """Each thing once, however many checkpoints carried it along."""
    failed = (_with(item.what, item.why) for one in covered for item in one.failed)
    done = (_with(item.what, item.evidence) for one in covered for item in one.done)
    texts = {
        LABELS.word("failed", language): failed,
        LABELS.word("done", language): done,
        LABELS.word("constraints", language): (text for one in covered for text in one.constraints),
        LABELS.word("handoffs", language): (str(to) for one in covered for to in one.handoffs),
        _WORDS[language]["steps"]: (one.next_step for one in covered),
    }
    return {title: [f"- {text}" for text in _distinct(own)] for title, own in texts.items()}


def _shared_out(sections: dict[str, list[str]], room: int) -> dict[str, list[str]]:
    """The sections take turns, and each gives its newest line first."""
    kept: dict[str, list[str]] = {title: [] for title in sections}
    for turn in range(1, 1 + max(map(len, sections.values()))):
        for title, lines in sections.items():
            if turn <= len(lines) and (cost := count_tokens(lines[-turn]) + 1) <= room:
                kept[title].insert(0, lines[-turn])
                room -= cost
    return kept


def _cursor_line(checkpoint: Checkpoint) -> str:
    return f"- `{checkpoint.cursor}`"


def _with(what: str, detail: str) -> str:
    return f"{what} — {detail}" if detail else what


def _distinct(texts: Iterable[str]) -> list[str]:
    return [_line(text) for text in dict.fromkeys(texts) if text]


def _line(text: str) -> str:
    return clipped(mask(text), _LINE_CHARACTERS)
