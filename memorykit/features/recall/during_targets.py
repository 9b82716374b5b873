"""Which of a vault's memories apply to a file or a command."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from memorykit.entries.drift import moves_ledger
from memorykit.errors import MemorykitError
from memorykit.features.recall.opening_rules import RULE_TYPES, typed_memories
from memorykit.search import Hit
from memorykit.text.mentions import is_glob, named_paths, normal_path, path_matches
from memorykit.text.shell import Command
from memorykit.workspace.workspace import Workspace

_CONTAINERS = "apps|packages|services|crates|modules|libs|projects"
#: A folder that holds most of a project, or a whole package of a monorepo.
_BROAD_FOLDER = re.compile(
    rf"(?:{_CONTAINERS}|src|lib|app|pkg|internal)/?|(?:{_CONTAINERS})/[^/.]+"
)
_ABOUT_CHANGING = re.compile(
    r"\b(?:touch|edit|modif)|\bchang\w+ (?:to|in|under)\b|修改|改动|编辑", re.I
)
_FOLDER_NAME = re.compile(r"[^.]+/?")


class Match(NamedTuple):
    hit: Hit
    #: The path, glob or command of the memory that matched.
    target: str


class Targets:
    """A vault's typed memories, by what they apply to: their `Applies to`, or what they name.

    A memory follows its file to the new path in `moves`.
    """

    def __init__(self, hits: Iterable[Hit], moves: Mapping[str, str]) -> None:
        self._by_name: dict[str, list[Match]] = defaultdict(list)
        self._globs: dict[str, list[Match]] = defaultdict(list)
        self._by_program: dict[str, list[Match]] = defaultdict(list)
        self._hits = list(hits)
        self.has_facts = any(hit.type not in RULE_TYPES for hit in self._hits)
        #: By program: the memories whose text has its name. Filled as programs are run.
        self._naming: dict[str, list[Hit]] = {}
        for hit in self._hits:
            for target in filter(str.strip, hit.applies_to):
                self._by_program[Command(tuple(target.split())).program].append(Match(hit, target))
            paths = [*hit.applies_to, *_paths_it_is_about(hit)]
            new_paths = [moves[path] for path in map(normal_path, paths) if path in moves]
            for target in paths + new_paths:
                if is_glob(target) or "{" in target:
                    self._globs[target].append(Match(hit, target))
                else:
                    last_name = normal_path(target).rstrip("/").rpartition("/")[2]
                    self._by_name[last_name].append(Match(hit, target))

    def for_file(self, path: str) -> list[Match]:
        """The memories that apply to the file at `path`, the most exact target first."""
        named = [match for name in path.split("/") for match in self._by_name.get(name, ())]
        matches = [match for match in named if path_matches(match.target, path)]
        for glob, listed in self._globs.items():
            matches += listed if path_matches(glob, path) else ()
        return _distinct(sorted(matches, key=lambda match: -len(match.target.replace("*", ""))))

    def for_command(self, command: Command) -> list[Match]:
        program = command.program
        matches = [
            match for match in self._by_program.get(program, ()) if command.matches(match[1])
        ]
        if program not in self._naming:
            word = re.compile(rf"\b{re.escape(program)}\b", re.ASCII)
            naming = (hit for hit in self._hits if program in hit.text and word.search(hit.text))
            self._naming[program] = list(naming) if len(program) > 1 else []
        for hit in self._naming[program]:
            # "Run pytest with -x" is about every run; a fact that mentions pytest is not.
            by_program = hit.type in RULE_TYPES
            if hit.type != "E" and command.is_named_in(hit.text, by_program=by_program):
                matches.append(Match(hit, program))
        return _distinct(matches)


_cached: WeakKeyDictionary[Workspace, tuple[Hashable, Targets]] = WeakKeyDictionary()


def targets_of(workspace: Workspace) -> Targets:
    """The vault's table, which is kept until its index changes or a file moves."""
    moves: dict[str, str] = {}
    with suppress(MemorykitError, OSError):
        moves = moves_ledger(workspace).read()
    stamp = (workspace.index.generation(wait=False), tuple(moves.items()))
    cached = _cached.get(workspace)
    if cached is None or cached[0] != stamp:
        cached = _cached[workspace] = (stamp, Targets(typed_memories(workspace), moves))
    return cached[1]


def _paths_it_is_about(hit: Hit) -> Iterator[str]:
    """The paths in a memory's text, without folders that only say where something happened."""
    for path in named_paths(hit.text):
        is_place = hit.type in ("S", "E") and _FOLDER_NAME.fullmatch(path) and path.count("/") < 2
        is_vague = _BROAD_FOLDER.fullmatch(path) or (is_place and not path.endswith(("/", "*")))
        if not is_vague or hit.type in RULE_TYPES or _ABOUT_CHANGING.search(hit.text):
            yield path


def _distinct(matches: Iterable[Match]) -> list[Match]:
    first: dict[str, Match] = {}
    for match in matches:
        first.setdefault(match.hit.ref, match)
    return list(first.values())
