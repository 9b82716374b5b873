"""Add the nearest entries to a receipt, through the listener if it is up: it holds the model."""

from contextlib import suppress
from dataclasses import replace

from memorykit.entries.receipts import NearEntry, Receipt
from memorykit.errors import NotFound
from memorykit.memory import Memory
from memorykit.surfaces import listener_client


def with_nearest(memory: Memory, receipt: Receipt) -> Receipt:
    """`receipt` is of a write that was made with `nearest=False`."""
    folder = str(memory.folder)
    answer = listener_client.ask("nearest", chosen=receipt.vault, start=folder, ref=receipt.ref)
    if answer is not None:
        return replace(receipt, nearest=tuple(NearEntry(**near) for near in answer))
    with suppress(NotFound):  # another writer has renamed the entry already
        return replace(receipt, nearest=memory.nearest(receipt.ref))
    return receipt
