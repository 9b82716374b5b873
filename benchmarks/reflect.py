"""How often `reflect`, with no LLM, quotes a line that answers a LoCoMo question.

python -m benchmarks.reflect [--words]
"""

import argparse
from collections import Counter

from benchmarks.common import configure, locomo, mixed, print_table, scratch_home
from memorykit import Vault

_OFF_TOPIC = 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", action="store_true", help="search with no embedding model")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    # Questions about encyclopedia articles, which chats between friends do not answer.
    off_topic = [question["q"] for question in mixed().questions[::6]]
    with scratch_home():
        configure("[index]\nvectors = false\n" if options.words else "")
        for number, case in enumerate(locomo()):
            with Vault.open(case.vault) as vault:
                vault.index()
                for asked in case.questions:
                    answer = vault.reflect(asked["q"])
                    tally["questions"] += 1
                    tally["unanswered"] += not answer.answered
                    tally["quotations"] += len(answer.quotations)
                    tally["disagree"] += bool(answer.disagreements)
                    tally["gold"] += any(
                        quoted.path == path and quoted.line <= line <= quoted.end_line
                        for quoted in answer.quotations
                        for path, line in asked["gold"]
                    )
                for question in off_topic[number * _OFF_TOPIC :][:_OFF_TOPIC]:
                    tally["off topic"] += 1
                    tally["declined"] += not vault.reflect(question).answered
    questions = tally["questions"]
    rows = [
        ["cites a gold line", questions, tally["gold"] / questions],
        ["says that there is no answer", questions, tally["unanswered"] / questions],
        ["says that sources may disagree", questions, tally["disagree"] / questions],
        ["quotations an answer", questions, tally["quotations"] / questions],
        ["off topic: says no answer", tally["off topic"], tally["declined"] / tally["off topic"]],
    ]
    print_table(["measure", "questions", "result"], rows)


if __name__ == "__main__":
    main()
