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
    """A summary of as many of `checkpoints`, which come oldest first, as it has room to name."""
    words, covered = _WORDS[language], _coverable(checkpoints)
    first, last = (clipped(checkpoint.saved, 40)[:10] for checkpoint in (covered[0], covered[-1]))
    head = [
        f"# {words['title'].format(_line(name))}",
        "",
        f"- **{words['period']}**: {first if first == last else f'{first} – {last}'}",
    ]
    for field in ("goal", "requirements", "owner", "commit"):
        values = _distinct(getattr(checkpoint, field) for checkpoint in covered)
        shown = [commit[:12] for commit in values] if field == "commit" else values
        head += LABELS.field(field, clipped("; ".join(shown), 120), language) if values else []
    tail = ["", f"## {words['covers']}", "", *map(_cursor_line, covered), ""]
    sections = _sections(covered, language)
    frame = [*head, *tail, *(f"\n## {title}\n" for title in sections), "", words["more"]]
    kept = _fit_sections(sections, MAX_TOKENS - count_tokens("\n".join(frame)))
    body = [
        line
        for title, section in kept.items()
        if section
        for line in ("", f"## {title}", "", *section)
    ]
    left_out = sum(map(len, sections.values())) - sum(map(len, kept.values()))
    more = ["", words["more"].format(left_out)] if left_out else []
    return "\n".join([*head, *body, *more, *tail])


def _coverable(checkpoints: Sequence[Checkpoint]) -> Sequence[Checkpoint]:
    used = 0
    for count, checkpoint in enumerate(checkpoints):
        used += count_tokens(_cursor_line(checkpoint)) + 1
        if used > _CURSOR_TOKENS and count:
            return checkpoints[:count]
    return checkpoints


def _sections(covered: Sequence[Checkpoint], language: str) -> dict[str, list[str]]:
    """The summary's lines by section: each once, however many checkpoints carried it along."""
    failed = (
        _with_detail(item.what, item.why) for checkpoint in covered for item in checkpoint.failed
    )
    done = (
        _with_detail(item.what, item.evidence) for checkpoint in covered for item in checkpoint.done
    )
    texts = {
        LABELS.word("failed", language): failed,
        LABELS.word("done", language): done,
        LABELS.word("constraints", language): (
            text for checkpoint in covered for text in checkpoint.constraints
        ),
        LABELS.word("handoffs", language): (
            str(to) for checkpoint in covered for to in checkpoint.handoffs
        ),
        _WORDS[language]["steps"]: (checkpoint.next_step for checkpoint in covered),
    }
    return {title: [f"- {text}" for text in _distinct(section)] for title, section in texts.items()}


def _fit_sections(sections: dict[str, list[str]], room: int) -> dict[str, list[str]]:
    """The lines that fit in `room`. The sections take turns, each with its newest line first."""
    kept: dict[str, list[str]] = {title: [] for title in sections}
    for turn in range(1, 1 + max(map(len, sections.values()))):
        for title, lines in sections.items():
            if turn <= len(lines) and (cost := count_tokens(lines[-turn]) + 1) <= room:
                kept[title].insert(0, lines[-turn])
                room -= cost
    return kept


def _cursor_line(checkpoint: Checkpoint) -> str:
    return f"- `{checkpoint.cursor}`"


def _with_detail(what: str, detail: str) -> str:
    return f"{what} — {detail}" if detail else what


def _distinct(texts: Iterable[str]) -> list[str]:
    return [_line(text) for text in dict.fromkeys(texts) if text]


def _line(text: str) -> str:
    return clipped(mask(text), _LINE_CHARACTERS)
