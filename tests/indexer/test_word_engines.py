"""One contract, for every engine."""

import sqlite3

import numpy as np
import pytest

from indexer import analysis
from indexer.layout import Layout
from indexer.words import bm25
from indexer.words.fts5 import Fts5Engine
from indexer.words.whoosh import WhooshEngine


@pytest.fixture(params=["fts5", "whoosh"])
def engine(request, tmp_path):
    connection = sqlite3.connect(":memory:")
    made = Fts5Engine(connection) if request.param == "fts5" else WhooshEngine(tmp_path / "words")
    made.clear()
    yield made
    made.close()
    connection.close()


def postings(engine, term):
    return list(zip(*(part.tolist() for part in engine.postings(term)), strict=True))


def scores(engine, texts, query):
    documents = {number: analysis.terms(text) for number, text in enumerate(texts, 1)}
    engine.change([], documents)
    lengths = np.array([0, *map(len, documents.values())], np.float32)
    none = np.zeros(len(lengths), np.int64)
    layout = Layout(lengths > 0, lengths, none, none, none, none)
    return bm25.score(engine, analysis.query_terms(query), layout, optional={})


def test_postings_count_each_document_in_order_of_id(engine):
    engine.change([], {10: ["tea", "pot", "tea"], 9: ["tea"], 3: ["cup"]})
    assert postings(engine, "tea") == [(9, 1), (10, 2)]
    assert postings(engine, "coffee") == []


def test_an_id_can_be_removed_and_used_again(engine):
    engine.change([], {1: ["tea"], 2: ["tea"], 3: ["tea"]})
    assert len(postings(engine, "tea")) == 3
    engine.change([1, 2], {1: ["coffee"]})
    assert postings(engine, "tea") == [(3, 1)]
    assert postings(engine, "coffee") == [(1, 1)]


def test_clear_removes_everything(engine):
    engine.change([], {1: ["tea"]})
    engine.clear()
    assert postings(engine, "tea") == []


def test_every_kind_of_term_is_kept_as_it_is(engine):
    text = "it's o'clock a/b.py k:v c++ c# x_y a@b.c 图书 🚀 ÄÖ NOT near"
    terms = list(dict.fromkeys(analysis.terms(text, keep_stop_words=True)))
    engine.change([], {number: [term] for number, term in enumerate(terms, 1)})
    for number, term in enumerate(terms, 1):
        assert postings(engine, term) == [(number, 1)], term


def test_a_rare_word_outweighs_a_common_one(engine):
    found = scores(engine, ["green tea", "black tea", "tea time", "oolong leaves"], "oolong tea")
    assert found.strength.argmax() == 4


def test_a_word_in_every_document_of_a_tiny_collection_still_counts(engine):
    found = scores(engine, ["green tea", "black tea"], "tea")
    assert found.strength[1:] == pytest.approx([1, 1])
