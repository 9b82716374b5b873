import pytest

from memorykit.workspace import opt_outs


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
    assert opt_outs.opt_out_in(prompt) == asked
