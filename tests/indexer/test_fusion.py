import numpy as np
import pytest

from indexer import fusion
from indexer.layout import Layout


def test_a_language_is_not_favoured_for_being_the_querys():
    noise = np.random.default_rng(0).normal(0, 0.03, 100)
    similarity = np.concatenate([noise + 0.65, noise + 0.5]).astype(np.float32)
    similarity[150] = 0.66
    language = np.repeat([0, 1], 100)
    assert similarity.argmax() != 150
    assert fusion.standard_scores(similarity, np.ones(200, bool), language).argmax() == 150


def test_a_languages_only_document_does_not_stand_out_for_that():
    similarity = np.array([*np.linspace(0.5, 0.8, 50), 0.5], np.float32)
    language = np.array([0] * 50 + [1])
    assert fusion.standard_scores(similarity, np.ones(51, bool), language)[-1] < 0


def test_context_reaches_neighbours_in_running_text_only():
    # Documents 1 to 4 are a running text, and 5 and 6 stand alone.
    ids = np.arange(7)
    before, after = np.array([0, 0, 1, 2, 3, 0, 0]), np.array([0, 2, 3, 4, 0, 0, 0])
    group = np.array([0, 1, 1, 1, 1, 0, 0])
    layout = Layout(ids > 0, np.ones(7, np.float32), 0 * ids, before, after, group)
    gain = fusion.context(np.array([0, 1, 0, 0, 0, 1, 0], np.float32), layout)
    assert gain[2] > gain[3] > gain[4] > 0
    assert gain[6] == pytest.approx(0)


def test_a_foreign_document_does_not_pass_a_much_nearer_one_in_the_querys_language():
    similarity, standard = np.array([[0.92, 0.82, 0.9], [3.7, 8.1, 8.1]], np.float32)
    own = np.array([True, False, False])
    native, far, near = fusion.behind_own_language(standard, similarity, own, ~own)
    assert far < native < near
