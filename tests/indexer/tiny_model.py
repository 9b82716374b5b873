"""A ModernBERT of a few thousand seeded weights, in the files that the hub would have."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH, LAYERS = 32, 5
MERGES = ["t e", "e a", "te a", "Ġ tea", "t ea", "a a", "aa aa", "Ġ Ġ", "è Į", "èĮ ¶"]


def write_tiny_model(folder, pooling="cls", **config):
    bytes_ = [*range(33, 127), *range(161, 173), *range(174, 324)]
    pieces = [*map(chr, bytes_), *dict.fromkeys(merge.replace(" ", "") for merge in MERGES)]
    files = {
        "tokenizer.json": _tokenizer(pieces),
        "1_Pooling/config.json": {"pooling_mode": pooling},
        "config.json": {
            "model_type": "modernbert",
            "vocab_size": len(pieces) + 1,
            "hidden_size": WIDTH,
            "intermediate_size": 2 * WIDTH,
            "num_hidden_layers": LAYERS,
            "num_attention_heads": 2,
            "hidden_activation": "silu",
            "norm_eps": 1e-5,
            "local_attention": 8,
            "global_attn_every_n_layers": 3,
            "global_rope_theta": 10_000.0,
            "local_rope_theta": 10.0,
            **config,
        },
    }
    (folder / "1_Pooling").mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    save_file(_weights(len(pieces) + 1), folder / "model.safetensors")
    return folder


def _weights(vocabulary):
    shapes = {"embeddings.tok_embeddings": (vocabulary, WIDTH)}
    shapes |= {"embeddings.norm": (WIDTH,), "final_norm": (WIDTH,)}
    for layer in range(LAYERS):
        parts = {"attn.Wqkv": (3 * WIDTH, WIDTH), "attn.Wo": (WIDTH, WIDTH), "mlp_norm": (WIDTH,)}
        parts |= {"mlp.Wi": (4 * WIDTH, WIDTH), "mlp.Wo": (WIDTH, 2 * WIDTH)}
        parts |= {"attn_norm": (WIDTH,)} if layer else {}
        shapes |= {f"layers.{layer}.{name}": shape for name, shape in parts.items()}
    chance = np.random.RandomState(0)  # whose numbers numpy promises never to change
    return {
        f"{name}.weight": chance.normal(len(shape) == 1, 0.2, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def _tokenizer(pieces):
    start = {"id": len(pieces), "content": "<s>", "special": True}
    start |= dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    template = [
        {"SpecialToken": {"id": "<s>", "type_id": 0}},
        {"Sequence": {"id": "A", "type_id": 0}},
    ]
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    return {
        "version": "1.0",
        "added_tokens": [start],
        "pre_tokenizer": byte_level | {"use_regex": True},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": template,
            "pair": [*template, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": {"<s>": {"id": "<s>", "ids": [len(pieces)], "tokens": ["<s>"]}},
        },
        "model": {
            "type": "BPE",
            "vocab": {piece: id for id, piece in enumerate(pieces)},
            "merges": [merge.split() for merge in MERGES],
        },
    }
