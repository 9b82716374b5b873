"""Score log items by their embeddings, and remember the scores."""

from collections.abc import Sequence

from indexer.models import Progress
from memorykit.errors import MemorykitError
from memorykit.features.suggest.classify import score, weights_file
from memorykit.features.suggest.features import READ_CHARACTERS, dimension, features_of
from memorykit.features.suggest.untagged import UntaggedItem
from memorykit.home.cache import Cache
from memorykit.notes.lines import version_of
from memorykit.search.models import embedding_model
from memorykit.workspace.workspace import Workspace

_BATCH = 128


def embedding_scores(
    workspace: Workspace, items: Sequence[UntaggedItem], progress: Progress | None = None
) -> list[list[float]]:
    """For each item, a score by label. Raises if the model is missing, or is not a known one."""
    model = embedding_model(workspace.config.index)
    if not weights_file(model.name).is_file():
        raise MemorykitError(
            f"suggest was not fitted to the model {model.name}, so it goes by words alone"
        )
    recipe = version_of(model.recipe.encode() + weights_file(model.name).read_bytes())
    keys = [version_of("\n".join([recipe, *item.above, item.text])) for item in items]
    # Only hashes and scores: a year of logs takes minutes to embed, and no text is kept.
    cache = Cache(workspace.root, "suggest")
    scores = cache.read()
    new = [(key, item) for key, item in zip(keys, items, strict=True) if key not in scores]
    for start in range(0, len(new), _BATCH):
        batch = new[start : start + _BATCH]
        vectors = workspace.index.embed([item.text[:READ_CHARACTERS] for _, item in batch])
        for (key, item), vector in zip(batch, vectors.tolist(), strict=True):
            features = features_of(item.text, item.above)
            features |= {dimension(number): value for number, value in enumerate(vector)}
            scores[key] = [round(value, 2) for value in score(model.name, features)]
        if progress:
            progress("embed", start + len(batch), len(new))
    if new:
        cache.replace({key: scores[key] for key in keys})
    return [scores[key] for key in keys]
