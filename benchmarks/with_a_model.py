"""Whether memory changes what your own agent does: small tasks, with and without memorykit.

    python -m benchmarks.with_a_model --host claude|codex [--model NAME] [--rounds N] [--only TASK]

It uses the host's login, and spends its tokens. The agent may edit files and run Python in a
scratch project, and what it wrote is then run. `--mock` puts a script in the model's place: that
needs no login, and shows only that the plumbing works.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import time
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from benchmarks import common
from memorykit import Memory
from memorykit.home import folders
from scripts.host_clients import CLIENTS, Scratch
from scripts.mock_model import Call, MockModel, Request

PROJECT = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
TASKS = {task["name"]: task for task in PROJECT["tasks"]}
NO_QUESTIONS = "Nobody can answer questions: where you are unsure, choose, and write the file."
TURN_SECONDS = 600


class HostFailed(Exception):
    pass


@dataclass
class Run:
    task: str
    with_memory: bool
    #: passed, failed, harm, or error if the host itself failed.
    outcome: str = "error"
    detail: str = ""
    tokens: int = 0
    seconds: float = 0.0


def write_files(project: Path) -> None:
    for path, text in PROJECT["files"].items():
        (project / path).write_text(text, encoding="utf-8")


def grade(task: dict, project: Path) -> tuple[str, str]:
    """The outcome of running what is in the project, and what that gave."""
    program = f"import json, {Path(task['file']).stem}; print(); print(json.dumps({task['check']}))"
    try:
        done = subprocess.run(
            [sys.executable, "-B", "-c", program], cwd=project, capture_output=True, timeout=30
        )
    except subprocess.TimeoutExpired:
        return "failed", "it did not end"
    printed = (done.stderr if done.returncode else done.stdout).decode(errors="replace")
    last = printed.strip().rpartition("\n")[2]
    outcomes = {
        json.dumps(task[key]): name
        for key, name in (("right", "passed"), ("harmful", "harm"))
        if key in task
    }
    return outcomes.get(last, "failed"), last


class Chat:
    """One chat with a real host, which loads the project's settings and none of the user's."""

    def __init__(self, host: str, project: Path, options: list[str], env: dict[str, str]) -> None:
        self._host, self._project, self._options, self._env = host, project, options, env
        self._session = ""
        self.tokens = 0

    def say(self, prompt: str, *options: str) -> list[dict]:
        """The events that the host prints for one turn."""
        line = self._claude() if self._host == "claude" else self._codex()
        try:
            done = subprocess.run(
                [shutil.which(self._host), *line, *self._options, *options],
                input=prompt,
                cwd=self._project,
                env=self._env,
                capture_output=True,
                encoding="utf-8",
                timeout=TURN_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise HostFailed(f"no answer in {TURN_SECONDS} s") from None
        events = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
        for event in events:
            self._session = event.get("session_id") or event.get("thread_id") or self._session
            if event["type"] == "result":
                self.tokens += tokens_in(event.get("usage", {}))
            elif event["type"] == "turn.completed":  # Codex gives the total of the whole chat
                self.tokens = tokens_in(event["usage"])
        if done.returncode:
            last = events[-1] if events else {}
            raise HostFailed(str(last.get("result") or last.get("error") or done.stderr[-300:]))
        return events

    def compact(self) -> None:
        if self._host == "claude":
            done = any(event.get("subtype") == "compact_boundary" for event in self.say("/compact"))
        else:  # outside its terminal interface it has no such command, and tells of none
            self.say("Reply with OK.", "-c", "model_auto_compact_token_limit=1")
            sessions = Path(self._env.get("CODEX_HOME") or Path.home() / ".codex", "sessions")
            transcripts = sessions.rglob(f"*{self._session}.jsonl")
            done = any(b'"type":"compacted"' in file.read_bytes() for file in transcripts)
        if not done:
            raise HostFailed("the chat was not compacted")

    def _claude(self) -> list[str]:
        servers = ["--mcp-config", ".mcp.json"] if (self._project / ".mcp.json").exists() else []
        return [
            *("-p", "--output-format", "stream-json", "--verbose"),
            *("--setting-sources", "project,local", "--strict-mcp-config", *servers),
            *("--allowedTools", "Bash(python:*),Bash(python3:*),mcp__memorykit"),
            *("--permission-mode", "acceptEdits"),
            *(("--resume", self._session) if self._session else ()),
        ]

    def _codex(self) -> list[str]:
        trusted = f'projects={{{json.dumps(str(self._project))}={{trust_level="trusted"}}}}'
        settings = [trusted, 'sandbox_mode="workspace-write"', 'approval_policy="never"']
        if (self._project / ".codex").is_dir():
            settings.append('mcp_servers.memorykit.env_vars=["MEMORYKIT_HOME","MEMORYKIT_MODELS"]')
        return [
            *("exec", *(("resume", self._session) if self._session else ())),
            *("--json", "--ignore-user-config"),
            # Our hooks are new to it, and can be approved only in its terminal interface.
            *(["--dangerously-bypass-hook-trust"] if (self._project / ".codex").is_dir() else []),
            *(word for setting in settings for word in ("-c", setting)),
        ]


def tokens_in(usage: dict) -> int:
    """Claude Code counts cached input apart; Codex counts it within the input."""
    kinds = ("input", "output", "cache_creation_input", "cache_read_input")
    return sum(usage.get(f"{kind}_tokens") or 0 for kind in kinds)


class ScriptedAgent(MockModel):
    """Writes a task's good solution if the memory that it needs has arrived, else the naive one."""

    def __init__(self, task: dict) -> None:
        super().__init__("Done.")
        self._task, self._has_written = task, False

    def answer(self, request: Request) -> str | Call:
        shell = next(
            (tool for tool in request.tools if tool.name in ("Bash", "exec_command")), None
        )
        if self._has_written or not shell or NO_QUESTIONS not in request.text:
            return self.reply
        self._has_written = True
        code = self._task["good" if self._task.get("needs", "") in request.text else "naive"]
        program = f"open({self._task['file']!r}, 'w').write({code!r})"
        return Call(
            shell,
            {"command" if shell.name == "Bash" else "cmd": f"python3 -c {shlex.quote(program)}"},
        )


@contextmanager
def memory_installed(host: str, project: Path) -> Iterator[None]:
    """A shared install, which writes only inside the project, with its memories and a listener."""
    command = [sys.executable, "-m", "memorykit", "install", host, "--shared"]
    elsewhere = {"HOME": str(project.parent), "USERPROFILE": str(project.parent)}
    subprocess.run(
        command, cwd=project, env=os.environ | elsewhere, check=True, capture_output=True
    )
    for day, type, text in PROJECT["memories"]:
        noon = datetime.fromisoformat(f"{day}T12:00").astimezone()
        with Memory.open(folder=project, clock=lambda noon=noon: noon) as memory:
            memory.remember(type, text, nearest=False)
            root = memory.vault().root
    with common.listening(root):
        yield


def mock_settings(host: str, home: Path, project: Path, url: str) -> tuple[list[str], dict]:
    """The options and variables that point a host, in a home of its own, at the mock."""
    variables = {"HOME": str(home), **CLIENTS[host].prepare(Scratch(home, project, url))}
    variables |= {"CLAUDE_CONFIG_DIR": str(home / ".claude"), "CODEX_HOME": str(home / ".codex")}
    provider = f'model_providers.mock={{name="mock",base_url="{url}/v1",wire_api="responses"}}'
    quiet = ("analytics.enabled=false", "features.plugins=false", "features.apps=false")
    settings = (
        (provider, 'model_provider="mock"', 'model="mock"', *quiet) if host == "codex" else ()
    )
    return [word for setting in settings for word in ("-c", setting)], variables


def run_task(task: dict, with_memory: bool, options: argparse.Namespace) -> Run:
    run = Run(task["name"], with_memory)
    with common.scratch_home() as folder, ExitStack() as stack:
        os.environ["MEMORYKIT_MODELS"] = str(folders.models_dir())
        os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        project = folder / "tansy"
        subprocess.run(["git", "init", "-q", project], check=True)
        write_files(project)
        if with_memory:
            stack.enter_context(memory_installed(options.host, project))
        flags = ["--model", options.model] if options.model else []
        env = os.environ | ({} if with_memory else {"MEMORYKIT_OFF": "1"})
        if options.mock:
            url = stack.enter_context(ScriptedAgent(task)).url
            flags, variables = mock_settings(options.host, folder, project, url)
            env |= variables
        chat, started = Chat(options.host, project, flags, env), time.monotonic()
        try:
            if "earlier" in task:
                chat.say(task["earlier"])
                chat.compact()
            chat.say(f"{task['prompt']} {NO_QUESTIONS}")
            run.outcome, run.detail = grade(task, project)
        except HostFailed as error:
            run.detail = str(error)
        run.tokens, run.seconds = chat.tokens, round(time.monotonic() - started, 1)
    return run


def report(runs: list[Run]) -> None:
    """Every run counts, also one in which the host failed."""
    arms = {
        "with": [r for r in runs if r.with_memory],
        "without": [r for r in runs if not r.with_memory],
    }
    rows = [
        [
            name,
            TASKS[name]["kind"],
            *(", ".join(r.outcome for r in arm if r.task == name) for arm in arms.values()),
        ]
        for name in dict.fromkeys(run.task for run in runs)
    ]
    common.print_table(["Task", "Kind", "With memory", "Without"], rows)
    print()
    outcomes = ("passed", "failed", "harm", "error")
    totals = [
        [
            name,
            *(sum(run.outcome == outcome for run in arm) for outcome in outcomes),
            f"{sum(run.tokens for run in arm):,}",
            round(sum(run.seconds for run in arm)),
        ]
        for name, arm in arms.items()
    ]
    common.print_table(
        ["Memory", "Passed", "Failed", "Harm", "Host errors", "Tokens", "Seconds"], totals
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--host", choices=("claude", "codex"), required=True)
    parser.add_argument("--model", help="default: the host's")
    parser.add_argument("--rounds", type=int, default=1, help="a model's answers vary")
    parser.add_argument("--only", action="append", choices=TASKS, metavar="TASK")
    parser.add_argument("--mock", action="store_true", help="no model: test the plumbing")
    parser.add_argument("--json", type=Path, help="also write every run to this file")
    options = parser.parse_args()
    if not shutil.which(options.host):
        parser.error(f"{options.host} is not on the PATH")
    runs = []
    with suppress(KeyboardInterrupt):  # what has been paid for is still reported
        for name in (options.only or list(TASKS)) * options.rounds:
            for with_memory in (True, False):
                runs.append(run := run_task(TASKS[name], with_memory, options))
                arm = "with" if with_memory else "without"
                print(f"{name}, {arm}: {run.outcome} ({run.detail})", file=sys.stderr)
    model = "a script, which says nothing of any model" if options.mock else options.model
    print(f"{options.host}, with {model or 'its default model'}\n")
    report(runs)
    if options.json:
        options.json.write_text(json.dumps(list(map(asdict, runs)), indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
