"""What each released format stored still opens, whole. `scripts/stored_data.py` made the data."""

import hashlib
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from memorykit import Memory, MemorykitError

ARCHIVES = sorted(Path(__file__).parent.glob("stored/format-*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.stem)
def memory(request, tmp_path, home, clock):
    """The places are spelled out, since data that is looked for elsewhere is lost too."""
    shutil.unpack_archive(request.param, tmp_path)
    root, ours = (tmp_path / "vault").resolve(), home / "memorykit"
    digest = hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:12]
    shutil.copy(tmp_path / "config.toml", ours)
    shutil.copytree(tmp_path / "global", ours / "data/global")
    shutil.copytree(tmp_path / "kept", ours / f"data/kept/vault-{digest}")
    clock.advance(days=9)
    with Memory.open(root, clock=clock) as opened:
        yield opened


def test_notes_settings_and_counts(memory):
    vault = memory.vault()
    assert vault.check().problems == []
    assert len(vault.export().records) == 14
    assert [vault.config.get(key).value for key in ("search.top_k", "index.vectors")] == [7, False]
    assert "Chinese" in memory.show("global:memory/behaviors.md#Always").text
    assert vault.entries.heat("knowledge.md#Nightly").recalls == 1
    assert vault.review.status().waiting == 1
    assert "Exported the plans" in repr(vault.threads.status("move-billing"))
    assert vault.pages.show("webhooks").question == "Why does the webhook time out?"


def test_what_was_forgotten_stays_so(memory):
    with pytest.raises(MemorykitError, match="forgotten"):
        memory.remember("K", "The spare key is under the blue flowerpot")


def test_history(memory):
    vault = memory.vault()
    assert len(vault.history.list(limit=100, diff=True)) == 32
    vault.history.undo()
    assert vault.show("skills.md#webhook-relay").title == "webhook relay"


def test_backups(memory):
    vault = memory.vault()
    (backup,) = vault.backups.list(verify=True)
    assert (backup.label, list(backup.problems)) == ("before the tasks", [])
    vault.backups.restore(backup.id)
    assert vault.show("skills.md#webhook-relay").title == "webhook relay"


def test_checkpoints_at_every_stage(memory):
    checkpoints = memory.vault().checkpoints
    listed = checkpoints.list(all=True)
    assert Counter(one.state for one in listed) == {"live": 3, "quarantined": 9, "purged": 6}
    cursor = next(one.cursor for one in listed if one.state == "quarantined")
    checkpoints.restore(cursor)
    assert checkpoints.resume(cursor).checkpoint.next_step.startswith("Import")
