import errno
import os
import shutil
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from watchdog.events import FileDeletedEvent

from listener import watch as watch_module
from listener.watch import FolderWatch, WatchOptions


def markdown(path, is_folder):
    return is_folder or path.endswith(".md")


@pytest.fixture
def watch(root):
    with closing(FolderWatch(root, markdown, WatchOptions())) as watching:
        assert watching.take().everything
        yield watching


def paths_until(watch, last):
    """Every path reported until `last` is."""
    seen, deadline = set(), time.monotonic() + 20
    while last not in seen:
        assert time.monotonic() < deadline, f"{last} was not reported, only {seen}"
        watch.wait(0.2)
        seen |= watch.take().paths
    return seen


def test_a_save_by_rename_reports_the_note_and_not_the_temporary_file(watch, root, write):
    write("tea.tmp", "oolong").rename(root / "tea.md")
    assert paths_until(watch, "tea.md") == {"tea.md"}


@pytest.mark.skipif(sys.platform == "darwin", reason="FSEvents also reports what came just before")
def test_reading_is_not_a_change(root, write):
    tea = write("tea.md", "oolong")
    with closing(FolderWatch(root, markdown, WatchOptions())) as watch:
        watch.take()
        tea.read_text()
        write("last.md", "")
        assert paths_until(watch, "last.md") == {"last.md"}


@pytest.mark.filterwarnings("ignore:Callback with id")  # watchdog, on the move back
def test_a_folder_moved_out_and_back_is_still_watched(watch, root, write, tmp_path):
    write("drinks/tea.md", "oolong")
    paths_until(watch, "drinks/tea.md")
    (root / "drinks").rename(tmp_path / "away")
    (tmp_path / "away").rename(root / "teas")
    while watch.wait(0.8):
        watch.take()
    write("teas/green.md", "sencha")
    assert "teas/green.md" in paths_until(watch, "teas/green.md")


def test_a_rename_that_only_changes_case_asks_for_a_scan(watch, root, write):
    tea = write("Tea.md", "oolong")
    paths_until(watch, "Tea.md")
    tea.rename(root / "tea.md")
    deadline = time.monotonic() + 20
    while not watch.take().everything:
        assert time.monotonic() < deadline
        watch.wait(0.2)


def test_a_folder_that_windows_reports_as_a_deleted_file_asks_for_a_scan(watch, root, monkeypatch):
    monkeypatch.setattr(watch_module, "GONE_FILE_MAY_BE_FOLDER", True)
    watch._on_event(FileDeletedEvent(str(root / "drinks")))
    assert watch.take().everything


@pytest.mark.skipif(sys.platform == "win32", reason="a watched folder may be held open there")
def test_a_root_that_is_replaced_is_rescanned_and_watched_again(watch, root, write, tmp_path):
    root.rename(tmp_path / "old")
    shutil.copytree(tmp_path / "old", root)
    assert watch.take().everything
    write("tea.md", "oolong")
    assert paths_until(watch, "tea.md") == {"tea.md"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a link")
def test_a_root_that_cannot_be_looked_at_is_polled(watch, root):
    root.rmdir()
    root.symlink_to("x" * 300)  # fails as a lost network drive does: not with "no such file"
    watch.wait(0)
    assert watch.polling


def test_only_the_named_folders_are_entered_even_if_they_come_later(root, write):
    write("src/old.md", "")
    with closing(FolderWatch(root, markdown, WatchOptions(only=("memory",)))) as watch:
        watch.take()
        (root / "memory").mkdir()
        assert watch.take().everything
        write("src/new.md", "")
        write("memory/tea.md", "")
        assert paths_until(watch, "memory/tea.md") == {"memory/tea.md"}


def test_a_quiet_folder_is_rescanned_on_a_timer(root):
    with closing(FolderWatch(root, markdown, WatchOptions(rescan_seconds=0.1))) as watch:
        watch.take()
        assert watch.wait(20)
        assert watch.take().everything


def test_without_an_observer_it_polls_and_warns(root, caplog):
    def no_capacity():
        raise OSError(errno.EMFILE, "inotify instance limit reached")

    options = WatchOptions(poll_seconds=0.05)
    with closing(FolderWatch(root, markdown, options, no_capacity)) as watch:
        for _ in range(2):
            assert watch.wait(20)
            assert watch.take().everything
        assert "inotify instance limit" in watch.polling
    assert caplog.text.count("polled instead") == 1


def watch_count():
    descriptors = Path("/proc/self/fdinfo")
    return sum(
        (descriptors / name).read_text().count("inotify wd")
        for name in os.listdir(descriptors)
        if (descriptors / name).exists()
    )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems watch a tree at no cost")
def test_excluded_folders_are_not_watched_whenever_they_appear(root, write):
    def wanted(path, is_folder):
        return "node_modules" not in path and markdown(path, is_folder)

    for number in range(50):
        write(f"web/node_modules/package{number}/README.md", "")
    write("docs/deep/a.md", "")
    before = watch_count()
    with closing(FolderWatch(root, wanted, WatchOptions())) as watch:
        watch.take()
        assert watch_count() - before < 10
        for number in range(50):
            write(f"docs/node_modules/package{number}/README.md", "")
        write("web/new/first.md", "")
        while watch.wait(0.3):
            watch.take()
        assert watch_count() - before < 10
        for path in ("top.md", "web/new/second.md", "docs/deep/b.md"):
            write(path, "")
            paths_until(watch, path)
