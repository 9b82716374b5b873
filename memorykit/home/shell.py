"""Command lines for the user to paste into their shell."""

import re
import shlex
import sys


def pasteable(*words: object) -> str:
    """`words` as one line. On Windows it has double quotes, which cmd and PowerShell both take."""
    if sys.platform != "win32":
        return shlex.join(map(str, words))
    return " ".join(_double_quoted(str(word)) for word in words)


def _double_quoted(word: str) -> str:
    if re.fullmatch(r"[\w.:/\\-]+", word):
        return word
    # A backslash before a quote would escape it.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
