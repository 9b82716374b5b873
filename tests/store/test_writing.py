import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memorykit.config import Config
from memorykit.errors import Busy, Conflict, MemorykitError, Refused
from memorykit.home import files
from memorykit.store import disk
from memorykit.store.paths import MAX_FILE_BYTES, parts_of
from memorykit.store.step import Step
from memorykit.store.store import Store

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs leases")


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode())


@pytest.fixture
def at_the_last_moment(monkeypatch, either_way):
    """Run something once, after the store's last look at a file and before it is replaced."""

    def arrange(action):
        pending, exchange = [action], disk.exchange

        def late_exchange(one, other):
            while pending:
                pending.pop()()
            return exchange(one, other)

        monkeypatch.setattr(disk, "exchange", late_exchange)

    return arrange


def test_a_plan_makes_changes_and_deletes_files(either_way, write, change, tree):
    write("a.md", "a\r\n")
    write("b.md", "b")
    made = change({"new/c.md": "c", "a.md": "A\r\n", "b.md": None})
    assert (made.id, made.paths) == (1, ("new/c.md", "a.md", "b.md"))
    assert tree() == {"a.md": "A\r\n", "new/c.md": "c"}
    assert change({"a.md": "A\r\n"}) is None


@pytest.mark.skipif(os.name == "nt", reason="needs modes")
def test_modes_survive_a_rewrite_and_a_move(either_way, root, write, change):
    write("a.md", "a").chmod(0o664)
    write("b.md", "b").chmod(0o600)
    change({"a.md": "A", "c.md": "b", "b.md": None})
    assert [(root / name).stat().st_mode & 0o777 for name in ("a.md", "c.md")] == [0o664, 0o600]


@pytest.mark.parametrize("saved", ["edited\n", "", "b", None])
def test_a_stale_plan_changes_nothing(store, root, write, plan, tree, saved):
    write("a.md", "a\n")
    write("b.md", "b\n")
    stale = plan({"a.md": "A\n", "b.md": "B\n"})
    (root / "b.md").unlink() if saved is None else write("b.md", saved)
    before = tree()
    with pytest.raises(Conflict, match=r"b\.md"):
        store.apply(stale)
    assert tree() == before


def test_a_file_that_has_only_grown_keeps_its_tail(store, write, plan, read):
    log = write("log.md", "- one\n")
    rewrite, addition = plan({"log.md": "- ONE\n"}), plan({"log.md": "- one\n- ours\n"})
    append(log, "- two\n")
    store.apply(addition)
    store.apply(rewrite)
    assert read("log.md") == "- ONE\n- two\n- ours\n"


def test_a_line_that_was_read_half_written_is_planned_again(store, write, plan):
    log = write("log.md", "- on")
    stale = plan({"log.md": "- ON"})
    append(log, "e\n")
    with pytest.raises(Conflict):
        store.apply(stale)


def test_a_tail_that_is_half_written_is_not_cut(at_the_last_moment, store, write, plan, read):
    log = write("log.md", "- one\n")
    rewrite = plan({"log.md": "- ONE\n"})
    append(log, "- tw")
    at_the_last_moment(lambda: append(log, "o\n"))
    store.apply(rewrite)
    assert read("log.md") == "- ONE\n- two\n"


def test_an_append_keeps_the_file_and_stores_only_itself(store, write, change):
    text = "".join(f"- {os.urandom(20).hex()}\n" for _ in range(500))
    inode = write("log.md", text).stat().st_ino
    change({"log.md": text + "- new\n"})
    assert store.stamp("log.md").inode == inode
    assert store.changelog.sizes()[1] < 400


def test_an_append_during_a_rewrite_is_kept(at_the_last_moment, write, change, tree):
    log = write("log.md", "- one\n")
    at_the_last_moment(lambda: append(log, "- two\n"))
    change({"log.md": "- ONE\n"})
    assert tree() == {"log.md": "- ONE\n- two\n"}


@pytest.mark.parametrize("by_rename", [True, False])
def test_a_save_during_a_rewrite_is_merged(at_the_last_moment, write, change, tree, by_rename):
    note = write("a.md", "one\ntwo\n")
    saved = "one\n二\n"
    at_the_last_moment(lambda: write("tmp" if by_rename else "a.md", saved).replace(note))
    change({"a.md": "ONE\ntwo\n"})
    assert tree() == {"a.md": "ONE\n二\n"}


def test_a_save_that_cannot_be_merged_is_kept_beside(at_the_last_moment, write, change, tree):
    write("a.md", "one\n")
    at_the_last_moment(lambda: write("a.md", "theirs\n"))
    change({"a.md": "ours\n"})
    (name, ours), (copy, theirs) = sorted(tree().items())
    assert (name, ours, theirs) == ("a.md", "ours\n", "theirs\n")
    assert copy.startswith("a.sync-conflict-20260304-120000-")


def test_a_save_in_the_middle_of_a_plan_takes_it_back(
    at_the_last_moment, write, change, tree, store
):
    first = write("a.md", "a\n")
    write("b.md", "b\n")
    at_the_last_moment(lambda: (append(first, "more\n"), write("b.md", "saved\n")))
    with pytest.raises(Conflict):
        change({"new.md": "new\n", "a.md": "A\n", "b.md": "B\n"})
    assert tree() == {"a.md": "a\nmore\n", "b.md": "saved\n"}
    assert store.changelog.sizes() == {}


def test_an_interrupt_takes_the_plan_back(either_way, monkeypatch, write, change, tree):
    write("a.md", "a\n")
    write("b.md", "b\n")
    take = Step.take

    def interrupted(step):
        take(step)
        monkeypatch.setattr(Step, "take", take)
        raise KeyboardInterrupt

    monkeypatch.setattr(Step, "take", interrupted)
    with pytest.raises(KeyboardInterrupt):
        change({"a.md": "A\n", "b.md": "B\n"})
    assert tree() == {"a.md": "a\n", "b.md": "b\n"}


@linux
def test_a_writer_that_keeps_the_file_open_loses_nothing(either_way, store, write, change, tree):
    with write("log.md", "- one\n").open("ab", buffering=0) as pipe:
        change({"log.md": "- ONE\n"})
        pipe.write(b"- two\n- thr")
        store.recover()
        assert store.read("log.md") == b"- ONE\n- two\n"
        pipe.write(b"ee\n- two\n")
        store.recover()
        pipe.write(b"- two\n")
    store.recover()
    assert tree() == {"log.md": "- ONE\n- two\n- three\n- two\n- two\n"}
    assert store.journal.entries() == []


@pytest.mark.parametrize(
    "contents",
    [{"a.md": "A\n", "b.md": "B" * 9000}, {"b.md": "b\n" + "B" * 9000}],
    ids=["rewrite", "append"],
)
def test_a_full_disk_changes_nothing(store, write, change, tree, contents):
    resource = pytest.importorskip("resource")
    write("a.md", "a\n")
    write("b.md", "b\n")

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(MemorykitError, match=r"Nothing was lost\. Free some space"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
        try:
            change(contents)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert tree() == {"a.md": "a\n", "b.md": "b\n"}
    assert store.journal.entries() == []


@pytest.mark.parametrize("call", ["open", "replace", "unlink"])
def test_a_file_that_windows_holds_for_a_moment_is_waited_for(
    monkeypatch, write, change, tree, call
):
    write("a.md", "a\n")
    write("b.md", "b\n")
    original, refused = getattr(os, call), set()

    def refuse_once(place, *arguments, **options):
        is_note = str(place).endswith(".md") or (call != "open" and ".memorykit-" in str(place))
        if is_note and place not in refused:
            refused.add(place)
            raise PermissionError(13, "The file is being used by another process")
        return original(place, *arguments, **options)

    with monkeypatch.context() as like_windows:
        like_windows.setattr(files, "RETRIES", 3)
        like_windows.setattr(disk, "exchange", lambda one, other: False)
        like_windows.setattr(os, call, refuse_once)
        change({"a.md": "A\n", "b.md": None})
    assert refused
    assert tree() == {"a.md": "A\n"}


@pytest.mark.parametrize("path", ["nul.md", "CON/a.md", ".git./config", "GIT~1/a", "a:b", "a?.md"])
def test_a_name_that_windows_reads_otherwise_is_refused_there(path):
    assert parts_of(path, on_windows=False) == path.split("/")
    assert parts_of("console/null.md", on_windows=True) == ["console", "null.md"]
    with pytest.raises(Refused, match="on Windows"):
        parts_of(path, on_windows=True)


def test_a_note_may_not_grow_past_the_limit(change, tree):
    with pytest.raises(Refused, match="10 MB"):
        change({"a.md": "a", "b.md": b"\n" * (MAX_FILE_BYTES + 1)})
    assert tree() == {}


def test_the_lock_nests_in_a_thread_and_keeps_others_out(store, root, clock):
    def enter():
        store.recover()
        with store.lock(timeout=0.02):
            return threading.get_ident()

    with ThreadPoolExecutor(1) as other:
        with store.lock(), Store(root, Config, clock).lock(timeout=0), pytest.raises(Busy):
            other.submit(enter).result()
        assert other.submit(enter).result() != threading.get_ident()


def test_another_store_learns_which_paths_were_written(store, plan, root, clock, change):
    change({"a.md": "a\n"})
    mark, paths = store.written_since(None)
    assert paths is None
    assert store.written_since(mark) == (mark, set())
    for contents in ({"a.md": "a\nb\n"}, {"笔记.md": "c"}):
        Store(root, Config, clock).apply(plan(contents))
    mark, paths = store.written_since(mark)
    assert paths == {"a.md", "笔记.md"}
    store.writes.restart()
    assert store.written_since(mark)[1] is None
