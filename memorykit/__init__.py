"""Long-term memory for people and their AI agents, kept as plain Markdown.

The names below, and what their methods return, are the whole Python API. Submodules are internal.
"""

# Not imported from `typing`: this file runs before every prompt hook, where milliseconds count.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from memorykit.errors import MemorykitError
    from memorykit.memory import Memory
    from memorykit.vault import Vault

__all__ = ["Memory", "MemorykitError", "Vault"]
__version__ = "0.2.0"

_MODULE_OF = {"Memory": "memory", "MemorykitError": "errors", "Vault": "vault"}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'memorykit' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"memorykit.{_MODULE_OF[name]}"), name)
