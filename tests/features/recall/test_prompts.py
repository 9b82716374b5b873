import pytest

from memorykit.features.recall import small_talk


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
    assert small_talk.is_small_talk(prompt) is is_small_talk
