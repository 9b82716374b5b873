"""Transcripts in the hosts' formats."""

import json

import pytest


class Transcript:
    def __init__(self, path, folder):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.folder = path, str(folder)

    def raw(self, text):
        with self.path.open("ab") as file:
            file.write(text.encode())

    def line(self, **fields):
        stamped = {"timestamp": "2026-03-04T23:00:00Z", **fields}
        self.raw(json.dumps(stamped, ensure_ascii=False, separators=(",", ":")) + "\n")


class ClaudeTranscript(Transcript):
    def say(self, content, role="user", **more):
        about = {"cwd": self.folder, "sessionId": "s1", **more}
        self.line(type=role, message={"role": role, "content": content}, **about)


class CodexTranscript(Transcript):
    def begin(self, **more):
        self.line(type="session_meta", payload={"id": "c1", "cwd": self.folder, **more})

    def say(self, text, role="user", kind="user.text", **more):
        part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
        payload = {"type": "message", "role": role, "content": [part]}
        if kind:
            payload["internal_chat_message_metadata_passthrough"] = {"content_item_kinds": [kind]}
        self.line(type="response_item", payload=payload, **more)


@pytest.fixture
def claude(home, root):
    return ClaudeTranscript(home / ".claude/projects/slug/s1.jsonl", root)


@pytest.fixture
def codex(home, root):
    return CodexTranscript(home / ".codex/sessions/2026/03/04/rollout-c1.jsonl", root)
