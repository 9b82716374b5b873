"""Text to token ids.

Compiling a multilingual vocabulary takes a second or two and hundreds of MB, which is most of the
cost of one search from the command line. Unigram and BPE can only choose pieces that occur in the
text, so for the first few short texts a vocabulary of just those pieces gives the same ids at once.
"""

import json
import sqlite3
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from os.path import commonprefix
from pathlib import Path
from typing import Any, NamedTuple

from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from indexer.models import ModelUnavailable

Input = str | tuple[str, str]

_PIECES = "pieces.sqlite"
_QUICK_CALLS = 2
_QUICK_CHARACTERS = 3000
_UNIGRAM_SPACE = "▁"
# Byte-level BPE spells each byte as one character: itself if it is visible, else one from 256 up.
_INVISIBLE_BYTES = (*range(33), *range(127, 161), 173)
_BYTE_SPELLING = {byte: 256 + number for number, byte in enumerate(_INVISIBLE_BYTES)}


class Tokens(NamedTuple):
    ids: list[int]
    type_ids: list[int]


class _Piece(NamedTuple):
    text: str
    id: int
    #: For Unigram, its score. For BPE, the rank and split of each merge that makes it, as JSON.
    detail: Any


def write_pieces(folder: Path) -> None:
    """Store the vocabulary of the folder's tokenizer.json for look-up, if its kind allows that."""
    definition = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    if _is_unigram(definition):
        pieces = _take_unigram_pieces(definition)
    elif _is_plain_byte_bpe(definition):
        pieces = _take_bpe_pieces(definition)
    else:
        return
    with closing(sqlite3.connect(folder / _PIECES)) as database, database:
        database.execute("CREATE TABLE pieces (piece TEXT PRIMARY KEY, id, detail) WITHOUT ROWID")
        database.executemany("INSERT OR REPLACE INTO pieces VALUES (?, ?, ?)", sorted(pieces))
        database.execute("CREATE TABLE rest (definition, longest)")
        longest = max(len(piece.text) for piece in pieces)
        database.execute("INSERT INTO rest VALUES (?, ?)", (json.dumps(definition), longest))


class ModelTokenizer:
    def __init__(
        self, folder: Path, max_tokens: int, on_damage: Callable[[], None] = lambda: None
    ) -> None:
        self._folder = folder
        self._truncation = Truncation(max_tokens)
        self._quick_calls_left = _QUICK_CALLS if (folder / _PIECES).exists() else 0
        self._compiling = threading.Lock()
        self._full: CompiledTokenizer | None = None
        self._on_damage = on_damage

    def encode(self, inputs: Sequence[Input]) -> list[Tokens]:
        if self._full is None and self._quick_calls_left > 0:
            self._quick_calls_left -= 1
            with self._reporting_damage():
                if quick := self.encode_quickly(inputs):
                    return quick
        return self._encode(self.full_vocabulary(), inputs)

    def full_vocabulary(self) -> CompiledTokenizer:
        with self._compiling:
            if self._full is None:
                with self._reporting_damage():
                    self._full = Tokenizer.from_file(self._folder / "tokenizer.json").compile()
            return self._full

    def encode_quickly(self, inputs: Sequence[Input]) -> list[Tokens] | None:
        """The inputs' tokens, or None if they are long or need the full vocabulary."""
        texts = {
            text for given in inputs for text in ([given] if isinstance(given, str) else given)
        }
        if sum(map(len, texts)) > _QUICK_CHARACTERS:
            return None
        uri = f"{(self._folder / _PIECES).absolute().as_uri()}?immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            stored, longest = database.execute("SELECT * FROM rest").fetchone()
            definition = json.loads(stored)
            spell = _unigram_spelling if _is_unigram(definition) else _byte_spelling
            pieces = _pieces_within(map(spell, texts), database, longest)
        put_back = _put_unigram_pieces if _is_unigram(definition) else _put_bpe_pieces
        real_ids = put_back(definition, pieces)
        tokenizer = Tokenizer.from_str(json.dumps(definition)).compile()
        for text in texts:
            # The pieces were picked for a guess at the normalised text. This checks the guess.
            seen = tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None)
            if _words("".join(tokenizer.decode_tokens(seen))) != _words(spell(text)):
                return None
        return [
            Tokens([real_ids.get(id, id) for id in ids], type_ids)
            for ids, type_ids in self._encode(tokenizer, inputs)
        ]

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        """The files are read long after the model was loaded, and may be damaged or gone."""
        try:
            yield
        except Exception as error:  # tokenizers raises the base class itself.
            self._on_damage()
            raise ModelUnavailable(f"the vocabulary in {self._folder} cannot be read") from error

    def _encode(self, tokenizer: CompiledTokenizer, inputs: Sequence[Input]) -> list[Tokens]:
        encodings = (
            tokenizer.encode(
                given, encode_special_tokens=True, padding=None, truncation=self._truncation
            )
            for given in inputs
        )
        return [Tokens(encoding.ids, encoding.type_ids) for encoding in encodings]


def _pieces_within(
    texts: Iterable[str], database: sqlite3.Connection, longest: int
) -> list[_Piece]:
    """Every stored piece that occurs in one of the texts, in the order of their ids."""
    found, tried = set[_Piece](), {""}
    at_or_before = "SELECT * FROM pieces WHERE piece <= ? ORDER BY piece DESC LIMIT 1"
    for text in texts:
        for start in range(len(text)):
            prefix = text[start : start + longest]
            while prefix not in tried:
                tried.add(prefix)
                piece = _Piece(*database.execute(at_or_before, (prefix,)).fetchone() or ("", 0, 0))
                if piece.text and prefix.startswith(piece.text):
                    found.add(piece)
                    prefix = piece.text[:-1]
                else:  # No longer prefix can be a piece, or it would have sorted after this one.
                    prefix = commonprefix([prefix, piece.text])  # noqa: RUF071  Not paths.
    return sorted(found, key=lambda piece: piece.id)


def _words(spelling: str) -> list[str]:
    return spelling.replace(_UNIGRAM_SPACE, " ").split()


def _is_unigram(definition: dict[str, Any]) -> bool:
    model = definition["model"]
    return model.get("type") == "Unigram" and not model.get("byte_fallback")


def _unigram_spelling(text: str) -> str:
    return _UNIGRAM_SPACE + _UNIGRAM_SPACE.join(unicodedata.normalize("NFKC", text).split())


def _take_unigram_pieces(definition: dict[str, Any]) -> list[_Piece]:
    """Remove the pieces from the definition. The special tokens before them keep their ids."""
    vocabulary = definition["model"]["vocab"]
    special = {token["id"]: token for token in definition["added_tokens"]}
    leading = next(id for id in range(len(vocabulary)) if id not in special)
    definition["added_tokens"] = [special[id] for id in range(leading)]
    definition["model"]["vocab"] = vocabulary[:leading]
    return [_Piece(text, id, score) for id, (text, score) in enumerate(vocabulary) if id >= leading]


def _put_unigram_pieces(definition: dict[str, Any], pieces: list[_Piece]) -> dict[int, int]:
    """Add pieces to the definition, and return the real id for each id that they get in it."""
    vocabulary = definition["model"]["vocab"]
    real_ids = {id: piece.id for id, piece in enumerate(pieces, len(vocabulary))}
    vocabulary += [(piece.text, piece.detail) for piece in pieces]
    return real_ids


def _is_plain_byte_bpe(definition: dict[str, Any]) -> bool:
    model, first = definition["model"], definition.get("pre_tokenizer") or {}
    steps = first.get("pretokenizers", [first])
    return (
        model.get("type") == "BPE"
        and not (model.get("continuing_subword_prefix") or model.get("end_of_word_suffix"))
        and not definition.get("normalizer")
        and any(step.get("type") == "ByteLevel" for step in steps)
        and not any(step.get("add_prefix_space") for step in steps)
    )


def _byte_spelling(text: str) -> str:
    return text.encode().decode("latin-1").translate(_BYTE_SPELLING)


def _take_bpe_pieces(definition: dict[str, Any]) -> list[_Piece]:
    """Remove the pieces and merges from the definition. Single bytes and added tokens stay."""
    model, merges = definition["model"], defaultdict(list)
    for rank, merge in enumerate(model["merges"]):
        left, right = merge.split(" ") if isinstance(merge, str) else merge
        merges[left + right].append((rank, len(left)))
    vocabulary, model["merges"] = model["vocab"], []
    model["vocab"] = {text: id for text, id in vocabulary.items() if len(text) == 1}
    model["vocab"] |= {token["content"]: token["id"] for token in definition["added_tokens"]}
    return [_Piece(text, id, json.dumps(merges[text])) for text, id in vocabulary.items()]


def _put_bpe_pieces(definition: dict[str, Any], pieces: list[_Piece]) -> dict[int, int]:
    """Add pieces and their merges to the definition. They keep their real ids."""
    definition["model"]["vocab"] |= {piece.text: piece.id for piece in pieces}
    merges = sorted(
        (rank, piece.text[:split], piece.text[split:])
        for piece in pieces
        for rank, split in json.loads(piece.detail)
    )
    definition["model"]["merges"] = [(left, right) for _, left, right in merges]
    return {}
