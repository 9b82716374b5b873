import pytest

from memorykit.features.recall import small_talk
from memorykit.features.recall.queries import queries_for, subject_of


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


PROPOSAL = "The schema is half applied. I can drop the volumes. Shall I?"
PROPOSED = "The schema is half applied. I can drop the volumes"


@pytest.mark.parametrize(
    ("prompt", "message", "queries"),
    [
        ("ok do it", PROPOSAL, [PROPOSED]),
        ("👍", "I will drop the volumes.", ["I will drop the volumes"]),
        ("行，就这么办", "我打算清空数据卷。", ["我打算清空数据卷"]),
        ("nuke them", PROPOSAL, ["nuke them", PROPOSED]),
        ("yes, on staging", PROPOSAL, ["yes, on staging", PROPOSED]),
        ("no, wait", PROPOSAL, []),
        ("先不用", PROPOSAL, []),
        ("thanks!", "I dropped the volumes.", []),
        ("rename tmp", "I dropped the volumes.", ["rename tmp"]),
        ("ok do it", "", []),
    ],
)
def test_a_short_reply_is_about_what_was_proposed(prompt, message, queries):
    assert queries_for(prompt, lambda: message) == queries


def test_of_a_long_message_the_end_is_the_proposal():
    message = "The tests of the importer pass. " * 200 + "Next I would drop the volumes.\n\nOK?"
    [query] = queries_for("yes", lambda: message)
    assert query.endswith("drop the volumes")
    assert len(query) < 500


def test_a_request_does_not_read_the_transcript():
    prompt = "ok, add retries to the webhook relay client"
    assert queries_for(prompt, lambda: pytest.fail("the transcript was read")) == [prompt]


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("explain acme/billing/tax.py:12", "explain tax.py:12"),
        ("看看/home/ana/acme/tax.py", "看看tax.py"),
        (r"open C:\code\acme\tax.py", "open tax.py"),
        ("count the lines in acme/billing/", "count the lines in billing/"),
        ("tidy src/acme/billing", "tidy billing"),
        ("who reviews services/payments", "who reviews services/payments"),
        ("POST /hooks/adyen/v2 fails", "POST /hooks/adyen/v2 fails"),
        ("see https://example.com/docs/a.html", "see https://example.com/docs/a.html"),
        ("数据库备份了吗？", "数据库备份"),
        ("is it backed up?", "is it backed up"),
    ],
)
def test_folders_and_mood_are_not_the_subject(text, subject):
    assert subject_of(text) == subject
