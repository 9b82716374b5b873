import json
import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from indexer.models import ModelUnavailable, files, known, scale
from indexer.models.cache import ModelCache
from indexer.models.choice import ModelChoice
from indexer.models.tokenizer import ModelTokenizer
from memorykit.home.folders import models_dir
from tests.indexer.tiny_model import write_tiny_model

GRANITE, MINILM, MMARCO = known.GRANITE.name, known.MINILM.name, known.MMARCO.name


@pytest.fixture
def reference(shared_data):
    return json.loads((shared_data / "reference-vectors.json").read_text(encoding="utf-8"))


@pytest.fixture
def granite():
    return ModelChoice(GRANITE, models_dir()).embedder()


@pytest.mark.parametrize("name", [GRANITE, MINILM])
def test_vectors_match_those_of_sentence_transformers(name, reference):
    ours = ModelChoice(name, models_dir()).embedder().embed(reference["texts"])
    assert np.vecdot(ours, reference["embedders"][name]["vectors"]).min() >= 0.98


def test_the_reranker_matches_that_of_sentence_transformers(reference):
    reranker = ModelChoice(MMARCO, models_dir()).reranker()
    ours = [reranker.score(query, [text])[0] for query, text in reference["pairs"]]
    assert ours == pytest.approx(reference["rerankers"][MMARCO], abs=1)


def test_a_vector_does_not_depend_on_its_company(granite):
    together = granite.embed(["green tea", "网关的超时时间是 30 秒 " * 400, "", "<pad> </s>"])
    assert np.array_equal(together[0], granite.embed(["green tea"])[0])
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("name", [GRANITE, MINILM, MMARCO])
def test_the_quick_vocabulary_gives_the_ids_of_the_whole_one(name):
    tokenizer = ModelTokenizer(files.prepare(name, models_dir()), max_tokens=64)
    tokenizer.full_vocabulary()
    usual = [
        "Why did getUserById fail?",
        "网关超时，３０秒",
        "a\n\n  b ",
        "tea " * 99,
        ("茶", "tea"),
    ]
    odd = ["", "<s> <mask>", "e\u0301\u200b\x07ﬁ", "🫖 \U000e0041", "a▁b", "～ ㈱ ´"]
    for text in usual:
        assert tokenizer.encode_quickly([text]) == tokenizer.encode([text])
    for text in odd:
        assert tokenizer.encode_quickly([text]) in (None, tokenizer.encode([text]))


def test_the_scale_written_down_for_granite_is_the_measured_one(granite):
    assert scale.measure(granite) == pytest.approx(scale.KNOWN_SCALES[GRANITE], abs=0.01)


def test_a_folder_may_bring_its_own_graph(granite, tmp_path):
    own = shutil.copytree(files.prepare(GRANITE, models_dir()), tmp_path / "own")
    choice = ModelChoice(str(own), tmp_path / "models")
    assert np.allclose(choice.embedder().embed(["tea"]), granite.embed(["tea"]), atol=1e-5)


def test_each_damaged_file_is_made_again(tmp_path):
    folder = str(write_tiny_model(tmp_path / "tiny"))
    sound, choice = (ModelChoice(folder, tmp_path / name) for name in ("sound", "damaged"))

    def damage(file):
        (files.prepare(choice.name, choice.models) / file).write_bytes(b"cut")

    damage("model.onnx")
    assert np.allclose(choice.embedder().embed(["tea"]), sound.embedder().embed(["tea"]), atol=1e-5)
    # A vocabulary is read only as it is used: a short text needs the first, a long one the second.
    for file, text in (("pieces.sqlite", "tea"), ("tokenizer.json", "tea " * 1000)):
        damage(file)
        with pytest.raises(ModelUnavailable, match="cannot be read"):
            choice.embedder().embed([text])
        assert len(choice.embedder().embed([text])) == 1


def test_a_folder_without_a_model_says_what_it_lacks(tmp_path):
    with pytest.raises(ModelUnavailable, match=r"has no tokenizer\.json"):
        ModelChoice(str(tmp_path), tmp_path / "models").embedder()
    with pytest.raises(ModelUnavailable, match="there is no model folder"):
        ModelChoice(str(tmp_path / "absent"), tmp_path / "models").embedder()


def test_twenty_at_once_share_one_load_until_it_is_dropped():
    cache, start = ModelCache(), threading.Barrier(20)

    def load():
        time.sleep(0.05)
        return object()

    def ask(_):
        start.wait()
        return cache.get("model", load)

    with ThreadPoolExecutor(20) as pool:
        assert len(set(pool.map(ask, range(20)))) == 1
    assert (cache.drop_idle(60), cache.drop_idle(0), cache.loaded()) == (0, 1, [])


def test_a_failure_is_not_retried_at_once():
    cache, attempts = ModelCache(), []

    def load():
        attempts.append(1)
        raise ModelUnavailable("offline")

    for _ in range(3):
        with pytest.raises(ModelUnavailable, match="offline"):
            cache.get("model", load)
    assert len(attempts) == 1


def test_the_runtime_leaves_no_identifier_for_its_telemetry(vectors, write, cli_process, home):
    write("a.md", "green tea\n")
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    assert cli_process("search", "tea", "--json", env=environment).json["degraded"] is None
    assert list(home.rglob("Microsoft")) == []
