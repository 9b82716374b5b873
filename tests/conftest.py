"""Every test gets a scratch home. Only the models are shared with the machine."""

import gc
import json
import os
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from memorykit.__main__ import collect_rarely
from memorykit.home import folders
from memorykit.store import journal

pytest_plugins = ["tests.llm_server", "tests.transcripts", "tests.warm"]

SHARED_DATA = Path(
    os.environ.get("MEMORYKIT_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data"
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Fixed now, before HOME changes, so that a model is downloaded and built once.
os.environ.setdefault("MEMORYKIT_MODELS", str(folders.models_dir()))
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What collecting loads stays to the end, so the garbage collector need never look at it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        collect_rarely()
        gc.enable()


@pytest.fixture(scope="session")
def ram_disk():
    """Linux's folder in memory, if it has room for copies of a model and lets programs run."""
    if sys.platform != "linux" or not os.access("/dev/shm", os.W_OK):
        return None
    status = os.statvfs("/dev/shm")
    has_room = status.f_bavail * status.f_frsize > 3e9
    return "/dev/shm" if has_room and not status.f_flag & os.ST_NOEXEC else None


@pytest.fixture
def own_folder(ram_disk, tmp_path_factory):
    """Holds a test's files. `mktemp` would list all the earlier tests' folders to name it."""
    if ram_disk:
        with tempfile.TemporaryDirectory(dir=ram_disk, ignore_cleanup_errors=True) as folder:
            yield Path(folder).resolve()
    else:
        yield Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))


@pytest.fixture
def tmp_path(own_folder):
    (own_folder / "work").mkdir()
    return own_folder / "work"


@pytest.fixture(autouse=True)
def home(own_folder, monkeypatch):
    """The scratch home. Its config searches by words alone, unless a test uses `vectors`."""
    scratch = own_folder / "home"
    scratch.mkdir()
    for name in list(os.environ):
        if name.startswith(("XDG_", "CLAUDE", "CODEX_")) or name == "MEMORYKIT_VAULT":
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(scratch))
    monkeypatch.setenv("MEMORYKIT_HOME", str(scratch / "memorykit"))
    monkeypatch.setenv("MEMORYKIT_NO_LISTENER", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    monkeypatch.chdir(scratch)
    folders.config_file().parent.mkdir()
    folders.config_file().write_text("[index]\nvectors = false\n")
    return scratch


@pytest.fixture(autouse=True)
def short_grace(home, monkeypatch):
    """Every write waits a moment for an editor. Programs that a test starts wait in full."""
    monkeypatch.setattr(journal, "GRACE_SECONDS", 0.001)


@pytest.fixture
def vectors(home):
    """Use the real embedding model."""
    folders.config_file().write_text("")


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public data sets: set MEMORYKIT_DATA to their folder")
    return SHARED_DATA


class Clock:
    """Stands at noon on 2026-03-04, local time, until it is moved."""

    def __init__(self):
        self.now = datetime(2026, 3, 4, 12).astimezone()

    def __call__(self):
        return self.now

    def advance(self, **amount):
        self.now += timedelta(**amount)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def root(tmp_path):
    """An empty folder to use as a vault."""
    (tmp_path / "vault").mkdir()
    return (tmp_path / "vault").resolve()


@pytest.fixture
def write(root):
    """write(path, text or bytes): save a file in the vault, as an editor would."""

    def save(path, content):
        target = root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode() if isinstance(content, str) else content)
        return target

    return save


@pytest.fixture
def read(root):
    return lambda path: (root / path).read_bytes().decode()


@pytest.fixture
def workspace(root, clock):
    from memorykit.workspace.workspace import Workspace

    opened = Workspace(root, clock)
    yield opened
    opened.close()


@pytest.fixture
def vault(root, clock):
    from memorykit import Vault

    with Vault.open(root, clock=clock) as opened:
        yield opened


@pytest.fixture
def memory(root, clock):
    from memorykit import Memory

    with Memory.open(root, clock=clock) as opened:
        yield opened


@pytest.fixture
def files(root):
    """Every file of the vault, with its bytes."""
    return lambda: {file: file.read_bytes() for file in root.rglob("*") if file.is_file()}


@pytest.fixture
def log(vault):
    """log("K", text): add an item, distill it, and give its entry's ref."""

    def add(type, text):
        vault.add(type, text)
        report = vault.distill()
        return [*report.filed, *report.merged, *report.replaced][0].entry

    return add


@pytest.fixture
def cli(root, capsys):
    """cli("search", "tea", "--json") runs a command on `root`, in this process."""
    from memorykit.surfaces.cli import main

    def run(*arguments, vault=root):
        capsys.readouterr()
        code = main([*(["--vault", str(vault)] if vault else []), *map(str, arguments)])
        return Finished(code, *capsys.readouterr())

    return run


@pytest.fixture
def cli_process(root):
    """Like `cli`, in a process of its own. Other keywords go to `subprocess.run`."""

    def run(*arguments, vault=root, **options):
        chosen = ["--vault", str(vault)] if vault else []
        done = subprocess.run(
            [sys.executable, "-m", "memorykit", *chosen, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **options,
        )
        return Finished(done.returncode, done.stdout, done.stderr)

    return run


class Finished:
    def __init__(self, code, out, err):
        self.code, self.out, self.err = code, out, err

    @property
    def json(self):
        return json.loads(self.out)

    def __repr__(self):
        return f"exit {self.code}\n{self.out}\n{self.err}"
