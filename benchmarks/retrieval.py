"""How much search finds, on LoCoMo, on a vault in two languages and on developers' prompts.

Weights were chosen on the first three conversations and the first 120 paragraphs. The rest is
held out, and reported apart. No weight was chosen on the prompts.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean

from benchmarks import common
from benchmarks.measures import Span, file_recall, line_recall, recall_in_budget
from memorykit import Vault
from memorykit.home import folders

HITS = 50
_TUNING_CONVERSATIONS = 3
_TUNING_PARAGRAPHS = 120

Finder = Callable[[str], list[Span]]
#: By measure, each question's result and whether that question was held out.
Results = dict[str, list[tuple[float, bool]]]


def finder(vault: Vault, **options: object) -> Finder:
    def find(question: str) -> list[Span]:
        found = vault.search(question, limit=HITS, **options)
        if found.degraded:
            raise SystemExit(f"The search was degraded: {found.degraded}")
        return [Span(hit.path, hit.line, hit.end_line) for hit in found.hits]

    return find


def on_locomo(open_finder: Callable[[Path], Finder], every: int = 1) -> Results:
    results: Results = defaultdict(list)
    for number, case in enumerate(common.locomo()):
        find = open_finder(case.vault)
        for question in case.questions[::every]:
            hits, gold = find(question["q"]), question["gold"]
            measured = {
                "LoCoMo, recall in budget": recall_in_budget(case.vault, hits, gold),
                "LoCoMo, file@5": file_recall(hits, gold, 5),
                "LoCoMo, line@1": line_recall(hits, gold, 1),
                "LoCoMo, line@5": line_recall(hits, gold, 5),
            }
            for name, value in measured.items():
                results[name].append((value, number >= _TUNING_CONVERSATIONS))
    return results


def on_mixed(open_finder: Callable[[Path], Finder], every: int = 1) -> Results:
    results: Results = defaultdict(list)
    find = open_finder(common.mixed().vault)
    for question in common.mixed().questions[::every]:
        hits, gold = find(question["q"]), question["gold"]
        language = "same" if question["kind"] == "same" else "other"
        held_out = int(Path(gold[0][0]).stem) >= _TUNING_PARAGRAPHS
        for count in (1, 5):
            name = f"Mixed vault, {language} language, file@{count}"
            results[name].append((file_recall(hits, gold, count), held_out))
    return results


def on_prompts(open_finder: Callable[[Path], Finder], every: int = 1) -> Results:
    """Each set's memories as the items of daily logs, asked with the prompts that want some."""
    results: Results = defaultdict(list)
    for file in sorted(common.data("prompts").glob("*.json")):
        labelled = json.loads(file.read_text(encoding="utf-8"))
        root = folders.config_file().parents[1] / f"prompts-{file.stem}"
        places = _write_logs(root, labelled["memories"])
        find = open_finder(root)
        for prompt in labelled["prompts"][::every]:
            if gold := [places[wanted] for wanted in prompt["want"]]:
                recall = line_recall(find(prompt["prompt"]), gold, 4)
                results[f"Prompts, {file.stem}, line@4"].append((recall, True))
    return results


def _write_logs(root: Path, memories: list[dict]) -> dict[str, list]:
    """Gives the path and line of each memory, by its id."""
    logs: dict[str, list[str]] = {}
    places = {}
    for memory in memories:
        path = f"memory/{memory['date']}.md"
        lines = logs.setdefault(path, [f"# {memory['date']}", ""])
        lines.append(f"- [{memory['type']}] {' '.join(memory['text'].split())}")
        places[memory["id"]] = [path, len(lines)]
    (root / "memory").mkdir(parents=True, exist_ok=True)
    for path, lines in logs.items():
        (root / path).write_text("\n".join([*lines, ""]), encoding="utf-8")
    return places


def ours(**options: object) -> Callable[[Path], Finder]:
    def open_finder(root: Path) -> Finder:
        vault = Vault.open(root)
        vault.index()
        return finder(vault, **options)

    return open_finder


def _rows(setting: str, results: Results) -> Iterable[list[object]]:
    for name, values in sorted(results.items()):
        parts = (
            [value for value, held_out in values if held_out == part] for part in (False, True)
        )
        means = (mean(part) if part else "" for part in parts)
        yield [name, setting, len(values), mean(value for value, _ in values), *means]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rerank",
        type=int,
        metavar="N",
        help="also rerank, for every Nth question (1 takes about half an hour on two cores)",
    )
    parser.add_argument("--keep", type=Path, help="keep the indexes in this folder, for reruns")
    parser.add_argument("--model", help="an embedding model other than the default")
    arguments = parser.parse_args()
    settings = {"hybrid": ({}, 1), "words": ({"mode": "words"}, 1)}
    settings["vectors"] = ({"mode": "vectors"}, 1)
    if arguments.rerank:
        settings["hybrid, sample"] = ({}, arguments.rerank)
        settings["reranked, sample"] = ({"rerank": True}, arguments.rerank)
    with common.scratch_home(arguments.keep):
        if arguments.model:
            common.configure(f"[index]\nmodel = {json.dumps(arguments.model)}\n")
        rows = [
            row
            for setting, (options, every) in settings.items()
            for measure in (on_locomo, on_mixed, on_prompts)
            for row in _rows(setting, measure(ours(**options), every))
        ]
    common.print_table(["Measure", "Search", "Questions", "All", "Tuned on", "Held out"], rows)


if __name__ == "__main__":
    main()
