"""From a path in the vault to the file that it means, and to that file's bytes."""

import errno
import os
import re
import stat
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from memorykit.config import Config
from memorykit.errors import Refused
from memorykit.home import files, folders, git

MAX_FILE_BYTES = 10 * 1024 * 1024
TOO_LARGE = "it is over the limit of 10 MB for one note. Split it into smaller files."
NOT_A_FILE = "it is not a regular file. Move it away, or list it in files.exclude."

_MARKDOWN = (".md", ".markdown", ".mdc", ".mdx")
# Opening a named pipe would otherwise wait for a writer.
_READING = os.O_RDONLY | files.BINARY | getattr(os, "O_NONBLOCK", 0)
_NO_NAME = re.compile(r"|\.|\.\.|\.git|.*\0.*", re.IGNORECASE | re.DOTALL)
#: Windows reads these as another name, a stream or a device, or cannot store them.
_NO_NAME_ON_WINDOWS = re.compile(
    r'.*[\\:*?"<>|].*|.*[. ]|git~1|(?:con|prn|aux|nul|com\d|lpt\d) *(?:\..*)?',
    re.IGNORECASE | re.DOTALL,
)


class BadLink(Exception):
    """A symbolic link that is not followed. The message says why."""


class Paths:
    def __init__(self, root: Path, config: Callable[[], Config]) -> None:
        self.root = root
        self._config = config

    def locate(self, path: str) -> str:
        """Where `path` really is, or would be, with the links that may be followed resolved."""
        file_path = str(self.root)
        try:
            for part in parts_of(path):
                file_path = os.path.join(file_path, part)
                if os.path.islink(file_path):
                    file_path = self.follow(file_path)
        except BadLink as error:
            raise Refused(f"{path}: {error}") from None
        return file_path

    def locate_name(self, path: str) -> str:
        """Like `locate`, but a link at the end stands for itself."""
        folder, _, name = path.rpartition("/")
        return os.path.join(self.locate(folder) if folder else self.root, name)

    def read(self, path: str) -> bytes | None:
        try:
            return read_file(self.locate(path), name=path, limit=MAX_FILE_BYTES)
        except OSError as error:
            raise Refused(f"{path}: {unreadable(error)}") from error

    def follow(self, link: str) -> str:
        """The target of a link. A vault can be someone else's, so not every link is followed."""
        try:
            is_folder = stat.S_ISDIR(os.stat(link).st_mode)
        except OSError as error:
            flaw = "leads back to itself" if error.errno == errno.ELOOP else "leads nowhere"
            raise BadLink(f"this link {flaw}. Fix it or remove it.") from None
        target = Path(os.path.realpath(link))
        if is_folder and any(Path(inner).is_relative_to(target) for inner in (link, self.root)):
            raise BadLink("this link is a loop: it leads to a folder that holds it. Remove it.")
        if ".git" in target.parts and ".git" not in self.root.parts:
            raise BadLink("this link leads into git's own files. Remove it.")
        if not is_folder and not _same_kind(os.path.basename(link), target.name):
            raise BadLink(f"this link leads to {target.name}, another kind of file. Remove it.")
        if not self._is_trusted(target) and _is_in_git(link, os.lstat(link).st_ctime_ns):
            raise BadLink(
                "this link is in git and leads out of the vault. To follow it, add "
                f"{target if is_folder else target.parent} to files.linked_folders "
                "in your own config."
            )
        return str(target)

    def _is_trusted(self, target: Path) -> bool:
        linked = self._config().files.linked_folders
        trusted = [self.root, *map(folders.real_path, linked)]
        return any(target.is_relative_to(folder) for folder in trusted)


def parts_of(path: str, *, on_windows: bool = sys.platform == "win32") -> list[str]:
    parts = path.split("/")
    if any(map(_NO_NAME.fullmatch, parts)):
        raise Refused(f"{path!r} is not a path inside the vault, such as memory/notes.md.")
    if on_windows and any(map(_NO_NAME_ON_WINDOWS.fullmatch, parts)):
        raise Refused(f"{path!r} is no name that a file can have on Windows. Use another.")
    return parts


def read_file(file_path: str, *, name: str = "", limit: int | None = None) -> bytes | None:
    """The bytes of a regular file, or None if there is no such file."""
    try:
        descriptor = files.with_retries(lambda: os.open(file_path, _READING))
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Refused(f"{name or file_path}: {NOT_A_FILE}")
        if limit is not None and status.st_size > limit:
            raise Refused(f"{name or file_path}: {TOO_LARGE}")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()
    finally:
        os.close(descriptor)


def unreadable(error: OSError) -> str:
    return f"it cannot be read ({error.strerror}). Check its name and permissions."


def _same_kind(link_name: str, target_name: str) -> bool:
    if link_name.lower().endswith(_MARKDOWN):
        return target_name.lower().endswith(_MARKDOWN)
    return link_name == target_name


@lru_cache(maxsize=4096)
def _is_in_git(link: str, changed_ns: int) -> bool:
    """Whether the link may have come with a clone. `changed_ns` only dates the cached answer."""
    return git.is_tracked(Path(link))
