"""Find the error in what a command printed."""

import re

_FAILURE = re.compile(
    r"(?<!\b0 )(?<!\bno )\b(?:[a-z]{0,40}(?:error|exception)|err(?:_\w+)?|fatal|fail(?:ed|ure)?"
    r"|panic(?:ked)?|cannot|can't|could not|unable to|denied|refused|not found|no such|timed out"
    r"|abort(?:ed|ing)|killed|undefined|invalid)\b|错误|失败|无法",
    re.IGNORECASE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
#: What hosts add to a command's output.
_HOST_LINE = re.compile(
    r"exit (?:code|status):? -?\d+|Process Group PGID.*"
    r"|</?untrusted_context>|<shellId.*|Wall time.*",
    re.IGNORECASE,
)
#: Folders say where an error happened and not what it is, and every error has line numbers.
_PLACE = re.compile(r"(?<![\w@.~/-])/?(?:[\w@.~-]{1,80}/)+|(?<=\w)(?::\d+)+:|\(\d+,\d+\)")
#: Two words, then a name in quotes. One with digits is often generated, and differs each time.
_QUOTED_NAME = re.compile(r"\b(\w+ \w+:? )['\"`]([A-Za-z_.-]+)['\"`]")
_CHARACTERS_READ, _LINE_CHARACTERS, _SUMMARY_CHARACTERS = 20_000, 300, 600


def reports_failure(output: str) -> bool:
    """Whether the end of a command's output reads like an error."""
    return bool(_FAILURE.search(_COLOUR.sub("", output[-2000:])))


def names_something_else(error: str, text: str) -> bool:
    """Whether `text` quotes the error's message about another name, such as another module."""
    return any(
        name not in text and re.search(rf"{re.escape(lead)}['\"`]", text)
        for lead, name in _QUOTED_NAME.findall(error)
    )


def error_summary(output: str) -> str:
    """A few lines to search for: all of a short output, else its first and last errors."""
    if len(output) > 2 * _CHARACTERS_READ:
        output = f"{output[:_CHARACTERS_READ]}\n{output[-_CHARACTERS_READ:]}"
    stripped = (line.strip()[:_LINE_CHARACTERS] for line in _COLOUR.sub("", output).splitlines())
    own = (line for line in stripped if line and not _HOST_LINE.fullmatch(line))
    lines = list(dict.fromkeys(_PLACE.sub(" ", line) for line in own))
    if sum(map(len, lines)) > _SUMMARY_CHARACTERS:
        errors = [line for line in lines if _FAILURE.search(line)] or lines[-4:]
        # Compilers put the cause first, and tracebacks put it last.
        lines = list(dict.fromkeys([*errors[:2], *errors[-3:]]))
    return "\n".join(lines)
