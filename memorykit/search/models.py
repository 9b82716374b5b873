"""The models that the config names."""

import os

from indexer.models import known
from indexer.models.choice import ModelChoice
from memorykit.config.schema import IndexConfig
from memorykit.home import folders
from memorykit.text.secrets import mask

VECTORS_OFF = "index.vectors is false"


def embedding_model(config: IndexConfig) -> ModelChoice:
    if config.endpoint:
        key = os.environ.get(config.endpoint_key_env)
        return ModelChoice(config.model, folders.models_dir(), config.endpoint, key, mask)
    return ModelChoice(known.full_name(config.model), folders.models_dir())


def reranking_model(config: IndexConfig) -> ModelChoice:
    return ModelChoice(known.full_name(config.reranker), folders.models_dir())
