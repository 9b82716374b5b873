"""Floors on a small, fixed, model-labelled set of invented notes, with the real models."""

from pathlib import Path
from statistics import mean

import pytest

from benchmarks.common import Case
from benchmarks.measures import line_recall
from memorykit import Vault
from memorykit.search import RELEVANT

CASE = Case(Path(__file__).parent / "quality")
OFF_TOPIC = [
    "what is the capital of Mongolia?",
    "how many moons does Jupiter have?",
    "who invented the sewing machine?",
    "how do I reverse a linked list in Rust?",
    "convert 30 miles to kilometres",
    "木星有多少颗卫星",
    "红烧肉怎么做",
    "十七乘以二十三等于多少",
    "推荐一款降噪耳机",
    "谁发明了缝纫机",
]


@pytest.fixture
def search(vectors):
    with Vault.open(CASE.vault) as vault:
        assert vault.index().degraded is None
        yield vault.search


def questions(kind):
    return [question for question in CASE.questions if question["kind"] == kind]


@pytest.mark.parametrize(
    ("kind", "options", "first", "floor"),
    [
        ("same", {}, 1, 0.95),
        ("same", {"mode": "words"}, 1, 0.9),
        ("cross", {}, 1, 0.85),
        ("cross", {}, 3, 0.95),
    ],
)
def test_the_answer_is_among_the_first(kind, options, first, floor, search):
    asked = questions(kind)
    recalls = [line_recall(search(one["q"], **options).hits, one["gold"], first) for one in asked]
    assert mean(recalls) >= floor


def test_english_finds_chinese_and_the_reverse(search):
    assert search("what food am I allergic to?").hits[0].text.startswith("对花生过敏")
    assert search("域名什么时候续费").hits[0].text.startswith("The domain renews")


def test_reranking_keeps_the_answer_first_and_shows_its_part(search):
    for question in questions("cross")[::8]:
        hits = search(question["q"], rerank=True).hits
        assert line_recall(hits, question["gold"], 1) == 1
        assert hits[0].scores["rerank"] > 0


def test_relevance_tells_questions_from_off_topic_prompts(search):
    def speaks(query):
        return any(hit.relevance >= RELEVANT for hit in search(query).hits)

    assert mean(speaks(question["q"]) for question in CASE.questions) >= 0.9
    assert mean(map(speaks, OFF_TOPIC)) <= 0.1
