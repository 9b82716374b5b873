"""Retake docs/images/dashboard.png, on a copy of the sample vault."""

import os
import shutil
import tempfile
from datetime import datetime
from pathlib import Path

from memorykit import Memory
from scripts.browser import chromium, running_dashboard

REPOSITORY = Path(__file__).resolve().parents[1]
PICTURE = REPOSITORY / "docs" / "images" / "dashboard.png"
MOST_BYTES = 250_000
SHOWN = "memory/knowledge.md#Lantern-uses-pnpm"
CORRECTION = "Lantern uses pnpm, never npm or yarn → projects.md#Lantern → environment.md"
TASKS = ("add a package to Lantern with npm", "pnpm or npm?", "update the pnpm lock file")


def evening_of_the_last_log() -> datetime:
    return datetime(2026, 3, 4, 18).astimezone()


def use(root: Path) -> None:
    """A heartbeat, and then what an agent would do: a few recalls and one correction."""
    with Memory.open(root, clock=evening_of_the_last_log) as memory:
        memory.vault().heartbeat()
        for task in TASKS:
            memory.context(task)
        memory.revise(SHOWN, CORRECTION, domain="tooling")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMORYKIT_HOME"] = str(Path(scratch) / "home")
        root = Path(shutil.copytree(REPOSITORY / "vault", Path(scratch) / "lantern"))
        use(root)
        with running_dashboard(root, evening_of_the_last_log) as dashboard, chromium() as browser:
            page = browser.new_page(
                viewport={"width": 1200, "height": 885}, device_scale_factor=1.2, locale="en-US"
            )
            page.goto(dashboard.url.replace("/?", f"/memories?ref={SHOWN.replace('#', '%23')}&"))
            taken = page.screenshot()
    if len(taken) > MOST_BYTES:
        raise SystemExit(f"The picture has {len(taken):,} bytes. Lower its scale.")
    PICTURE.write_bytes(taken)
    print(f"{PICTURE.relative_to(REPOSITORY)}: {len(taken):,} bytes")


if __name__ == "__main__":
    main()
