"""What git knows of a project's files and symbols, now and in its history. Nothing is ever run."""

import math
import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from memorykit.home import git
from memorykit.notes.lines import version_of
from memorykit.text.mentions import is_glob, path_matches
from memorykit.text.symbols import bound_symbols, defined_symbols

#: How far back the history is read the first time. Later checks read only the new commits.
_COMMITS, _RECENT_COMMITS = 10_000, 300
_GIT_SECONDS = 180
#: The time of a change that is not committed yet: later than any entry.
_UNCOMMITTED = math.inf
#: They go on a command line, which Windows holds to 32,000 characters.
_SYMBOLS_AT_ONCE = 400
#: A repository's config could name programs to make diffs with.
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-relative")
_NOT_CODE = re.compile(
    r"\.(?:md|mdx|markdown|rst|txt|adoc|org|po|pot|lock|log|csv|tsv|svg|snap|map|patch|diff)$"
    r"|(?:^|/)(?:changes|changelog|history|news|readme|todo|release-notes)$",
    re.IGNORECASE,
)


class Departure(NamedTuple):
    """How a path left the project."""

    moved_to: str | None
    #: As a Unix time.
    time: float


class Codebase:
    """Raises OSError when git cannot answer: not knowing must never be read as "gone"."""

    def __init__(self, tree: Path, cache: dict[str, Any]) -> None:
        """`cache` holds what earlier checks read of the history, and is brought up to date."""
        self._tree, self._cache = tree, cache
        self._head = self._git("rev-parse", "--verify", "-q", "HEAD").strip()
        known = cache.get("head")
        if not (known and self._git("rev-parse", "--verify", "-q", f"{known}^{{commit}}")):
            cache.update(head=None, departures={}, defined={})
        self._new_commits = f"{known}..{self._head}" if cache["head"] else self._head
        if self._head and self._head != cache["head"]:
            # A merge may itself delete a file. Single commits come last: their renames are surer.
            for merges in (("--merges", "--first-parent", "-m"), ()):
                options = (*merges, *self._log(self._new_commits))
                cache["departures"] |= self._departures_in("log", *options)
        cache["head"] = self._head

    def departure(self, name: str, since: float) -> Departure | None:
        """How the file, folder or glob left the project. None if it is there, or never was.

        People leave out leading folders, so any file that ends in `name` answers to it. But a full
        path that has left is reported, and so is a bare name that left the root after `since`.
        """
        found = self._departure(name, since)
        # A file that git now ignores, such as `.env`, is only absent from this clone.
        paths = (f"./{name.strip('/')}", f"./{name.strip('/')}/")
        ignore_check = ("--no-literal-pathspecs", "check-ignore", "--no-index", "--", *paths)
        is_ignored = found and not found.moved_to and git.output(self._tree, *ignore_check)
        return None if is_ignored else found

    def _departure(self, name: str, since: float) -> Departure | None:
        path = name.strip("/")
        if ".." in path.split("/") or os.path.lexists(self._tree / path):
            return None
        if exact := self._departures.get(path):
            is_meant = "/" in path or exact.time >= since
            if is_meant or not self._present.matching(name):
                return exact._replace(moved_to=self._destination(path))
        departed = self._departed.matching(name)
        at_the_root = [old for old in departed if old.startswith(f"{path}/") and "/" in path]
        if not departed or (not at_the_root and self._present.matching(name)):
            return None
        if any(os.path.lexists(self._tree / old) for old in departed):
            return None  # no longer tracked, but still there
        last = max(self._departures[old].time for old in departed)
        return Departure(self._common_destination(path, at_the_root or departed), last)

    def vanished(self, symbols: Collection[str]) -> dict[str, float]:
        """When each of `symbols` went, if the project once defined it and no longer does."""
        missing = set(symbols)
        for line in self._lines_with(symbols):
            missing -= bound_symbols(line)
        committed = {
            name for line in self._lines_with(missing, "HEAD") for name in defined_symbols(line)
        }
        return {
            **self._removed_in_history(missing),
            **dict.fromkeys(missing & committed, _UNCOMMITTED),
        }

    def seen_at(self, time: float) -> float:
        """The time of the oldest commit that was checked out since `time`, if that is earlier."""
        return min([time, *(made for checked_out, made in self._checkouts if checked_out >= time)])

    @cached_property
    def _checkouts(self) -> list[tuple[int, int]]:
        """From the reflog: when each commit was checked out, and when it had been made."""
        listed = self._git("log", "-g", "--date=unix", "--format=%gd %ct") if self._head else ""
        return [(int(at), int(made)) for at, made in re.findall(r"\{(\d+)\} (\d+)", listed)]

    def _removed_in_history(self, symbols: set[str]) -> dict[str, float]:
        """Each symbol is looked for in all the history once, and from then on in new commits."""
        hashes = {name: version_of(name) for name in symbols}  # most are only words of a note
        known = self._cache["defined"]
        unseen = {name for name in symbols if hashes[name] not in known}
        removed = {name: known[hashes[name]] for name in symbols - unseen if known[hashes[name]]}
        removed |= self._definitions_removed(unseen, self._head)
        removed |= self._definitions_removed(symbols - unseen, self._new_commits)
        self._cache["defined"] = {hashes[name]: removed.get(name) for name in symbols}
        return removed

    def _definitions_removed(self, symbols: set[str], commits: str) -> dict[str, float]:
        """When `commits` last removed a definition of each of `symbols`, if they did."""
        removed: dict[str, float] = {}
        for pattern in _patterns(symbols if self._head else ()):
            options = ("-p", "-U0", "--no-prefix", "--no-renames", f"-G{pattern}")
            wanted, is_code, time = re.compile(pattern), False, 0
            for line in self._diffs(commits, options).split("\n"):
                if line.isdigit():
                    time = int(line)
                elif line.startswith("diff --git "):
                    is_code = not _NOT_CODE.search(line.rpartition(" ")[2].rstrip('"'))
                elif is_code and line.startswith("-") and wanted.search(line):
                    for name in defined_symbols(line[1:]) & symbols:
                        removed.setdefault(name, time)
        return removed

    def _diffs(self, commits: str, options: Iterable[str]) -> str:
        """A huge history takes too long, and a partial clone lacks old files: then read less."""
        for count in (_COMMITS, _RECENT_COMMITS):
            with suppress(OSError):
                return self._git("log", *options, *self._log(commits, count))
        return ""

    def _lines_with(self, symbols: Iterable[str], commit: str = "") -> Iterator[str]:
        """The lines of code that hold one of `symbols`: in `commit`, else in the working tree."""
        for pattern in _patterns(symbols if self._head else ()):
            options = ("-I", "-z", "-w", "-E", "--no-color", "--no-line-number", "--no-column")
            found = self._git("grep", *options, "-e", pattern, commit or "--untracked", "--")
            for match in found.split("\n"):
                path, _, line = match.partition("\0")
                if not _NOT_CODE.search(path.removeprefix(f"{commit}:")):
                    yield line

    @cached_property
    def _missing(self) -> set[str]:
        return set(self._git("ls-files", "-z", "--deleted").split("\0")[:-1])

    @cached_property
    def _present(self) -> "_Paths":
        listed = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return _Paths(set(listed.split("\0")[:-1]) - self._missing)

    @cached_property
    def _departures(self) -> dict[str, Departure]:
        committed = {path: Departure(*how) for path, how in self._cache["departures"].items()}
        staged = self._departures_in("diff", "--cached", *_PLAIN_DIFF) if self._head else {}
        return committed | dict.fromkeys(self._missing, Departure(None, _UNCOMMITTED)) | staged

    @cached_property
    def _departed(self) -> "_Paths":
        return _Paths(self._departures.keys())

    def _departures_in(self, command: str, *options: str) -> dict[str, Departure]:
        """Each path that was deleted or renamed, as it left the last time."""
        changes = ("-z", "--name-status", "-l5000", "--diff-filter=DR")
        try:
            listed = self._git(command, "-M", *changes, *options)
        except OSError:  # exact renames are found without reading any file
            listed = self._git(command, "-M100%", *changes, *options)
        fields = iter(listed.split("\0"))
        departures: dict[str, Departure] = {}
        time = _UNCOMMITTED
        for field in map(str.strip, fields):
            if field.isdigit():
                time = int(field)
            elif field:
                old = next(fields)
                departures.setdefault(old, Departure(next(fields) if field != "D" else None, time))
        return departures

    def _destination(self, path: str) -> str | None:
        """Where the file is now, through any number of renames."""
        passed = {path}
        while (left := self._departures.get(path)) and left.moved_to not in passed:
            if left.moved_to is None or left.moved_to in self._present.all:
                return left.moved_to
            passed.add(path := left.moved_to)
        return None

    def _common_destination(self, name: str, departed: Iterable[str]) -> str | None:
        """Where the file has gone, or where most of the folder's files have."""
        destinations: Counter[str] = Counter()
        for old in () if is_glob(name) else departed:
            below = f"/{old}".rpartition(f"/{name}")[2]
            if (new := self._destination(old)) and new.endswith(below):
                destinations[new.removesuffix(below) + ("/" if below else "")] += 1
        best = destinations.most_common(1)
        return best[0][0] if best and 2 * best[0][1] > destinations.total() else None

    def _log(self, commits: str, count: int = _COMMITS) -> tuple[str, ...]:
        plain = (*_PLAIN_DIFF, "--no-show-signature", "--format=%ct")
        oldest = self._git("rev-list", "--max-count=1", f"--skip={count}", commits, "--").split()
        return (*plain, "--date-order", commits, *(f"^{commit}" for commit in oldest), "--")

    def _git(self, *arguments: str) -> str:
        # A partial clone would otherwise download the whole history's files.
        offline = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
        done = git.run(self._tree, *arguments, timeout=_GIT_SECONDS, env=offline)
        if done.returncode not in (0, 1):  # 1 only says that nothing was found
            reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise OSError(f"git {arguments[0]} failed: {reason}")
        return done.stdout.decode(errors="replace")


class _Paths:
    """A set of files, which finds those that a name matches without trying every one."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.all = set(paths)
        self._by_part = defaultdict(list)
        for path in self.all:
            for part in set(path.split("/")):
                self._by_part[part].append(path)

    def matching(self, name: str) -> list[str]:
        last = posixpath.basename(name.rstrip("/"))
        tried = self.all if is_glob(last) or "{" in last else self._by_part.get(last, ())
        return [path for path in tried if path_matches(name, path)]


def _patterns(symbols: Iterable[str]) -> Iterator[str]:
    ordered = sorted(symbols)
    for start in range(0, len(ordered), _SYMBOLS_AT_ONCE):
        yield f"({'|'.join(ordered[start : start + _SYMBOLS_AT_ONCE])})"
