"""One line of a diagnosis."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from memorykit.errors import MemorykitError
from memorykit.home.shell import pasteable


class Status(Enum):
    OK = "ok"
    #: It works, but less well than it could.
    WARNING = "warning"
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    subject: str
    status: Status
    message: str
    fix: str | None = None


def catch_errors(subject: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    """`findings`, with an error that stops them turned into a last finding."""
    try:
        yield from findings
    except MemorykitError as error:
        # Each of our messages ends with the way forward.
        *cause, last = re.split(r"(?<=\.) (?=[A-Z`])", str(error))
        fix = last if cause else "Fix that, and run `memorykit doctor` again."
        yield Finding(subject, Status.FAULT, " ".join(cause) or last, fix)
    except OSError as error:
        message = f"{error.filename or subject}: {error.strerror or error}."
        yield Finding(subject, Status.FAULT, message, "Check its permissions, and the disk.")


def run_advice(*arguments: object) -> str:
    return f"Run `{pasteable('memorykit', *arguments)}`."
