"""Change a config file's text, keeping its comments."""

from collections.abc import Mapping

import tomlkit

from memorykit.config.reading import FORMAT, config_text

NEW_FILE = f"# `memorykit config list` shows every setting.\nformat = {FORMAT}\n"


def with_settings(current: bytes | None, values: Mapping[str, object]) -> bytes:
    document = tomlkit.parse(NEW_FILE if current is None else config_text(current))
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        table = document.setdefault(section, tomlkit.table()) if section else document
        table[name] = list(value) if isinstance(value, tuple) else value
    return tomlkit.dumps(document).encode()
