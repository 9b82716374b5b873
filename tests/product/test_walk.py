"""A new user's first week, from a built wheel in a clean home, with the network and without."""

import json
import os
import subprocess
import sys
import sysconfig
import time
import uuid
import venv
from datetime import date, timedelta
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """The wheel's own `memorykit`, in an environment that borrows only its dependencies."""
    place = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", place, CHECKOUT)
    venv.create(place / "env", symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": place / "env"})
    python = Path(paths["scripts"], "python.exe" if os.name == "nt" else "python")
    install = ["install", "--no-deps", "--no-index", *place.glob("*.whl")]
    run(sys.executable, "-m", "pip", "--python", python, *install)
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = run(python, "-c", "import memorykit; print(memorykit.__file__)", cwd=place)
    assert Path(where.strip()).is_relative_to(place)
    return Path(paths["scripts"], "memorykit")


class Folder:
    """A place where the user works."""

    def __init__(self, program, path):
        self.program, self.path = program, path
        path.mkdir(parents=True, exist_ok=True)

    def __call__(self, *arguments):
        return json.loads(run(self.program, *arguments, "--json", cwd=self.path))

    def git(self, *arguments):
        return run("git", *arguments, cwd=self.path)

    def write(self, path, text):
        (self.path / path).parent.mkdir(parents=True, exist_ok=True)
        with (self.path / path).open("a", encoding="utf-8") as file:
            file.write(text)

    def finds(self, query):
        return "\n".join(hit["text"] for hit in self("search", query, "--limit", "2")["hits"])

    def chat(self, prompt):
        """What the hooks that `install claude` wrote add to a new chat with this prompt."""
        hooks = json.loads((self.path / ".claude" / "settings.local.json").read_bytes())["hooks"]
        chat = {"session_id": str(uuid.uuid4()), "cwd": str(self.path), "prompt": prompt}
        added = []
        for event in ("SessionStart", "UserPromptSubmit"):
            given = json.dumps(chat | {"hook_event_name": event})
            answer = run(hooks[event][0]["hooks"][0]["command"], shell=True, input=given)
            added += (
                [json.loads(answer)["hookSpecificOutput"]["additionalContext"]] if answer else []
            )
        return "\n".join(added)

    def knows(self, words, prompt):
        """On a busy machine a hook gives up in silence, as it must, so this tries again."""
        return eventually(lambda: words in (added := self.chat(prompt)) and added)


def eventually(check):
    deadline = time.monotonic() + 120
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


@pytest.fixture(params=["online", "offline"])
def online(request, vectors, home, monkeypatch):
    if request.param == "offline":
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setenv("HF_HOME", str(home / "no-hub"))
        monkeypatch.setenv("MEMORYKIT_MODELS", str(home / "no-models"))
    return request.param == "online"


def test_a_first_week(program, online, home):
    notes, lantern, moth = (Folder(program, home / name) for name in ("notes", "lantern", "moth"))
    adopt_untagged_logs(notes, online)
    for project in (lantern, moth):
        project.git("init", "-q")
        project("install", "claude")
        assert project.git("status", "--porcelain") == ""
    notes("config", "set", "distill.quiet_minutes", "0")
    notes("config", "set", "listener.heartbeat_minutes", "0.02")
    notes("listen", "--background")
    try:
        edit_by_hand_and_pull(notes, Folder(program, home / "laptop"))
        remember_and_correct(lantern, moth)
        hand_over(lantern)
        review_and_forget(lantern, home)
    finally:
        notes("listen", "--stop")
    assert notes("check")["problems"] == []
    lantern("doctor")
    lantern("uninstall", "--all")
    assert [path.name for path in lantern.path.iterdir()] == [".git"]
    assert "60 seconds" in lantern.finds("gateway")


def adopt_untagged_logs(notes, online):
    old = (
        "## 09:15 Deploy\n- Had coffee\n- 数据库每天凌晨三点备份\n\n"
        "## Lessons\n- Always pin the Node version in CI, or the build breaks without warning\n"
    )
    log = f"memory/{date.today() - timedelta(days=9)}.md"
    notes.write(log, old)
    notes("index")
    found = notes("search", "when is the database backed up?")
    assert (found["degraded"] is None) == online
    assert "备份" in (found["hits"][0]["text"] if online else notes.finds("备份"))
    notes("migrate")
    best = notes("suggest")["suggestions"][0]
    assert "pin the Node version" in best["text"]
    notes("suggest", "--accept", best["id"])
    notes("heartbeat")
    assert "pin the Node version" in (notes.path / "MEMORY.md").read_text(encoding="utf-8")
    assert "without warning" in (notes.path / log).read_text(encoding="utf-8")


def edit_by_hand_and_pull(notes, laptop):
    for command in ("init -q", "add .", "commit -qm notes"):
        notes.git(*command.split())
    laptop.git("clone", "-q", notes.path, ".")
    laptop.write(f"memory/{date.today() - timedelta(days=1)}.md", "- [K] Lamps ship on Mondays\n")
    laptop.git("add", ".")
    laptop.git("commit", "-qm", "from the laptop")
    notes.write(f"memory/{date.today()}.md", "- [P] 喜欢喝乌龙茶\n")
    eventually(lambda: "乌龙茶" in notes.finds("乌龙"))
    notes.git("pull", "-q", "--no-rebase", laptop.path)
    digest = notes.path / "MEMORY.md"
    eventually(lambda: all(word in digest.read_text("utf-8") for word in ("Mondays", "乌龙茶")))


def remember_and_correct(lantern, moth):
    lantern("remember", "B", "Always answer in Chinese", "--scope", "global")
    first = lantern("remember", "K", "The payment gateway times out after 30 seconds")
    question = "when does the payment gateway time out?"
    lantern.knows("30 seconds", question)
    assert "seconds" not in moth.knows("Always answer in Chinese", question)
    corrected = "The payment gateway times out after 60 seconds"
    lantern("revise", first["ref"], corrected, "--version", first["version"])
    assert "30 seconds" not in lantern.knows("60 seconds", question)


def hand_over(lantern):
    thread = lantern("thread", "create", "Move billing")["id"]
    lantern("thread", "advance", thread, "Exported the plans", "--by", "claude")
    saved = lantern("checkpoint", "save", thread, "Import the plans", "--owner", "claude")
    lantern.knows("Move billing", "what were we doing with billing?")
    taken = lantern("checkpoint", "takeover", saved["cursor"], "--owner", "codex")
    assert "Import the plans" in json.dumps(taken)


def review_and_forget(lantern, home):
    private = lantern("remember", "P", "Lives at 12 Zorblax Lane")
    assert private["ref"] in json.dumps(lantern("review"))
    lantern("review", private["ref"], "keep", "--version", private["version"])
    lantern.knows("Zorblax", "who lives at Zorblax Lane?")
    token = lantern("forget", private["ref"])["token"]
    lantern("forget", private["ref"], "--confirm", token)
    files = (path for path in home.rglob("*") if path.is_file())
    assert [path for path in files if b"zorblax" in path.read_bytes().lower()] == []
