import pytest


@pytest.fixture
def ram_disk():
    """None: on a disk, a folder that is made again may get the inode that it had."""
