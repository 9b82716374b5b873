"""Tell small talk from a request, in English and Chinese: by its words, and by its meaning.

Small talk closely matches any chatter that a log holds, so no measure of a match can rule it out.
"""

import re
from functools import lru_cache
from statistics import fmean

from indexer.analysis import terms
from indexer.arrays import Floats
from indexer.models import ModelUnavailable
from indexer.models.choice import ModelChoice
from indexer.models.scale import scale_of
from memorykit.search.embedding import query_vector
from memorykit.search.models import embedding_model
from memorykit.workspace.workspace import Workspace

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
    |回来|起来|一遍|吃饭|睡觉|下班|开心|无聊|真的|当然|确实|应该|也许|随便|就是|先?不[用要]|先不
    |多指教|打扰|恭喜|周到|靠谱|太强|牛[逼啊]?|帮个?忙|这么办|搞定|到此为止|差不多|还行|有空
    |[好行对是嗯哦噢啊呀哈嘿嗨喂哇呵嘛吧吗呢啦了的得太真很挺棒赞]
    |[请先再还就这那有在不你您我们懂做干见聊早谁能看累来去说都也吃想个]""",
    re.VERBOSE,
)

# "Where do I work?" is made of such words too, and is just what memory is for.
_ABOUT_ONESELF = re.compile(
    r"\b(?:what|who|where|when|which)\b.{0,60}\b(?:i|my|we|our)\b|我.{0,20}(?:什么|谁|哪)", re.I
)

#: A prompt with more terms than this has a topic.
_MOST_TERMS = 5
_NEIGHBOURS = 3
#: Any short text is a little nearer to small talk, so it must be much nearer. This is a share of
#: the span between the model's cosines for chance and for an answer.
_MARGIN = 0.65

_TALK = """
    Hello, how are you doing? | Thank you so much for that | Goodbye, talk to you later
    Yes, that sounds good | No, I don't think so | Sorry about that | Just give me a moment
    Well done, that's impressive | That is so funny | I'm not sure, maybe | Okay, let's move on
    What do you think? | I hope you have a lovely day | Oh no, that's annoying | I understand now
    I'm glad to hear it | Don't worry about it | I'm feeling great today | Anything new with you?
    你好，最近怎么样 | 非常感谢你 | 下次再聊 | 好，就这么定了 | 我不太确定 | 做得真好 | 别担心
"""
_REQUESTS = """
    Deploy it to staging | Run the tests | Fix the login bug | Which port does the server use?
    Where is the config file? | When is the dentist appointment? | Who owns the billing service?
    The build fails again | What did we decide about pricing? | Summarize the last meeting
    database timeout | release checklist | What is Maria's address? | Book the train tickets
    Thanks, now update the docs | How does Tom like his coffee? | Plan the trip to Rome
    What happened at the conference? | Why did the project start? | Recommend a book
    部署到生产环境 | 数据库连不上 | 上次开会定了什么 | 密码策略是什么
    小王的生日是哪天 | 订一张机票
"""


def topic_size(text: str) -> float:
    """About how many words of `text` name a topic. Two Chinese characters count as a word."""
    rest = _CHINESE_PLEASANTRIES.sub(" ", text)
    topical = set(terms(rest)) - _PLEASANTRIES
    # Chinese gives a term for each character and one for each pair.
    sizes = (
        1 if term.isascii() or len(term) > 2 else 0.25 for term in topical if _has_letters(term)
    )
    return sum(sizes)


def is_small_talk(text: str) -> bool:
    """Whether `text` holds nothing but greetings, thanks, assent and fillers."""
    return not topic_size(text) and not _ABOUT_ONESELF.search(text)


def sounds_like_small_talk(workspace: Workspace, text: str) -> bool:
    """Whether `text` means what small talk does. False if the model is not loaded."""
    words = {term for term in terms(text) if len(term) > 1}
    if len(words) > _MOST_TERMS or _ABOUT_ONESELF.search(text) or not workspace.index.model_ready():
        return False
    model = embedding_model(workspace.config.index)
    try:
        vector = query_vector(model, text)
        talk, request = (
            fmean(sorted(examples @ vector)[-_NEIGHBOURS:])
            for examples in _example_vectors(model, model.recipe)
        )
        scale = scale_of(model)
    except ModelUnavailable:
        return False
    return talk - request > _MARGIN * (scale.answer - scale.chance)


def _has_letters(term: str) -> bool:
    return any(map(str.isalnum, term))


@lru_cache(maxsize=4)
def _example_vectors(model: ModelChoice, recipe: str) -> list[Floats]:
    """The vectors of the examples of small talk, and of the requests. `recipe` keys the cache."""
    groups = (re.split(r"\s*[|\n]\s*", examples.strip()) for examples in (_TALK, _REQUESTS))
    return [model.embedder().embed(group, queries=True) for group in groups]
