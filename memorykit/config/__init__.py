"""Typed settings, from the user's config file and the vault's."""

from memorykit.config.files import load_config
from memorykit.config.schema import Config

__all__ = ["Config", "load_config"]
