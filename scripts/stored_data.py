"""Store some of everything, as today's code does: `python -m scripts.stored_data NUMBER`.

Run it once when a format changes. An archive that has been released is never made again.
"""

import os
import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memorykit import Memory, Vault
from memorykit.home import folders

CHECKOUT = Path(__file__).resolve().parents[1]
STORED = CHECKOUT / "tests" / "product" / "stored"
START = datetime(2026, 3, 4, 12, tzinfo=UTC)
#: It must exist, and should name no one's folder.
WORKING_FOLDER = "/"


def fill(root: Path) -> None:
    now = START
    with Vault.open(root, clock=lambda: now) as vault:
        vault.config.set("index.vectors", False, user=True)
        vault.config.set("search.top_k", 7)
        vault.distill()
        vault.review.keep_all()
        vault.add("K", "The spare key is under the blue flowerpot")
        vault.distill()
        vault.forget("knowledge.md#The-spare", confirm=vault.forget("knowledge.md#The-spare").token)
        vault.backups.create("before the tasks")
        thread = vault.threads.create("Move billing", "No card data here").id
        vault.threads.advance(thread, "Exported the plans", by="claude")
        for batch in range(2):  # the first is purged, and the second stays in quarantine
            for step in range(9):
                now += timedelta(minutes=1)
                vault.checkpoints.save(thread, f"Import {batch}.{step}", folder=WORKING_FOLDER)
            now += timedelta(days=4)
            vault.checkpoints.purge()
            vault.checkpoints.apply(vault.checkpoints.plan())
        vault.pages.create("Why does the webhook time out?", "Webhooks")
        vault.rename("skills.md#webhook-relay", "Relay webhooks")
    with Memory.open(root, clock=lambda: now) as memory:
        memory.remember("B", "Always answer in Chinese", scope="global", request_id="first")
        memory.context("nightly backups")


def main(number: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        os.environ.update(MEMORYKIT_HOME=str(scratch / "home"), MEMORYKIT_NO_LISTENER="1")
        root = Path(shutil.copytree(CHECKOUT / "vault", scratch / "stored" / "vault"))
        fill(root)
        shutil.copy(folders.config_file(), root.parent)
        shutil.copytree(folders.global_vault(), root.parent / "global")
        shutil.copytree(folders.kept_dir(root), root.parent / "kept")
        print(shutil.make_archive(str(STORED / f"format-{number}"), "zip", root.parent))


if __name__ == "__main__":
    main(sys.argv[1])
