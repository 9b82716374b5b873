"""A model as the user names it. Light: nothing is imported or loaded until it is used."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from indexer.models import ModelUnavailable, Progress, files
from indexer.models.cache import MODELS

if TYPE_CHECKING:
    from indexer.arrays import Floats
    from indexer.models.local import Reranker

_Model = TypeVar("_Model")
_NO_RUNTIME = (
    "onnxruntime is not installed (it has no build for some systems and Python versions); "
    "install it, or set index.endpoint to a model server"
)


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], *, queries: bool = False, wait: float = 0) -> "Floats":
        """A row of unit length for each of one or more texts; zeros for one that a server refuses.

        A server's rate limit is waited out for up to `wait` seconds.
        """

    def warm(self) -> None:
        """Load now what would otherwise be loaded on first use."""


@dataclass(frozen=True)
class ModelChoice:
    name: str  # On the hub, an absolute folder, or as the endpoint knows it.
    models: Path  # Where built models are kept.
    endpoint: str | None = None
    key: str | None = field(default=None, repr=False)
    mask: Callable[[str], str] = str  # Takes out of a text what the endpoint must not see.

    @property
    def recipe(self) -> str:
        """Vectors may be compared only when this is equal."""
        return f"{self.name}@{self.endpoint}" if self.endpoint else files.recipe(self.name)

    @property
    def is_loaded(self) -> bool:
        return MODELS.is_loaded(self._identity)

    @property
    def is_downloaded(self) -> bool:
        return bool(self.endpoint) or files.is_prepared(self.name, self.models)

    @property
    def failure(self) -> str | None:
        """Why the model cannot be used, as far as is known without loading it."""
        return self.unsupported or MODELS.failure(self._identity)

    @property
    def unsupported(self) -> str | None:
        """Why this installation cannot run the model at all, if it cannot."""
        return None if self.endpoint or _has_runtime() else _NO_RUNTIME

    def embedder(self, progress: Progress | None = None) -> Embedder:
        def load() -> Embedder:
            if self.endpoint:
                from indexer.models.endpoint import EndpointEmbedder

                return EndpointEmbedder(self.endpoint, self.name, self.key, self.mask)
            return self._load_local(_embedder_in, progress)

        return MODELS.get(self._identity, load)

    def reranker(self, progress: Progress | None = None) -> "Reranker":
        return MODELS.get(self._identity, lambda: self._load_local(_reranker_in, progress))

    @property
    def _identity(self) -> str:
        return f"{self.recipe} ({self.models if not self.endpoint else hash(self.key)})"

    def _load_local(
        self, load: Callable[[Path, Callable[[], None]], _Model], progress: Progress | None
    ) -> _Model:
        _import_runtime()
        was_built = self.is_downloaded
        try:
            return load(files.prepare(self.name, self.models, progress), self._discard)
        except ModelUnavailable:
            raise
        except Exception as error:  # Four libraries read these files, with no base class in common.
            if not was_built:
                reason = " ".join(str(error).split())[:160]
                raise ModelUnavailable(f"{self.name} cannot be loaded: {reason}") from error
        self._discard()
        return self._load_local(load, progress)

    def _discard(self) -> None:
        files.discard(self.name, self.models)
        MODELS.drop(self._identity)


@cache
def _has_runtime() -> bool:
    return find_spec("onnxruntime") is not None


def _import_runtime() -> None:
    """Fail before a model is downloaded in vain, or a good one is taken for damaged."""
    if not _has_runtime():
        raise ModelUnavailable(_NO_RUNTIME)
    try:
        import_module("indexer.models.local")
    except ImportError as error:  # Such as a missing Visual C++ runtime on Windows.
        raise ModelUnavailable(f"the model runtime cannot be imported ({error})") from error


def _embedder_in(folder: Path, on_damage: Callable[[], None]) -> Embedder:
    from indexer.models.local import LocalEmbedder

    return LocalEmbedder(folder, on_damage)


def _reranker_in(folder: Path, on_damage: Callable[[], None]) -> "Reranker":
    from indexer.models.local import Reranker

    return Reranker(folder, on_damage)
