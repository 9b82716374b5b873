"""Build an int8 ONNX graph from the safetensors of a BERT or RoBERTa model, without torch.

The graph reads `input_ids`, `attention_mask` and, where the model tells two segments apart,
`token_type_ids`. It gives `last_hidden_state`, or `logits` for a model with a classifier.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  Teaches numpy the bfloat16 that some weights come in.
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from indexer.arrays import Floats

_FAMILIES = ("bert", "roberta", "xlm-roberta")
_FUSED = "com.microsoft"
# Without VNNI, x86 sums pairs of products in 16 bits: weights past ±64 overflow it, and the
# vectors come out wrong (cosine 0.5 to the true ones).
_WEIGHT_LIMIT = 64
_TABLE_LIMIT = 127


def can_build(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in _FAMILIES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def build(weights: Path, config: Mapping[str, Any], target: Path, *, first_only: bool) -> None:
    """`first_only` computes the last layer for the first token alone, as CLS pooling needs."""
    with safe_open(weights, "np") as tensors:
        model = _Builder(tensors, config).model(first_only)
    # Weights in a file of their own are mapped, not copied, when the graph is loaded.
    onnx.save(model, target, save_as_external_data=True, location=f"{target.name}_data")


def _quantized(matrix: Floats, axis: int, limit: int) -> tuple[Any, Floats]:
    scale = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-12) / limit
    return np.rint(matrix / scale).astype(np.int8), scale.astype(np.float32)


class _Builder:
    def __init__(self, tensors: Any, config: Mapping[str, Any]) -> None:
        self._tensors = tensors
        self._config = config
        names = tensors.keys()
        self._names = {name.removeprefix("roberta.").removeprefix("bert."): name for name in names}
        self._classifies = any(name.startswith("classifier.") for name in names)
        self._inputs = ["input_ids", "attention_mask"]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def model(self, first_only: bool) -> onnx.ModelProto:
        mask = self._node("Cast", "attention_mask", to=TensorProto.INT32)
        hidden = self._embeddings()
        layers = self._config["num_hidden_layers"]
        for layer in range(layers):
            narrow = layer == layers - 1 and (first_only or self._classifies)
            hidden = self._layer(f"encoder.layer.{layer}", hidden, mask, narrow)
        output = "logits" if self._classifies else "last_hidden_state"
        result = self._classifier(hidden) if self._classifies else hidden
        self._nodes.append(helper.make_node("Identity", [result], [output]))
        describe = helper.make_tensor_value_info
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [describe(name, TensorProto.INT64, ["batch", "tokens"]) for name in self._inputs],
            [describe(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def _embeddings(self) -> str:
        table, scales = self._word_table()
        words = self._node("Gather", self._constant(table), "input_ids")
        words = self._node("Cast", words, to=TensorProto.FLOAT)
        words = self._node("Mul", words, self._node("Gather", self._constant(scales), "input_ids"))

        places = self._weight("embeddings.position_embeddings.weight")
        segments = self._weight("embeddings.token_type_embeddings.weight")
        if self._config["model_type"] == "bert":
            self._inputs.append("token_type_ids")
            segment = self._node("Gather", self._constant(segments), "token_type_ids")
            words = self._node("Add", words, segment)
        else:
            # RoBERTa has one segment, and counts positions from after its padding id.
            places = places[self._config["pad_token_id"] + 1 :] + segments[0]
        length = self._node("Shape", "input_ids", start=1, end=2)
        used = self._node("Slice", self._constant(places), self._integer(0), length)
        return self._node(
            "LayerNormalization",
            self._node("Add", words, used),
            *self._norm_weights("embeddings"),
            epsilon=self._config["layer_norm_eps"],
        )

    def _word_table(self) -> tuple[Any, Floats]:
        table = self._tensors.get_tensor(self._names["embeddings.word_embeddings.weight"])
        # In pieces, since the table is most of the model and floats would be four times it.
        pieces = [
            _quantized(rows.astype(np.float32), 1, _TABLE_LIMIT)
            for rows in np.array_split(table, 32)
        ]
        return np.vstack([rows for rows, _ in pieces]), np.vstack([scale for _, scale in pieces])

    def _layer(self, name: str, hidden: str, mask: str, first_only: bool) -> str:
        asking = hidden
        if first_only:
            asking = self._node("Gather", hidden, self._integer(0), axis=1)
        attended = self._node(
            "MultiHeadAttention",
            self._dense(f"{name}.attention.self.query", asking),
            self._dense(f"{name}.attention.self.key", hidden),
            self._dense(f"{name}.attention.self.value", hidden),
            "",
            mask,
            domain=_FUSED,
            num_heads=self._config["num_attention_heads"],
        )
        hidden = self._residual(f"{name}.attention.output", attended, asking)
        widened = self._dense(f"{name}.intermediate.dense", hidden)
        return self._residual(f"{name}.output", self._node("Gelu", widened, domain=_FUSED), hidden)

    def _residual(self, name: str, value: str, skipped: str) -> str:
        return self._node(
            "SkipLayerNormalization",
            self._dense(f"{name}.dense", value),
            skipped,
            *self._norm_weights(name),
            domain=_FUSED,
            epsilon=self._config["layer_norm_eps"],
        )

    def _classifier(self, hidden: str) -> str:
        first, second = ("classifier.dense", "classifier.out_proj")
        if self._config["model_type"] == "bert":
            first, second = ("pooler.dense", "classifier")
        return self._exact_dense(second, self._node("Tanh", self._exact_dense(first, hidden)))

    def _dense(self, name: str, value: str) -> str:
        matrix, scales = _quantized(self._weight(f"{name}.weight").T, 0, _WEIGHT_LIMIT)
        return self._node(
            "DynamicQuantizeMatMul",
            value,
            self._constant(matrix),
            self._constant(scales[0]),
            "",
            self._constant(self._weight(f"{name}.bias")),
            domain=_FUSED,
        )

    def _exact_dense(self, name: str, value: str) -> str:
        product = self._node("MatMul", value, self._constant(self._weight(f"{name}.weight").T))
        return self._node("Add", product, self._constant(self._weight(f"{name}.bias")))

    def _norm_weights(self, name: str) -> list[str]:
        return [self._constant(self._weight(f"{name}.LayerNorm.{p}")) for p in ("weight", "bias")]

    def _weight(self, name: str) -> Floats:
        weight: Floats = self._tensors.get_tensor(self._names[name]).astype(np.float32)
        return weight

    def _integer(self, value: int) -> str:
        return self._constant(np.array([value], np.int64))

    def _constant(self, array: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
