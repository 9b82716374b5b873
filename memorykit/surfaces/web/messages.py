"""Templates are written in English, and a catalogue for each language says the rest."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from memorykit.text.sentences import split_sentences

LANGUAGES = ("en", "zh")


class Messages:
    def __init__(self, language: str) -> None:
        self.language = language
        self._catalogue = catalogue(language)

    def __call__(self, text: str, **values: object) -> str:
        """The value `n`, if there is one, decides between singular and plural."""
        table = self._catalogue["one" if values.get("n") == 1 else "text"]
        message: str = table.get(text) or self._catalogue["text"].get(text, text)
        return message.format_map({k: f"{v:,}" if type(v) is int else v for k, v in values.items()})

    def term(self, group: str, name: str, otherwise: str | None = None) -> str:
        """The word for a value, such as a status."""
        word: str = self._catalogue.get(group, {}).get(name, otherwise or name)
        return word

    def translate(self, message: str) -> str:
        """A message that memorykit worded in English, a sentence at a time. Unknown ones stay."""
        patterns = _patterns(self.language)
        parts = split_sentences(message) if patterns else [message]
        return "".join(_translated(part, patterns) for part in parts)


def _translated(sentence: str, patterns: list[tuple[re.Pattern[str], str]]) -> str:
    for pattern, translation in patterns:
        if found := pattern.fullmatch(sentence.strip()):
            return translation.format(*(_translated(value, patterns) for value in found.groups()))
    return sentence


@cache
def _patterns(language: str) -> list[tuple[re.Pattern[str], str]]:
    """The catalogue's [message] table, the most specific first. `{}` stands for any value."""
    table: dict[str, str] = catalogue(language).get("message", {})
    return [
        (re.compile("(.+?)".join(map(re.escape, english.split("{}")))), table[english])
        for english in sorted(table, key=len, reverse=True)
    ]


def choose_language(wishes: Iterable[str]) -> str:
    codes = (wish.strip().lower()[:2] for wish in wishes)
    return next((code for code in codes if code in LANGUAGES), LANGUAGES[0])


@cache
def catalogue(language: str) -> dict[str, Any]:
    path = Path(__file__).parent / "catalogues" / f"{language}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))
