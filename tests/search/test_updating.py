"""The index follows the files, and survives whatever happens to it."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memorykit import Vault
from memorykit.home import folders
from memorykit.notes.marks import mark_for, with_mark
from memorykit.workspace.workspace import Workspace


def filed(text):
    return with_mark(f"- {text}", mark_for([text]))


PATHS = st.sampled_from(["memory/2026-03-04.md", "memory/knowledge.md", "a.md", "sub/a.md"])
BLOCKS = st.sampled_from(
    [
        "- green tea",
        "- 绿茶 → knowledge.md#Tea",
        "- see [[a]] and [[a#^pot]]",
        "  - nested tea ^pot",
        "## Tea\n",
        filed("[K] Tea is green → knowledge.md#Tea"),
        "### [K] Tea\n- **Note**: Tea is green\n- **Related**: → a.md#Tea\n",
        "### [K] Tea\n- **Note**: Tea is black\n- **History**: Tea is green\n",
        "### [K] Teapot\n- **Status**: archived\n",
        "### [K] Long\n" + "Steep the tea. " * 200 + "\n",
    ]
)
EDITS = st.one_of(
    st.tuples(st.just("write"), PATHS, st.lists(BLOCKS, max_size=5)),
    st.tuples(st.just("rename"), PATHS, PATHS),
    st.tuples(st.just("delete"), PATHS, st.none()),
)


def contents(root):
    """Passages, terms and links, with addresses in place of ids."""
    with closing(sqlite3.connect(folders.index_dir(root) / "index.sqlite")) as database:
        database.row_factory = sqlite3.Row
        paths = dict(map(tuple, database.execute("SELECT id, path FROM files")))
        rows = [dict(row) for row in database.execute("SELECT * FROM passages")]
        where = {row["id"]: (paths[row["file"]], row["line"], row["searched"]) for row in rows}
        for row in rows:
            row.update({name: where.get(row[name]) for name in ("id", "previous", "counts_as")})
            del row["file"], row["generation"], row["fingerprint"]
        terms = [
            (where[passage], term, offset)
            for passage, term, offset in database.execute(
                "SELECT doc, term, offset FROM word_instances"
            )
        ]
        links = [
            (where[passage], anchor, paths.get(file), where.get(target))
            for passage, anchor, file, target in database.execute(
                "SELECT passage, anchor, target_file, target FROM links"
            )
        ]
    return [sorted(map(repr, part)) for part in (rows, terms, links)]


def apply(root, action, path, argument):
    file = root / path
    if action == "write":
        file.write_text("\n".join(argument) + "\n", encoding="utf-8")
    elif file.exists():
        file.replace(root / argument) if action == "rename" else file.unlink()
    return [path, argument] if action == "rename" else [path]


@settings(max_examples=60)
@given(st.lists(st.tuples(EDITS, st.booleans()), min_size=3, max_size=12))
def test_updating_equals_rebuilding(history):
    with tempfile.TemporaryDirectory() as folder, closing(Workspace(Path(folder))) as workspace:
        root, index = workspace.root, workspace.index
        for inner in ("memory", "sub"):
            (root / inner).mkdir()
        for edit, told in history:
            touched = apply(root, *edit)
            index.update(paths=touched if told else None)
            answer = index.search("which tea is green?", limit=100, history=told)
        updated = contents(root)
        index.update(rebuild=True)
        assert updated == contents(root)
        rebuilt = index.search("which tea is green?", limit=100, history=told)
        assert [hit.score for hit in answer.hits] == [hit.score for hit in rebuilt.hits]


TOPS = st.sampled_from(
    ["", "# Drinks", "---\ndate: 2026-01-02\n---", "---\ndomain: a\ntags: b\n---"]
)


@settings(max_examples=40)
@given(st.lists(st.tuples(TOPS, st.lists(BLOCKS, max_size=8)), min_size=2, max_size=5))
def test_keeping_an_entry_s_rows_equals_cutting_them_again(versions):
    with tempfile.TemporaryDirectory() as folder, closing(Workspace(Path(folder))) as workspace:
        (workspace.root / "memory").mkdir()
        for top, blocks in versions:
            apply(workspace.root, "write", "memory/knowledge.md", [top, *blocks])
            listed = workspace.index.passages(limit=None)
        updated = contents(workspace.root)
        workspace.index.update(rebuild=True)
        assert updated == contents(workspace.root)
        assert listed == workspace.index.passages(limit=None)


def test_a_listing_follows_entries_that_have_only_moved(tmp_path):
    tea = "### [K] Tea\n- **Note**: Tea is green\n"
    with closing(Workspace(tmp_path)) as workspace:
        (tmp_path / "memory").mkdir()
        for above, lines in ((0, (1, 2)), (3, (4, 5)), (1, (2, 3))):
            apply(tmp_path, "write", "memory/knowledge.md", [*[""] * above, tea])
            (hit,) = workspace.index.passages(limit=None).hits
            assert (hit.line, hit.end_line) == lines


ENTRIES = st.sampled_from(
    [
        "### [K] Tea\n- **Date**: 2026-03-04\n",
        "### [K] Tea\n- **Status**: archived\n",
        "### [K] Tea\n- **Note**: Tea is black\n- **History**: Tea is green\n",
        "### [K] Teapot\n- **Date**: 2026-03-04\n",
        "### [K] Big teapot\n- **Date**: 2026-03-04\n",
        "## Tea\n",
        "<private>\n",
    ]
)


@given(st.lists(st.tuples(st.integers(0, 3), st.none() | ENTRIES), min_size=3, max_size=8))
def test_links_into_a_changing_file_lead_where_they_would_after_a_rebuild(edits):
    anchors = ("Tea", "Tea-1", "Teapot", "pot")
    items = [filed(f"[K] Tea is green → knowledge.md#{anchor}") for anchor in anchors]
    with tempfile.TemporaryDirectory() as folder, closing(Workspace(Path(folder))) as workspace:
        (workspace.root / "memory").mkdir()
        apply(workspace.root, "write", "memory/2026-03-04.md", items)
        entries = []
        for position, entry in edits:
            entries[position : position + (entry is None)] = [entry] if entry else []
            apply(workspace.root, "write", "memory/knowledge.md", entries)
            workspace.index.update()
        updated = contents(workspace.root)
        workspace.index.update(rebuild=True)
        assert updated == contents(workspace.root)


def test_only_what_changed_is_read_and_what_is_left_out_is_named(index, write, root):
    for path in ("a.md", "b.md", "c.md", "node_modules/d.md"):
        write(path, "tea\n")
    report = index.update()
    assert (report.added, [left.path for left in report.left_out]) == (3, ["node_modules"])
    write("a.md", "pot\n")
    write("b.md", "tea\n")
    (root / "c.md").unlink()
    report = index.update_words()
    assert (report.added, report.updated, report.removed, report.files) == (0, 1, 1, 2)


@pytest.mark.skipif(sys.platform == "win32", reason="ctime is the time of creation there")
def test_an_edit_that_keeps_size_and_time_is_seen(texts, write):
    file = write("a.md", "tea\n")
    assert texts("tea")
    before = file.stat()
    write("a.md", "pot\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert texts("pot") == ["pot"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges there")
def test_broken_links_are_named_and_the_rest_is_indexed(index, write, root):
    write("a.md", "tea\n")
    (root / "gone.md").symlink_to("nowhere.md")
    (root / "loop.md").symlink_to("loop.md")
    report = index.update()
    assert (report.files, [one.path for one in report.skipped]) == (1, ["gone.md", "loop.md"])


def test_a_watched_index_sees_what_it_is_told_and_what_we_wrote(index, texts, write, root, clock):
    with Vault.open(root, clock=clock) as other:
        other.add("K", "matcha is ground")
        index.update()
        index.watched = True
        write("old/a.md", "oolong\n")
        other.add("K", "sencha is steamed")
    assert texts("sencha") and not texts("oolong")
    index.update(paths=["old/a.md", "not-a-note.txt"])
    (root / "old").rename(root / "new")
    index.update(paths=["old", "new"])
    assert [hit.path for hit in index.search("oolong").hits] == ["new/a.md"]


def cut(folder):
    for file in filter(Path.is_file, folder.rglob("*")):
        file.write_bytes(file.read_bytes()[:1000])


def empty(folder):
    (folder / "index.sqlite").write_bytes(b"")


def garble(folder):
    for file in filter(Path.is_file, folder.rglob("*")):
        data = file.read_bytes()
        file.write_bytes(data[:8192] + b"\xa5" * len(data[8192:]))


def from_another_version(folder):
    with closing(sqlite3.connect(folder / "index.sqlite")) as database:
        database.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize("harm", [cut, empty, garble, from_another_version, shutil.rmtree])
def test_a_damaged_index_is_rebuilt_unasked(harm, engine, index, texts, write, root):
    write("a.md", "green tea\n")
    index.update()
    index.close()
    harm(folders.index_dir(root))
    assert texts("tea") == ["green tea"]


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted there")
def test_an_index_deleted_while_watched_comes_back(index, texts, write, root):
    write("a.md", "green tea\n")
    index.update()
    index.watched = True
    shutil.rmtree(folders.index_dir(root))
    assert texts("tea") == ["green tea"]
    assert index.status().bytes > 0


def test_whoosh_is_rebuilt_when_out_of_step_and_engines_can_be_swapped(
    configure, texts, write, root
):
    write("a.md", "green tea\n")
    for name in ("fts5", "whoosh", "whoosh", "fts5"):
        configure(f'[index]\nvectors = false\nengine = "{name}"')
        assert texts("tea") == ["green tea"]
        shutil.rmtree(folders.index_dir(root) / "whoosh", ignore_errors=True)


def test_search_works_where_the_cache_cannot_be_written(texts, write):
    folders.cache_dir().write_text("a file in the way")
    write("a.md", "green tea\n")
    assert texts("tea") == ["green tea"]


def test_a_kill_while_indexing_loses_nothing(index, write, root, python):
    for number in range(400):
        write(f"{number}.md", "".join(f"- line{number}x{n} → {number + 1}.md\n" for n in range(30)))
    command = [*python, "-m", "memorykit", "--vault", str(root), "index"]
    with subprocess.Popen(command) as process:
        while not index.status().files and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert index.search("line399x29").hits[0].ref == "399.md:30"
    assert (index.status().passages, len(index.backlinks("399.md"))) == (12_000, 30)


def test_a_search_answers_while_another_process_writes(index, write, root):
    write("a.md", "green tea\n")
    index.update()
    write("b.md", "black tea\n")
    with closing(sqlite3.connect(folders.index_dir(root) / "index.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        found = index.search("tea", mode="words", wait=False)
    assert [hit.text for hit in found.hits] == ["green tea"]
    assert found.degraded == "another process is still indexing"


def test_several_open_indexes_write_and_search_at_once(engine, write, root):
    def work(number):
        with closing(Workspace(root)) as own:
            for turn in range(5):
                write(f"{number}.md", f"word{number}x{turn}\n")
                assert own.index.search(f"word{number}x{turn}").hits[0].path == f"{number}.md"

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_scrub_leaves_no_trace(engine, index, write, root):
    def holders():
        files = filter(Path.is_file, folders.index_dir(root).rglob("*"))
        return [file.name for file in files if b"qzmarker" in file.read_bytes()]

    kept = "".join(f"- line {number}\n" for number in range(200))
    write("a.md", f"{kept}## qzmarker\n- the qzmarker plan → qzmarker.md\n")
    index.update()
    write("a.md", kept)
    index.update()
    assert holders()
    index.scrub()
    assert holders() == []
    assert index.search("199").hits


def test_real_pages_are_indexed_and_left_unchanged(shared_data, index, root):
    def state():
        return {file: file.read_bytes() for file in root.rglob("*") if file.is_file()}

    with tarfile.open(shared_data / "tldr.tar.gz") as archive:
        archive.extractall(root, filter="data")
    before = state()
    assert index.update().files == 5571
    assert index.search("undo the last git commit").hits[0].path.startswith("pages/common/git-")
    assert state() == before


def test_a_search_names_a_note_that_is_too_large_to_index(index, write):
    write("a.md", "green tea\n")
    write("big.md", "zebra line\n" * 1_000_000)
    assert index.search("zebra", mode="words").degraded.startswith("skipped big.md")
    write("big.md", "zebra\n")
    assert index.search("zebra", mode="words").degraded is None


def test_each_link_of_one_long_line_is_stored_once(index, write, root):
    write("index.md", "".join(f"[[Meeting notes number {n}]] " for n in range(1000)))
    assert index.update().passages > 10
    assert len(contents(root)[2]) == 1000


def test_hits_say_what_an_entry_applies_to_and_refs_narrow_a_search(index, write):
    before = index.generation()
    write("memory/skills.md", "### [S] Brew tea\n- **Applies to**: `src/*.py`\n### [S] Pour tea\n")
    assert before != index.generation() == index.generation()
    (hit,) = index.search("tea", refs=[index.search("brew").hits[0].ref]).hits
    assert hit.applies_to == ("src/*.py",)
    assert index.search("tea", refs=[]).hits == []


@pytest.mark.parametrize("paths", [None, ["memory"], ["memory/knowledge 2.md"]])
def test_a_sync_tool_s_copy_is_left_out(paths, index, texts, write):
    write("memory/knowledge.md", "### [K] The bakery opens at seven\n")
    index.update()
    index.watched = True
    write("memory/knowledge 2.md", "### [K] The bakery opens at six\n")
    index.update(paths=paths)
    assert texts("bakery") == ["The bakery opens at seven"]
    assert [left.message for left in index.update().left_out] == ["a copy of memory/knowledge.md"]
