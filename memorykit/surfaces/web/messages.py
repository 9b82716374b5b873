"""Templates are written in English, and a catalogue for each language says the rest."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

LANGUAGES = ("en", "zh")


class Messages:
    def __init__(self, language: str) -> None:
        self.language = language
        self._catalogue = catalogue(language)

    def __call__(self, text: str, **values: object) -> str:
        """The value `n`, if there is one, decides between singular and plural."""
        table = self._catalogue["one" if values.get("n") == 1 else "text"]
        said: str = table.get(text) or self._catalogue["text"].get(text, text)
        return said.format_map({k: f"{v:,}" if type(v) is int else v for k, v in values.items()})

    def term(self, group: str, name: str, otherwise: str | None = None) -> str:
        """The word for a value, such as a status."""
        said: str = self._catalogue.get(group, {}).get(name, otherwise or name)
        return said


def choose_language(wishes: Iterable[str]) -> str:
    codes = (wish.strip().lower()[:2] for wish in wishes)
    return next((code for code in codes if code in LANGUAGES), LANGUAGES[0])


@cache
def catalogue(language: str) -> dict[str, Any]:
    path = Path(__file__).parent / "catalogues" / f"{language}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))
