import subprocess
import time

import psutil
import pytest

from listener.client import Absent, read_address
from memorykit.home import folders
from memorykit.surfaces import listener_client


@pytest.fixture
def eventually():
    """Wait for a condition, and return its value."""

    def wait(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never came true"
            time.sleep(0.02)
        return value

    return wait


@pytest.fixture
def configure(home):
    def add(toml):
        with folders.config_file().open("a", encoding="utf-8") as file:
            file.write(toml)

    return add


@pytest.fixture
def listen(root, eventually, python):
    """Start the real listener for `root`, and wait until it has indexed it."""
    started = []

    def start(python=python, **options):
        command = [*python, "-m", "memorykit", "--vault", str(root), "listen"]
        started.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, **options))

        def is_ready():
            status = listener_client.ask("status") or {}
            vaults = status["vaults"] if status.get("pid") and not status["background"] else []
            return any(
                vault["vault"] == str(root) and vault["files"] is not None for vault in vaults
            )

        eventually(is_ready)
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(autouse=True)
def no_listener_is_left(home):
    folder = listener_client.folder()
    yield
    try:
        process = psutil.Process(read_address(folder)["pid"])
        if "memorykit.surfaces.service" in process.cmdline():
            process.kill()
    except (Absent, psutil.Error):
        pass
