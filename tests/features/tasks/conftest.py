import subprocess

import pytest


@pytest.fixture
def threads(vault):
    return vault.threads


@pytest.fixture
def checkpoints(vault):
    return vault.checkpoints


@pytest.fixture
def project(tmp_path):
    """A working folder."""
    (tmp_path / "project").mkdir()
    return (tmp_path / "project").resolve()


@pytest.fixture
def git():
    def run(folder, *arguments):
        done = subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
        return done.stdout.decode().strip()

    return run


@pytest.fixture
def edit(read, write):
    """edit(path, old, new): change a file by hand."""

    def replace(path, old, new):
        assert old in read(path)
        write(path, read(path).replace(old, new))

    return replace


@pytest.fixture
def save_many(checkpoints, clock, project):
    """Save a task's checkpoints a minute apart, and give their cursors."""

    def save(count, task="billing", **options):
        cursors = []
        for number in range(1, count + 1):
            clock.advance(minutes=1)
            done = [(f"Moved shard{number}", f"{number}00 rows")]
            parts = {"folder": project, "done": done, **options}
            cursors.append(checkpoints.save(task, f"Step {number}", **parts).cursor)
        return cursors

    return save
