"""Prompt sets over plain notes: the public vaults, and a project's memories with no tags.

The prompts that have no answer were written and labelled by a model.
"""

from datetime import date, timedelta

from benchmarks import common

_QUESTIONS = 150


def public_set(case: common.Case) -> dict:
    """A public vault with some of its questions, and small talk and off-topic prompts."""
    files = {
        file.relative_to(case.vault).as_posix(): file.read_text(encoding="utf-8")
        for file in sorted(case.vault.rglob("*.md"))
    }
    memories = [
        {"id": f"{path}:{number}", "text": line}
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if line and not line.startswith("#")
    ]
    questions = case.questions[:: max(len(case.questions) // _QUESTIONS, 1)]
    prompts = [
        {"prompt": question["q"], "want": [f"{path}:{line}" for path, line in question["gold"]]}
        for question in questions
    ]
    prompts += [{"prompt": text, "want": []} for text in (*SMALL_TALK, *OFF_TOPIC)]
    return {"notes": files, "memories": memories, "prompts": prompts}


def without_tags(cases: dict) -> dict:
    """The same set, with each memory as a plain bullet in the log of its week."""
    logs: dict[str, str] = {}
    for memory in cases["memories"]:
        day = date.fromisoformat(memory["date"])
        path = f"memory/{day - timedelta(day.weekday())}.md"
        logs[path] = f"{logs.get(path, '')}- {memory['text']}\n"
    return cases | {"notes": logs}


def _lines(text: str) -> list[str]:
    return [prompt.strip() for line in text.strip().splitlines() for prompt in line.split(" | ")]


#: Written after the test for small talk was settled, and never used to change it.
SMALL_TALK = _lines("""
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
