import pytest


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
