"""What ranking needs to know of every document, as arrays by id."""

from dataclasses import dataclass

from indexer.arrays import Flags, Floats, Integers

#: The id of no document. Its place in every array holds zero.
NO_DOCUMENT = 0


@dataclass(frozen=True)
class Layout:
    present: Flags
    lengths: Floats
    languages: Integers
    #: The documents that one is read between, in running text.
    before: Integers
    after: Integers
    #: The running text that it is part of; NO_DOCUMENT for a document that stands alone.
    group: Integers

    def __len__(self) -> int:
        return len(self.present)
