"""What a cosine means for a model: one gives unrelated texts 0.1, another 0.7."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from indexer.arrays import Floats
from indexer.models import known
from indexer.models.choice import Embedder, ModelChoice

_PROBES = (
    ("when is the rent due?", "The rent is paid on the first of every month"),
    ("how do I restart the print server?", "Restart the print service from the admin console"),
    ("where did we park the car?", "The car is on level three of the station garage"),
    ("which font does the logo use?", "Our logo is set in a bold geometric typeface"),
    ("why did the compile step fail?", "Compilation broke because a header file was missing"),
    ("how often are the plants watered?", "Water the ferns twice a week in summer"),
    ("who signs off travel expenses?", "Trip costs need the team lead's approval"),
    ("what does the cache store?", "Rendered pages are cached for ten minutes"),
    ("飞机几点起飞", "航班是明天早上七点半的"),
    ("猫该打疫苗了吗", "小猫下个月要去医院打第二针疫苗"),
    ("怎么导出报表", "在后台点击下载按钮可以导出月度报表"),
    ("冰箱坏了找谁修", "冰箱还在保修期内，打售后电话就行"),
)


class CosineScale(NamedTuple):
    #: About a question's highest cosine with an unrelated text, and its usual one with its answer.
    chance: float
    answer: float

    def place(self, cosines: Floats) -> Floats:
        """The cosines rescaled: 0 at chance and 1 at a usual answer, whatever the model."""
        placed: Floats = (cosines - self.chance) / max(self.answer - self.chance, 0.01)
        return placed


#: As `measure` gives them, written down to spare each command the time.
KNOWN_SCALES = {
    known.GRANITE.name: CosineScale(chance=0.621, answer=0.758),
    known.GRANITE_R2.name: CosineScale(chance=0.784, answer=0.898),
}


def scale_of(model: ModelChoice) -> CosineScale:
    """The model's scale. One that is not written down is measured, which loads the model."""
    return KNOWN_SCALES.get(model.name) or _measure_once(model, model.recipe)


@lru_cache(maxsize=8)
def _measure_once(model: ModelChoice, _recipe: str) -> CosineScale:
    return measure(model.embedder())


def measure(embedder: Embedder) -> CosineScale:
    questions, answers = zip(*_PROBES, strict=True)
    cosines = embedder.embed(questions, queries=True) @ embedder.embed(answers).T
    unrelated = cosines[~np.eye(len(_PROBES), dtype=np.bool_)]
    return CosineScale(
        float(unrelated.mean() + 2 * unrelated.std()), float(cosines.diagonal().mean())
    )
