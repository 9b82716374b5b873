import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorykit.text.sentences import sentences, split_sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Always ask Dr. Wu before you deploy.", "Thanks!"],
        ["Use a queue, e.g. Redis.", "The answer is no.", "Ticket no. 7 says why."],
        ["We are on version 2.", "Run `a. b` first.", "See [ch. 2](a.md) too."],
        ['She said "stop."', "**Never do it.**", "(Really.)", "Done"],
        ["他说：“不要重启。”", "真的吗？！", "好"],
        ["1. Run git add . and commit.", "Then push."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_line_end_closes_a_sentence():
    assert sentences("From now on:\r\n- use tabs\n\n- no semicolons") == [
        "From now on:",
        "- use tabs",
        "- no semicolons",
    ]


@given(st.text("ab1 .!`[]()。”；\n", max_size=40))
def test_the_pieces_join_up_to_the_text(text):
    assert "".join(split_sentences(text)) == text
