"""The untagged bullets of a log that could be memories: no chat, status ping, task or secret."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby

from memorykit.features.suggest.cues import lesson_part, type_of_heading
from memorykit.notes.blocks import BULLET, Block, bullet_content, walk
from memorykit.notes.headings import Heading
from memorykit.notes.items import heading_topic, is_tagged
from memorykit.notes.labels import read_label
from memorykit.notes.lines import Edit, version_of
from memorykit.notes.note import Note
from memorykit.notes.tags import with_tag
from memorykit.text.secrets import mask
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
    r"|assistant|conversation)$|(?:对话|聊天|会话)(?:记录|摘要|原文)"
    r"|^(?:light|rem|deep) sleep$",  # where OpenClaw quotes earlier chats
    re.IGNORECASE,
)
_PING = re.compile(
    rf"[\W_]*{_TIME}?[\W_]*(?:heartbeat_ok|no_reply|(?:heartbeat|health ?check|status|ping)"
    r"(?: check)?\W*(?:[:：]|ok\b|passed)|all (?:systems|services|checks|clear|good)\b"
    r"|no (?:new|changes|updates|errors|issues)\b|nothing (?:new|to report)"
    r"|(?:心跳|巡检|状态|健康检查)(?:检查)?\W*(?:[:：]|正常|通过)|一切正常|无异常|暂无|无新)",
    re.IGNORECASE,
)
#: "Lesson: none today". But "Lesson: none of the mirrors has it" says something.
_NOTHING = re.compile(
    r"[^:：\n]{1,40}[:：][\W_]*(?:(?:none|nothing|n/a|no (?:new \w+|changes?|lessons?))"
    r"(?: (?:new|today|yet|so far|noted|found|learned|identified|to \w+|this \w+))*"
    r"|(?:今[天日]|本[次周])?暂?(?:无|没有)(?:新增?的?\w{0,4}|变化|更新)?)"
    r"[*_ ]*(?:$|[.。(（;；,，—])",
    re.IGNORECASE,
)
_COMMIT = re.compile(
    r"[\W_]*(?:commit(?:ted)?\W+)?(?:(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b"
    r"|(?:feat|chore|refactor|docs|style|perf|fix(?=\())(?:\([^()]*\))?!?: )"
)
_NAME = re.compile(rf"{_TIME}?\**([^\s:：*]{{1,20}}(?: [A-Z]\w+)?)\**[:：]")
_CHECKBOX = re.compile(r"\[[ xX~/-]\]")
_LABEL_COLUMNS = 30
#: How many unlabelled bullets may stand between two parts of one lesson.
_MOST_BETWEEN_PARTS = 2


@dataclass(frozen=True)
class UntaggedItem:
    path: str
    #: One bullet, or the neighbouring bullets that together tell one lesson.
    bullets: tuple[Block, ...]
    #: The text of each, with all that is nested under it.
    parts: tuple[str, ...]
    #: Its headings and parent bullets, outermost first.
    above: tuple[str, ...]
    #: The lines of those headings.
    sections: tuple[int, ...]

    @property
    def line(self) -> int:
        return self.bullets[0].first

    @property
    def text(self) -> str:
        return "\n- ".join(self.parts)

    @property
    def id(self) -> str:
        return self.part_ids[0]

    @cached_property
    def part_ids(self) -> tuple[str, ...]:
        """Hashes that outlast edits elsewhere in the log, and the log's move to an archive."""
        place = [self.path.rpartition("/")[2], *self.above]
        return tuple(version_of("\n".join([*place, " ".join(part.split())])) for part in self.parts)

    def tagging(self, log: Note, type: str) -> Edit:
        """The edit that tags the first bullet, and nests the others in it to be filed with it."""
        opening, *lines = log.lines[self.line - 1 : self.bullets[-1].last]
        marker = BULLET.match(opening)
        prefix = marker[0] if marker else ""
        indent = "\t" if prefix.startswith("\t") else " " * len(prefix.lstrip().expandtabs(4))
        own = self.bullets[0].last - self.line
        nested = [indent + line if line.strip() else line for line in lines[own:]]
        tagged = prefix + with_tag(type, opening[len(prefix) :])
        return Edit(self.line, self.bullets[-1].last, [tagged, *lines[:own], *nested])


def untagged_items(log: Note) -> Iterator[UntaggedItem]:
    headings = {heading.line: heading for heading in log.headings}
    tagged = {n for item in log.items if item.type for n in range(item.line, item.end_line + 1)}
    passed_over = tagged | _chat_lines(log) | log.private_lines
    above: list[Heading] = []
    label: tuple[str, ...] = ()
    for group in _lesson_groups(log, log.blocks):
        block = group[0]
        if heading := headings.get(block.first):
            above = [*(outer for outer in above if outer.level < heading.level), heading]
        if block.kind != "bullet":
            line = log.written[block.first - 1].strip()
            is_label = block.kind == "paragraph" and block.first == block.last and _is_label(line)
            label = (line.strip("*_:： "),) if is_label else ()
        elif block.first not in passed_over:
            topics = (*filter(None, (heading_topic(outer.title) for outer in above)), *label)
            if not any(map(_CHAT_HEADING.search, topics)):
                yield from _items_in(log, group, topics, tuple(outer.line for outer in above))


def _items_in(
    log: Note, group: Sequence[Block], above: tuple[str, ...], sections: tuple[int, ...]
) -> Iterator[UntaggedItem]:
    bullet = group[0]
    if not bullet.lead or is_tagged(bullet, log.written) or bullet.first in log.private_lines:
        return
    parts = tuple(_text_of(log, block) for block in group)
    opening = parts[0].partition("\n")[0].strip()
    if len(group) == 1 and _is_noise(opening):
        return
    children = [child for child in bullet.children if child.kind == "bullet"]
    names_a_list = columns(opening) <= _LABEL_COLUMNS and type_of_heading(opening)
    if children and len(group) == 1 and (_holds_a_tag(log, bullet) or names_a_list):
        for inner in _lesson_groups(log, children):
            yield from _items_in(log, inner, (*above, opening.strip("*_:： ")), sections)
        return
    item = UntaggedItem(log.path, tuple(group), parts, above, sections)
    if len(words(item.text)) > 1 and mask(item.text) == item.text:
        yield item


def _lesson_groups(log: Note, blocks: Sequence[Block]) -> list[list[Block]]:
    """`blocks` one by one, except that a problem, its cause, fix and lesson form one group.

    A cause or a fix with no labelled problem before it explains the bullet above it.
    """
    groups: list[list[Block]] = []
    parts_so_far: set[str] = set()
    unlabelled = 0  # how many of the last groups are plain bullets that could still join one
    for block in blocks:
        opening = _text_of(log, block).partition("\n")[0] if block.lead else ""
        part = lesson_part(opening)
        taken = 0
        if not opening or _holds_a_tag(log, block) or _is_noise(opening):
            parts_so_far, unlabelled = set(), 0
        elif part is None:
            unlabelled += 1
        else:
            continues = part != "problem" and unlabelled <= _MOST_BETWEEN_PARTS
            if continues and parts_so_far and part not in parts_so_far:
                taken, parts_so_far = unlabelled + 1, parts_so_far | {part}
            else:
                taken, parts_so_far = int(unlabelled > 0 and part in ("cause", "fix")), {part}
            unlabelled = 0
        start = len(groups) - taken
        groups[start:] = [[*chain(*groups[start:]), block]]
    return groups


def _text_of(log: Note, bullet: Block) -> str:
    return "\n".join(bullet_content(log.written[bullet.first - 1 : bullet.last]))


def _holds_a_tag(log: Note, bullet: Block) -> bool:
    return any(is_tagged(block, log.written) for block in walk([bullet]))


def _is_noise(opening: str) -> bool:
    return any(noise.match(opening) for noise in (_SPEAKER, _PING, _CHECKBOX, _NOTHING, _COMMIT))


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
    """Whether "name:" lines are a chat: one name is "me", or names take turns and are no labels."""
    names = [found[1] for line in lines if (found := _NAME.match(line))]
    takes_turns = any(names[n] == names[n + 2] != names[n + 1] for n in range(len(names) - 2))
    return any(map(_SPEAKER.match, lines)) or (takes_turns and not any(map(_labels_a_line, names)))


def _labels_a_line(name: str) -> bool:
    return bool(read_label(f"{name}:") or lesson_part(f"{name}:") or type_of_heading(name))


def _is_label(line: str) -> bool:
    """`**Lessons**` or `Lessons:` on a line of its own serves as a heading."""
    return columns(line) <= _LABEL_COLUMNS and line.endswith((":", "：", "**"))
