"""Turn a model's name, or folder, into files that are ready to run. Done once, then cached."""

import gc
import hashlib
import json
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from indexer.models import MAX_TOKENS, ModelUnavailable, Progress, known

# Part of every recipe: raise it when the same text would get another vector.
_FORMAT = 1
_OWN_GRAPHS = ("model_quantized.onnx", "model.onnx", "onnx/model_quantized.onnx", "onnx/model.onnx")
_WEIGHTS = "model.safetensors"
_DESCRIPTION = "model.json"

_Find = Callable[..., Path | None]


@dataclass(frozen=True)
class Description:
    """How a model is to be fed and read."""

    max_tokens: int
    pooling: str  # "first" or "mean"
    query_prefix: str
    passage_prefix: str


def recipe(name: str) -> str:
    """A text that differs whenever the model's vectors would. Loads and fetches nothing."""
    folder = _local_folder(name)
    if folder is None:
        return f"{name}@{_FORMAT}"
    weights = [folder / file for file in (*_OWN_GRAPHS, _WEIGHTS)]
    states = [(file.stat().st_size, file.stat().st_mtime_ns) for file in weights if file.is_file()]
    return f"{folder}@{_FORMAT}:{states}"


def prepared_folder(name: str, models: Path) -> Path:
    readable = re.sub(r"[^\w.-]+", "-", Path(name).name)
    return models / f"{readable}-{hashlib.sha256(recipe(name).encode()).hexdigest()[:10]}"


def is_prepared(name: str, models: Path) -> bool:
    return (prepared_folder(name, models) / _DESCRIPTION).is_file()


def describe(folder: Path) -> Description:
    return Description(**_read_json(folder / _DESCRIPTION))


def prepare(name: str, models: Path, progress: Progress | None = None) -> Path:
    """The folder with the model's graph, tokenizer and description, built if need be."""
    target = prepared_folder(name, models)
    if is_prepared(name, models):
        return target
    from filelock import FileLock

    models.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not is_prepared(name, models):
            draft = Path(f"{target}.draft")
            if sys.platform == "win32":
                gc.collect()  # It cannot delete the weights while a dropped model maps them.
            for leftover in (draft, target):
                shutil.rmtree(leftover, ignore_errors=True)
            if target.exists():
                raise ModelUnavailable(
                    f"{target} is damaged and cannot be deleted: close the programs that use it"
                )
            draft.mkdir()
            try:
                _build(draft, name, _finder(name, models, progress))
                draft.rename(target)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return target


def discard(name: str, models: Path) -> None:
    """Have the next `prepare` start afresh."""
    (prepared_folder(name, models) / _DESCRIPTION).unlink(missing_ok=True)


def _local_folder(name: str) -> Path | None:
    path = Path(name).expanduser()
    return path if path.is_absolute() else None


def _finder(name: str, models: Path, progress: Progress | None) -> _Find:
    """What gives a model's files: its own folder, a copy made by hand, or the hub."""
    folder = _local_folder(name) or models / "copied" / Path(name).name
    if not _local_folder(name) and not any(folder.glob("[!.]*")):
        from indexer.models.hub import HubModel

        return HubModel(name, folder, models / "hub-timed-out", progress).find
    if not folder.is_dir():
        raise ModelUnavailable(f"there is no model folder at {folder}")
    if lacking := _lacking(folder):
        raise ModelUnavailable(f"{folder} has no {' and no '.join(lacking)}")
    return lambda file, needed=True: folder / file if (folder / file).is_file() else None


def _lacking(folder: Path) -> list[str]:
    has_graph = any((folder / file).is_file() for file in _OWN_GRAPHS)
    needed = ["tokenizer.json", *([] if has_graph else ["config.json", _WEIGHTS])]
    return [file for file in needed if not (folder / file).is_file()]


def _build(draft: Path, name: str, find: _Find) -> None:
    tokenizer = find("tokenizer.json")
    if tokenizer is None:
        raise ModelUnavailable(f"{name} has no tokenizer.json")
    from indexer.models import graph
    from indexer.models.tokenizer import write_pieces

    config = _read_json(find("config.json"))
    description = _description(name, config, find)
    if graph.can_build(config) and (weights := find(_WEIGHTS)):
        first_only = description.pooling == "first"
        graph.build(weights, config, draft / "model.onnx", first_only=first_only)
    else:
        _copy_own_graph(draft, name, find)
    shutil.copyfile(tokenizer, draft / "tokenizer.json")
    write_pieces(draft)
    (draft / _DESCRIPTION).write_text(json.dumps(asdict(description)), encoding="utf-8")


def _copy_own_graph(draft: Path, name: str, find: _Find) -> None:
    for file in _OWN_GRAPHS:
        if own := find(file):
            shutil.copyfile(own, draft / "model.onnx")
            if data := find(f"{file}_data"):
                shutil.copyfile(data, draft / data.name)
            return
    raise ModelUnavailable(
        f"{name} has neither a model.onnx nor the weights of a BERT, RoBERTa or ModernBERT model"
    )


def _description(name: str, config: dict[str, Any], find: _Find) -> Description:
    pooling = _read_json(find("1_Pooling/config.json", needed=False))
    limits = _read_json(find("sentence_bert_config.json", needed=False))
    prompts = _read_json(find("config_sentence_transformers.json", needed=False)).get("prompts", {})
    first = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    if not pooling:
        first = known.pooling_of(Path(name).name) == "first"
    most = min(config.get("max_position_embeddings", MAX_TOKENS), MAX_TOKENS)
    return Description(
        max_tokens=min(limits.get("max_seq_length") or most, most),
        pooling="first" if first else "mean",
        query_prefix=prompts.get("query", ""),
        passage_prefix=prompts.get("document") or prompts.get("passage", ""),
    )


def _read_json(path: Path | None) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8")) if path else {}
