"""The untagged bullets of a log that could be memories: no chat, status ping, task or secret."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from memorykit.features.suggest.cues import type_of_heading
from memorykit.notes.blocks import BULLET, Block, bullet_content, walk
from memorykit.notes.headings import Heading
from memorykit.notes.items import heading_topic, is_tagged
from memorykit.notes.labels import read_label
from memorykit.notes.lines import version_of
from memorykit.notes.note import Note
from memorykit.text.secrets import find_credentials
from memorykit.text.words import columns, words

_TIME = r"(?:\[?\d{1,2}:\d\d(?::\d\d)?\]?\s*)"
_SPEAKER = re.compile(
    rf"[\W_]*{_TIME}?(?:user|assistant|human|ai|system|bot|agent|me|you|claude|chatgpt|[QA]"
    r"|用户|助手|助理|我|你|系统|问|答)(?:\s*[(（][^)）]*[)）])?[*_\]]*\s*[:：]"
    r"|\[[^\]]*\d:\d\d[^\]]*\]\s*[^\s:：]{1,20}[:：]|<[^\s>]{1,20}> ",
    re.IGNORECASE,
)
_CHAT_HEADING = re.compile(
    r"conversation (?:summary|log|history)|transcript|chat (?:log|history)|pasted|^(?:chat|user"
    r"|assistant|conversation)$|(?:对话|聊天|会话)(?:记录|摘要|原文)",
    re.IGNORECASE,
)
_PING = re.compile(
    rf"[\W_]*{_TIME}?[\W_]*(?:heartbeat_ok|no_reply|(?:heartbeat|health ?check|status|ping)"
    r"(?: check)?\W*(?:[:：]|ok\b|passed)|all (?:systems|services|checks|clear|good)\b"
    r"|no (?:new|changes|updates|errors|issues)\b|nothing (?:new|to report)"
    r"|(?:心跳|巡检|状态|健康检查)(?:检查)?\W*(?:[:：]|正常|通过)|一切正常|无异常|暂无|无新)",
    re.IGNORECASE,
)
_NAME = re.compile(rf"{_TIME}?\**([^\s:：*]{{1,20}}(?: [A-Z]\w+)?)\**[:：]")
_CHECKBOX = re.compile(r"\[[ xX~/-]\]")
_LABEL_COLUMNS = 30


@dataclass(frozen=True)
class Untagged:
    path: str
    line: int
    #: With all that is nested under it.
    text: str
    #: Its headings and parent bullets, outermost first.
    above: tuple[str, ...]
    #: The lines of those headings.
    sections: tuple[int, ...]

    @property
    def id(self) -> str:
        """It outlasts edits elsewhere in the log, and the log's move to an archive."""
        name = self.path.rpartition("/")[2]
        return version_of("\n".join([name, *self.above, " ".join(self.text.split())]))


def untagged_items(log: Note) -> Iterator[Untagged]:
    headings = {heading.line: heading for heading in log.headings}
    tagged = {n for item in log.items if item.type for n in range(item.line, item.end_line + 1)}
    above: list[Heading] = []
    label: tuple[str, ...] = ()
    chat = _chat_lines(log)
    for block in log.blocks:
        if heading := headings.get(block.first):
            above = [*(outer for outer in above if outer.level < heading.level), heading]
        if block.kind != "bullet":
            line = log.written[block.first - 1].strip()
            is_label = block.kind == "paragraph" and block.first == block.last and _is_label(line)
            label = (line.strip("*_:： "),) if is_label else ()
        elif block.first not in tagged and block.first not in chat:
            topics = (*filter(None, (heading_topic(one.title) for one in above)), *label)
            if not any(map(_CHAT_HEADING.search, topics)):
                yield from _in_bullet(log, block, topics, tuple(one.line for one in above))


def _chat_lines(log: Note) -> set[int]:
    """The first lines of blocks that are part of a pasted conversation."""
    chat: set[int] = set()
    in_a_turn = False
    for block in log.blocks:
        lines = log.written[block.first - 1 : block.last]
        if block.kind in ("heading", "rule"):
            in_a_turn = False
        elif block.kind == "paragraph" and any(map(_SPEAKER.match, lines)):
            in_a_turn = True
        if in_a_turn:
            chat.add(block.first)
    openings = {
        block.first: bullet_content([log.written[block.first - 1]])[0] if block.lead else ""
        for block in log.blocks
    }
    for is_named, group in groupby(openings, lambda line: bool(_NAME.match(openings[line]))):
        run = list(group)
        if is_named and _is_dialogue([openings[line] for line in run]):
            chat.update(run)
    return chat


def _is_dialogue(lines: list[str]) -> bool:
    """Next to "me:" any name is a speaker. So are names that take turns, unless they are labels."""
    names = [found[1] for line in lines if (found := _NAME.match(line))]
    takes_turns = any(names[n] == names[n + 2] != names[n + 1] for n in range(len(names) - 2))
    are_labels = any(read_label(f"{name}:") or type_of_heading(name) for name in names)
    return any(map(_SPEAKER.match, lines)) or (takes_turns and not are_labels)


def _in_bullet(
    log: Note, bullet: Block, above: tuple[str, ...], sections: tuple[int, ...]
) -> Iterator[Untagged]:
    if not bullet.lead or is_tagged(bullet, log.written):
        return
    content = bullet_content(log.written[bullet.first - 1 : bullet.last])
    first, text = content[0].strip(), "\n".join(content)
    if _SPEAKER.match(first) or _PING.match(first) or _CHECKBOX.match(first):
        return
    children = [child for child in bullet.children if child.kind == "bullet"]
    holds_a_tag = any(is_tagged(inner, log.written) for inner in walk(children))
    names_a_list = columns(first) <= _LABEL_COLUMNS and type_of_heading(first)
    if children and (holds_a_tag or names_a_list):
        for child in children:
            yield from _in_bullet(log, child, (*above, first.strip("*_:： ")), sections)
    elif len(words(text)) > 1 and not find_credentials(text):
        yield Untagged(log.path, bullet.first, text, above, sections)


def _is_label(line: str) -> bool:
    """`**Lessons**` or `Lessons:` on a line of its own serves as a heading."""
    return columns(line) <= _LABEL_COLUMNS and line.endswith((":", "：", "**"))


def with_tag(line: str, type: str) -> str:
    marker = BULLET.match(line)
    start = marker.end() if marker else 0
    # Without the colon, `[P] 09:00-09:30` would be read as a slot in a schedule.
    colon = ":" if type == "P" and line[start:][:1].isdigit() else ""
    return f"{line[:start]}[{type}]{colon} {line[start:]}"
