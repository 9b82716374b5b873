"""Where the user's files live. MEMORYKIT_HOME, when set, holds all of them but the models."""

import hashlib
import os
from pathlib import Path

VAULT_MARKER = ".memorykit"


def real_path(typed: str | Path) -> Path:
    """Unlike pathlib's methods, this does not raise on `~no-such-user` or a loop of links."""
    return Path(os.path.realpath(os.path.expanduser(typed)))


def profile_dir() -> Path | None:
    home = os.environ.get("MEMORYKIT_HOME")
    return Path(home).expanduser().absolute() if home else None


def config_file() -> Path:
    return (profile_dir() or _platform_dir("config")) / "config.toml"


def data_dir() -> Path:
    profile = profile_dir()
    return profile / "data" if profile else _platform_dir("data")


def cache_dir() -> Path:
    profile = profile_dir()
    return profile / "cache" if profile else _platform_dir("cache")


def models_dir() -> Path:
    """Built models, which every profile shares."""
    chosen = os.environ.get("MEMORYKIT_MODELS")
    return Path(chosen).expanduser() if chosen else _platform_dir("cache") / "models"


def global_vault() -> Path:
    return (data_dir() / "global").resolve()


def private_vault(project: Path) -> Path:
    return (data_dir() / "projects" / _folder_name(project)).resolve()


def kept_dir(vault: Path) -> Path:
    """A vault's history, journal, backups and counts. `vault` is a resolved path."""
    return data_dir() / "kept" / _folder_name(vault)


def index_dir(vault: Path) -> Path:
    return cache_dir() / "indexes" / _folder_name(vault)


def vault_config_file(vault: Path) -> Path:
    return vault / VAULT_MARKER / "config.toml"


def _folder_name(path: Path) -> str:
    digest = hashlib.sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:12]
    return f"{path.name[:40]}-{digest}"


def _platform_dir(kind: str) -> Path:
    import platformdirs

    folder: Path = getattr(platformdirs.PlatformDirs("memorykit", False), f"user_{kind}_path")
    return folder
