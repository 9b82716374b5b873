"""What kind of prompt this is, judged by its words alone, in English and Chinese."""

import re

from indexer.analysis import terms

# Greetings, thanks, assent, farewells and fillers: words that address a listener and name no topic.
_PLEASANTRIES = frozenset(
    terms("""
    hi hello hey heya hiya yo howdy greetings morning afternoon evening night day today tomorrow
    weekend bye goodbye goodnight later soon see talk catch take care cheers thanks thank thx ty
    appreciate welcome please pls sorry apologies pardon excuse worries problem mind never
    nevermind yes yeah yep yup nope nah ok okay k sure right alright fine well good great nice
    cool awesome amazing perfect excellent wonderful lovely brilliant sweet neat wow oh ah oops
    hmm hm um uh huh ha haha hahaha lol lgtm go ahead continue proceed carry keep going next try
    stop wait hold moment second sec minute one done ready back still now got get understood
    noted agree agreed exactly indeed true correct fair enough sounds looks seems makes sense
    works work job help helpful really pretty lot million bunch totally absolutely definitely
    maybe guess think know hope feel like love happy glad funny interesting meet everyone friend
    buddy mate man dude guys thing things everything anything nothing something new way time best
    quick fast bad long point fault mistake leave alone brb afk np idk omg gotcha bless kind
    awful terrible tired busy bored fun enjoy rest sleep pleasure problem big deal whatever anyway
    actually honestly probably perhaps else enough far almost close clear say tell ask mean want
    need wish would might must well-done beautiful fantastic superb impressive genius congrats
    congratulations luck lucky course definitely certainly obviously come came stuff bit little
    """)
)
_CHINESE_PLEASANTRIES = re.compile(
    """[你您]好|大家好|早上|上午|中午|下午|晚上|[早午晚]安|再见|拜拜|回头|明天|今天|最近|周末
    |愉快|谢谢|多谢|感谢|辛苦|麻烦|客气|对不起|不好意思|抱歉|没关系|没问题|没事|没错|不错|可以
    |明白|知道|了解|收到|同意|继续|接着|开始|稍等|等等|一下|一会儿?|算了|厉害|完美|漂亮|非常
    |怎么样|这样|那样|原来|如此|道理|意思|帮忙|高兴|认识|再说|再试|一次|试试|休息|加油
    |回来|起来|一遍|吃饭|睡觉|下班|开心|无聊|真的|当然|确实|应该|也许|随便|就是|先不|不用|不要
    |多指教|打扰|恭喜|周到|靠谱|太强|牛[逼啊]?|帮个?忙|这么办|搞定|到此为止|差不多|还行|有空
    |[好行对是嗯哦噢啊呀哈嘿嗨喂哇呵嘛吧吗呢啦了的得太真很挺棒赞]
    |[请先再还就这那有在不你您我们懂做干见聊早谁能看累来去说都也吃想个]""",
    re.VERBOSE,
)

# "Where do I work?" is made of such words too, and is just what memory is for.
_ABOUT_ONESELF = re.compile(
    r"\b(?:what|who|where|when|which)\b.{0,60}\b(?:i|my|we|our)\b|我.{0,20}(?:什么|谁|哪)", re.I
)

_STANDING = re.compile(
    r"""\b(?:always|never(?!\ ?mind)|from\ now\ on|going\ forward|by\ default|every\ time|prefers?
           |at\ all\ times|call\ me|(?:answer|reply|respond|speak|write)\w*\ (?:\w+\ )?in)\b
      | 总是|始终|永远|一律|从不|绝不|每次|默认|以后|今后|从现在[起开]
      | 偏好|叫我|称呼|[文语](?:回答|回复|交流)""",
    re.IGNORECASE | re.VERBOSE,
)


def is_small_talk(text: str) -> bool:
    """Whether it names no topic. Such a prompt closely matches any chatter that a vault holds."""
    if asks_about_oneself(text):
        return False
    topical = set(terms(_CHINESE_PLEASANTRIES.sub(" ", text))) - _PLEASANTRIES
    return not any(character.isalnum() for term in topical for character in term)


def asks_about_oneself(text: str) -> bool:
    return bool(_ABOUT_ONESELF.search(text))


def reads_like_a_standing_rule(text: str) -> bool:
    """Whether a memory is worded to hold whatever the task is."""
    return bool(_STANDING.search(text))
