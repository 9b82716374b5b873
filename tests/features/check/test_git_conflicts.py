"""Two clones of one vault, merged by real git."""

import re
import shutil
import subprocess

import pytest

from memorykit import Memory, Vault
from memorykit.errors import Refused

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

LOG, KNOWLEDGE = "memory/2026-03-04.md", "memory/knowledge.md"


class Clone:
    def __init__(self, root, clock):
        self.root, self.vault = root, Vault.open(root, clock=clock)

    def git(self, *arguments, check=True):
        return subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, check=check)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def edit(self, path, old, new):
        assert old in self.read(path)
        (self.root / path).write_bytes(self.read(path).replace(old, new).encode())

    def append(self, path, text):
        (self.root / path).parent.mkdir(exist_ok=True)
        with (self.root / path).open("ab") as file:
            file.write(text.encode())

    def commit(self, *items, distill=True):
        for item in items:
            self.vault.add(*item.split(" ", 1))
        if distill:
            self.vault.distill()
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m", "notes")

    def pull(self, other, style="merge"):
        options = ["-c", f"merge.conflictStyle={style}"]
        pulled = self.git(*options, "pull", "--no-rebase", "--no-edit", other.root, check=False)
        return pulled.returncode

    def fix(self):
        return [f"{one.path}: {one.message[:12]}" for one in self.vault.check(fix=True).problems]

    def titles(self, path=KNOWLEDGE):
        return [line[8:] for line in self.read(path).splitlines() if line.startswith("### ")]


@pytest.fixture
def clones(root, clock):
    def make(*items, distill=True):
        ours = Clone(root, clock)
        ours.git("init")
        ours.commit(*items, distill=distill)
        ours.git("clone", ".", root.parent / "theirs")
        return ours, Clone(root.parent / "theirs", clock)

    return make


def test_clones_that_distill_the_same_logs_do_not_conflict(clones, clock):
    ours, theirs = clones("K Tea steeps at 80 °C", "S 网关超时，解决方案是重试", distill=False)
    ours.commit()
    clock.advance(days=1)
    theirs.commit()
    assert ours.pull(theirs) == 0
    assert ours.vault.check().problems == []


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("shared", [[], ["K Tea steeps at 80 °C"]])
def test_different_items_are_all_kept(clones, shared, style):
    ours, theirs = clones(*shared)
    ours.commit("K The gateway times out", "S Builds hang\n- Fix: restart", "E Shipped v1")
    theirs.commit("K Backups run nightly", "K 日志保留七天", "S Tests hang\n- Fix: restart")
    assert ours.pull(theirs, style) != 0
    assert ours.fix() == []
    added = ["The gateway times out", "Backups run nightly", "日志保留七天"]
    assert ours.titles() == [*(item[2:] for item in shared), *added]
    assert ours.read(KNOWLEDGE).count("- **Date**") == len(added) + len(shared)
    assert ours.read("memory/skills.md").count("restart") == ours.read(LOG).count("restart") == 2
    assert ours.read(LOG).count("<!-- filed") == 6 + len(shared)
    assert ours.vault.distill().changed == []


def test_an_item_that_only_one_side_has_trimmed_stays_whole(clones, clock):
    ours, theirs = clones("S Builds hang, always on ARM\n- Fix: restart", distill=False)
    theirs.commit("K Backups run nightly")
    clock.advance(days=5)
    ours.commit()
    assert ours.pull(theirs) != 0
    assert (ours.fix(), ours.read(LOG)) == ([], theirs.read(LOG))


def test_events_end_up_in_date_order(clones, clock):
    ours, theirs = clones("E Started")
    clock.advance(days=1)
    theirs.commit("E Hired a designer")
    clock.advance(days=1)
    ours.commit("E Shipped")
    ours.pull(theirs)
    assert ours.fix() == []
    assert ours.titles("memory/events.md") == ["Started", "Hired a designer", "Shipped"]


def test_lines_added_to_one_entry_are_joined(clones, clock):
    ours, theirs = clones("K Open ports")
    clock.advance(days=1)
    ours.commit("K port 80 is open → knowledge.md#Open-ports")
    clock.advance(days=1)
    theirs.commit("K port 443 is open → knowledge.md#Open-ports", "K Backups run nightly")
    ours.pull(theirs)
    assert ours.fix() == []
    entry = ours.vault.show("knowledge.md#Open-ports").text
    assert entry.index("2026-03-06: port 443") < entry.index("2026-03-05: port 80")
    assert all(f"→ 2026-03-0{day}.md" in entry for day in (4, 5, 6))


def test_new_entries_with_one_title_both_stay_and_their_items_follow(clones):
    ours, theirs = clones("K Tea steeps at 80 °C")
    ours.commit(
        "K The staging host. It is slow, and has 2 GB, which is too little for the nightly build"
    )
    theirs.commit(
        "K The staging host. It stands in Tokyo, and is patched and then restarted on Sundays"
    )
    ours.pull(theirs)
    assert ours.fix() == []
    assert ours.titles()[1:] == ["The staging host", "The staging host (2)"]
    assert "Sundays → knowledge.md#The-staging-host-2 " in ours.read(LOG)
    assert ours.vault.distill().changed == []


def test_a_real_disagreement_is_left_and_the_rest_is_resolved(clones):
    ours, theirs = clones("K Timeout in seconds: 30 → knowledge.md#Gateway")
    for clone, seconds, item in ((ours, "45", "K Ours"), (theirs, "60", "K Theirs")):
        clone.edit(KNOWLEDGE, "seconds: 30", f"seconds: {seconds}")
        clone.commit(item)
    ours.pull(theirs)
    assert ours.fix() == [f"{KNOWLEDGE}: Git conflict"]
    text = ours.read(KNOWLEDGE)
    disputed = text[text.index("<<<<<<<") : text.index(">>>>>>>")]
    assert "45" in disputed and "60" in disputed and "Ours" not in disputed
    assert ours.titles()[-2:] == ["Ours", "Theirs"]
    assert ours.vault.check(fix=True).changed == []


def test_a_log_line_that_both_reworded_is_left(clones):
    ours, theirs = clones("K Lunch is at noon", distill=False)
    for clone, time in ((ours, "one"), (theirs, "two")):
        clone.edit(LOG, "noon", time)
        clone.commit(distill=False)
    ours.pull(theirs)
    before = ours.read(LOG)
    assert (ours.fix(), ours.read(LOG)) == ([f"{LOG}: Git conflict"], before)


def test_bullets_keep_their_own_headings(clones):
    ours, theirs = clones("K Tea steeps at 80 °C", distill=False)
    ours.append(LOG, "\n## Staging\n- auth is off\n")
    theirs.append(LOG, "- lunch with the team\n")
    ours.commit()
    theirs.commit(distill=False)
    ours.pull(theirs)
    assert ours.fix() == []
    assert ours.read(LOG).endswith(" -->\n- lunch with the team\n\n## Staging\n- auth is off\n")


def test_the_owners_lines_in_memory_md_survive(clones):
    ours, theirs = clones("K Tea steeps at 80 °C")
    ours.commit("K Ours")
    theirs.commit("K Theirs")
    theirs.edit("MEMORY.md", "- [K] Theirs", "Written inside by hand\n- [K] Theirs")
    for clone, line in ((ours, "our footer\n"), (theirs, "their footer\n")):
        clone.append("MEMORY.md", line)
        clone.commit(distill=False)
    ours.pull(theirs)
    assert ours.fix() == ["MEMORY.md: Git conflict"]
    block, below = ours.read("MEMORY.md").split("<!-- memorykit:end -->")
    assert "<<<<<<<" not in block and "Written inside by hand" in block
    assert "our footer\n=======\ntheir footer" in below


def test_an_entry_that_one_side_deleted_stays_deleted(clones):
    ours, theirs = clones("K Keep this", "K Drop this")
    text = ours.read(KNOWLEDGE)
    ours.edit(KNOWLEDGE, text[text.index("\n### [K] Drop") :], "")
    ours.commit()
    theirs.commit("K Theirs")
    ours.pull(theirs)
    assert (ours.fix(), ours.titles()) == ([], ["Keep this", "Theirs"])


def test_entries_added_above_a_footer_keep_it_last(clones):
    ours, theirs = clones("K First")
    ours.append(KNOWLEDGE, "\n## Archive\n\nOld things.\n")
    ours.commit()
    theirs.pull(ours)
    for clone, title in ((ours, "Ours"), (theirs, "Theirs")):
        clone.edit(KNOWLEDGE, "## Archive", f"### [K] {title}\n- **Note**: x\n\n## Archive")
        clone.commit()
    ours.pull(theirs)
    assert (ours.fix(), ours.titles()) == ([], ["First", "Ours", "Theirs"])
    assert ours.read(KNOWLEDGE).split("## Archive")[1:] == ["\n\nOld things.\n"]


def test_an_entry_that_one_side_moved_between_two_conflicts_is_kept(root, write, clock):
    def entries(*names):
        return "".join(f"### [K] {name}\n- **Note**: About {name}\n\n" for name in names)

    middle = ("Tea", "Rice", "Salt")
    clone = Clone(root, clock)
    clone.git("init")
    write(KNOWLEDGE, "# Knowledge\n\n" + entries("Moved", *middle))
    clone.commit(distill=False)
    clone.git("clone", ".", root.parent / "theirs")
    theirs = Clone(root.parent / "theirs", clock)
    theirs.edit(KNOWLEDGE, entries("Moved", *middle), entries(*middle, "Moved"))
    theirs.commit(distill=False)
    write(KNOWLEDGE, "# Knowledge\n\n" + entries("Moved", "First", *middle, "Last"))
    clone.commit(distill=False)
    assert clone.pull(theirs) != 0
    clone.fix()
    assert sorted(clone.titles()) == sorted(["Moved", "First", *middle, "Last"])


def test_hash_lists_lose_their_markers_and_keep_both_sides(clones):
    ours, theirs = clones("K Tea steeps at 80 °C", "K The old door code is 1234")

    def forget(clone, ref):
        clone.vault.forget(ref, confirm=clone.vault.forget(ref).token)

    forget(ours, "The old door code is 1234")
    ours.commit()
    theirs.pull(ours)
    for clone, text in ((ours, "Our relay runs in Tokyo"), (theirs, "Their relay runs in Oslo")):
        clone.commit(f"K {text}")
        forget(clone, text)
        if clone is theirs:
            with Memory.open(clone.root) as memory:
                memory.remember("K", "The old door code is 1234", again=True)
        clone.commit()
    assert ours.pull(theirs) != 0
    assert "<<<<<<<" in ours.read(".memorykit/forgotten.txt")
    assert ours.fix() == []
    assert ours.git("grep", "-E", "^(<<<<<<<|=======|>>>>>>>)", check=False).stdout == b""
    with Memory.open(ours.root) as memory:
        for text in ("Our relay runs in Tokyo", "Their relay runs in Oslo"):
            with pytest.raises(Refused, match="forgotten"):
                memory.remember("K", text)
        memory.remember("E", "The old door code is 1234")


@pytest.mark.parametrize("first", [[], ["E Shipped"]])
def test_trimmed_items_and_other_links_follow_their_own_entry(clones, clock, first):
    ours, theirs = clones("S Base; fix: none")
    clock.advance(days=1)
    for clone, name in ((ours, "ours"), (theirs, "theirs")):
        items = [
            *(f"{item} {name}" for item in first),
            f"S The login test is flaky; fix: remedy {name}",
        ]
        clone.commit(*items, f"K Last of {name}")
        clone.append(f"{name}.md", "See → skills.md#The-login-test-is-flaky\n")
    clock.advance(days=5)
    ours.commit()
    theirs.commit()
    ours.pull(theirs)
    assert ours.fix() == []
    log = ours.read("memory/2026-03-05.md")
    assert re.findall(r"is flaky → skills.md#(\S+)", log) == [
        "The-login-test-is-flaky",
        "The-login-test-is-flaky-2",
    ]
    assert "remedy theirs" in ours.vault.show("skills.md#The-login-test-is-flaky-2").text
    assert ours.read("ours.md").endswith("#The-login-test-is-flaky\n")
    assert ours.read("theirs.md").endswith("#The-login-test-is-flaky-2\n")
    assert ours.vault.distill().changed == []


def test_a_log_line_that_one_side_deleted_stays_deleted_beside_an_addition(clones):
    ours, theirs = clones("K Keep this", "K Drop this", distill=False)
    ours.edit(LOG, "- [K] Drop this\n", "")
    ours.commit(distill=False)
    theirs.commit("K Theirs", distill=False)
    assert ours.pull(theirs) != 0
    assert ours.fix() == []
    assert ours.read(LOG).endswith("\n- [K] Keep this\n- [K] Theirs\n")
