"""A developer's month with memorykit, judged by what the hosts send to the model.

`tests/product/test_walk.py` lives it with hosts that it imitates, and `scripts.real_month` with
the real Claude Code and Codex. All memories are fiction.
"""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from scripts.month_machine import CHECKOUT, Folder, Machine

T = TypeVar("T")

#: `shell` with a command, `read` with a path, or one of memorykit's tools with its arguments.
Call = tuple[str, Any]


class Chat(NamedTuple):
    #: What memorykit added before the model's first answer.
    first: str
    #: For each call, its result with whatever memorykit added to it.
    results: list[str]
    #: What the user saw.
    screen: str
    #: Whether memorykit's tools were offered.
    has_tools: bool


#: Given `claude` or `codex`, a folder, a prompt and what the model then calls, holds a new chat.
Hosts = Callable[[str, Folder, str, list[Call]], Chat]

GLOBAL_RULE = "Always answer in British English"
OLD_RULE = "Do not edit the changelog for docs-only changes, unless a maintainer asks"
NEW_RULE = "Never add a runtime dependency without asking first"
TOX, NOX = "We run the test matrix with tox", "We switched from tox to nox for the test matrix"
OLD_PATH, NEW_PATH = "wrapping/width.py", "wrapping/columns.py"
WIDTH = "Help text is wrapped in `{}`, which counts an emoji as two cells"
PITFALL = "Publishing stops with src refspec nightly does not match any; fix: run cut-branch first"
FAILING = ("shell", "git push origin nightly")
NEXT_STEP, DEAD_END = "Update the classifiers", "pyupgrade :: it rewrites the examples"
ASK_TESTS, ASK_WIDTH = "how do we run the test matrix?", "where is the help text wrapped?"
#: For an hour after a chat has opted out, a write has to say that it is not from that chat.
MINE = ("--session", "terminal")
UPDATE = "Run `memorykit update`"


class Missing(AssertionError):
    """What was expected has not come, and may yet."""


def eventually(check: Callable[[], T], seconds: float = 120) -> T:
    """For what the listener does in the background, and hooks, which give up on a busy machine."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return check()
        except Missing:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def expect(text: str, *wanted: str, without: tuple[str, ...] = ()) -> None:
    missing = [words for words in wanted if words not in text]
    unwanted = [words for words in without if words in text]
    if missing:
        raise Missing(f"{missing} is not in:\n{text}")
    require(not unwanted, f"{unwanted} is not in:\n{text}")


def require(holds: bool, claim: str) -> None:
    if not holds:
        raise AssertionError(f"Expected that {claim}")


@dataclass
class Month:
    hosts: Hosts
    desk: Machine
    laptop: Machine
    #: A bare repository with the project, which the month adds commits to.
    origin: Path
    #: The source of the version that the month starts with. None: today's.
    release: Path | None
    #: Leave out the chat before the upgrade, and start listeners before a hook has to.
    is_brief: bool = False
    #: Ends what hosts have left running. Windows moves no folder that a program works in.
    quit_hosts: Callable[[], None] = lambda: None

    def live(self, announce: Callable[[str], object] = id) -> None:
        """Each machine's listener is left running."""
        for step in (
            self.start,
            self.upgrade,
            self.state_a_rule,
            self.meet_a_known_error,
            self.change_a_decision,
            self.rename_a_file,
            self.hand_over_to_codex,
            self.opt_out,
            self.move_the_checkout,
            self.go_to_the_laptop,
            self.come_back,
            self.uninstall,
        ):
            announce(step.__name__.replace("_", " "))
            step()

    def start(self) -> None:
        self.desk.upgrade(self.release or CHECKOUT)
        self.project = project = self._clone(self.desk, "project")
        project.write(OLD_PATH, "WIDTH = 78\n")
        project.commit("Wrap the help text")
        project("install", "claude")
        vault = Path(project("install", "codex")["vault"])
        settings, table = project.path / ".codex/config.toml", "[mcp_servers.memorykit]\n"
        approved = f'{table}default_tools_approval_mode = "approve"\n'  # as `install` suggests
        settings.write_text(settings.read_text("utf-8").replace(table, approved), "utf-8")
        project("remember", "B", GLOBAL_RULE, "--scope", "global")
        items = (f"[B] {OLD_RULE}", f"[K] {TOX}", f"[K] {WIDTH.format(OLD_PATH)}", f"[S] {PITFALL}")
        log = f"memory/{date.today() - timedelta(days=30)}.md"
        Folder(self.desk, vault).write(log, "".join(f"- {item}\n" for item in items))
        project("distill")
        if not self.is_brief:
            self._knows("claude", ASK_TESTS, GLOBAL_RULE, TOX)

    def upgrade(self) -> None:
        """The old hooks go on working, beside a listener that the old version started."""
        if self.release:
            self.desk.upgrade(CHECKOUT)
        if self.is_brief:
            self.project("listen", "--background")
        if self.release:
            eventually(lambda: expect(self._chat("claude", "hello").screen, UPDATE))
        self._knows("codex", ASK_TESTS, GLOBAL_RULE, OLD_RULE, TOX)
        steps = [step for result in self.project("update") for step in result["steps"]]
        expect("\n".join(steps), "/hooks", without=("approval_mode",))
        require(not self.project.git("status", "--porcelain"), "git sees no change")

    def state_a_rule(self) -> None:
        self._knows("claude", f"From now on, {NEW_RULE.lower()}", "`remember`")
        last_day = str(date.today() + timedelta(days=5))
        freeze = {"type": "B", "text": "Merge nothing into stable", "expires": last_day}
        rule = {"type": "B", "text": NEW_RULE}
        chat = self._chat("claude", "yes, save it", ("remember", rule), ("remember", freeze))
        expect(chat.results[0], '"action":"created"')
        expect(chat.screen, without=(UPDATE,))
        wanted = ("Follow the standing rules", NEW_RULE, OLD_RULE, f"until {last_day}")
        self._knows("codex", "good morning", *wanted, without=(TOX, "cut-branch"))

    def meet_a_known_error(self) -> None:
        def fail_twice(host: str) -> None:
            chat = self._chat(host, "go on", FAILING, FAILING)
            expect(chat.first, without=("cut-branch",))
            expect(chat.results[0], "run cut-branch first", without=("**Problem**",))
            expect(chat.results[1], without=("cut-branch",))

        eventually(lambda: fail_twice("claude"))
        eventually(lambda: fail_twice("codex"))

    def change_a_decision(self) -> None:
        """The agent saves the new fact and overlooks the old one, so a later chat settles it."""
        self._knows("codex", NOX, TOX, "`replaces`")
        (receipt,) = self._chat("codex", NOX, ("remember", {"type": "K", "text": NOX})).results
        expect(receipt.partition('"nearest"')[2], TOX)
        told = self._knows("claude", ASK_TESTS, TOX, NOX, "MAY BE OUTDATED", "`supersede`").first
        ((old, later),) = re.findall(r"\] (\S+) .*MAY BE OUTDATED by the later (\S+)", told)
        settle = {"ref": old, "replacement": later, "decision": "supersede"}
        expect(self._chat("claude", "tox is gone", ("review", settle)).results[0], "superseded")
        self._knows("codex", ASK_TESTS, NOX, without=(TOX, "OUTDATED"))
        (found,) = self._chat("codex", "go on", ("context", {"task": ASK_TESTS})).results
        expect(found, NOX, without=(TOX,))

    def rename_a_file(self) -> None:
        def read(host: str, path: str, *wanted: str) -> None:
            expect(self._chat(host, "go on", ("read", path)).results[0], "two cells", *wanted)

        eventually(lambda: read("claude", OLD_PATH))
        self.project.git("mv", OLD_PATH, NEW_PATH)
        self.project.commit("Rename the module")
        warning = f"CODE CHANGED: {OLD_PATH} has moved to {NEW_PATH}"
        self._knows("claude", ASK_WIDTH, warning)
        eventually(lambda: read("codex", NEW_PATH, warning))

    def hand_over_to_codex(self) -> None:
        step = {"action": "advance", "id": "drop-old-pythons", "text": "Removed the shims"}
        state = {"task": step["id"], "next_step": NEXT_STEP, "failed": [DEAD_END]}
        self._chat(
            "claude",
            "I have to stop here",
            ("thread", {"action": "create", "title": "Drop old Pythons"}),
            ("thread", step),
            ("checkpoint", {"action": "save", "owner": "claude", **state}),
        )
        wanted = ("Removed the shims", NEXT_STEP, "it rewrites the examples")
        told = self._knows("codex", "carry on where Claude left off", *wanted).first
        (cursor,) = re.findall(r"Checkpoint (\S+)", told)
        take = ("checkpoint", {"action": "takeover", "cursor": cursor, "owner": "codex"})
        expect(self._chat("codex", "go on", take).results[0], "codex took it over from claude")

    def opt_out(self) -> None:
        save = ("remember", {"type": "P", "text": "The neighbour is called Ysolde"})
        chat = self._chat("claude", "#nomemory-chat My neighbour is called Ysolde", save)
        expect(chat.results[0], "Nothing was saved")
        self._expect_nowhere("Ysolde")
        self._knows("claude", ASK_TESTS, NOX, "Another chat here has opted out")

    def move_the_checkout(self) -> None:
        """Claude Code keeps its servers by path, so there the tools need an `update`."""
        self.quit_hosts()
        moved = self.project.path.rename(self.desk.folder("work").path / "renamed")
        self.project = Folder(self.desk, moved)
        eventually(lambda: expect(self._chat("claude", "hello").screen, UPDATE, "(MCP server)"))
        self._knows("codex", ASK_TESTS, NOX, f"Working folder: {moved}", without=("no longer",))
        self.project("update")
        chat = self._chat("claude", "hello")
        require(chat.has_tools, "the tools are back")
        expect(chat.screen, without=(UPDATE,))

    def go_to_the_laptop(self) -> None:
        """It is installed in, and written to, before its first sync."""
        remote = self.origin.with_name("memories.git")
        self.project.git("init", "-q", "--bare", remote)
        self.project.git("push", "-q", "origin", "HEAD")
        self.address = self.project("remember", "P", "Lives at 12 Quillon Lane", *MINE)["ref"]
        self.project("sync", "--remote", remote)
        self.project, self.left_behind = self._clone(self.laptop, "src/clone"), self.project
        self.project("install", "claude")
        self.project("remember", "K", "Wheels are built with flit")
        self.project("sync", "--remote", remote)
        if self.is_brief:
            self.project("listen", "--background")
        wanted = (GLOBAL_RULE, NEW_RULE, NOX, NEXT_STEP, "on another machine", "Quillon")
        self._knows("claude", ASK_TESTS, *wanted, without=(TOX,))
        told = self._knows("claude", ASK_WIDTH, "CODE CHANGED").first
        (ref,) = re.findall(r"\] (\S+) .*CODE CHANGED", told)
        self.project("revise", ref, WIDTH.format(NEW_PATH))
        token = self.project("forget", self.address)["token"]
        self.project("forget", self.address, "--confirm", token)
        self.project("sync")

    def come_back(self) -> None:
        self.project = self.left_behind
        self.project("sync")
        self._knows("codex", ASK_WIDTH, WIDTH.format(NEW_PATH), without=("CHANGED", "Quillon"))
        self._knows("claude", "what are the wheels built with?", "flit")
        self._expect_nowhere("Quillon")

    def uninstall(self) -> None:
        self.project("doctor")
        self.project("uninstall", "--all")
        require(not self.project.git("status", "--porcelain", "--ignored"), "no file is left")
        chat = self._chat("claude", ASK_TESTS)
        require(not (chat.has_tools or chat.first), "a chat gets nothing of ours")
        expect(self.project("context", ASK_TESTS)["text"], NOX)

    def _clone(self, machine: Machine, name: str) -> Folder:
        folder = machine.folder(name)
        folder.git("clone", "-q", self.origin, ".")
        return folder

    def _chat(self, host: str, prompt: str, *calls: Call) -> Chat:
        return self.hosts(host, self.project, prompt, list(calls))

    def _knows(self, host: str, prompt: str, *wanted: str, without: tuple[str, ...] = ()) -> Chat:
        def ask() -> Chat:
            chat = self._chat(host, prompt)
            expect(chat.first, *wanted, without=without)
            return chat

        return eventually(ask)

    def _expect_nowhere(self, word: str) -> None:
        files = [*self.desk.files_with(word), *self.laptop.files_with(word)]
        require(not files, f"{word} is not in {files}")
