import json
import re
import shutil
from collections import Counter

import pytest
from hypothesis import given

from memorykit import Vault
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import parse_item
from memorykit.text.words import fold, words
from tests.features.distill.logs import logs


def files(root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*.md")}


@pytest.fixture
def distilled(root, write, clock):
    """Start afresh with these files, distill, and give all files."""

    def run(given_files, config=""):
        shutil.rmtree(root)
        for path, text in {**given_files, ".memorykit/config.toml": config}.items():
            write(path, text)
        with Vault.open(root, clock=clock) as vault:
            vault.distill()
        return files(root)

    return run


@given(logs=logs)
def test_distilling_any_logs_loses_nothing_and_settles_at_once(logs, distilled, workspace, vault):
    whole = distilled(logs, "distill.trim_from = false")
    check_that_filed_words_are_in_their_entry_or_its_history(logs, whole, workspace.draft())
    check_that_only_the_lines_of_tagged_items_changed(logs, whole)
    trimmed = distilled(logs)
    check_that_trimming_lost_no_word(logs, whole, trimmed)
    assert vault.distill(dry_run=True).diff == ""


def check_that_filed_words_are_in_their_entry_or_its_history(logs, after, draft):
    for path in logs:
        for item in (item for item in Note(path, after[path]).items if item.filed):
            said = parse_item(item, path)
            target = draft.links.resolve(path, said.filed_to)
            entry = draft.require(target.path).section(target.heading)
            held = set(words("\n".join(entry.lines)))
            for statement in said.wording.values():
                assert set(words(statement.text)) <= held


def check_that_only_the_lines_of_tagged_items_changed(logs, after):
    for path, text in logs.items():
        before = Note(path, text.encode())
        ours = {n for i in before.items if i.type for n in range(i.line, i.end_line + 1)}
        pairs = zip(text.encode().splitlines(True), after[path].splitlines(True), strict=True)
        for number, (old, new) in enumerate(pairs, 1):
            assert old == new or number in ours or b".md#" in old or b"[[" in old
            assert old.endswith(b"\r\n") == new.endswith(b"\r\n")


def check_that_trimming_lost_no_word(logs, whole, trimmed):
    labels = {"problem", "solution", "fix"}
    left = set(words(b"\n".join(trimmed.values()).decode()))
    for path in logs:
        assert set(words(without_mark(whole[path].decode()))) - labels <= left


def test_nothing_is_trimmed_that_the_entry_no_longer_holds(vault, write, read, clock):
    write("memory/2026-03-04.md", "- [K] Backups run nightly, at three\n")
    vault.distill()
    write("memory/knowledge.md", read("memory/knowledge.md").replace(", at three", ""))
    clock.advance(days=10)
    assert vault.distill().trimmed == 0
    assert "at three" in read("memory/2026-03-04.md")


def test_an_item_added_to_any_commonmark_example_is_filed(shared_data, distilled, root, clock):
    examples = json.loads((shared_data / "commonmark-examples.json").read_bytes())
    logs = {}
    for example in examples:
        path = f"memory/2026-03-04-{example['example']}.md"
        note = Note(path, example["markdown"].encode())
        logs[path] = note.edited([note.appending([f"- [K] marker {example['example']}"])])
    after = distilled(logs)
    filed = re.findall(r"### \[K\] marker (\d+)\n", after["memory/knowledge.md"].decode())
    assert sorted(map(int, filed)) == [example["example"] for example in examples]
    for example, path in zip(examples, logs, strict=True):
        assert after[path].startswith(example["markdown"].encode())


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_pair_of_different_meaning_is_merged(shared_data, write, vault, language):
    lines = (shared_data / f"paws-{language}.jsonl").read_text(encoding="utf-8").splitlines()
    pairs = [pair for pair in map(json.loads, lines) if pair["label"] == 0]
    sentences = [pair[side] for pair in pairs for side in "ab"]
    write("memory/2026-03-04.md", "".join(f"- [K] {text}\n" for text in sentences))
    report = vault.distill()
    entry_of = {int(one.item.split(":")[1]): one.entry for one in report.filed + report.merged}
    assert len(entry_of) == len(sentences)
    for number, pair in enumerate(pairs):
        if entry_of[2 * number + 1] == entry_of[2 * number + 2]:
            assert fold(pair["a"]) == fold(pair["b"])
            assert Counter(re.findall(r"\w", pair["a"].lower())) == Counter(
                re.findall(r"\w", pair["b"].lower())
            )
