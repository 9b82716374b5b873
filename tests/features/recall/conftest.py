import pytest

from memorykit import Memory
from memorykit.home import folders


@pytest.fixture
def write_global():
    def save(path, text):
        target = folders.global_vault() / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8")

    return save


@pytest.fixture
def recall(root, clock):
    """recall(task, …) opens the scopes afresh, as a command does."""

    def context(task, **options):
        with Memory.open(root, clock=clock) as memory:
            return memory.context(task, **options)

    return context


@pytest.fixture
def opening(root, clock):
    def read(**options):
        with Memory.open(root, clock=clock) as memory:
            return memory.opening(**options)

    return read
