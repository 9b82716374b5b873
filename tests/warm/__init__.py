"""Real Python processes that need not import memorykit again, which takes a second or two.

`[*python, "-m", "memorykit", ...]` starts `stand_in.py`, which has `server.py` fork a process with
its arguments, folder, environment and streams. A test of what a start imports, of how long it
takes, or of the process's id uses `sys.executable`.
"""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

_HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def python():
    """The words that stand for `python`, before `-m` or `-c`."""
    if sys.platform != "linux":  # Windows cannot fork, and macOS cannot do so safely
        yield [sys.executable]
        return
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listening:
        listening.bind(address := os.path.join(folder, "socket"))
        listening.listen()
        with subprocess.Popen(
            [sys.executable, "-P", _HERE / "server.py", str(listening.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listening.fileno()],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        ):
            listening.close()  # should the server fail, stand-ins fail too and do not wait
            yield [sys.executable, "-I", "-S", str(_HERE / "stand_in.py"), address]
