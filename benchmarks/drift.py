"""How well `check --code` finds drift, on the history of real repositories.

    python -m benchmarks.drift REPOSITORY... [--misses] [--seed N]

Entries are written about files and symbols of three earlier commits, and checked against the last
one. Git says which files are still there, and Universal Ctags which symbols are still defined.
A symbol that Ctags no longer finds, while its word is still in the code, is counted apart: there
Ctags is often wrong.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks import common
from memorykit.entries.drift.check import check_code
from memorykit.workspace.workspace import Workspace

#: How many commits before the last the entries are written, along the first parents.
AGES = (100, 400, 1000)
PATHS_AT_EACH, SYMBOLS_AT_EACH = 100, 150
LANGUAGES = "Python,JavaScript,TypeScript,Go,Rust,C,C++,Java,Ruby"
KINDS = {"function", "func", "class", "struct", "interface", "member", "method", "macro", "type"}
WORDINGS = {
    "path": ("The retry logic is in {}", "Read `{}` before a release.", "配置在{}里"),
    "symbol": ("`{}` is slow on large inputs", "Always go through {}() here.", "`{}` 不能并发调用"),
}
#: Named in every run. No project has had them, so none is a claim.
STRANGERS = (
    "Logs rotate into /var/log/shop/app.log, and settings come from ~/.config/shop.toml",
    "The up/down migrations and read/write splitting are in the other repository's db/schema.rb",
    "We plan a `PriceOracle` in src/pricing/oracle.zig, built on `os.path.expanduser`",
)


class Claim(NamedTuple):
    kind: str
    name: str
    day: str
    has_drifted: bool
    #: Whether the file that it is about has changed at all, which a cruder check goes by.
    file_changed: bool
    moved_to: str | None = None


def git(tree: Path, *arguments: str) -> str:
    command = ["git", "-C", str(tree), "-c", "core.quotepath=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def tags(tree: Path) -> list[dict]:
    command = ["ctags", "-R", f"--languages={LANGUAGES}", "--output-format=json", "-f", "-", "."]
    printed = subprocess.run(command, cwd=tree, check=True, capture_output=True).stdout
    return [json.loads(line) for line in printed.decode(errors="replace").split("\n") if line]


def is_a_definition(tag: dict) -> bool:
    """In Python a member is a method, and elsewhere a field. Ctags makes up names for lambdas."""
    is_field = tag["kind"] == "member" and not tag["path"].endswith(".py")
    is_named = tag["name"].isidentifier() and tag["name"] in tag.get("pattern", "")
    if re.search(r"\.min\.js$|(?:^|/)dist/", tag["path"]):  # nobody takes notes on built files
        return False
    return tag["kind"] in KINDS and is_named and not is_field and len(tag["name"].strip("_")) > 2


def words_in_code(tree: Path) -> set[str]:
    files = (tree / path for path in git(tree, "ls-files").splitlines())
    code = (file for file in files if file.suffix not in (".md", ".rst", ".txt") and file.is_file())
    return {word for file in code for word in re.findall(r"\w+", file.read_text(errors="replace"))}


def claims_about(tree: Path, chance: random.Random) -> list[Claim]:
    """Leaves the last commit checked out."""
    last, *earlier = git(tree, "rev-list", "--first-parent", "HEAD").split()
    files_now = set(git(tree, "ls-files").splitlines())
    symbols_now = {tag["name"] for tag in tags(tree)}
    words_now = words_in_code(tree)
    claims = {}
    for commit in (earlier[age - 1] for age in AGES if age <= len(earlier)):
        git(tree, "checkout", "-q", commit)
        day = git(tree, "log", "-1", "--format=%cs").strip()
        changes = [
            line.split("\t")
            for line in git(tree, "diff", "--name-status", "-M", commit, last).splitlines()
        ]
        changed, moves = {row[1] for row in changes}, {row[1]: row[2] for row in changes if row[2:]}
        files = [
            path
            for path in git(tree, "ls-files").splitlines()
            if " " not in path and set(path) & {".", "/"}
        ]
        for path in chance.sample(files, min(PATHS_AT_EACH, len(files))):
            claims[path] = Claim(
                "path", path, day, path not in files_now, path in changed, moves.get(path)
            )
        defined = {tag["name"]: tag["path"] for tag in tags(tree) if is_a_definition(tag)}
        for name in chance.sample(sorted(defined), min(SYMBOLS_AT_EACH, len(defined))):
            is_doubtful = name in words_now and name not in symbols_now
            claims[name] = Claim(
                "doubtful symbol" if is_doubtful else "symbol",
                name,
                day,
                name not in symbols_now,
                defined[name] in changed,
            )
    git(tree, "checkout", "-q", last)
    return list(claims.values())


def measure(repository: Path, folder: Path, seed: int, show_misses: bool) -> dict[str, Counter]:
    tree, chance = folder / "project", random.Random(seed)
    git(folder, "clone", "-q", "--shared", str(repository.resolve()), tree.name)
    claims = claims_about(tree, chance)
    notes = [
        (chance.choice(WORDINGS[claim.kind.split()[-1]]).format(claim.name), claim.day)
        for claim in claims
    ]
    notes += [(text, "2026-01-01") for text in STRANGERS]
    entries = (
        f"### [K] N{n}\n- **Note**: {text}\n- **Date**: {day}\n\n"
        for n, (text, day) in enumerate(notes)
    )
    (tree / "memory").mkdir(exist_ok=True)
    (tree / "memory/knowledge.md").write_text("".join(entries), encoding="utf-8")
    workspace = Workspace(tree)
    first, again = (common.duration(common.seconds(check_code, workspace)) for _ in range(2))
    print(f"{repository}: {len(notes)} entries; the first check took {first}, the next {again}")
    flagged = {int(found.ref.rpartition("#N")[2]): found for found in check_code(workspace).drift}
    counts = defaultdict(Counter, path=Counter(alarms=sum(n >= len(claims) for n in flagged)))
    for number, claim in enumerate(claims):
        found = flagged.get(number)
        counts[claim.kind].update(
            claims=1,
            drifted=claim.has_drifted,
            alarms=bool(found),
            caught=bool(found) and claim.has_drifted,
            changed=claim.file_changed,
            moves=bool(claim.moved_to),
            followed=bool(claim.moved_to and found and found.moved_to == claim.moved_to),
        )
        if show_misses and bool(found) != claim.has_drifted:
            print(
                f"  {'missed' if claim.has_drifted else 'false alarm'} {claim.kind}: {claim.name}"
            )
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not shutil.which("ctags"):
        parser.error("Universal Ctags is not on the PATH")
    totals = defaultdict(Counter)
    rows = []
    for repository in options.repositories:
        with common.scratch_home() as folder:
            for kind, counts in measure(repository, folder, options.seed, options.misses).items():
                totals[kind].update(counts)
                rows.append(row(f"{repository}, {kind}s", counts))
    rows += [row(f"all {kind}s", counts) for kind, counts in totals.items()]
    rows.append(row("all but the doubtful", every := totals["path"] + totals["symbol"]))
    common.print_table(["Claims about", "Claims", "Drifted", "Caught", "Precision"], rows)
    print(f"The new path was git's for {every['followed']} of {every['moves']} renames.")
    print(f"Going by changed files would raise {every['changed']} alarms, not {every['alarms']}.")


def row(name: str, counts: Counter) -> list[object]:
    shares = (counts["caught"] / counts[of] if counts[of] else "" for of in ("drifted", "alarms"))
    return [name, counts["claims"], counts["drifted"], *shares]


if __name__ == "__main__":
    main()
