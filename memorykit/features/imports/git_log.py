"""Read commits with the `git` program."""

from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from memorykit.errors import BadInput, MemorykitError, NotFound
from memorykit.home import git
from memorykit.notes.dates import read_period

_FIELDS = ("%H", "%an", "%aI", "%s", "%b")


class Commit(NamedTuple):
    hash: str
    author: str
    time: datetime
    subject: str
    body: str


def working_tree(folder: Path) -> Path:
    if not folder.is_dir():
        raise NotFound(f"There is no folder {folder}. Check the path.")
    if _git(folder, "rev-parse", "--is-bare-repository").strip() == "true":
        return folder.resolve()
    return Path(_git(folder, "rev-parse", "--show-toplevel").rstrip("\n")).resolve()


def read_commits(repository: Path, limit: int, after: str | None) -> list[Commit]:
    """The newest `limit` of the current branch, oldest first. `after` is a date or a revision."""
    if not _revision(repository, "HEAD"):
        return []
    first_day, selection = date.min, [f"--max-count={min(limit, 2**31 - 1)}", "HEAD"]
    if after and (revision := _revision(repository, after)):
        selection.append(f"^{revision}")
    elif after and (period := read_period(after)):
        # git goes by the committer's time and this machine's zone, so it only narrows the search.
        first_day = period.first
        early = datetime.combine(max(first_day, date(1971, 1, 1)), datetime.min.time())
        selection = [f"--max-age={int(early.timestamp()) - 2 * 24 * 3600}", "HEAD"]
    elif after:
        raise BadInput(f"{after!r} is no date (2026-03-04) and no commit or tag of {repository}.")
    options = ["-z", "--encoding=UTF-8", "--no-show-signature", f"--format={'%x00'.join(_FIELDS)}"]
    values = _git(repository, "log", *options, *selection, "--").split("\0")
    rows = zip(*[iter(values)] * len(_FIELDS), strict=False)
    commits = (Commit(hash, by, _time(time), *text) for hash, by, time, *text in rows)
    return [commit for commit in commits if commit.time.date() >= first_day][:limit][::-1]


def _time(written: str) -> datetime:
    try:
        return datetime.fromisoformat(written)
    except ValueError:  # converted histories have broken dates
        return datetime(1970, 1, 1)


def _revision(repository: Path, name: str) -> str:
    asked = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
    return _git(repository, *asked, may_fail=True).strip()


def _git(folder: Path, *arguments: str, may_fail: bool = False) -> str:
    try:
        done = git.run(folder, *arguments, timeout=None)
    except FileNotFoundError:
        raise MemorykitError("git is not installed, or not on PATH. Install it.") from None
    if done.returncode and not may_fail:
        cause = done.stderr.decode("utf-8", "replace").strip().partition("\n")[0]
        raise MemorykitError(f"git cannot read {folder} ({cause}). Name a repository's folder.")
    return "" if done.returncode else done.stdout.decode("utf-8", "replace")
