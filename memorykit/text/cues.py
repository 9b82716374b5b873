"""The wording that marks a sentence as lasting, or as passing, in English and Chinese.

Capture and the reminder to save both go by it. Patterns see a sentence as `normalized` gives it.
"""

import re

from memorykit.text.own_words import own_words
from memorykit.text.sentences import sentences

_LONGEST_SENTENCE = 600
_QUOTED = re.compile(r'"[^"]{12,}"|“[^”]{6,}”|「[^」]{6,}」|`[^`]*`')


def _any(pattern: str) -> re.Pattern[str]:
    """`_` stands for a space, so that the patterns can be laid out."""
    return re.compile(pattern.replace("_", r"\ "), re.VERBOSE)


_FILLERS = r"(?:(?:and|but|also|so|oh|ok|okay|btw|fyi|please|pls|just|note|by_the_way)[,:]?_)*"
#: Where an order can begin: a sentence, a clause, or a polite request.
_CLAUSE = rf"(?:^|[,;:—–(]_?|_-_|\b(?:can|could|would)_you_){_FILLERS}"
_OPENING = rf"^{_FILLERS}"
_DONT = r"(?:don'?t|do_not)"
_ZH_CLAUSE = r"(?:^|[，,；;：:\s])(?:请|还有|另外|那|你)*"
_HERE = r"""(?:(?:in|for|across|throughout)_(?:this|our|the_whole|all|any|every)_
    (?:repo|repository|project|codebase|team|company|code)|everywhere|for_everything|anywhere)"""

_QUESTION = _any(
    rf"""[?？]\W*$ | (?:吗|呢|么)\W*$ | 是不是|要不要|能不能|为什么|怎么
    | {_OPENING}(?:why|how|what|which|where|who|should_(?:we|i)|do_(?:you|we|i)|did|does|is_it)\b"""
)
_POLITE_RULE = _any(
    r"\b(?:can|could|would)_you_(?:please_)?(?:always|never|stop|remember_(?:to|that))\b"
)

#: For this task only, not settled, or about a thing to build.
_PASSING = _any(
    rf"""\b(?:for_now|for_the_moment|right_now|this_time|this_once|for_this_one|today|tonight|yet
          |temporarily|maybe|perhaps|not_sure|might|wonder(?:ing)?|what_if|never_?mind|worry
              |bother)\b
    | {_OPENING}(?:write|add|create|implement|build|generate)_(?:an?|the|some)\b
    | ^(?:if|suppose|imagine)_(?:we|i)\b | ^(?:假如|假设|如果我们)
    | 暂时|这次|本次|今天|目前先|先别|先不|也许|或许|可能|不确定|没想好|要不|再说|担心
    | 以后再|^请?(?:帮我)?(?:写|加|添加|实现)一?个"""
)

#: In order of precedence: the kind of statement, its type, and its wording.
LASTING = (
    (
        "correction",
        "K",
        _any(
            rf"""^(?:correction|to_be_clear|for_the_record)\b
            | ^(?:no|nope|wrong|actually)\b.*\b(?:is|are|it'?s|we|our|uses?|lives|runs)\b.*
                \b(?:not|instead|rather_than|now)\b
            | ^actually,?_(?:we|our)\b
            | \bthat(?:'?s|_is)_(?:wrong|incorrect|outdated|not_(?:right|correct
                |true))\W+(?:\w+\W+){{3}}
            | \bwe_(?:no_longer|{_DONT}_\w+_.*anymore)\b
            | ^(?:更正|纠正)
            | ^(?:不对|不是的?|错了|其实).*(?:[是叫用].*不[是叫用]|不[是叫用].*[是叫用])
            | ^(?:不对|错了)[，,].{{2,}}[是叫用为](?![另那这上下])
            | (?:我们|咱们?).{{0,6}}不再?(?:使?用|支持)"""
        ),
    ),
    (
        "fix",
        "S",
        _any(
            r"""\b(?:fixed|solved|resolved|did)_(?:it|that|this)\W+(?:\w+\W+){4}
            | \w+ing\b.{8,}\b(?:fixed|solved|resolved)_(?:it|the)\b
            | \b(?:the_fix|the_solution|root_cause)_was\b
            | (?:解决了|修好了|搞定了).*(?:原因|因为|是)
            | [把改换调].{3,}后.{0,8}(?:好了|解决了|正常了|不.{1,6}了)"""
        ),
    ),
    (
        "preference",
        "P",
        _any(
            rf"""\bi(?:_(?:really|much|generally|usually|strongly|always|would))*_prefer\b
            | \bi(?:'?d|_would)_(?:much_)?(?:rather|prefer)\b
            | \bi_(?:really_)?(?:like|love|hate|dislike|can'?t_stand|{_DONT}_like)_
                (?!(?:it|this|that|these|those|the|your|how|what)\b)
            | \bi_(?:usually|always|normally|mostly)_(?:use|work|write|want|run|deploy)\b
            | {_CLAUSE}i_(?:use|work_(?:at|on|in|as|from)|live_in|speak)\b
            | \bmy_(?:\w+_)?(?:name|time_?zone|editor|shell|role|language|preference
                |pronouns)_(?:is|are)\b
            | \bmy_(?:favou?rite|preferred)\b | {_CLAUSE}call_me_
            | \bi(?:'?m|_am)_(?:allergic|based_in)
            | \bi(?:'?m|_am)_an?_(?!bit|little|lot)
            | 我个?人?(?:更|比较|很|最|一般|还是|不太?)?(?:喜欢|偏好|偏爱|习惯|讨厌
                |倾向于?)(?![这那它，,。\s])
            | 我(?:平时|通常|一般|一直)都?(?:用|在|写) | 我叫(?!你) | 叫我 | 我住在
            | 我对.{{1,8}}过敏
            | 我是(?!说|想|指|不是|问|要|在).{{0,12}}(?:师|员|经理|学生|新手|开发|的)"""
        ),
    ),
    (
        "decision",
        "K",
        _any(
            rf"""\b(?:we|i|team)(?:'?ve|_have|_has)?_(?:finally_)?(?:decided|agreed|chose|chosen
                |settled_on
                |standardi[sz]ed|switched|migrated|moved_(?:to|from|off|away)|adopted|dropped
                |deprecated|stopped_using|replaced_\S+(?:_\S+)?_with|now_use)\b
            | \b(?:let'?s|we'?ll|we_will|we'?re|we_are)_(?:go(?:ing)?_with|stick(?:ing)?_(?:with|to)
                |standardi[sz]e|switch(?:ing)?_to|adopt|use|using)_(?!(?:it|that|this)\b)
            | ^(?:final_)?decision\b | \bthe_decision_is\b
            | {_CLAUSE}we_(?:only_)?(?:use|deploy|release)\b
            | 决定|敲定|确定(?:使?用|采用)|就定|选定|(?:最终|最后).{{0,4}}(?:选|用)
            | (?:我们|咱们|团队).{{0,6}}(?:采用|选用|改用|换成|换用|切换?到|迁移?到|用的是|弃用)
            | (?:现在|已经)(?:都|统一)?(?:改用|换成|改成|迁移?到)"""
        ),
    ),
    (
        "rule",
        "B",
        _any(
            rf"""\b(?:from_(?:now|here)_on|going_forward|moving_forward|in_(?:the_)?future|as_a_rule
                |at_all_times|under_no_circumstances|henceforth)\b
            | {_CLAUSE}(?:always|never(?!_(?:seen|heard|knew|got|had|been))|next_time|{_DONT}_ever
                |stop_\w+ing|avoid|prefer|only_(?:ever_)?use|by_default,?_use|default_to)\b
            | \b(?:we|should|must|to)_(?:always|never)\b(?!_(?:got|had|saw|received))
            | {_CLAUSE}(?:whenever|every_time|each_time|any_?time)_(?:you|u|we)\b
            | {_CLAUSE}(?:all|every|each|any)_.{{2,60}}\b(?:must|should|needs?|ha(?:ve|s)_to
                |requires?)\b
            | \b(?:you|we)_(?:must|may)_not\b
            | \b(?:is|are|'s)_(?:mandatory|forbidden|not_allowed|banned)\b
            | \b(?:our|the|team|house|project)_(?:rule|convention|policy|standard)(?:_is\b|_here\b
                |:)
            | ^(?:rule|convention|policy): | \bi_(?:already_)?told_you_(?:not_)?to\b
            | {_CLAUSE}(?:use|keep|put|write|{_DONT}|no|we)\b.*\b{_HERE}
            | \b{_HERE},?_(?:we|use|{_DONT})\b
            | {_CLAUSE}we_{_DONT}_(?!have|know|need|see|get|want|care)
            | {_OPENING}{_DONT}_(?:use|edit|commit|push|add|write|put|log|store|run|include)_
                (?!(?:it|that|this|the|these|those|them|anything)\b)
            | {_ZH_CLAUSE}(?:以后|今后|往后|下次|下回) | 从(?:现在|今天?)(?:起|开始|以后|往后)
            | 一律|统一|严禁|禁止|不准|不许|务必|一定要|千万[别不]|绝对?不[要能]|永远[不别都]
                |[不别]要?再
            | {_ZH_CLAUSE}(?:始终|总是|永远|默认)(?:要|使?用|先|把|保持)
            | (?:每次|每回|凡是|所有|任何).{{0,25}}(?:都要|都得|必须|要先|前先|不要|不能)
            | 规矩|约定|规范是|规定|原则是
            | (?:项目|仓库|团队)[里中]?.{{0,10}}(?:不要|必须|只用|都用)"""
        ),
    ),
    (
        "fact",
        "K",
        _any(
            rf"""{_CLAUSE}(?:remember(?!_(?:when|what|how|me)\b)|(?:keep|bear)_in_mind
                |{_DONT}_forget
                |for_future_reference|note_that)\b
            | 记住|记一下|记下|别忘了|牢记|{_ZH_CLAUSE}记得"""
        ),
    ),
)

#: With no rule's wording, a sentence that has these is still worth an LLM's opinion.
_WORTH_ASKING = _any(
    r"""\b(?:we|our|my|i'?m|i_am|always|never|ever|must|should|don'?t|do_not|not|only|every
        |instead)\b
    | 我们|咱|我的|我是|不要|别|必须|应该|都|只|不是"""
)

# An assistant's message is kept only as a fix: a cause, or a remedy, and proof that it worked.
CAUSE = _any(
    r"""\b(?:root_cause|(?:cause|problem|issue|culprit|bug)(?:_(?:was|is)\b|\W*:)|caused_by|because
        |due_to|came_from|turn(?:s|ed)_out)
    | 原因|根因|因为|由于|导致|问题出在|问题在于"""
)
REMEDY = _any(
    r"""\b(?:fix(?:ed)?|resolved|solved)\b.{0,80}\bby\b | \b(?:fix|solution)(?:_(?:was|is)\b|\W*:)
    | \w+ing\b.{4,}\b(?:fixed|resolved|solved)\b | 通过.{2,}(?:修复|解决)
    | (?:修复|解决)(?:方法|办法|方案)
    | [把改换加].{3,}(?:解决了|已修复|已解决)"""
)
PROOF = _any(
    r"""\b(?:tests?|suite|build|ci|checks?|specs?)\b.{0,30}\b(?:pass(?:es|ed|ing)?|green
        |succeed(?:s|ed)?)\b
    | \b(?:verified|confirmed)\b | \bnow_(?:works|passes|succeeds|match(?:es)?)\b
    | \bworks_(?:now|again)\b
    | (?:测试|验证|构建|编译|运行).{0,12}(?:通过|成功) | 已验证|恢复正常|验证过"""
)
DOUBT = _any(
    r"""\b(?:should_(?:fix|resolve|work|pass)|might|may_be|probably|still_fail|let_me|if_the_tests
        |(?:haven'?t|have_not|couldn'?t|could_not|not_yet|unable_to)_(?:\w+_){0,3}(?:run|test|verif)
        |(?:not|n't)_pass|please_(?:run|verify|confirm))
    | 应该[可能就]|可能|仍然?失败|还没有?(?:验证|测试)|[没未不]有?通过|未验证"""
)


def normalized(sentence: str) -> str:
    """`sentence` in lower case, with straight apostrophes and its quotations blanked out."""
    return _QUOTED.sub("x", sentence).lower().replace("’", "'").replace("**", "")


def lasting_kind(sentence: str) -> str | None:
    """Which kind of `LASTING` statement the sentence is, if any."""
    text = normalized(sentence)
    if len(sentence) > _LONGEST_SENTENCE or _is_passing(text):
        return None
    return next((kind for kind, _, wording in LASTING if wording.search(text)), None)


def states_something_lasting(message: str) -> bool:
    """Whether a user's message holds a rule, preference, decision, correction, fix or fact."""
    return any(map(lasting_kind, sentences(own_words(message))))


def is_worth_asking(sentence: str) -> bool:
    """Whether an LLM might find the sentence worth keeping."""
    text = normalized(sentence)
    return bool(_WORTH_ASKING.search(text)) and not _is_passing(text)


def _is_passing(text: str) -> bool:
    return not _POLITE_RULE.search(text) and bool(_QUESTION.search(text) or _PASSING.search(text))
