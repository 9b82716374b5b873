"""Where the user's files live. MEMORYKIT_HOME, when set, holds all of them but the models."""

import hashlib
import os
from pathlib import Path

VAULT_MARKER = ".memorykit"


def real_path(typed: str | Path) -> Path:
    """The resolved path. Unlike pathlib, this accepts `~no-such-user` and loops of links."""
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


def private_vault(project: Path, attempt: int = 0) -> Path:
    """A place for a project's private vault. Each `attempt` gives another."""
    suffix = f"-{attempt + 1}" if attempt else ""
    return (data_dir() / "projects" / f"{_folder_name(project)}{suffix}").resolve()


def is_private_vault(vault: Path | None) -> bool:
    return vault is not None and vault.parent == (data_dir() / "projects").resolve()


def is_in_data_dir(vault: Path) -> bool:
    """Whether `vault` is the global vault or a private one."""
    return vault == global_vault() or is_private_vault(vault)


def is_marked(folder: Path) -> bool:
    """Whether `folder` has a vault's marker. A MEMORYKIT_HOME of the same name is none."""
    marker = folder / VAULT_MARKER
    return marker.is_dir() and not ((profile := profile_dir()) and marker == profile.resolve())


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
