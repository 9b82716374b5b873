"""The models that have short names, and what is known of each without loading it."""

from typing import NamedTuple


class KnownModel(NamedTuple):
    short_name: str
    #: Its name on the Hugging Face hub.
    name: str
    #: The commit that is downloaded. Raise `files._FORMAT` when a new one gives other vectors.
    revision: str
    #: For a copy that lacks the folder `1_Pooling`.
    pooling: str = "mean"


GRANITE_R2 = KnownModel(
    "granite-r2",
    "ibm-granite/granite-embedding-97m-multilingual-r2",
    "d0638e6c9b1f30388df3fd3187951b547c422883",
    pooling="first",
)
GRANITE = KnownModel(
    "granite",
    "ibm-granite/granite-embedding-107m-multilingual",
    "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    pooling="first",
)
MINILM = KnownModel(
    "minilm",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
MMARCO = KnownModel(
    "mmarco",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "1427fd652930e4ba29e8149678df786c240d8825",
)
KNOWN_MODELS = (GRANITE_R2, GRANITE, MINILM, MMARCO)


def full_name(name: str) -> str:
    """The hub's name for a short name. Any other name is returned as it is."""
    return next((model.name for model in KNOWN_MODELS if model.short_name == name.lower()), name)


def revision_of(name: str) -> str | None:
    """The pinned commit of a model on the hub, or None for its newest."""
    return next((model.revision for model in KNOWN_MODELS if model.name == name), None)


def pooling_of(folder_name: str) -> str:
    """How the model in a folder of this name is pooled, if its files do not say."""
    named = (model for model in KNOWN_MODELS if model.name.endswith(f"/{folder_name}"))
    return next((model.pooling for model in named), "mean")
