import json

import pytest

from memorykit.surfaces.hook.dialects import DIALECTS
from memorykit.surfaces.hook.transcript import last_reply

REPLY = "Shall I move the relay?"
BLOCKS = [{"type": "text", "text": REPLY}]
CLAUDE = {"type": "assistant", "message": {"role": "assistant", "content": BLOCKS}}
AFTERWARDS = [
    {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "tool_use"}]}},
    {"type": "assistant", "isSidechain": True, "message": {"role": "assistant", "content": "no"}},
    {"type": "api-request-blob", "message": {"role": "assistant", "content": "no"}},
    {"type": "response_item", "payload": {"role": "user", "content": [{"text": "assistant"}]}},
    ["assistant"],
]


@pytest.mark.parametrize(
    "line",
    [
        CLAUDE,
        {"type": "response_item", "payload": {"role": "assistant", "content": BLOCKS}},
        {"type": "gemini", "content": REPLY},
        {"role": "assistant", "message": {"content": BLOCKS}},
    ],
)
def test_the_last_reply_is_read_from_each_hosts_transcript(tmp_path, line):
    transcript = tmp_path / "chat.jsonl"
    lines = [json.dumps(record) for record in (line, *AFTERWARDS)]
    transcript.write_text("\n".join(["x" * 2_000_000, *lines, '{"type":"assistant","mess']))
    assert last_reply(str(transcript)) == REPLY


def test_a_transcript_that_is_not_there_has_no_reply(tmp_path):
    assert last_reply(str(tmp_path / "none")) == last_reply(str(tmp_path)) == last_reply("") == ""


@pytest.mark.parametrize(
    ("sent", "folder"), [("/c:/Users/wren/app", "c:/Users/wren/app"), ("/code/app", "/code/app")]
)
def test_cursors_windows_roots_are_read_as_paths(sent, folder):
    received = json.dumps({"workspace_roots": [sent]})
    assert DIALECTS["cursor"].read("sessionStart", received).folder == folder
