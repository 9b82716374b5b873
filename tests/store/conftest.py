import os

import pytest

from memorykit.config import load_config
from memorykit.home import folders
from memorykit.store import disk, journal
from memorykit.store.plan import FileChange, Plan
from memorykit.store.store import Store


@pytest.fixture
def ram_disk():
    """None: a disk's file system reuses inodes, and swaps and links files in its own way."""


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(journal, "PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # no test cuts the power


@pytest.fixture(params=["exchange", "hard link"])
def either_way(request, monkeypatch):
    """Both with Linux's atomic exchange and with the portable fallback."""
    if request.param == "hard link":
        monkeypatch.setattr(disk, "exchange", lambda one, other: False)


@pytest.fixture
def store(root, clock):
    return Store(root, lambda: load_config(root), clock)


@pytest.fixture
def configure():
    return lambda text: folders.config_file().write_text(text, encoding="utf-8")


@pytest.fixture
def plan(store):
    """plan({"a.md": "new text", "b.md": None}), against the files as they are now."""

    def make(contents, action="edit"):
        changes = (
            FileChange(path, store.read(path), new.encode() if isinstance(new, str) else new)
            for path, new in contents.items()
        )
        return Plan(action, tuple(changes))

    return make


@pytest.fixture
def change(store, plan):
    return lambda contents, **options: store.apply(plan(contents), **options)


@pytest.fixture
def tree(root):
    """Every file in the vault, hidden ones too, with its text."""
    return lambda: {
        path.relative_to(root).as_posix(): path.read_bytes().decode()
        for path in root.rglob("*")
        if path.is_file()
    }
