"""A prompt set as a project with Claude Code installed, and chats that call its hook."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from benchmarks import common
from benchmarks.recall_notes import public_set
from memorykit import Memory
from memorykit.errors import MemorykitError
from memorykit.home import folders
from memorykit.surfaces import hook
from memorykit.surfaces.hook.respond import respond
from memorykit.workspace.workspace import Workspace

SETS = Path(__file__).with_name("recall_sets")

#: Takes an event as the host sends it, and returns what the hook prints.
Hook = Callable[[str], str]


def load_set(name: str) -> dict:
    """A set by its path, or by its name among the committed sets and the public data."""
    if name in ("locomo", "xquad"):
        return public_set(common.locomo()[0] if name == "locomo" else common.mixed())
    for file in (Path(name), SETS / f"{name}.json"):
        if file.is_file():
            return json.loads(file.read_text(encoding="utf-8"))
    return json.loads(common.data(f"prompts/{name}.json").read_text(encoding="utf-8"))


@contextmanager
def project_with(
    memories: list[dict],
    config: str = "",
    keep: Path | None = None,
    notes: dict[str, str] | None = None,
) -> Iterator[Path]:
    """The folder of an indexed project that holds the memories, or else the plain `notes`.

    One in `keep` is built once."""
    with common.scratch_home(keep) as folder:
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        os.environ["MEMORYKIT_MODELS"] = str(folders.models_dir())
        os.environ["HOME"] = os.environ["USERPROFILE"] = str(folder)
        os.environ.pop("CLAUDE_CONFIG_DIR", None)
        common.configure(config)
        project = folder / "project"
        if not project.exists():
            subprocess.run(["git", "init", "-q", project], check=True)
            _run(project, "install", "claude")
            if notes:
                _write_notes(project, notes)
            else:
                _file_memories(project, memories)
        with Memory.open(folder=project) as memory:
            for scope in ("project", "global"):
                memory.vault(scope).index()
        yield project


def _write_notes(project: Path, notes: dict[str, str]) -> None:
    with Memory.open(folder=project) as memory:
        for path, text in notes.items():
            file = memory.vault().root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")


def _file_memories(project: Path, memories: list[dict]) -> None:
    now = datetime.now().astimezone()
    with Memory.open(folder=project, clock=lambda: now) as memory:
        for item in memories:
            now = datetime.fromisoformat(f"{item['date']}T12:00").astimezone()
            options = {"scope": item.get("scope", "project"), "applies_to": item.get("files")}
            try:
                memory.remember(item["type"], item["text"], nearest=False, **options)
            except MemorykitError as error:  # it then counts as missed
                print(f"{item['id']} was not filed: {error}", file=sys.stderr)


@contextmanager
def real_hook(project: Path) -> Iterator[Hook]:
    """`memorykit hook` in a process of its own for each call, with the listener up."""
    command = [str(Path(sys.executable).with_name("memorykit")), "hook", "--host", "claude"]
    late = 0

    def call(event: str) -> str:
        nonlocal late
        started = time.perf_counter()
        done = subprocess.run(command, input=event.encode(), capture_output=True, cwd=project)
        late += not done.stdout and time.perf_counter() - started > hook.SECONDS
        return done.stdout.decode()

    with Memory.open(folder=project) as memory:
        root = memory.vault().root
    with common.listening(root):
        _run(project, "context", "ready?", "--readonly")
        yield call
    if late:
        print(f"{late} calls ran out of time: the machine is busy.", file=sys.stderr)


@contextmanager
def in_process_hook(project: Path) -> Iterator[Hook]:
    """The code that the listener runs for the hook, with no process started and no deadline."""
    workspaces: dict[Path, Workspace] = {}

    def open_vault(root: Path) -> Workspace:
        if root not in workspaces:
            workspaces[root] = Workspace(root)
            workspaces[root].index.warm()
            workspaces[root].index.watched = True
        return workspaces[root]

    yield lambda event: respond(
        "claude", "", event, time.time() + 3600, None, str(project), open_vault
    )
    for workspace in workspaces.values():
        workspace.close()


@dataclass
class Chat:
    """One Claude Code chat. Each method returns the text that the hook adds to it."""

    hook: Hook
    project: Path

    def __post_init__(self) -> None:
        self._session = str(uuid.uuid4())
        self._transcript = self.project.parent / "transcripts" / f"{self._session}.jsonl"

    def start(self) -> str:
        return self._send("SessionStart", source="startup")

    def prompt(self, text: str, assistant: str | None = None) -> str:
        if assistant:
            content = [{"type": "text", "text": assistant}]
            message = {"id": "m1", "role": "assistant", "content": content}
            self._transcript.parent.mkdir(exist_ok=True)
            self._transcript.write_text(
                json.dumps({"type": "assistant", "message": message}) + "\n"
            )
        return self._send("UserPromptSubmit", prompt=text)

    def edit(self, path: str) -> str:
        change = {"file_path": str(self.project / path), "old_string": "a", "new_string": "b"}
        return self._send("PreToolUse", tool_name="Edit", tool_input=change)

    def command(self, command: str) -> str:
        return self._send("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def failure(self, command: str, error: str) -> str:
        return self._send(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=error
        )

    def _send(self, event: str, **fields: object) -> str:
        fields |= {
            "hook_event_name": event,
            "session_id": self._session,
            "transcript_path": str(self._transcript),
            "cwd": str(self.project),
        }
        printed = self.hook(json.dumps(fields))
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


def _run(project: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "memorykit", *arguments]
    subprocess.run(command, check=True, capture_output=True, cwd=project)
