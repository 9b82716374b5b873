"""Small talk that the word lists miss, told by its meaning once the model is loaded."""

from functools import lru_cache
from statistics import fmean

from indexer.analysis import terms
from indexer.arrays import Floats
from indexer.models import ModelUnavailable
from indexer.models.choice import ModelChoice
from memorykit.features.recall.prompts import asks_about_oneself
from memorykit.search.models import embedding_model
from memorykit.search.relevance import scale_of
from memorykit.workspace.workspace import Workspace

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


def sounds_like_chatter(workspace: Workspace, text: str) -> bool:
    """False where it cannot tell. Never waits for a model."""
    words = {term for term in terms(text) if len(term) > 1}
    if len(words) > _MOST_TERMS or asks_about_oneself(text) or not workspace.index.model_ready():
        return False
    model = embedding_model(workspace.config.index)
    try:
        vector = model.embedder().embed([text], queries=True)[0]
        talk, request = (
            fmean(sorted(kind @ vector)[-_NEIGHBOURS:]) for kind in _examples(model, model.recipe)
        )
        scale = scale_of(model)
    except ModelUnavailable:
        return False
    return talk - request > _MARGIN * (scale.answer - scale.chance)


@lru_cache(maxsize=4)
def _examples(model: ModelChoice, recipe: str) -> list[Floats]:
    kinds = (listed.strip().replace("\n", "|").split("|") for listed in (_TALK, _REQUESTS))
    return [model.embedder().embed([one.strip() for one in kind], queries=True) for kind in kinds]
