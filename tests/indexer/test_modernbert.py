"""Our ModernBERT graphs against the reference implementation, whose outputs are stored here."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.models import files, known, scale
from indexer.models.choice import ModelChoice
from indexer.models.tokenizer import ModelTokenizer
from memorykit.home.folders import models_dir
from tests.indexer.tiny_model import write_tiny_model

REFERENCE = json.loads(Path(__file__).with_name("modernbert.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", REFERENCE["tiny"], ids=lambda case: case["name"])
def test_a_tiny_model_gives_the_vectors_of_transformers(case, tmp_path):
    folder = write_tiny_model(tmp_path / "tiny", **case["options"])
    ours = ModelChoice(str(folder), tmp_path / "models").embedder().embed(REFERENCE["texts"])
    assert np.vecdot(ours, case["vectors"]).min() >= 0.995


def test_granite_r2_gives_the_vectors_of_sentence_transformers():
    model = ModelChoice(known.full_name("granite-r2"), models_dir())
    if not model.is_downloaded:
        pytest.skip("needs granite-r2: run `memorykit index` once with it as index.model")
    ours = model.embedder().embed(REFERENCE["texts"])
    assert np.vecdot(ours, REFERENCE["granite-r2"]).min() >= 0.99
    assert scale.measure(model.embedder()) == pytest.approx(scale.scale_of(model), abs=0.01)


def test_the_quick_bpe_vocabulary_gives_the_ids_of_the_full_one(tmp_path):
    folder = files.prepare(str(write_tiny_model(tmp_path / "tiny")), tmp_path / "models")
    tokenizer = ModelTokenizer(folder, max_tokens=16)
    tokenizer.full_vocabulary()

    @given(st.text("tea 茶\n\0é🫖", max_size=30))
    def check(text):
        assert tokenizer.encode_quickly([text]) == tokenizer.encode([text])

    check()
