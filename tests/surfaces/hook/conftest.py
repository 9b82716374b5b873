import json
import time

import pytest

from memorykit.home import registry
from memorykit.surfaces.hook.respond import respond
from memorykit.workspace.workspace import Workspace


def injected(output):
    return output["hookSpecificOutput"]["additionalContext"] if output else ""


@pytest.fixture(autouse=True)
def installed(home, root):
    """The user's own vault, and not a clone's."""
    (root / "memory").mkdir(exist_ok=True)
    registry.register(root)


@pytest.fixture
def call(root):
    """The hook's answer as JSON, in this process."""

    def answer(fields, host="claude", event="", seconds=60):
        received = json.dumps({"session_id": "s1", "cwd": str(root), **fields})
        opened = []

        def open_vault(path):
            opened.append(Workspace(path))
            return opened[-1]

        output = respond(host, event, received, time.time() + seconds, None, "/", open_vault)
        for workspace in opened:
            workspace.close()
        return json.loads(output) if output else None

    return answer


@pytest.fixture
def say(call):
    """The text that Claude Code would add to a prompt."""
    return lambda prompt, **fields: injected(
        call({"hook_event_name": "UserPromptSubmit", "prompt": prompt, **fields})
    )


@pytest.fixture
def start(call):
    return lambda source: injected(call({"hook_event_name": "SessionStart", "source": source}))
