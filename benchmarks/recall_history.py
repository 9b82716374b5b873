"""Make a prompt set from a git history, labelled by the commits that its authors cite.

python -m benchmarks.recall_history REPOSITORY OTHER_REPOSITORY > set.json

A commit that cites an earlier one is a prompt that wants that one as a memory. Other commits of the
same years are the remaining memories. The other repository's commits are prompts that want nothing.
"""

import json
import random
import re
import subprocess
import sys
from typing import NamedTuple

MEMORIES, PROMPTS = 400, 120
_COMMITS_READ = 9000
_MOST_FILES = 8
_HASH = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,40}\b")
# A citation often quotes the cited subject, which would give the answer away.
_CITATION = re.compile(rf"{_HASH.pattern}(?:\s*\(.*?\)(?=[\s.,:;]|$)|\s*\".*?\")?|\(?#\d+\)?")
_COPIES_ANOTHER = re.compile(r"^Revert|cherry.picked from|reverts commit", re.I)
_TRAILER = re.compile(
    r"^(?:[A-Z][\w-]+-(?:by|[Ii]d)|Fixes|Closes|References):.*|https?://\S+", re.M
)


class Commit(NamedTuple):
    id: str
    date: str
    message: str
    files: list[str]

    def text(self, length: int) -> str:
        subject, _, body = self.message.partition("\n")
        prose = " ".join(f"{subject.rstrip('.')}. {_TRAILER.sub('', body)}".split())
        words = " ".join(_CITATION.sub("", prose).split())
        return words if len(words) <= length else words[:length].rpartition(" ")[0]


def read_commits(repository: str) -> list[Commit]:
    """Oldest first, without those that say little or touch many files."""
    log = ["log", f"-{_COMMITS_READ}", "--no-merges", "--no-renames", "--name-only"]
    command = ["git", "-C", repository, *log, "--format=%x01%H%x00%cs%x00%B%x00"]
    printed = subprocess.run(command, check=True, capture_output=True).stdout
    records = (record.split("\0") for record in printed.decode(errors="replace").split("\1")[1:])
    commits = [Commit(id[:7], day, message, files.split()) for id, day, message, files in records]
    return [
        commit
        for commit in reversed(commits)
        if len(commit.text(400)) > 80 and 0 < len(commit.files) <= _MOST_FILES
    ]


def make_set(commits: list[Commit], foreign: list[Commit]) -> dict:
    chance = random.Random(0)
    known = {commit.id for commit in commits}
    cited = {
        commit.id: sorted({found[:7] for found in _HASH.findall(commit.message)} & known)
        for commit in commits
    }
    all_cited = {id for ids in cited.values() for id in ids}
    citing = [
        commit
        for commit in commits
        if len(cited[commit.id]) == 1
        and commit.id not in all_cited
        and not _COPIES_ANOTHER.search(commit.message)
    ]
    tasks = chance.sample(citing, min(PROMPTS, len(citing)))
    wanted = {cited[task.id][0] for task in tasks}
    others = [commit.id for commit in commits if not cited[commit.id] and commit.id not in wanted]
    kept = wanted.union(chance.sample(others, MEMORIES - len(wanted)))
    memories = [
        {"id": commit.id, "type": "K", "text": commit.text(400)}
        | {"date": commit.date, "files": commit.files}
        for commit in commits
        if commit.id in kept
    ]
    prompts = [
        {"prompt": task.text(300), "kind": "needs", "want": cited[task.id], "files": task.files}
        for task in tasks
    ] + [
        {"prompt": commit.text(300), "kind": "foreign", "want": [], "files": []}
        for commit in chance.sample(foreign, len(tasks))
    ]
    return {"memories": memories, "prompts": prompts}


if __name__ == "__main__":
    own, other = map(read_commits, sys.argv[1:])
    json.dump(make_set(own, other), sys.stdout, indent=1)
