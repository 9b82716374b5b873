"""Copies, backups and build output are not the owner's current notes."""

import pytest

from memorykit.store.copies import original_of

FERRY = "# Ferry\n\nThe ferry leaves from the north pier at {} on every weekday.\n"


@pytest.mark.parametrize(
    "copy",
    [
        "notes/Ferry 2.md",
        "notes/Ferry (1).md",
        "notes/Ferry copy.md",
        "notes/Ferry - 副本 (2).md",
        "notes/Ferry-DESKTOP-7Q2X.md",
        "notes/Ferry.bak.md",
        "notes/Ferry.sync-conflict-20260304-101010-ABC.md",
        "notes/backup/Ferry.md",
        "backups/2026-03-01/notes/Ferry.md",
    ],
)
def test_a_copy_is_known_while_its_original_is_there(root, write, copy):
    original = write("notes/Ferry.md", FERRY.format("ten"))
    write(copy, FERRY.format("nine"))
    assert original_of(root, copy) == "notes/Ferry.md"
    original.unlink()
    assert original_of(root, copy) is None


@pytest.mark.parametrize("path", ["Ferry 2.md", "Ferry copy.md", "backup/Ferry.md"])
def test_another_note_with_such_a_name_is_no_copy(root, write, path):
    write("Ferry.md", FERRY.format("ten"))
    write(path, "# Ferry\n\nA second boat was bought in May, and needs a new engine.\n")
    assert original_of(root, path) is None


def test_check_names_a_copy_beside_its_original_but_not_a_backup(vault, write):
    write("memory/knowledge.md", "# Knowledge\n\n" + FERRY.format("ten"))
    write("memory/knowledge 2.md", "Quite different by now.\n")
    write("backup/knowledge.md", FERRY.format("nine") + "→ gone.md\n")
    [problem] = vault.check().problems
    assert problem.path == "memory/knowledge 2.md" and "memory/knowledge.md" in problem.message


def test_build_output_is_left_out_but_other_ignored_notes_are_not(workspace, write):
    write(".gitignore", "dist/\n/_site\n**/generated/**\nmemory/\nprivate/\nout\n!docs/out\n")
    write("web/html/.gitignore", "*\n")
    kept = ["build/a.md", "docs/_site/a.md", "docs/out/a.md", "memory/out/a.md", "private/a.md"]
    left_out = ["_site", "app/dist", "app/generated", "logseq/bak", "out", "web/html"]
    for path in [*kept, *(f"{folder}/a.md" for folder in left_out)]:
        write(path, "x")
    listing = workspace.store.scan()
    assert list(listing.files) == kept
    assert [problem.path for problem in listing.left_out] == left_out
    assert not workspace.store.counts("app/dist/a.md")
