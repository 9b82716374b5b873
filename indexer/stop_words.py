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

# German, French, Spanish, Portuguese, Italian, Dutch, Romanian, Turkish and Vietnamese.
_OTHER_LATIN = (
    """der die das den dem des ein eine einen einer und oder ist sind war wurde wurden wird hat
    haben nicht mit von zu zum zur im in auf für bei aus um nach ich wir es sie sich wie was wer
    wo wann warum welche welcher welches viele""",
    """le la les un une des du de et ou est sont était a ont ne pas avec dans sur pour par au aux
    en je nous il elle ce cette qui que quel quelle quels où quand pourquoi comment combien""",
    """el la los las un una del de y o es son era fue ha han no con en para por al se su sus lo
    que qué quién cuál cuáles dónde cuándo cómo cuántos cuántas""",
    """o a os as um uma do da dos das de e ou é são era foi não com em no na para por ao se seu
    sua que quem qual onde quando como quantos""",
    """il lo la gli le un una del della dei di e o è sono era ha non con in nel nella per da al si
    che chi quale dove quando perché come quanti""",
    """de het een en of is zijn was werd wordt heeft niet met van te in op voor bij uit om ik wij
    ze dat die hoe wat wie waar wanneer waarom welke""",
    """un o și sau este sunt era fost a au nu cu în pe pentru din de la al ale se care ce cine
    unde când cum câte câți""",
    """bir ve veya bu şu için ile de da mi mı olarak olan daha çok en ne nedir neden hangi kim
    kimdir nerede nasıl kaç zaman""",
    """và hoặc là của có không được trong cho với các những một này đã để từ khi gì ai nào đâu bao
    nhiêu sao""",
)
OTHER_LATIN = tuple(frozenset(words.split()) for words in _OTHER_LATIN)
