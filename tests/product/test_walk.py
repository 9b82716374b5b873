"""A developer's month and a newcomer's first week, from built wheels in clean homes.

`python -m scripts.real_month` lives the same month with the real hosts.
"""

import json
import subprocess
import warnings
from contextlib import closing
from datetime import date, timedelta

import pytest

from scripts.month import Month, eventually, expect
from scripts.month_machine import Folder, Installation, Machine, has_release, unpack_release
from tests.product.imitated_hosts import ImitatedHosts

COMMAND_LOOP = """
import contextlib, io, json, os, sys
from memorykit.surfaces.cli import main

for line in sys.stdin:
    folder, arguments = json.loads(line)
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as output:
        code = main(arguments)
    print(json.dumps([code, output.getvalue()]), flush=True)
"""


class QuickMachine(Machine):
    """Runs its commands in one process, which loads the program and the model only once."""

    process = None

    def memorykit(self, folder, arguments):
        self.process = self.process or subprocess.Popen(
            [self.installation.python, "-P", "-c", COMMAND_LOOP],
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        print(json.dumps([str(folder), arguments]), file=self.process.stdin, flush=True)
        code, output = json.loads(self.process.stdout.readline())
        if code:
            pytest.fail(f"{arguments} ended with {code}:\n{output}")
        return output

    def upgrade(self, source):
        self.end_process()
        super().upgrade(source)

    def end_process(self):
        if self.process:
            self.process.communicate()
            self.process = None

    def close(self):
        try:
            self.folder(".")("listen", "--stop")
        finally:
            self.end_process()


def test_a_month_and_a_first_week(home):
    installation = Installation(home / "env")
    release = unpack_release(home / "release") if has_release() else None
    if not release:
        warnings.warn("The upgrade is not tested without this project's git history.", stacklevel=1)
    with (
        closing(QuickMachine(installation, home / "desk")) as desk,
        closing(QuickMachine(installation, home / "laptop", is_online=False)) as laptop,
        closing(ImitatedHosts()) as hosts,
    ):
        origin = a_project(desk)
        Month(hosts, desk, laptop, origin, release, True, quit_hosts=hosts.close).live(print)
        for machine in (desk, laptop):
            a_first_week(machine, hosts)


def a_project(machine):
    work = machine.folder("first checkout")
    work.git("init", "-q")
    work.write("README.md", "# Wrapping\n")
    work.commit("Start")
    work.git("clone", "-q", "--bare", ".", origin := machine.home.with_name("project.git"))
    return origin


class Place(Folder):
    def finds(self, query):
        return "\n".join(hit["text"] for hit in self("search", query, "--limit", "2")["hits"])


def a_first_week(machine, hosts):
    def knows(project, prompt, *wanted, without=()):
        eventually(
            lambda: expect(hosts("claude", project, prompt, []).first, *wanted, without=without)
        )

    notes, lantern, moth = (
        Place(machine, machine.folder(name).path) for name in ("notes", "lantern", "moth")
    )
    adopt_untagged_logs(notes, machine.is_online)
    for project in (lantern, moth):
        project.git("init", "-q")
        project("install", "claude")
        assert project.git("status", "--porcelain") == ""
    notes("config", "set", "distill.quiet_minutes", "0")
    notes("config", "set", "listener.heartbeat_minutes", "0.02")
    notes("listen", "--background")
    edit_by_hand_and_pull(notes, machine.folder("copy of the notes"))
    notes("config", "unset", "listener.heartbeat_minutes")
    remember_and_correct(lantern, moth, knows)
    hand_over(lantern, knows)
    review_and_forget(lantern, knows)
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
    eventually(lambda: expect(notes.finds("乌龙"), "乌龙茶"))
    notes.git("pull", "-q", "--no-rebase", laptop.path)
    digest = notes.path / "MEMORY.md"
    eventually(lambda: expect(digest.read_text("utf-8"), "Mondays", "乌龙茶"))


def remember_and_correct(lantern, moth, knows):
    lantern("remember", "B", "Always answer in Chinese", "--scope", "global")
    first = lantern("remember", "K", "The payment gateway times out after 30 seconds")
    question = "when does the payment gateway time out?"
    knows(lantern, question, "30 seconds")
    knows(moth, question, "Always answer in Chinese", without=("seconds",))
    corrected = "The payment gateway times out after 60 seconds"
    lantern("revise", first["ref"], corrected, "--version", first["version"])
    knows(lantern, question, "60 seconds", without=("30 seconds",))


def hand_over(lantern, knows):
    thread = lantern("thread", "create", "Move billing")["id"]
    lantern("thread", "advance", thread, "Exported the plans", "--by", "claude")
    saved = lantern("checkpoint", "save", thread, "Import the plans", "--owner", "claude")
    knows(lantern, "what were we doing with billing?", "Move billing")
    taken = lantern("checkpoint", "takeover", saved["cursor"], "--owner", "codex")
    assert "Import the plans" in json.dumps(taken)


def review_and_forget(lantern, knows):
    private = lantern("remember", "P", "Lives at 12 Zorblax Lane")
    assert private["ref"] in json.dumps(lantern("review"))
    lantern("review", private["ref"], "keep", "--version", private["version"])
    knows(lantern, "who lives at Zorblax Lane?", "Zorblax")
    token = lantern("forget", private["ref"])["token"]
    lantern("forget", private["ref"], "--confirm", token)
    files = (path for path in lantern.machine.home.rglob("*") if path.is_file())
    assert [path for path in files if b"zorblax" in path.read_bytes().lower()] == []
