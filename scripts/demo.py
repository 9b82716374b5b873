"""Show what an agent is given, in a scratch project: `python3 scripts/run.py demo`.

The project and its memories are fiction. The text under each heading is the hook's own.
"""

import json
import os
import tempfile
import time
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from memorykit import Memory, Vault
from memorykit.home import folders
from memorykit.surfaces.hook.respond import respond
from memorykit.text import frame
from memorykit.workspace.workspace import Workspace

#: How many days ago each was saved, its type, and its text.
MEMORIES = (
    (60, "B", "Do not edit generated files; change the schema and regenerate"),
    (50, "S", "Tests fail with `EADDRINUSE :::5433`; fix: stop the old database container"),
    (40, "K", "We install packages with npm"),
    (30, "K", "支付回调在海外总是超时，所以通过东京的代理转发"),
    (2, "K", "We switched to pnpm for installing packages"),
)
ERROR = "Error: listen EADDRINUSE: address already in use :::5433"
SCENES: dict[str, dict[str, object]] = {
    "A chat starts": {"hook_event_name": "SessionStart"},
    f"A command fails: {ERROR}": {
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "tool_input": {"command": "make test"},
        "error": ERROR,
    },
    **{
        f"You ask: {prompt}": {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
        for prompt in ("how do we install packages?", "why do payment callbacks time out?")
    },
}


def main() -> None:
    os.environ.setdefault("MEMORYKIT_MODELS", str(folders.models_dir()))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["MEMORYKIT_HOME"] = str(Path(scratch, "home"))
        project = Path(scratch, "shop")
        Vault.init(project).close()
        for days, type, text in MEMORIES:
            saved = datetime.now().astimezone() - timedelta(days)
            with Memory.open(project, clock=saved.astimezone) as memory:
                memory.remember(type, text, nearest=False)
        with Vault.open(project) as vault:
            if missing := vault.index().degraded:
                print(f"There is no model, so the Chinese note will not be found. {missing}\n")
        play(project)


def play(project: Path) -> None:
    open_vault = cache(Workspace)
    for title, event in SCENES.items():
        call = json.dumps({"session_id": "demo", **event})
        answer = respond("claude", "", call, time.time() + 60, None, str(project), open_vault)
        text = json.loads(answer)["hookSpecificOutput"]["additionalContext"] if answer else ""
        framing = (frame.OPEN, frame.PREFACE, frame.RULES_PREFACE, frame.CLOSE, "")
        lines = [line for line in text.split("\n") if line not in framing]
        print(f"▶ {title}", *(lines or ["(nothing is found)"]), sep="\n  ")


if __name__ == "__main__":
    main()
