import os
import shutil
import sys
import zipfile
import zlib

import pytest

from memorykit.errors import MemorykitError, NotFound, Refused
from memorykit.store.archive import write_archive
from memorykit.store.traces import Traces


@pytest.fixture
def saved(write, tree):
    write("MEMORY.md", "\ufeffmine\r\n")
    write("memory/茶.md", "oolong")
    write(".memorykit/config.toml", 'language = "zh"\n')
    return tree()


def test_a_restore_backs_up_first_and_can_be_undone(vault, root, saved, write, tree):
    backup = vault.backups.create()
    write("MEMORY.md", "changed")
    write("new.md", "new")
    (root / "memory/茶.md").unlink()
    later = tree()
    restored = vault.backups.restore(backup.id)
    assert tree() == saved
    assert [found.id for found in vault.backups.list()] == [restored.previous, backup.id]
    vault.backups.restore(restored.previous)
    assert tree() == later
    vault.history.undo()
    assert tree() == saved


def test_a_restore_keeps_a_note_whose_name_has_only_changed_its_case(vault, root, write):
    saved = write("Tea.md", "oolong")
    backup = vault.backups.create()
    saved.rename(root / "tea.md")
    if not saved.exists():  # here case counts, so a second name stands in for ignoring it
        os.link(root / "tea.md", saved)
    assert vault.backups.restore(backup.id).removed == []
    assert (root / "tea.md").read_bytes() == b"oolong"


@pytest.mark.parametrize("saved", [{}, {"AGENTS.md": "other rules"}])
def test_a_restore_loses_no_note_through_a_link_made_since(vault, root, write, read, saved):
    for path, text in {"CLAUDE.md": "rules", **saved}.items():
        write(path, text)
    backup = vault.backups.create()
    text = write("AGENTS.md", saved.get("AGENTS.md", "rules")).read_text()
    (root / "CLAUDE.md").unlink()
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    with pytest.raises(Refused, match="are one file"):
        vault.backups.restore(backup.id)
    assert read("AGENTS.md") == text


def test_after_a_refused_restore_latest_is_still_the_same_backup(vault, saved, write, read):
    vault.backups.create()
    write("memory/茶.md", "changed")
    vault.config.set("controls.mode", "read-only")
    with pytest.raises(Refused):
        vault.backups.restore("latest")
    vault.config.set("controls.mode", "on")
    vault.backups.restore("latest")
    assert read("memory/茶.md") == "oolong"


def test_settings_go_back_only_when_named(vault, saved, write, tree):
    backup = vault.backups.create()
    write(".memorykit/config.toml", "")
    assert vault.backups.restore(backup.id).changed == []
    write("MEMORY.md", "changed")
    vault.backups.restore(backup.id, [".memorykit"])
    assert tree() == {**saved, "MEMORY.md": "changed"}
    with pytest.raises(NotFound, match=r"Did you mean MEMORY\.md"):
        vault.backups.restore(backup.id, ["MEMORY"])


def test_a_lost_vault_comes_back_in_another_folder(cli, root, saved, tmp_path):
    file = cli("backup", "create", "--json").json["path"]
    shutil.rmtree(root)
    (other := tmp_path / "other").mkdir()
    assert "3 files written" in cli("backup", "restore", file, vault=other).out
    assert {path: (other / path).read_bytes().decode() for path in saved} == saved


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-30], lambda data: data[:55] + b"?" + data[56:]]
)
def test_a_damaged_backup_is_found_and_never_restored(vault, cli, saved, write, tree, damage):
    backup = vault.backups.create()
    assert cli("backup", "list", "--verify").code == 0
    backup.path.write_bytes(damage(backup.path.read_bytes()))
    write("MEMORY.md", "changed")
    assert cli("backup", "list", "--verify").code == 1
    with pytest.raises(MemorykitError, match="is damaged"):
        vault.backups.restore(backup.id)
    assert tree() == {**saved, "MEMORY.md": "changed"}


def test_a_backup_that_does_not_read_back_is_not_kept(vault, saved, monkeypatch):
    write = zipfile.ZipFile.writestr

    def faulty(archive, name, content, *options):
        write(archive, name, content.replace(b"oolong", b"oo"), *options)

    monkeypatch.setattr(zipfile.ZipFile, "writestr", faulty)
    with pytest.raises(MemorykitError, match="not what was saved"):
        vault.backups.create()
    assert vault.backups.list() == []


@pytest.mark.parametrize("path", ["../a.md", "run.sh", ".memorykit/../run.sh"])
def test_a_backup_restores_nothing_but_the_vaults_notes(vault, tmp_path, clock, tree, path):
    write_archive(tmp_path / "odd.zip", clock(), "", [(path, b"text")])
    with pytest.raises(Refused):
        vault.backups.restore(str(tmp_path / "odd.zip"))
    assert tree() == {}


def test_what_a_backup_cannot_hold_is_named(cli, saved, write):
    write("huge.md", b"\n" * 11_000_000)
    made = cli("backup", "create")
    assert "3 files" in made.out and "huge.md" in made.err


def everything_in(folder):
    """The bytes of every file, and whatever unpacks from them."""
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        yield (content := path.read_bytes())
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from map(archive.read, archive.namelist())
        elif path.parent.name in ("history", "journal"):
            yield zlib.decompress(content.partition(b"\n")[2])


def without_badger(path, content):
    lines = content.splitlines(keepends=True)
    return None if "badger" in path else b"".join(line for line in lines if b"badger" not in line)


def test_a_text_can_be_found_and_erased_in_all_that_is_kept(vault, store, root, write, change):
    change({"a.md": "- one\n", "badger.md": "a whole note\n"})
    change({"a.md": "- one\n- a badger\n"})
    change({"a.md": "- ONE\n- a badger\n"})
    write("a.sync-conflict-20260304-120000-abc.md", "- a badger\n- two\n")
    backup = vault.backups.create("badger day")
    traces = Traces(store)
    assert [trace.kind for trace in traces.find("a badger")] == [
        *("history", "history", "conflict copy", "backup")
    ]
    change({"a.md": "- ONE\n", "badger.md": None}, record=False)
    traces.rewrite(without_badger)
    assert b"badger" not in b"".join([*everything_in(store.kept), *everything_in(root)])
    assert vault.backups.restore(backup.id).changed == []
    vault.history.undo()
    assert store.read("a.md") == b"- one\n"


def test_a_text_is_found_in_any_encoding(store, change):
    change({"a.md": "我喜欢绿茶\r\n".encode("gb18030"), "b.md": "我喜欢绿茶\n".encode("utf-16")})
    assert [trace.paths for trace in Traces(store).find("绿茶\n")] == [("a.md", "b.md")]


@pytest.mark.skipif(sys.platform != "linux", reason="needs leases")
def test_erasing_reaches_a_displaced_file_that_is_still_open(store, root, write, change, tree):
    with write("a.md", "- a badger\n- one\n").open("ab", buffering=0) as pipe:
        change({"a.md": "- one\n"}, record=False)
        assert [trace.kind for trace in Traces(store).rewrite(without_badger)] == ["journal"]
        assert b"badger" not in b"".join([*everything_in(store.kept), *everything_in(root)])
        pipe.write(b"- two\n")
    store.recover()
    assert tree() == {"a.md": "- one\n- two\n"}


def test_old_backups_go_only_if_asked_and_never_the_newest(vault, saved, clock):
    made = []
    for _ in range(3):
        made.append(vault.backups.create().id)
        clock.advance(days=10)
    vault.heartbeat()
    assert len(vault.backups.list()) == 3
    vault.config.set("backups.keep_days", 25)
    assert any(made[0] in notice for notice in vault.heartbeat().notices)
    assert [backup.id for backup in vault.backups.list()] == [made[2], made[1]]
    clock.advance(days=100)
    vault.heartbeat()
    assert [backup.id for backup in vault.backups.list()] == [made[2]]
    newest = vault.backups.create().id
    assert [backup.id for backup in vault.backups.list()] == [newest]
