"""Whether the hook gives an agent the right memory at the right moment, and else stays silent.

python -m benchmarks.recall [SET…] [--only prompts|actions] [--in-process] [--misses]
"""

import argparse
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks import common
from benchmarks.recall_notes import without_tags
from benchmarks.recall_project import (
    SETS,
    Chat,
    Hook,
    in_process_hook,
    load_set,
    project_with,
    real_hook,
)

HEADER = ("Set", "Cases", "In time", "Precision", "Silent", "Outdated alone")

_REF = re.compile(r"\.md#\S+")
# `remember` files "problem; fix: solution" as two fields, under labels of its own.
_FIX_LABEL = re.compile(r"[;；.。]\s*\w{1,10}[:：]")


@dataclass(frozen=True)
class Outcome:
    """The ids of the memories that one case's chat was given."""

    case: dict
    at_start: set[str]
    by_own_calls: set[str]

    @property
    def wanted(self) -> set[str]:
        return set(self.case["want"])

    @property
    def given(self) -> set[str]:
        return self.at_start | self.by_own_calls

    @property
    def is_outdated_alone(self) -> bool:
        outdated = self.case.get("outdated", ())
        successors = self.case.get("successors", {})
        return any(old in self.given and successors[old] not in self.given for old in outdated)


class Memories:
    """Tells which of a set's memories a text holds whole. A name alone does not count."""

    def __init__(self, memories: list[dict]) -> None:
        self._parts = {
            memory["id"]: [_letters(part) for part in _FIX_LABEL.split(memory["text"])]
            for memory in memories
        }

    def within(self, text: str) -> set[str]:
        letters = _letters(_REF.sub("", text))
        return {id for id, parts in self._parts.items() if all(part in letters for part in parts)}


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def run_cases(
    cases: dict, hook: Hook, project: Path, only: str | None
) -> Iterator[tuple[str, Outcome]]:
    """Each case in a new chat: the name of its row, and what it was given."""
    memories = Memories(cases["memories"])
    successors = {new["replaces"]: new["id"] for new in cases["memories"] if "replaces" in new}
    with_files = only is None and any(case.get("files") for case in cases["prompts"])
    for case in cases["prompts"] if only != "actions" else ():
        case = case | {"successors": successors}
        chat = Chat(hook, project)
        at_start = memories.within(chat.start())
        given = memories.within(chat.prompt(case["prompt"], case.get("assistant")))
        yield "prompts", Outcome(case, at_start, given)
        if with_files:
            for_files = memories.within("\n".join(map(chat.edit, case.get("files", ()))))
            yield "with files", Outcome(case, at_start, given | for_files)
    for case in cases.get("actions", ()) if only != "prompts" else ():
        chat = Chat(hook, project)
        at_start = memories.within(chat.start())
        yield "actions", Outcome(case, at_start, memories.within(_act(chat, case)))


def _act(chat: Chat, action: dict) -> str:
    if action["tool"] == "edit":
        return chat.edit(action["path"])
    if action["tool"] == "command":
        return chat.command(action["command"])
    return chat.failure(action["command"], action["error"])


def measures(outcomes: list[Outcome]) -> list[str]:
    """In time, precision, silent and outdated alone; blank where no case bears on one."""
    columns = (
        [id in outcome.given for outcome in outcomes for id in outcome.wanted],
        [id in outcome.wanted for outcome in outcomes for id in outcome.by_own_calls],
        [not outcome.by_own_calls for outcome in outcomes if not outcome.wanted],
        [outcome.is_outdated_alone for outcome in outcomes if outcome.case.get("outdated")],
    )
    return [f"{sum(column) / len(column):.2f}" if column else "" for column in columns]


def print_misses(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        faults = {
            "missed": outcome.wanted - outcome.given,
            "unwanted": outcome.by_own_calls - outcome.wanted,
            "outdated alone": outcome.is_outdated_alone and outcome.case["outdated"],
        }
        if listed := [f"{name}: {' '.join(sorted(ids))}" for name, ids in faults.items() if ids]:
            asked = (outcome.case.get(key) for key in ("prompt", "assistant", "path", "command"))
            print(f"{' / '.join(filter(None, asked))[:140]!r}\n    {'; '.join(listed)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    committed = sorted(file.stem for file in SETS.glob("*.json"))
    parser.add_argument("sets", nargs="*", default=committed, help="names, or paths of JSON files")
    parser.add_argument("--only", choices=("prompts", "actions"))
    parser.add_argument("--in-process", action="store_true", help="quicker: no hook process")
    parser.add_argument("--words", action="store_true", help="with no embedding model")
    parser.add_argument("--untagged", action="store_true", help="memories as bullets in logs")
    parser.add_argument("--model", help="another embedding model")
    parser.add_argument("--keep", type=Path, help="build each project once, under this folder")
    parser.add_argument("--misses", action="store_true", help="list the cases that went wrong")
    options = parser.parse_args()

    config = f"[index]\nvectors = {json.dumps(not options.words)}\n"
    config += f"model = {json.dumps(options.model)}\n" if options.model else ""
    connect = in_process_hook if options.in_process else real_hook
    rows: dict[str, list[Outcome]] = {}
    for name in options.sets:
        cases, label = load_set(name), Path(name).stem
        if options.untagged:
            cases, label = without_tags(cases), f"{label}, untagged"
        keep = options.keep and options.keep / label
        built = project_with(cases["memories"], config, keep, cases.get("notes"))
        with built as project, connect(project) as hook:
            for row, outcome in run_cases(cases, hook, project, options.only):
                rows.setdefault(f"{label}, {row}", []).append(outcome)
    for outcomes in rows.values() if options.misses else ():
        print_misses(outcomes)
    table = [(row, len(outcomes), *measures(outcomes)) for row, outcomes in rows.items()]
    common.print_table(HEADER, table)


if __name__ == "__main__":
    main()
