"""Notice, at a chat's start, that an upgrade or a move has left a host's setup behind."""

import math
import os
import time
from contextlib import suppress
from pathlib import Path

from memorykit import __version__
from memorykit.errors import MemorykitError
from memorykit.home import folders, git
from memorykit.home.ledger import Ledger

_LOCK_SECONDS = 0.5


def take_setup_news(host: str, folder: Path, deadline: float = math.inf) -> str | None:
    """What to tell the user if `update` has work here. It looks once for each version and place.

    News that is found after `deadline` would reach nobody, and waits for the next chat.
    """
    project, roles = git.working_tree(folder) or folder, []
    looked = Ledger(folders.cache_dir() / "setups-checked.json")
    try:
        place, version = f"{host} {project}", f"{__version__} {os.stat(__file__).st_mtime_ns}"
        if looked.read().get(place) == version:
            return None
        with suppress(MemorykitError, OSError):  # `doctor` reports it
            roles = _roles_to_renew(host, project)
        if roles and time.time() > deadline:
            return None
        with looked.update(_LOCK_SECONDS) as places:
            places[place] = version
    except (MemorykitError, OSError):
        return None
    if not roles:
        return None
    return (
        f"memorykit's setup here is out of date ({', '.join(roles)}), as after an upgrade or a "
        "move, so the agent may lack memories or tools. Run `memorykit update`."
    )


def _roles_to_renew(host: str, project: Path) -> list[str]:
    from memorykit.features.hosts import install, record  # slow to import

    specs = (other.spec for other in record.read().installs if other.spec.host == host)
    here = (spec for spec in specs if not spec.project or project.is_relative_to(spec.project))
    changes = (
        change
        for spec in here
        if not install.is_gone(spec)
        for change in install.install(spec, dry_run=True).changes
    )
    return sorted({role for change in changes if not change.only_removes for role in change.roles})
