"""Find the memory that Claude Code keeps by itself for a project, and say how to use it."""

import json
import os
import re
from pathlib import Path

from memorykit.config import load_config
from memorykit.features.hosts.components import FileLocation
from memorykit.features.hosts.target import InstallTarget
from memorykit.home.folders import real_path
from memorykit.home.shell import pasteable

#: The files that may move it, from the strongest. A file that a clone can bring is not among them.
_SETTINGS_FILES = ("{project}/.claude/settings.local.json", "{config}/settings.json")
#: Claude Code cuts a longer folder name here, and adds a hash.
_LONGEST_NAME = 200


def unread_folder(target: InstallTarget) -> Path | None:
    """Claude Code's folder of notes for this project, unless it is empty or recall reads it."""
    if target.host.name != "claude" or target.repository is None:
        return None
    sources = list(map(real_path, load_config().recall.sources))
    for folder in map(real_path, _candidates(target, target.repository)):
        if any(folder.glob("*.md")) and not any(map(folder.is_relative_to, sources)):
            return folder
    return None


def offer(folder: Path, vault: Path) -> str:
    """The two ways to use the notes in `folder`, as commands."""
    sources = [*load_config().recall.sources, str(folder)]
    has_comma = any("," in source for source in sources)
    listed = json.dumps(sources, ensure_ascii=False) if has_comma else ",".join(sources)
    migrate = pasteable("memorykit", "--vault", vault, "migrate", "--from", folder)
    read = pasteable("memorykit", "config", "set", "recall.sources", listed)
    return (
        f"Bring them in with `{migrate}`, which shows a preview first. "
        f"Or have all your projects read them where they are: `{read}`."
    )


def _candidates(target: InstallTarget, repository: Path) -> list[Path]:
    for path in _SETTINGS_FILES:
        moved = target.setting(FileLocation(path, ("autoMemoryDirectory",)))
        if isinstance(moved, str) and os.path.isabs(os.path.expanduser(moved)):
            return [Path(moved)]
    projects = Path(target.names["config"], "projects")
    name = re.sub(r"[^A-Za-z0-9]", "-", str(repository))
    if len(name) > _LONGEST_NAME:
        return sorted(projects.glob(f"{name[:_LONGEST_NAME]}-*/memory"))
    return [projects / name / "memory"]
