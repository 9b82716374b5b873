"""Prompts that the public vaults have no answer to. Written and labelled by a model."""


def _lines(text: str) -> list[str]:
    return [prompt.strip() for line in text.strip().splitlines() for prompt in line.split(" | ")]


#: The hook's test for small talk was developed with these in view.
SMALL_TALK = _lines("""
    hey there | good morning! | thanks a lot | thank you, that was quick | ok go on
    yes please do | no, leave it | hmm let me think | looks good to me | ship it
    what's up? | how's it going | brb | you're the best | nice one | are you there?
    sorry, my bad | that's all for today | have a good night | can you help me?
    lol | wait what | sure, why not | do it | keep going | I'm back | much appreciated
    oh I see | long time no see | fair point | who are you? | one more time please
    你好 | 早上好呀 | 谢谢，辛苦了 | 好的，继续 | 嗯嗯 | 在吗 | 没问题，就这么办 | 哈哈哈太棒了
    先这样吧 | 晚安，明天见 | 你是谁 | 稍等一下 | 我回来了 | 能帮个忙吗 | 看起来不错 | 再来一遍
    吃饭了吗 | 今天好累啊
    morning, hope you slept well | cheers mate | okay that makes sense now | yep, exactly that
    not really, no | hang on a sec | you there? | great stuff, carry on | ugh | thanks again!
    I appreciate the patience | never mind, figured it out | alright, let's call it a day
    hello again | how was your weekend? | oh nice | go for it | whoops | that's hilarious
    see ya | I don't know | could be | sounds like a plan | good catch | all good here
    any thoughts? | let's get started | are we done? | no rush | hi! nice to meet you
    哈喽 | 多谢啦 | 行，可以的 | 好吧好吧 | 明白了，谢谢 | 我想想 | 你真厉害 | 不好意思，打错了
    周末愉快 | 下午好 | 等我一会儿 | 就这样，拜拜 | 有道理 | 还在吗 | 我也不知道 | 开始吧
    没事了 | 真的假的 | 好久不见 | 你觉得呢
""")

#: Written after that test was settled, and never used to change it.
FRESH_SMALL_TALK = _lines("""
    hey, good to see you | evening! | thanks, you saved me | right, got it | yeah go ahead
    nope, not that | one moment please | that's brilliant | oh dear | haha fair enough
    I owe you one | let's wrap up | catch you tomorrow | how have you been? | fine by me
    I guess so | my apologies | you rock | wow, didn't expect that | still with me?
    take your time | phew | that's a relief | ok what now | hi Claude | no idea honestly
    well, here we go | it's been a long week | good to know | until next time
    嗨，你好呀 | 太感谢了 | 好嘞 | 是的没错 | 不用了谢谢 | 让我看看 | 干得漂亮 | 抱歉久等了
    早点休息 | 回见 | 原来是这样 | 可以可以 | 哎呀 | 你忙吗 | 我同意 | 那就这样吧
    终于好了 | 笑死我了 | 慢慢来 | 最近过得如何
""")

OFF_TOPIC = _lines("""
    rename the variable foo to bar in utils.py | why does this regex not match newlines?
    add a unit test for the parser | convert this callback code to async/await
    TypeError: cannot read properties of undefined (reading 'map') | squash my last three commits
    write a Dockerfile for a Flask app | the CI job fails with exit code 137
    center the login form with flexbox | explain the difference between a mutex and a semaphore
    add an index on orders.customer_id | bump the version and update the changelog
    what does the borrow checker complain about here? | make the table sortable by column
    remove the unused imports | generate a migration that adds a nullable column
    why is my useEffect running twice? | set up nginx as a reverse proxy with TLS
    profile this loop and make it faster | parse the CSV and skip malformed rows
    kubectl says CrashLoopBackOff, what now? | replace the print calls with logging
    write a bash one-liner that counts lines in all Go files | resolve the merge conflict in main.rs
    add pagination to the REST endpoint | fix the flaky test in test_cache.py
    how do I descale an espresso machine? | convert 72 Fahrenheit to Celsius
    how much should I tip in Portugal? | my dishwasher won't drain
    what is the derivative of x squared times sine x? | draft an invoice for 12 hours of consulting
    which tyre pressure does a road bike need? | how do I file a tax extension?
    translate "where is the pharmacy" into Finnish | what are the rules of backgammon?
    把这个函数改成异步的 | 帮我写一个快速排序 | 这个空指针异常是怎么回事 | 给登录接口加上限流
    把配置文件从 JSON 改成 YAML | 为什么这条 SQL 查询这么慢 | 删除没用到的依赖
    写一个正则匹配手机号
    前端页面白屏了，帮我排查一下 | 给这个类补充类型注解 | 怎么回滚上一次提交 | 单元测试跑不过
    把按钮的颜色改成蓝色 | 解释一下这段递归代码 | 内存泄漏怎么定位 | 打包的时候提示找不到模块
    红烧肉要炖多久 | 洗衣机不脱水怎么办 | 公积金怎么提取 | 帮我写一张请假条 | 羽绒服怎么洗
    手机屏幕碎了换一个多少钱 | 三十七乘以四十八等于多少 | 驾照过期了怎么换
""")
