"""Failures that a user can act on. Each message is one line: the cause, then the way forward."""

from collections.abc import Iterable


class MemorykitError(Exception):
    """Anything that memorykit could not do. `code` names the kind, for programs."""

    code = "failed"


class BadInput(MemorykitError):
    """An argument that cannot be right, whatever the vault holds."""

    code = "bad_input"


class BadConfig(MemorykitError):
    code = "bad_config"


class NotFound(MemorykitError):
    code = "not_found"


class Conflict(MemorykitError):
    """What was read has changed since: a stale version, or someone else got there first."""

    code = "conflict"


class Refused(MemorykitError):
    """A guard or a limit said no, and nothing was written."""

    code = "refused"


class Busy(MemorykitError):
    """A lock stayed held for too long. Trying again may work."""

    code = "busy"


def require_known_format(name: object, found: int, newest: int) -> None:
    """Refuse stored data whose format is newer than this program's, so that it is not damaged."""
    if found > newest:
        raise Refused(f"{name} was written by a newer memorykit. Upgrade to open it.")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known names, with a leading space; or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(name, list(known), cutoff=0.5)
    return f" Did you mean {' or '.join(close)}?" if close else ""
