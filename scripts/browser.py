"""A dashboard in a thread, and the machine's own Chromium to look at it."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from memorykit.surfaces.web.server import Dashboard
from memorykit.surfaces.web.vaults import OpenVaults
from memorykit.workspace.workspace import Clock

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_UNWANTED_FEATURES = (
    # Each new window would load these pages for its address bar, which is half of its cost.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    # It would make a new frame and compositor for every page that is opened.
    "RenderDocument",
    # This list replaces Playwright's own, of which these keep input reliable or stop calls home.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "AvoidCorsURLLoaderRestartOnRedirect"),
    *("AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"),
    *("OptimizationHints", "PreconnectToSearch"),
)
#: No calls home, and no coloured fringes on the text of a picture.
_FLAGS = [
    "--disable-lcd-text",
    "--disable-gpu",
    # Fewer processes to start and to pass messages between.
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--process-per-site",
    # No page reaches another machine.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (path := find_chromium()):
        raise SystemExit(f"There is no browser on PATH. Install one of {', '.join(_NAMES)}.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS)
        with closing(browser):
            yield browser


@contextmanager
def running_dashboard(root: Path, clock: Clock | None = None, port: int = 0) -> Iterator[Dashboard]:
    with closing(OpenVaults(root, clock)) as vaults:
        dashboard = Dashboard(vaults, port)
        thread = threading.Thread(target=dashboard.run)
        thread.start()
        try:
            yield dashboard
        finally:
            dashboard.stop()
            thread.join()
