"""The headings, labels and few phrases that tell what a log item is, in English and Chinese."""

import re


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
    r"|follow-?ups?|action items|features?|capabilities|commits|files|benefits|metrics|news"
    r"|carried (?:forward|over)",
    "待办|下一步|计划|明天|明日|心跳|巡检|状态|待定|待确认|功能|特性|提交记录|新闻|热点",
)
#: `text.cues` knows how people talk in a chat. A log reports, in the third person.
REPORTED = {
    "person": _cue(
        r"prefers?|(?:dis)?likes|hates|loves|favou?rite|allergic|(?:lives?|based|born) in"
        r"|works (?:as|at)|user wants",
        "喜欢|偏好|讨厌|过敏|住在|母语|生日|职业",
    ),
    "order": _cue(r"^(?:always|never|do not|don't)", "^(?:永远|务必|禁止|不要|以后)"),
    "failure": _cue(
        r"(?:fail|hang|crash|break|broke|time[sd]? out|error)\w*\b.*\b(?:because|unless|until|so)",
        "(?:失败|报错|卡死|崩溃|超时|不了|丢).*(?:因为|原因|需要|改用|改成|导致)|就好了|即可|才能|否则",
    ),
    "event": _cue(
        r"decided|went live|launched|released|shipped|signed|hired|joined|migrated|chose",
        "决定|正式(?:发布|启用|成立)|上线|下线|签订|签约|入职|迁移到",
    ),
    "limit": _cue(
        r"(?:is|are) (?:stored|kept|hosted|limited)|(?:runs|listens) on|requires|defaults to"
        r"|(?:does not|doesn't|only) (?:support|work|accept)s?|(?:limit|default|port) is|expires",
        "存放在|位于|不支持|只支持|默认|上限|最多|限制|端口|地址是|有效期",
    ),
}
_LESSON_PART = re.compile(
    r"[\W_]*(?:"
    r"(?P<problem>problem|issue|bug|symptom|error|mistake|failure|what happened"
    r"|问题|现象|症状|错误|故障)"
    r"|(?P<cause>(?:root )?cause|reason|why|rationale|(?:根本)?原因|根因|理由)"
    r"|(?P<fix>fix(?:ed)?|solution|workaround|resolution|解决(?:方案|办法|方法)?|修复(?:方案)?)"
    r"|(?P<lesson>lessons?(?: learned)?|takeaway|prevention|(?:new )?rule|教训|经验|规则)"
    r")(?: applied| found| identified)?[*_ ]*[:：]",
    re.IGNORECASE,
)


def type_of_heading(title: str) -> str | None:
    """The type of memory that a heading such as "Lessons" announces."""
    return next((type for type, cue in _HEADINGS.items() if cue.search(title)), None)


def is_passing_heading(title: str) -> bool:
    """Whether a heading stands over what is seldom worth keeping: plans, status, a feature list."""
    return bool(_PASSING_HEADING.search(title)) and not type_of_heading(title)


def lesson_part(line: str) -> str | None:
    """Which part of a lesson a line's label names: problem, cause, fix or lesson."""
    label = _LESSON_PART.match(line)
    return label.lastgroup if label else None
