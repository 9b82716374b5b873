import pytest

from memorykit.features.recall import prompts
from memorykit.workspace import chats


@pytest.mark.parametrize(
    ("prompt", "is_lesson"),
    [
        ("From now on, run the linter first.", True),
        ("Fix it. And never commit to main!", True),
        ("No, we use pnpm here", True),
        ("That’s wrong, the port is 8443", True),
        ("Please remember that staging has no auth", True),
        ("以后提交信息都用英文", True),
        ("不对，超时时间是 60 秒", True),
        ("记住：周五不发布", True),
        ("never mind", False),
        ("The build always hangs on ARM", False),
        ("Do we always squash?", False),
        ("Explain this:\n```\n# note: always flush\nNever block\n```", False),
        ("升级以后服务起不来", False),
        ("你记住了吗", False),
    ],
)
def test_rules_and_corrections_are_told_from_other_prompts(prompt, is_lesson):
    assert prompts.reads_like_a_lesson(prompt) is is_lesson


@pytest.mark.parametrize(
    ("prompt", "is_small_talk"),
    [
        ("Thanks, that works!", True),
        ("hi, how are you?", True),
        ("好的，谢谢你", True),
        ("👍", True),
        ("thanks, now deploy", False),
        ("ECONNRESET", False),
        ("好的，继续部署", False),
        ("茶", False),
        ("who is my best friend?", False),
    ],
)
def test_small_talk_names_no_topic(prompt, is_small_talk):
    assert prompts.is_small_talk(prompt) is is_small_talk


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("<task-notification>deploy done</task-notification>", ""),
        ("/compact", ""),
        ("/review the webhook relay", "/review the webhook relay"),
        ("<hook_context>old notes</hook_context>\n\nfix the relay", "fix the relay"),
        ("<div> is not centred", "<div> is not centred"),
    ],
)
def test_only_the_persons_own_words_are_searched(prompt, words):
    assert prompts.own_words(prompt) == words


@pytest.mark.parametrize(
    ("prompt", "asked"),
    [
        ("#nomemory my salary is…", "turn"),
        ("这段别记＃NoMemory-chat", "chat"),
        ("#memory-on", "resume"),
        ("#memory-on #nomemory", "turn"),
        ("see docs/recall.md#nomemory", None),
        ("what does `#nomemory` do?", None),
    ],
)
def test_opt_out_markers(prompt, asked):
    assert chats.opt_out_in(prompt) == asked


def test_private_words_are_no_part_of_the_query():
    assert prompts.own_words("Mend the build <private>for my sister</private>") == "Mend the build"
