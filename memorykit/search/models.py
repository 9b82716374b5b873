"""The models that the config names."""

import os

from indexer.models.choice import ModelChoice
from memorykit.config.schema import IndexConfig
from memorykit.home import folders
from memorykit.text.secrets import mask

GRANITE = "ibm-granite/granite-embedding-107m-multilingual"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MMARCO = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
_SHORT_NAMES = {"granite": GRANITE, "minilm": MINILM, "mmarco": MMARCO}


def embedding_model(config: IndexConfig) -> ModelChoice:
    if config.endpoint:
        key = os.environ.get(config.endpoint_key_env)
        return ModelChoice(config.model, folders.models_dir(), config.endpoint, key, mask)
    return _local(config.model)


def reranking_model(config: IndexConfig) -> ModelChoice:
    return _local(config.reranker)


def _local(name: str) -> ModelChoice:
    return ModelChoice(_SHORT_NAMES.get(name.lower(), name), folders.models_dir())
