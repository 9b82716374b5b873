"""What headings and cue words say about an item. Weights are log odds that it is worth keeping."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memorykit.notes.tags import TYPES
from memorykit.text.words import CODE_SPAN, columns

STRONG, FAIR, WEAK = 3.0, 2.0, 1.0
_SHORT_COLUMNS = 16
_READ_CHARACTERS = 600


def _cue(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{english})(?![\w-])|{chinese}", re.IGNORECASE | re.ASCII)


_HEADINGS = {
    "S": _cue(
        r"lessons?|learn(?:ed|t|ings?)|pitfalls?|gotchas?|troubleshooting|workarounds?|takeaways?"
        r"|tips|til|mistakes",
        "教训|踩坑|经验|心得|避坑|技巧|学到",
    ),
    "B": _cue(
        r"rules?|habits?|conventions?|work(?:ing)? ?(?:style|flows?)|ways of working|routines?"
        r"|principles|guidelines|behaviou?rs?|communication",
        "规则|规矩|习惯|约定|规范|原则|工作方式|工作流|准则|沟通方式",
    ),
    "P": _cue(
        r"preferences?|profile|about (?:me|the user)|personal|likes|dislikes|basics?|identity",
        "偏好|喜好|画像|个人|基本信息|关于我|用户信息",
    ),
    "E": _cue(
        r"decisions?|milestones?|incidents?|key events", "决策|决定|里程碑|大事|重要事件|事故"
    ),
    "K": _cue(r"facts|findings|knowledge|reference|good to know", "知识|发现|要点|结论|事实"),
}
_PASSING_HEADING = _cue(
    r"to-?dos?|next(?: steps)?|plans?|tomorrow|agenda|heartbeats?|status|open questions|pending"
    r"|follow-?ups?|action items",
    "待办|下一步|计划|明天|明日|心跳|巡检|状态|待定|待确认",
)

#: By type. Within one, the strongest cue counts in full and each other adds a little.
_CUES: dict[str, list[tuple[float, re.Pattern[str]]]] = {
    "S": [
        (
            STRONG,
            _cue(
                r"(?:fix|solution|lesson|gotcha|pitfall|tip|cause)\**:|workaround|root cause"
                r"|(?:fixed|solved|resolved) (?:it|by|with)|the (?:fix|trick) (?:is|was)",
                r"(?:方案|解决|教训|经验|原因)\**[:：]|解决(?:方案|办法|方法)|根因|根本原因|踩坑|后解决|绕过",
            ),
        ),
        (
            FAIR,
            _cue(
                r"(?:fail|hang|crash|break|broke|time[sd]? out|error|drop|evict)\w*\b.*"
                r"\b(?:because|unless|until|so|due to|instead)|caused by|turn(?:s|ed) out",
                "(?:失败|报错|卡死|崩溃|超时|不了|丢).*(?:因为|原因|需要|改用|改成|导致)|就好了|即可|才能|否则|原来是",
            ),
        ),
        (WEAK, _cue(r"because|unless|otherwise|instead of", "因为|导致|就会|恢复正常")),
    ],
    "B": [
        (
            STRONG,
            _cue(
                r"^(?:always|never)|from now on|going forward|(?:rule|habit|convention)\**:",
                r"^(?:永远|总是|务必|禁止|不要|不准)|以后.*(?:要|都|不|先)|今后|从现在起|(?:规则|约定)\**[:：]",
            ),
        ),
        (
            FAIR,
            _cue(
                r"always|never|usually|every time|whenever|^(?:do not|don't|avoid)"
                r"|(?:must|should|wants?|ask|verify|check|run)\b.*\bbefore",
                "习惯|一律|每次.*[都先要]|必须|不要|之前.{0,4}先|时[要用就]|总是|从不",
            ),
        ),
        (
            WEAK,
            _cue(r"^(?:use|keep|ask|write|reply|answer|run)|must|should", "应该|尽量|优先|先.*再"),
        ),
    ],
    "P": [
        (
            STRONG,
            _cue(
                r"prefers?|(?:dis)?likes|hates|loves|i (?:like|love|hate|dislike)|favou?rite"
                r"|allergic|(?:lives?|based|born|grew up) in|(?:native|first) language|birthday",
                "喜欢|偏好|讨厌|过敏|住在|母语|生日|出生",
            ),
        ),
        (
            FAIR,
            _cue(
                r"(?:my|her|his|user's) (?:name|wife|husband|partner|son|daughter|time ?zone)"
                r"|works (?:as|at)|is an? (?:\w+ )?(?:engineer|developer|designer|student|teacher)"
                r"|years of (?:\w+ )?experience",
                "是.{0,6}(?:工程师|设计师|学生|老师|经理)|女儿|儿子|妻子|丈夫|平时用|职业",
            ),
        ),
    ],
    "E": [
        (
            STRONG,
            _cue(
                r"decided|decision\**:|milestone|went live|(?:released|launched|shipped)\b.*\bv?\d",
                "决定|里程碑|正式(?:发布|上线|启用|成立)",
            ),
        ),
        (
            FAIR,
            _cue(
                r"launched|released|shipped|signed|hired|joined|migrated|chose|won|outage|incident"
                r"|postponed|cancell?ed|shut down|(?:our|the) first \w+",
                "上线|下线|签订|签约|入职|加入团队|迁移到|获得|发生.{0,4}(?:故障|事故)|第一[个位笔次]|首[个次笔]",
            ),
        ),
    ],
    "K": [
        (
            STRONG,
            _cue(r"(?:fact|note|important|remember)\**:|note that", r"(?:注意|记住|结论)\**[:：]"),
        ),
        (
            FAIR,
            _cue(
                r"(?:is|are) (?:stored|kept|located|hosted|owned|limited)|runs on|listens on"
                r"|(?:does not|doesn't|only) (?:support|work|accept)s?|requires|allows|defaults to"
                r"|(?:limit|default|maximum|timeout|port|endpoint|address) is|expires|up to \w+",
                "存放在|位于|不支持|只支持|默认|上限|最多|限制|端口|地址是|有效期"
                "|保留 ?\\d|负责|限 ?\\d",
            ),
        ),
        (
            WEAK,
            _cue(r"uses|needs?|per \w+|every \w+|blocks|means", "使用|需要|每[天周月年分]|支持"),
        ),
    ],
}
_PASSING = [
    (
        STRONG,
        _cue(
            r"^(?:todo|need to|waiting|still|trying|tried|maybe|not sure|going to|will)|for now"
            r"|tomorrow|not (?:\w+ )?yet|\w+\?$",
            "^(?:待办|等待|正在|还在|准备|打算|记得)|明天|还没|不确定|试试|[？?]$",
        ),
    ),
    (
        FAIR,
        _cue(
            r"^(?:started|checked|ran|read|looked|opened|sent|updated|restarted|reviewed|searched"
            r"|saved|posted|cleaned|committed|pushed|synced|replied|answered)",
            "^(?:开始|检查|查看|看了|重启|清理|提交|回复|同步|更新|已)",
        ),
    ),
]


class Weights(NamedTuple):
    types: dict[str, float]
    #: Against keeping it at all.
    passing: float
    #: What was found, to show to the user.
    reasons: dict[str, str]


def type_of_heading(title: str) -> str | None:
    return next((type for type, cue in _HEADINGS.items() if cue.search(title)), None)


def is_passing_heading(title: str) -> bool:
    return bool(_PASSING_HEADING.search(title)) and not type_of_heading(title)


def weigh(text: str, above: Sequence[str] = ()) -> Weights:
    """`above` are the headings and parent bullets, outermost first."""
    text = text[:_READ_CHARACTERS]
    prose = " ".join(CODE_SPAN.sub("code", text).split()).lstrip("*_ ")
    types, reasons = dict.fromkeys(TYPES, 0.0), {}
    for type, cues in _CUES.items():
        found = [(weight, hit[0]) for weight, cue in cues if (hit := cue.search(prose))]
        if found:
            types[type] = found[0][0] + 0.25 * sum(weight for weight, _ in found[1:])
            reasons[type] = f"says “{found[0][1][:30].strip('*')}”"
    passing = max((weight for weight, cue in _PASSING if cue.search(prose)), default=0.0)
    for title in reversed(above):
        if named := type_of_heading(title):
            types[named] += STRONG
            reasons[named] = f"under “{title}”"
            break
        if is_passing_heading(title):
            passing += STRONG
            break
    return Weights(types, passing + WEAK * (columns(text) < _SHORT_COLUMNS), reasons)
