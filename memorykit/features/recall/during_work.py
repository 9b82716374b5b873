"""What an agent is given while it works: for a file, for a command, and for a failure."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from memorykit.entries.successors import LIKELY, POSSIBLE
from memorykit.features.recall.context import prepare, settings_of
from memorykit.features.recall.delivery import Delivery, fingerprint
from memorykit.features.recall.during_targets import Match, Targets, targets_of
from memorykit.features.recall.expand_hit import FullMemory, expand_hit
from memorykit.features.recall.opening_rules import RULE_TYPES, standing_scopes
from memorykit.features.recall.ranking import WITHHELD, is_allowed
from memorykit.features.recall.render import utf8_size
from memorykit.home import git
from memorykit.notes.entries import IMPORTANT
from memorykit.search import RELEVANT, Hit
from memorykit.text.error_output import error_summary, names_something_else
from memorykit.text.mentions import normal_path
from memorykit.text.shell import parse_commands
from memorykit.workspace.activity import Moment, Reason
from memorykit.workspace.scopes import GLOBAL, Scope, Scopes

#: So few facts about a file or command all come. Of more, the task chooses the best.
_FEW, _BEST = 4, 3
#: People quote errors, so a memory about one mostly shares more than one rare word with it.
_QUOTING = 1.5
#: The relevance that such a memory needs, by type; and a pitfall that only describes the error.
_NEEDED_IF_QUOTING, _NEEDED_OTHERWISE = {"S": 0.3, None: 0.7}, 0.65
_CLOSE_SECOND = 0.9
_MOST_FILES, _CHATS_KEPT, _SHORT_PROMPT, _TASK_CHARACTERS = 20, 200, 40, 1000


@dataclass(frozen=True)
class Action:
    """One tool call of an agent."""

    #: What it read or changed, as the host names them.
    files: tuple[str, ...] = ()
    command: str = ""
    #: What the command printed, if it failed.
    error: str = ""
    #: An earlier event has already told of the command, so only its error is news.
    is_repeat: bool = False


class _Candidate(NamedTuple):
    scope: Scope
    hit: Hit
    moment: Moment
    reason: Reason
    target: str = ""


class _Task(NamedTuple):
    """What a chat was last asked to do."""

    text: str
    #: The best refs of each group that was ranked for it: agents come back to the same files.
    best_of: dict[tuple[str, ...], list[str]]


#: By session. Prompts are never stored, so only a listener knows them.
_tasks: dict[str, _Task] = {}


def set_task(session: str | None, prompt: str) -> None:
    """Keep a chat's prompt in memory. A short one, such as "ok do it", adds to the one before."""
    if session:
        earlier = _tasks.pop(session, None)
        text = f"{earlier.text}\n{prompt}" if earlier and len(prompt) < _SHORT_PROMPT else prompt
        _tasks[session] = _Task(text[-_TASK_CHARACTERS:], {})
        for oldest in list(_tasks)[:-_CHATS_KEPT]:
            _tasks.pop(oldest, None)


def memories_for_action(
    scopes: Scopes, action: Action, session: str | None, given: frozenset[str], room: int
) -> list[Delivery]:
    """What the chat lacks for an action, the most urgent first: any rules, and a few others."""
    error, task = error_summary(action.error), _tasks.get(session or "", _Task("", {}))
    candidates = _for_error(scopes, error) if error else []
    is_crowded = False
    for scope in () if action.is_repeat else standing_scopes(scopes):
        targets = targets_of(scope.workspace)
        for moment, matches in _matches(targets, scope, scopes.folder, action):
            is_crowded |= len(matches) > _FEW
            for hit, target in _choose(scope, matches, task):
                candidates.append(_Candidate(scope, hit, moment, "applies", target))
    limit = settings_of(scopes).prompt_limit
    new: dict[str, tuple[FullMemory, _Candidate]] = {}
    for candidate in candidates:
        is_rule = candidate.hit.type in RULE_TYPES
        if is_rule or limit > 0:
            full = expand_hit(candidate.scope, candidate.hit)
            if full.memory.ref not in new and fingerprint(full.memory) not in given:
                new[full.memory.ref] = full, candidate
                limit -= not is_rule
    if not new:
        return []
    found = [full for full, _ in new.values()]
    # Among many notes on one file, nearly each has a later one that resembles it.
    least = LIKELY if is_crowded and not error else POSSIBLE
    query = error or task.text
    memories, _ = prepare(scopes, found, query, given, math.inf, room, utf8_size, least)
    chosen = ((memory, new[memory.ref][1]) for memory in memories)
    return [Delivery(memory, why.moment, why.reason, why.target) for memory, why in chosen]


def _for_error(scopes: Scopes, error: str) -> list[_Candidate]:
    """The memory that best matches an error, if close enough; and pitfalls nearly as close."""
    least = min(_NEEDED_IF_QUOTING.values())
    found = [
        _Candidate(scope, hit, "failure", "error")
        for scope in scopes.readable
        # The global vault often holds preferences alone, and a search is most of a call's time.
        if scope.name != GLOBAL or targets_of(scope.workspace).has_facts
        for hit in scope.workspace.index.search(
            error, limit=3, min_relevance=least, wait=False
        ).hits
        if is_allowed(hit, WITHHELD) and _explains(hit, error)
    ]
    found.sort(key=lambda candidate: -candidate.hit.relevance)
    close = found[0].hit.relevance * _CLOSE_SECOND if found else 0
    pitfalls = (other for other in found[1:3] if other.hit.type == "S")
    return [*found[:1], *(other for other in pitfalls if other.hit.relevance >= close)]


def _explains(hit: Hit, error: str) -> bool:
    if names_something_else(error, hit.text):
        return False
    if hit.measures.get("rare_evidence", 0) >= _QUOTING:
        return hit.relevance >= _NEEDED_IF_QUOTING.get(hit.type, RELEVANT)
    return hit.type == "S" and hit.relevance >= _NEEDED_OTHERWISE


def _matches(
    targets: Targets, scope: Scope, folder: Path, action: Action
) -> Iterator[tuple[Moment, list[Match]]]:
    """For each command and each file of an action, the memories that apply to it."""
    commands = parse_commands(action.command)
    for command in commands:
        yield "command", targets.for_command(command)
    files = [*action.files, *(file for command in commands for file in command.files)]
    for file in list(dict.fromkeys(files))[:_MOST_FILES]:
        if path := _project_path(file, folder, anywhere=scope.name == GLOBAL):
            yield "file", targets.for_file(path)


def _project_path(file: str, folder: Path, *, anywhere: bool) -> str:
    """A file's path from the repository's root. One outside of it counts only `anywhere`."""
    if "\0" in file:
        return ""
    path = Path(os.path.realpath(folder / os.path.expanduser(normal_path(file))))
    repository = git.working_tree(folder)
    if path.is_relative_to(repository or folder):
        return path.relative_to(repository or folder).as_posix()
    return path.as_posix() if anywhere or repository is None else ""


def _choose(scope: Scope, matches: list[Match], task: _Task) -> list[Match]:
    """All rules and important memories, and the few other facts that best fit the task."""
    certain: list[Match] = []
    facts: list[Match] = []
    for match in matches:
        is_certain = match.hit.type in RULE_TYPES or match.hit.importance >= IMPORTANT
        (certain if is_certain else facts).append(match)
    if len(facts) > _FEW and task.text:
        refs = tuple(fact.hit.ref for fact in facts)
        if refs not in task.best_of:
            found = scope.workspace.index.search(task.text, limit=_BEST, refs=refs, wait=False)
            task.best_of[refs] = [hit.ref for hit in found.hits]
        best = task.best_of[refs]
        facts.sort(key=lambda fact: best.index(fact.hit.ref) if fact.hit.ref in best else _BEST)
        del facts[_BEST:]
    return certain + facts[:_FEW]
