"""Which files of a vault count, and a cheap sign of whether each has changed."""

import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from memorykit.config.schema import FilesConfig
from memorykit.errors import Refused
from memorykit.home.folders import VAULT_MARKER
from memorykit.notes.problem import Problem
from memorykit.store.paths import (
    MAX_FILE_BYTES,
    NOT_A_FILE,
    TOO_LARGE,
    BadLink,
    Paths,
    parts_of,
    unreadable,
)
from memorykit.text.decode import decode

MAX_DEPTH = 64

_DEPENDENCIES = frozenset({"node_modules", "bower_components", "site-packages", "__pycache__"})
#: Names that a folder of notes could have too, and the files beside them that say otherwise.
_DEPENDENCIES_BESIDE = {
    "vendor": ("go.mod", "composer.json", "Gemfile", "Cargo.toml"),
    "target": ("Cargo.toml", "pom.xml"),
    "deps": ("mix.exs",),
    "Pods": ("Podfile",),
}
#: Left out only where .gitignore names them too: people also keep private notes out of git.
_BUILD_OUTPUT = re.compile(
    r"(?:.*[-_.])?(?:dist|builds?|out|outputs?|site|public|generated|gen|artifacts|target|bin|obj"
    r"|lib|release|debug|coverage|htmlcov|html|book|exports?|cache|te?mp|vendor|third_party)"
    r"|(?:build|dist|cmake-build|bazel)[-_.].*|storybook-static|test-results|playwright-report",
    re.IGNORECASE,
)
_LOGSEQ_BACKUPS = ("/logseq/bak", "/logseq/version-files")
#: macOS's resource forks and Emacs's locks, which take a note's name.
_LITTER = ("._", ".#")


class Stamp(NamedTuple):
    mtime_ns: int
    ctime_ns: int
    size: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)


@dataclass(frozen=True)
class Listing:
    files: dict[str, Stamp] = field(default_factory=dict)
    #: What should count and cannot: a broken link, a note past the limit, a closed folder.
    skipped: list[Problem] = field(default_factory=list)
    #: What is left out by rule, which is no fault: excluded paths, dependencies, second names.
    left_out: list[Problem] = field(default_factory=list)


class Finder:
    """One scan of a vault. A whole walk and a question about one path follow the same rules."""

    def __init__(self, paths: Paths, rules: FilesConfig) -> None:
        self._paths = paths
        self._rules = rules
        self._found = Listing()
        self._linked_folders: set[str] = set()

    def scan(self, under: str = "") -> Listing:
        under = under.strip("/")
        if place := self._reach(under):
            self._walk(f"{under}/" if under else "", place)
        found = self._found
        return Listing(
            dict(sorted(found.files.items())), sorted(found.skipped), sorted(found.left_out)
        )

    def counts(self, path: str) -> bool:
        """Whether a note at `path` would count. It need not exist."""
        try:
            *folders, name = parts_of(path)
        except Refused:
            return False
        if not _is_note(name) or not _is_text(path) or not self._is_wanted(path):
            return False
        folder = self._reach("/".join(folders))
        if folder is None:
            return False
        place = os.path.join(folder, name)
        return not os.path.islink(place) or self._follow(path, place) is not None

    def enters(self, folder: str) -> bool:
        """Whether a scan would look into `folder`. It need not exist."""
        try:
            return self._reach(folder) is not None
        except Refused:
            return False

    def stamp(self, path: str) -> Stamp | None:
        if self.counts(path):
            self._note(path, os.path.join(self._paths.root, path), is_link=False)
        return self._found.files.get(path)

    def _reach(self, folder: str) -> str | None:
        """Where a folder is on disk, if it and all above it count."""
        place, path = str(self._paths.root), ""
        for name in parts_of(folder) if folder else ():
            inner = os.path.join(place, name)
            entered = self._enter(path + name, inner, os.path.islink(inner))
            if entered is None:
                return None
            place, path = entered, f"{path}{name}/"
        return place

    def _walk(self, prefix: str, place: str) -> None:
        try:
            with os.scandir(place) as listed:
                entries = list(listed)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            self._skip(prefix.rstrip("/") or ".", unreadable(error))
            return
        folders = []
        for entry in entries:
            is_link = entry.is_symlink()
            if os.path.isdir(entry.path) if is_link else entry.is_dir():
                folders.append((entry.name, entry.path, is_link))
            elif _is_note(entry.name):
                if self._is_wanted(path := prefix + entry.name):
                    self._note(path, entry.path, is_link)
            elif is_link and "." not in entry.name and not os.path.exists(entry.path):
                folders.append((entry.name, entry.path, is_link))  # likely once a folder
        for name, inner, is_link in sorted(folders):
            if entered := self._enter(prefix + name, inner, is_link):
                self._walk(f"{prefix}{name}/", entered)

    def _enter(self, path: str, place: str, is_link: bool) -> str | None:
        """Where a folder's files are, if they count."""
        name = os.path.basename(place)
        if name in (".git", VAULT_MARKER) or not self._is_wanted(path, is_folder=True):
            return None
        is_asked_for = any(_holds(path, wanted) for wanted in self._rules.include)
        if not is_asked_for and (reason := self._why_no_notes(path, place)):
            self._leave_out(path, reason)
            return None
        if path.count("/") >= MAX_DEPTH:
            self._skip(path, f"it is past the limit of {MAX_DEPTH} nested folders. Move it up.")
            return None
        target = self._follow(path, place) if is_link else place
        if is_link and target:
            if target in self._linked_folders:
                self._leave_out(path, "a second link to a folder that is read already")
                return None
            self._linked_folders.add(target)
        return target

    def _why_no_notes(self, path: str, place: str) -> str | None:
        """Why a folder's Markdown is not the owner's current writing, if it is not."""
        name = os.path.basename(place)
        if name.startswith("."):
            return "a hidden folder"
        if _holds_dependencies(place):
            return "a folder of dependencies"
        if f"/{path}".endswith(_LOGSEQ_BACKUPS):
            return "Logseq's backups"
        if _BUILD_OUTPUT.fullmatch(name) and not _is_memory(path) and self._is_git_ignored(path):
            return "build output that git ignores"
        return None

    def _is_git_ignored(self, folder: str) -> bool:
        """Whether a .gitignore in the vault names `folder`, or all that is in it."""
        names, is_ignored = folder.split("/"), False
        for depth in range(len(names) + 1):
            below = "/".join(names[depth:])
            for rule in _gitignore_rules(self._paths.root.joinpath(*names[:depth])):
                if _names_the_folder(rule.removeprefix("!"), below):
                    is_ignored = not rule.startswith("!")
        return is_ignored

    def _note(self, path: str, place: str, is_link: bool) -> None:
        if is_link and not self._follow(path, place):
            return
        try:
            status = os.stat(place)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            self._skip(path, unreadable(error))
            return
        if not stat.S_ISREG(status.st_mode):
            self._skip(path, NOT_A_FILE)
        elif status.st_size > MAX_FILE_BYTES:
            self._skip(path, TOO_LARGE)
        elif not _is_text(path):
            self._skip(path, "its name is not valid Unicode. Rename it.")
        else:
            self._found.files[path] = Stamp.of(status)

    def _follow(self, path: str, link: str) -> str | None:
        try:
            target = self._paths.follow(link)
        except BadLink as error:
            self._skip(path, str(error))
            return None
        if Path(target).is_relative_to(self._paths.root):
            own_name = Path(target).relative_to(self._paths.root).as_posix()
            # In memory/ a name says what a note is, so there the link is more than an alias.
            name_matters = _is_memory(path) and not _is_memory(own_name)
            if not name_matters and self._is_found_as(own_name, os.path.isdir(target)):
                self._leave_out(path, f"a link to {own_name}, which is read under that name")
                return None
        return target

    def _is_found_as(self, path: str, is_folder: bool) -> bool:
        return Finder(self._paths, self._rules).counts(f"{path}/any.md" if is_folder else path)

    def _is_wanted(self, path: str, is_folder: bool = False) -> bool:
        include, exclude = self._rules.include, self._rules.exclude
        if include and not any(_includes(wanted, path, is_folder) for wanted in include):
            return False
        if exclude and any(_excludes(pattern, path, is_folder) for pattern in exclude):
            self._leave_out(path, "excluded by files.exclude")
            return False
        return True

    def _skip(self, path: str, why: str) -> None:
        self._found.skipped.append(Problem(_shown(path), 1, why))

    def _leave_out(self, path: str, why: str) -> None:
        self._found.left_out.append(Problem(_shown(path), 1, why))


def _is_note(name: str) -> bool:
    return name[-3:].lower() == ".md" and not name.startswith(_LITTER)


def _is_memory(path: str) -> bool:
    return path == "MEMORY.md" or _holds("memory", path)


def _is_text(path: str) -> bool:
    return path.isascii() or _shown(path) == path


def _shown(path: str) -> str:
    return path.encode("utf-8", "replace").decode()


def _holds(folder: str, path: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")


def _includes(wanted: str, path: str, is_folder: bool) -> bool:
    if wanted in ("", ".") or _holds(wanted, path):
        return True
    if not is_folder:
        return _matches(wanted, path) or _matches(f"{wanted}/*", path)
    fixed, star, _ = wanted.partition("*")
    return _holds(path, wanted) or bool(
        star and (path.startswith(fixed) or fixed.startswith(f"{path}/"))
    )


def _excludes(pattern: str, path: str, is_folder: bool) -> bool:
    """Whether `pattern` fits. As in .gitignore, one with no slash fits a name at any depth."""
    if pattern == path or _matches(pattern, path):
        return True
    if "/" not in pattern:
        return fnmatchcase(path.rpartition("/")[2], pattern)
    return is_folder and pattern.endswith("/**") and _matches(pattern[:-3], path)


def _matches(pattern: str, path: str) -> bool:
    return fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", ""))


def _gitignore_rules(folder: Path) -> list[str]:
    with suppress(OSError):
        if (file := folder / ".gitignore").is_file():
            return [line.strip() for line in decode(file.read_bytes()).text.splitlines()]
    return []


def _names_the_folder(rule: str, below: str) -> bool:
    """`below` is the folder's path from the .gitignore, and empty for the one inside it."""
    if rule == "*" or not below:
        return rule == "*" and not below  # further up, `*` only says that git is to track little
    if rule.startswith("/"):
        return _matches(re.sub(r"/\**$", "", rule[1:]), below)
    return _excludes(re.sub(r"/\**$", "", rule), below, is_folder=True)


def _holds_dependencies(place: str) -> bool:
    parent, name = os.path.split(place)
    signs = [os.path.join(parent, sign) for sign in _DEPENDENCIES_BESIDE.get(name, ())]
    signs.append(os.path.join(place, "pyvenv.cfg"))
    return name in _DEPENDENCIES or any(map(os.path.exists, signs))
