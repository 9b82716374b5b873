"""Build an int8 ONNX graph from the safetensors of a BERT, RoBERTa or ModernBERT, without torch.

The graph reads `input_ids` and, where the model needs them, `attention_mask` and `token_type_ids`.
It gives `last_hidden_state`, or `logits` for a model with a classifier.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  Teaches numpy the bfloat16 that some weights come in.
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from indexer.arrays import Floats
from indexer.models import MAX_TOKENS

Config = Mapping[str, Any]

_FUSED = "com.microsoft"
# Without VNNI, x86 sums pairs of products in 16 bits: weights past ±64 overflow it, and the
# vectors come out wrong (cosine 0.5 to the true ones).
_WEIGHT_LIMIT = 64
_TABLE_LIMIT = 127


def can_build(config: Config) -> bool:
    """Whether `build` knows the architecture that a model's config.json describes."""
    return _builder_for(config) is not None


def build(weights: Path, config: Config, target: Path, *, first_only: bool) -> None:
    """Write the graph. `first_only` computes the last layer for the CLS token alone."""
    builder = _builder_for(config)
    assert builder is not None
    with safe_open(weights, "np") as tensors:
        model = builder(tensors, config).model(first_only)
    # Weights in a file of their own are mapped, not copied, when the graph is loaded.
    onnx.save(model, target, save_as_external_data=True, location=f"{target.name}_data")


def _builder_for(config: Config) -> "type[_Bert | _ModernBert] | None":
    return next((builder for builder in (_Bert, _ModernBert) if builder.fits(config)), None)


def _quantize(matrix: Floats, axis: int, limit: int) -> tuple[Any, Floats]:
    scale = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-12) / limit
    return np.rint(matrix / scale).astype(np.int8), scale.astype(np.float32)


class _Graph:
    """Collects nodes and constants. Each method adds some, and returns the name of their result."""

    def __init__(self, tensors: Any, config: Config) -> None:
        self._tensors = tensors
        self._config = config
        names = tensors.keys()
        self._names = {re.sub(r"^(roberta|bert|model)\.", "", name): name for name in names}
        self._inputs = ["input_ids"]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def _finish(self, result: str, output: str) -> onnx.ModelProto:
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

    def _token_vectors(self, name: str) -> str:
        table = self._tensors.get_tensor(self._names[name])
        # In parts, since the table is most of the model and floats would be four times it.
        parts = [
            _quantize(rows.astype(np.float32), 1, _TABLE_LIMIT)
            for rows in np.array_split(table, 32)
        ]
        rows, scales = (
            self._node("Gather", self._constant(np.vstack(arrays)), "input_ids")
            for arrays in zip(*parts, strict=True)
        )
        return self._node("Mul", self._node("Cast", rows, to=TensorProto.FLOAT), scales)

    def _token_count(self) -> str:
        return self._node("Shape", "input_ids", start=1, end=2)

    def _first_token(self, value: str, axis: int = 1) -> str:
        return self._node("Gather", value, self._integers(0), axis=axis)

    def _int8_product(self, value: str, weight: Floats, bias: Floats | None = None) -> str:
        matrix, scales = _quantize(weight.T, 0, _WEIGHT_LIMIT)
        inputs = [value, self._constant(matrix), self._constant(scales[0])]
        if bias is not None:
            inputs += ["", self._constant(bias)]
        return self._node("DynamicQuantizeMatMul", *inputs, domain=_FUSED)

    def _weight(self, name: str) -> Floats:
        weight: Floats = self._tensors.get_tensor(self._names[name]).astype(np.float32)
        return weight

    def _integers(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))

    def _constant(self, array: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name


class _Bert(_Graph):
    """BERT and RoBERTa, as embedders or with a classifier."""

    @staticmethod
    def fits(config: Config) -> bool:
        return (
            config.get("model_type") in ("bert", "roberta", "xlm-roberta")
            and config.get("hidden_act") == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
        )

    def model(self, first_only: bool) -> onnx.ModelProto:
        has_classifier = any(name.startswith("classifier.") for name in self._names)
        self._inputs.append("attention_mask")
        mask = self._node("Cast", "attention_mask", to=TensorProto.INT32)
        hidden = self._embeddings()
        layers = self._config["num_hidden_layers"]
        for layer in range(layers):
            narrow = layer == layers - 1 and (first_only or has_classifier)
            hidden = self._layer(f"encoder.layer.{layer}", hidden, mask, narrow)
        if has_classifier:
            return self._finish(self._classifier(hidden), "logits")
        return self._finish(hidden, "last_hidden_state")

    def _embeddings(self) -> str:
        tokens = self._token_vectors("embeddings.word_embeddings.weight")
        positions = self._weight("embeddings.position_embeddings.weight")
        segments = self._weight("embeddings.token_type_embeddings.weight")
        if self._config["model_type"] == "bert":
            self._inputs.append("token_type_ids")
            segment = self._node("Gather", self._constant(segments), "token_type_ids")
            tokens = self._node("Add", tokens, segment)
        else:
            # RoBERTa has one segment, and counts positions from after its padding id.
            positions = positions[self._config["pad_token_id"] + 1 :] + segments[0]
        used = self._node(
            "Slice", self._constant(positions), self._integers(0), self._token_count()
        )
        return self._node(
            "LayerNormalization",
            self._node("Add", tokens, used),
            *self._norm_weights("embeddings"),
            epsilon=self._config["layer_norm_eps"],
        )

    def _layer(self, name: str, hidden: str, mask: str, first_only: bool) -> str:
        attending = self._first_token(hidden) if first_only else hidden
        attended = self._node(
            "MultiHeadAttention",
            self._dense(f"{name}.attention.self.query", attending),
            self._dense(f"{name}.attention.self.key", hidden),
            self._dense(f"{name}.attention.self.value", hidden),
            "",
            mask,
            domain=_FUSED,
            num_heads=self._config["num_attention_heads"],
        )
        hidden = self._residual(f"{name}.attention.output", attended, attending)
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
        return self._float_dense(second, self._node("Tanh", self._float_dense(first, hidden)))

    def _dense(self, name: str, value: str) -> str:
        weight, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self._int8_product(value, weight, bias)

    def _float_dense(self, name: str, value: str) -> str:
        product = self._node("MatMul", value, self._constant(self._weight(f"{name}.weight").T))
        return self._node("Add", product, self._constant(self._weight(f"{name}.bias")))

    def _norm_weights(self, name: str) -> list[str]:
        return [self._constant(self._weight(f"{name}.LayerNorm.{p}")) for p in ("weight", "bias")]


class _ModernBert(_Graph):
    """ModernBERT as an embedder: rotary positions, local attention and gated feed-forward layers.

    It takes no attention mask, since texts are run one at a time and never padded.
    """

    @staticmethod
    def fits(config: Config) -> bool:
        return (
            config.get("model_type") == "modernbert"
            and config.get("hidden_activation", "gelu") in ("gelu", "silu")
            and not any(config.get(f"{part}_bias") for part in ("attention", "mlp", "norm"))
            and not any("Classification" in name for name in config.get("architectures", ()))
        )

    def model(self, first_only: bool) -> onnx.ModelProto:
        tokens = self._token_vectors("embeddings.tok_embeddings.weight")
        hidden = self._norm("embeddings.norm", tokens)
        window = self._window_bias()
        rotations = {kind: self._rotation(kind) for kind in ("global", "local")}
        layers = self._config["num_hidden_layers"]
        for layer in range(layers):
            name, narrow = f"layers.{layer}", first_only and layer == layers - 1
            kind = "global" if self._is_global(layer) else "local"
            # The embeddings come normalised already.
            normed = self._norm(f"{name}.attn_norm", hidden) if layer else hidden
            bias = window if kind == "local" else ""
            attended = self._attention(f"{name}.attn", normed, rotations[kind], bias, narrow)
            hidden = self._node("Add", self._first_token(hidden) if narrow else hidden, attended)
            fed = self._feed_forward(f"{name}.mlp", self._norm(f"{name}.mlp_norm", hidden))
            hidden = self._node("Add", hidden, fed)
        return self._finish(self._norm("final_norm", hidden), "last_hidden_state")

    def _is_global(self, layer: int) -> bool:
        if kinds := self._config.get("layer_types"):  # as transformers 5 writes it
            return bool(kinds[layer] == "full_attention")
        return bool(layer % self._config["global_attn_every_n_layers"] == 0)

    def _rotation(self, kind: str) -> list[str]:
        """The first position, and the tables of cosines and sines that rotary positions need."""
        if parameters := self._config.get("rope_parameters"):  # as transformers 5 writes it
            layer_type = "full_attention" if kind == "global" else "sliding_attention"
            theta = parameters[layer_type]["rope_theta"]
        else:
            theta = self._config[f"{kind}_rope_theta"] or self._config["global_rope_theta"]
        width = self._config["hidden_size"] // self._config["num_attention_heads"]
        angles = np.outer(np.arange(MAX_TOKENS), theta ** -(np.arange(0, width, 2) / width))
        tables = (np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32))
        return [self._integers(0), *map(self._constant, tables)]

    def _window_bias(self) -> str:
        """What a local layer adds to its attention scores, so that distant tokens get none."""
        distance = np.abs(np.subtract.outer(np.arange(MAX_TOKENS), np.arange(MAX_TOKENS)))
        bias = np.where(distance <= self._config["local_attention"] // 2, 0, -1e9)
        ends = self._node("Concat", self._token_count(), self._token_count(), axis=0)
        whole = self._constant(bias.astype(np.float32)[np.newaxis, np.newaxis])
        return self._node("Slice", whole, self._integers(0, 0), ends, self._integers(2, 3))

    def _attention(
        self, name: str, hidden: str, rotation: list[str], bias: str, first_only: bool
    ) -> str:
        weights = np.split(self._weight(f"{name}.Wqkv.weight"), 3)
        query, key, value = self._products(hidden, weights)
        if first_only:
            query, bias = self._first_token(query), bias and self._first_token(bias, axis=2)
        attended = self._node(
            "MultiHeadAttention",
            self._node("RotaryEmbedding", query, *rotation, domain=_FUSED),
            self._node("RotaryEmbedding", key, *rotation, domain=_FUSED),
            *(value, "", "", bias),
            domain=_FUSED,
            num_heads=self._config["num_attention_heads"],
        )
        return self._products(attended, [self._weight(f"{name}.Wo.weight")])[0]

    def _feed_forward(self, name: str, hidden: str) -> str:
        widened, gate = self._products(hidden, np.split(self._weight(f"{name}.Wi.weight"), 2))
        if self._config.get("hidden_activation") == "silu":
            active = self._node("QuickGelu", widened, domain=_FUSED, alpha=1.0)
        else:
            active = self._node("Gelu", widened, domain=_FUSED)
        gated = self._node("Mul", active, gate)
        return self._products(gated, [self._weight(f"{name}.Wo.weight")])[0]

    def _products(self, value: str, weights: list[Floats]) -> list[str]:
        """`value` times each matrix, with every token brought to the same range first.

        A few tokens have huge activations. On one int8 scale with them the others would lose most
        of their bits (cosine 0.975 to the true vectors, against 0.998).
        """
        peak = self._node("ReduceMax", self._node("Abs", value), axes=[-1])
        peak = self._node("Add", peak, self._constant(np.array([1e-12], np.float32)))
        scaled = self._node("Div", value, peak)
        return [self._node("Mul", self._int8_product(scaled, weight), peak) for weight in weights]

    def _norm(self, name: str, value: str) -> str:
        scale = self._constant(self._weight(f"{name}.weight"))
        return self._node("LayerNormalization", value, scale, epsilon=self._config["norm_eps"])
