"""What no plan may do, whichever feature made it."""

import re
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path

from memorykit.config import Config
from memorykit.errors import Refused
from memorykit.home.folders import VAULT_MARKER
from memorykit.notes.lines import Text
from memorykit.store.plan import FileChange, Plan, Purpose
from memorykit.text.secrets import find_credentials

CONFIG_PATH = f"{VAULT_MARKER}/config.toml"


def check_plan(plan: Plan, config: Config, root: Path) -> None:
    """Raise Refused if the vault's mode, or a credential in new text, forbids `plan`."""
    if plan.paths == [CONFIG_PATH]:
        return  # or a read-only vault could never be switched back
    check_mode(plan.purpose, config, root)
    if plan.purpose is Purpose.RECORD:
        _check_credentials(plan)


def check_mode(purpose: Purpose, config: Config, root: Path) -> None:
    mode = config.controls.mode
    if mode in ("read-only", "disabled") or (mode == "paused" and purpose is Purpose.RECORD):
        raise Refused(
            f"Nothing was written: the vault {root} is {mode}. "
            "`memorykit config set controls.mode on` allows writes again."
        )


def refuse_credentials(text: str, already_there: Iterable[str] = ()) -> None:
    """Raise Refused if `text` holds a credential, unless a note has that one already."""
    if found := find_credentials(text):
        known = "\n".join(already_there)
        for kind, start, end in found:
            if not all(part in known for part in re.split(r"\s+", text[start:end])):
                raise Refused(
                    f"Nothing was written: the text holds a credential ({kind}). "
                    "Leave the value out, and note where it is kept instead."
                )


def _check_credentials(plan: Plan) -> None:
    for change in plan.changes:
        before = (Text.decode(other.before or b"").content for other in plan.changes)
        refuse_credentials(_new_lines(change), before)


def _new_lines(change: FileChange) -> str:
    old, new = (Text.decode(data or b"").bare_lines for data in (change.before, change.after))
    return "".join(f"{line}\n" for line in filterfalse(set(old).__contains__, new))
