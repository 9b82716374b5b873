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
SHOWN = "memory/skills.md#webhook-relay"
TASKS = ("the payment callback times out", "支付回调超时", "change the webhook relay")


def evening_of_the_last_log() -> datetime:
    return datetime(2026, 3, 4, 18).astimezone()


def use(root: Path) -> None:
    """A heartbeat, and then what an agent would do: a few recalls and one correction."""
    with Memory.open(root, clock=evening_of_the_last_log) as memory:
        memory.vault().heartbeat()
        for task in TASKS:
            memory.context(task)
        memory.revise(SHOWN, solution="通过东京的代理转发，失败时重试三次", domain="payments")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMORYKIT_HOME"] = str(Path(scratch) / "home")
        root = Path(shutil.copytree(REPOSITORY / "vault", Path(scratch) / "lantern"))
        use(root)
        with running_dashboard(root, evening_of_the_last_log) as dashboard, chromium() as browser:
            page = browser.new_page(
                viewport={"width": 1240, "height": 900}, device_scale_factor=1.25, locale="en-US"
            )
            page.goto(dashboard.url.replace("/?", f"/memories?ref={SHOWN.replace('#', '%23')}&"))
            taken = page.screenshot()
    if len(taken) > MOST_BYTES:
        raise SystemExit(f"The picture has {len(taken):,} bytes. Lower its scale.")
    PICTURE.write_bytes(taken)
    print(f"{PICTURE.relative_to(REPOSITORY)}: {len(taken):,} bytes")


if __name__ == "__main__":
    main()
