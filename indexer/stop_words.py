"""Words too common to say what a text is about."""

_ENGLISH = """
    a about above after again against all also am an and any are aren't as at be because been
    before being below between both but by can can't cannot could couldn't did didn't do does
    doesn't doing don't down during each few for from further had hadn't has hasn't have haven't
    having he her here hers herself him himself his how i if in into is isn't it its itself just
    let me more most much many my myself no nor not of off on once only or other our ours
    ourselves out over own same shall she should shouldn't so some such than that the their theirs
    them themselves then there these they this those through to too under until up us very was
    wasn't we were weren't what when where which while who whom whose why will with won't would
    wouldn't you your yours yourself yourselves
"""
ENGLISH = frozenset(_ENGLISH.split())

# Dropped from questions only. Longer words stand first, as the first that fits is taken.
_CHINESE = """
    什么时候 为什么 怎么样 是不是 有没有 什么 怎么 怎样 如何 为何 哪里 哪儿 哪些 哪个 哪种 多少 是否
    请问 我们 你们 他们 这个 那个 一下 吗 呢 吧 啊 呀 谁 哪
"""
CHINESE_QUESTION_WORDS = tuple(_CHINESE.split())

# Grammar on their own, but also parts of real words (目的, 了解), so pairs that hold them stay.
CHINESE_PARTICLES = frozenset("的了是在和与及或我你他她它这那有也都就把被个着过")
