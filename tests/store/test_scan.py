import os
import subprocess
import sys

import pytest

from memorykit.errors import Refused
from memorykit.store.paths import MAX_FILE_BYTES
from memorykit.store.store import Store

posix = pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")


def reasons(problems):
    return {problem.path: problem.message for problem in problems}


def assert_single_paths_agree(store, paths):
    listed = store.scan().files
    assert {path: store.stamp(path) for path in paths} == {path: listed.get(path) for path in paths}


def test_notes_count_and_what_is_left_out_is_named(store, write):
    notes = ["A.MD", "memory/日志.md", "vendor/acme.md"]
    others = ["a.txt", "._A.md", ".git/a.md", ".trash/a.md", "web/node_modules/x/a.md"]
    others += ["env/pyvenv.cfg", "env/a.md", "go/go.mod", "go/vendor/a.md"]
    for path in notes + others:
        write(path, "text")
    listing = store.scan()
    assert list(listing.files) == notes
    assert list(reasons(listing.left_out)) == [".trash", "env", "go/vendor", "web/node_modules"]
    assert listing.skipped == []
    assert_single_paths_agree(store, notes + others)


@pytest.mark.parametrize(
    ("rule", "found"),
    [
        ('include = ["MEMORY.md", "memory"]', "MEMORY.md memory/a.md memory/old/b.md"),
        ('include = ["memory/old"]', "memory/old/b.md"),
        ('include = ["memory/**/*.md"]', "memory/a.md memory/old/b.md"),
        ('include = [".notes"]', ".notes/c.md"),
        ('exclude = ["memory"]', "MEMORY.md memory2/a.md"),
        ('exclude = ["old", "MEMORY.md"]', "memory/a.md memory2/a.md"),
        ('exclude = ["**/a.md"]', "MEMORY.md memory/old/b.md"),
        ('exclude = ["memory/old/**"]', "MEMORY.md memory/a.md memory2/a.md"),
    ],
)
def test_include_and_exclude(store, write, configure, rule, found):
    paths = ["MEMORY.md", "memory/a.md", "memory/old/b.md", "memory2/a.md", ".notes/c.md"]
    for path in paths:
        write(path, "text")
    configure(f"[files]\n{rule}\n")
    assert list(store.scan().files) == found.split()
    assert_single_paths_agree(store, paths)


def test_one_folder_can_be_scanned(store, write):
    write("memory/threads/a.md", "text")
    write("memory/b.md", "text")
    assert list(store.scan(under="memory/threads").files) == ["memory/threads/a.md"]
    assert store.scan(under="missing").files == {}
    assert store.counts("memory/not-yet.md")


def test_reading_writes_nothing_anywhere(store, write, tree):
    write("a.md", "text")
    store.recover()
    assert store.scan().files and store.read("a.md") == b"text" and store.read("b.md") is None
    assert tree() == {"a.md": "text"}
    assert not store.kept.exists()


@posix
def test_bad_links_and_odd_files_are_named_and_the_rest_is_found(store, root, write):
    write("memory/a.md", "text")
    (root / "dangling.md").symlink_to("gone.md")
    (root / "self.md").symlink_to("self.md")
    (root / "memory/up").symlink_to("..")
    os.mkfifo(root / "pipe.md")
    os.truncate(write("huge.md", ""), MAX_FILE_BYTES + 1)
    listing = store.scan()
    assert list(listing.files) == ["memory/a.md"]
    expected = {
        "dangling.md": "leads nowhere",
        "huge.md": "10 MB",
        "memory/up": "loop",
        "pipe.md": "not a regular file",
        "self.md": "back to itself",
    }
    assert list(reasons(listing.skipped)) == list(expected)
    for path, reason in expected.items():
        assert reason in reasons(listing.skipped)[path]
        with pytest.raises(Refused, match=reason):
            store.read(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_unicode_is_named(store, write):
    write(os.fsdecode(b"caf\xe9.md"), "text")
    assert store.scan().files == {}
    assert "Rename it" in reasons(store.scan().skipped)["caf?.md"]


@posix
def test_two_folders_that_link_to_each_other_end(store, root, tmp_path):
    for name, other in ("ab", "ba"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "note.md").write_text(name)
        (tmp_path / name / "other").symlink_to(tmp_path / other)
    (root / "linked").symlink_to(tmp_path / "a")
    assert list(store.scan().files) == ["linked/note.md", "linked/other/note.md"]


@posix
def test_a_linked_root_and_a_linked_memory_file_work(store, root, tmp_path, clock, change):
    (tmp_path / "real.md").write_text("old\n")
    (root / "MEMORY.md").symlink_to(tmp_path / "real.md")
    (tmp_path / "alias").symlink_to(root)
    change({"MEMORY.md": "new\n"})
    assert (root / "MEMORY.md").is_symlink()
    assert (tmp_path / "real.md").read_text() == "new\n"
    linked = Store(tmp_path / "alias", store._config, clock)
    assert (list(linked.scan().files), linked.kept) == (["MEMORY.md"], store.kept)


@posix
def test_a_note_with_two_names_is_found_once_and_written_once(store, root, write, change, read):
    write("AGENTS.md", "old\n")
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert list(store.scan().files) == ["AGENTS.md"]
    assert "AGENTS.md" in reasons(store.scan().left_out)["CLAUDE.md"]
    change({"AGENTS.md": "old\nnew\n", "CLAUDE.md": "old\nnew\n"})
    assert read("CLAUDE.md") == "old\nnew\n"
    change({"CLAUDE.md": None})
    assert os.listdir(root) == ["AGENTS.md"]


@posix
def test_a_link_that_came_with_a_clone_may_not_leave_the_vault(store, root, tmp_path, configure):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/diary.md").write_text("mine")
    (root / "MEMORY.md").symlink_to(tmp_path / "private/diary.md")
    (root / "memory").symlink_to(tmp_path / "private")
    for arguments in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", "-C", root, *arguments], check=True)
    (root / "own.md").symlink_to(tmp_path / "private/diary.md")
    assert list(store.scan().files) == ["own.md"]
    for path in ("MEMORY.md", "memory/diary.md", "memory/new.md"):
        with pytest.raises(Refused, match="linked_folders"):
            store.read(path)
    configure(f'[files]\nlinked_folders = ["{tmp_path / "private"}"]\n')
    assert list(store.scan().files) == ["MEMORY.md", "memory/diary.md", "own.md"]


@posix
@pytest.mark.parametrize(("link", "target"), [("a.md", ".env"), (".gitignore", ".git/config")])
def test_a_link_never_leads_to_another_kind_of_file(store, root, write, link, target):
    (root / link).symlink_to(write(target, "private"))
    with pytest.raises(Refused, match="this link leads"):
        store.read(link)


@pytest.mark.parametrize("path", ["../a.md", "/a.md", "a/../../b.md", "", "a\0.md", ".git/config"])
def test_a_path_outside_the_vault_is_refused(store, path):
    assert not store.counts(path)
    with pytest.raises(Refused, match="not a path inside the vault"):
        store.read(path)


@pytest.mark.parametrize("named", ["~no-such-user/notes", "loop"])
def test_a_vault_that_cannot_be_found_gets_one_line(cli, home, named):
    (home / "loop").symlink_to("loop")
    done = cli("stats", vault=named)
    assert (done.code, done.err.count("\n")) == (1, 1)
