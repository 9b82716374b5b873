import pytest

from memorykit.text.cues import states_something_lasting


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
        ("we switched to pnpm", True),
        ("We've replaced Jest with Vitest", True),
        ("我们不用 Redis 了", True),
        ("队列现在改用 Kafka", True),
        ("no, the other one", False),
        ("No, that one", False),
        ("不对，是另一个", False),
        ("never mind", False),
        ("The build always hangs on ARM", False),
        ("Do we always squash?", False),
        ("Explain this:\n```\n# note: always flush\nNever block\n```", False),
        ("升级以后服务起不来", False),
        ("你记住了吗", False),
    ],
)
def test_rules_and_corrections_are_told_from_other_prompts(prompt, is_lesson):
    assert states_something_lasting(prompt) is is_lesson
