"""Text to token ids.

Compiling a multilingual vocabulary takes a second and 300 MB, which is most of the cost of one
search from the command line. A Unigram model can only choose pieces that occur in the text, so
for the first few short texts a vocabulary of just those pieces gives the same ids at once.
"""

import json
import sqlite3
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from indexer.models import ModelUnavailable

Input = str | tuple[str, str]

_PIECES = "pieces.sqlite"
_QUICK_CALLS = 2
_QUICK_CHARACTERS = 3000
_SPACE = "▁"


class Tokens(NamedTuple):
    ids: list[int]
    type_ids: list[int]


def write_pieces(folder: Path) -> None:
    """Make the vocabulary of the folder's tokenizer.json quick to look up, if it is Unigram."""
    definition = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    if definition["model"].get("type") != "Unigram" or definition["model"].get("byte_fallback"):
        return
    vocabulary = definition["model"]["vocab"]
    # The special tokens at its start keep their ids. Later ones are pieces like any other.
    special = {token["id"]: token for token in definition["added_tokens"]}
    leading = next(number for number in range(len(vocabulary)) if number not in special)
    definition["added_tokens"] = [special[number] for number in range(leading)]
    definition["model"]["vocab"] = vocabulary[:leading]
    with closing(sqlite3.connect(folder / _PIECES)) as database, database:
        database.execute("CREATE TABLE pieces (piece TEXT PRIMARY KEY, id, score) WITHOUT ROWID")
        database.executemany(
            "INSERT OR REPLACE INTO pieces VALUES (?, ?, ?)",
            sorted(
                (piece, n, score) for n, (piece, score) in enumerate(vocabulary) if n >= leading
            ),
        )
        database.execute("CREATE TABLE rest (definition, longest)")
        longest = max(len(piece) for piece, _ in vocabulary)
        database.execute("INSERT INTO rest VALUES (?, ?)", (json.dumps(definition), longest))


class ModelTokenizer:
    def __init__(
        self, folder: Path, max_tokens: int, on_damage: Callable[[], None] = lambda: None
    ) -> None:
        self._folder = folder
        self._truncation = Truncation(max_tokens)
        self._quick_calls_left = _QUICK_CALLS if (folder / _PIECES).exists() else 0
        self._compiling = threading.Lock()
        self._whole: CompiledTokenizer | None = None
        self._on_damage = on_damage

    def encode(self, inputs: Sequence[Input]) -> list[Tokens]:
        if self._whole is None and self._quick_calls_left > 0:
            self._quick_calls_left -= 1
            with self._reading():
                if quick := self.encode_quickly(inputs):
                    return quick
        return self._encode(self.whole(), inputs)

    def whole(self) -> CompiledTokenizer:
        with self._compiling:
            if self._whole is None:
                with self._reading():
                    self._whole = Tokenizer.from_file(self._folder / "tokenizer.json").compile()
            return self._whole

    def encode_quickly(self, inputs: Sequence[Input]) -> list[Tokens] | None:
        """None when the texts are long, or hold something that only the whole vocabulary knows."""
        texts = {text for one in inputs for text in ([one] if isinstance(one, str) else one)}
        if sum(map(len, texts)) > _QUICK_CHARACTERS:
            return None
        words = {text: unicodedata.normalize("NFKC", text).split() for text in texts}
        tokenizer, real_ids = self._for_words({word for text in texts for word in words[text]})
        for text in texts:
            # The pieces were picked for a guess at the normalised text. This checks the guess.
            seen = tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None)
            if "".join(tokenizer.decode_tokens(seen)).replace(_SPACE, " ").split() != words[text]:
                return None
        encoded = self._encode(tokenizer, inputs)
        return [Tokens([real_ids[own] for own in ids], type_ids) for ids, type_ids in encoded]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """The files are read long after the model was loaded, and may be damaged or gone."""
        try:
            yield
        except Exception as error:  # tokenizers raises the base class itself.
            self._on_damage()
            raise ModelUnavailable(f"the vocabulary in {self._folder} cannot be read") from error

    def _for_words(self, words: set[str]) -> tuple[CompiledTokenizer, list[int]]:
        uri = f"{(self._folder / _PIECES).absolute().as_uri()}?immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            written, longest = database.execute("SELECT * FROM rest").fetchone()
            candidates = {_SPACE} | {
                f"{_SPACE}{word}"[start : start + length]
                for word in words
                for start in range(len(word) + 1)
                for length in range(1, longest + 1)
            }
            lookup = "SELECT * FROM pieces WHERE piece = ?"
            found = [row for piece in candidates for row in database.execute(lookup, (piece,))]
        found.sort(key=lambda row: row[1])
        definition = json.loads(written)
        vocabulary = definition["model"]["vocab"]
        real_ids = [*range(len(vocabulary)), *(real for _, real, _ in found)]
        vocabulary += [(piece, score) for piece, _, score in found]
        return Tokenizer.from_str(json.dumps(definition)).compile(), real_ids

    def _encode(self, tokenizer: CompiledTokenizer, inputs: Sequence[Input]) -> list[Tokens]:
        encoded = (
            tokenizer.encode(
                one, encode_special_tokens=True, padding=None, truncation=self._truncation
            )
            for one in inputs
        )
        return [Tokens(one.ids, one.type_ids) for one in encoded]
