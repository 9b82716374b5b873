"""Models that run in this process, on onnxruntime."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

# Its official builds report to their maker, unless this is set before the import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

from indexer.arrays import Floats, unit_rows
from indexer.models import files
from indexer.models.tokenizer import Input, ModelTokenizer, Tokens


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Network:
    """Runs one text at a time on each core.

    That is as quick as padded batches on a CPU, and since quantisation is scaled to the input,
    it is the only way that a text gets the same vector whatever it is embedded with.
    """

    def __init__(self, folder: Path, on_damage: Callable[[], None]) -> None:
        self.description = files.describe(folder)
        self.tokenizer = ModelTokenizer(folder, self.description.max_tokens, on_damage)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # Both keep memory for every input length ever seen.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {needed.name for needed in self._session.get_inputs()}
        self._output = [self._session.get_outputs()[0].name]

    def run(self, texts: Sequence[Input], reduce: Callable[[Floats], Floats]) -> Floats:
        def run_one(tokens: Tokens) -> Floats:
            return reduce(self._session.run(self._output, self._feed(tokens))[0][0])

        encoded = self.tokenizer.encode(texts)
        if len(encoded) == 1:
            return run_one(encoded[0])[np.newaxis]
        with ThreadPoolExecutor(_cores()) as pool:
            return np.stack(list(pool.map(run_one, encoded)))

    def _feed(self, tokens: Tokens) -> dict[str, object]:
        offered = {
            "input_ids": tokens.ids,
            "attention_mask": [1] * len(tokens.ids),
            "token_type_ids": tokens.type_ids,
        }
        return {name: np.array([offered[name]], np.int64) for name in self._inputs}


class LocalEmbedder:
    """An `Embedder` whose graph is in `folder`."""

    def __init__(self, folder: Path, on_damage: Callable[[], None]) -> None:
        self._network = _Network(folder, on_damage)

    def embed(self, texts: Sequence[str], *, queries: bool = False, wait: float = 0) -> Floats:
        description = self._network.description
        prefix = description.query_prefix if queries else description.passage_prefix
        return unit_rows(self._network.run([prefix + text for text in texts], self._pool))

    def warm(self) -> None:
        self._network.tokenizer.full_vocabulary()

    def _pool(self, output: Floats) -> Floats:
        if output.ndim == 1:  # The graph has pooled already.
            return output
        first = self._network.description.pooling == "first"
        pooled: Floats = output[0].copy() if first else output.mean(axis=0)
        return pooled


class Reranker:
    """A cross-encoder whose graph is in `folder`."""

    def __init__(self, folder: Path, on_damage: Callable[[], None]) -> None:
        self._network = _Network(folder, on_damage)

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """A logit for each text: how well it answers the query."""
        return self._network.run([(query, text) for text in texts], np.ravel)[:, -1]
