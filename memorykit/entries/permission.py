"""What an agent may write, and to which scope."""

import re
from pathlib import Path

from memorykit.errors import Refused
from memorykit.home import locate, registry
from memorykit.workspace.opt_outs import require_not_opted_out
from memorykit.workspace.scopes import GLOBAL, PROJECT, Scope, Scopes

#: Folder names that are ordinary words, and name no project in a sentence.
_ORDINARY = re.compile(
    r".{0,3}|(?:app|backend|build|client|code|data|demo|docs?|frontend|home|main|memory|notes?"
    r"|project|python|repo|root|script|server|site|test|tool|vault|website|work|workspace)s?",
    re.IGNORECASE,
)
_RELATIVE_PATH = re.compile(r"(?<![\w/~.-])(?:\./)?((?:[\w.-]+/)+[\w-][\w.-]*\w)", re.ASCII)


def require_writable(
    scopes: Scopes, scope: Scope, text: str, session: str | None, *, is_new: bool
) -> None:
    require_not_opted_out(scopes.project.workspace.root if scopes.project else None, session)
    if scope.name == GLOBAL:
        _refuse_project_words(scopes, text)
    habits_only = any(
        affected.workspace.config.controls.habits_only for affected in (scope, scopes.everywhere)
    )
    if is_new and scope.name == PROJECT and habits_only:
        raise Refused(
            "Nothing was written: controls.habits_only allows no new project memories. "
            "Only habits that hold in any project are saved, in the global scope."
        )


def _refuse_project_words(scopes: Scopes, text: str) -> None:
    """Refuse a global memory that names one project or its files: it would reach all others."""
    repository = locate.find_repository(scopes.folder)
    here = repository or (scopes.folder if scopes.project else None)
    projects = {here, *(known.project for known in registry.registrations())} - {Path.home()}
    named = [word for project in projects if project and (word := _mention(project, text))]
    if here and here != Path.home():
        paths = (path for path in _RELATIVE_PATH.findall(text) if len(path) < 200)
        named += [path for path in paths if ".." not in path and (here / path).exists()]
    if named:
        raise Refused(
            f"Nothing was written: {named[0]!r} belongs to one project, and a global memory must "
            "hold in any. Reword it, or use the project scope."
        )


def _mention(project: Path, text: str) -> str | None:
    spellings = [str(project), project.as_posix()]
    if project.is_relative_to(Path.home()):
        spellings.append(f"~/{project.relative_to(Path.home()).as_posix()}")
    if not _ORDINARY.fullmatch(project.name):
        spellings.append(project.name)
    edge = "A-Za-z0-9_-"
    patterns = (rf"(?<![{edge}]){re.escape(spelling)}(?![{edge}])" for spelling in spellings)
    return next(
        (found[0] for pattern in patterns if (found := re.search(pattern, text, re.I))), None
    )
