"""Read and change settings, in the user's config file or the vault's."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from memorykit.config import Config, load_config
from memorykit.config.files import accept, read_values, vault_overrides
from memorykit.config.schema import SETTINGS, HistoryConfig
from memorykit.errors import BadConfig, NotFound, Refused
from memorykit.home import folders
from memorykit.home.files import replacing, write_new
from memorykit.store import lock
from memorykit.store.guard import CONFIG_PATH, refuse_credentials
from memorykit.store.plan import FileChange, Plan, Purpose
from memorykit.store.store import Store
from memorykit.workspace.workspace import Clock, Workspace, local_time

USER, VAULT, DEFAULT = "user", "vault", "default"
_LISTS_OF_FOLDERS = ("recall.sources", "files.linked_folders", "files.log_folders")


@dataclass(frozen=True)
class Value:
    key: str
    value: Any
    default: Any
    #: Where the value in force comes from: default, user or vault; and that file.
    source: str
    path: str | None
    help: str
    choices: tuple[str, ...]
    #: An agent may change it.
    harmless: bool
    #: Only the user's file may set it.
    user_only: bool


class ConfigFiles:
    """A vault's config and the user's. It opens no vault, so it can fix one that will not open."""

    def __init__(self, root: Path, store: Store | None = None, clock: Clock = local_time) -> None:
        if not root.is_dir() and root != folders.global_vault():
            raise NotFound(f"The vault {root} is no folder. Check the path.")
        self._root, self._clock = root, clock
        self._store = store or Store(root, partial(_config_if_sound, root), clock)
        self._paths = {USER: folders.config_file(), VAULT: folders.vault_config_file(root)}

    def list(self, section: str | None = None, *, changed: bool = False) -> Sequence[Value]:
        """Every setting, or one section's. With `changed`, only those that a file sets."""
        user_values = read_values(self._paths[USER], in_vault=False)
        files = {USER: user_values, VAULT: vault_overrides(self._root, user_values)}
        keys = [key for key in SETTINGS if section in (None, key, key.partition(".")[0])]
        if not keys:
            _require_known(section or "")
        values = (self._value(key, files) for key in keys)
        return [value for value in values if value.path or not changed]

    def get(self, key: str) -> Value:
        _require_known(key)
        return self.list(key)[0]

    def set(self, key: str, value: object, *, user: bool = False) -> Value:
        """Set it in the vault's file; in the `user`'s if asked, or if only that may hold it."""
        from memorykit.config.files import parse_typed_value

        _require_known(key)
        file = USER if user or SETTINGS[key].user_only else VAULT
        refuse_credentials(str(value))
        if not str(value).replace("\t", " ").isprintable():
            raise BadConfig(f"{key} cannot hold {value!r}. Use printable text on one line.")
        typed = parse_typed_value(key, value) if isinstance(value, str) else value
        accepted = accept(key, typed, in_vault=file == VAULT)
        self._require_folders(key, accepted)
        self._write(file, key, accepted)
        return self.get(key)

    def unset(self, key: str, *, user: bool = False) -> Value | None:
        """Take a key out of the file that `set` would use. None if it was a misspelt one."""
        user_only = key in SETTINGS and SETTINGS[key].user_only
        files = [USER] if user else [VAULT, USER] if user_only else [VAULT]
        removed = [self._write(name, key, None) for name in files if self._paths[name].is_file()]
        return None if any(removed) and key not in SETTINGS else self.get(key)

    def _value(self, key: str, files: dict[str, dict[str, Any]]) -> Value:
        known = SETTINGS[key]
        source = next((name for name in (VAULT, USER) if key in files[name]), DEFAULT)
        return Value(
            key=key,
            value=known.default if source == DEFAULT else files[source][key],
            default=known.default,
            source=source,
            path=None if source == DEFAULT else str(self._paths[source]),
            help=known.help,
            choices=known.choices,
            harmless=known.harmless,
            user_only=known.user_only,
        )

    def _require_folders(self, key: str, value: Any) -> None:
        for name in value if key in _LISTS_OF_FOLDERS else ():
            path = Path(os.path.expanduser(name))
            if key != "files.log_folders" and not path.is_absolute():
                raise BadConfig(f"{key} needs an absolute path, not {name!r}.")
            if not os.path.isdir(self._root / path):
                raise BadConfig(f"{key} names {name}, which is no folder. Check it, or make it.")

    def _write(self, file: str, key: str, value: object) -> bool:
        changed = (self._write_user_file if file == USER else self._write_vault_file)(key, value)
        if key.startswith("controls."):
            from memorykit.features.capture.api import note_pauses

            note_pauses(self._clock)
        return changed

    def _write_vault_file(self, key: str, value: object) -> bool:
        self._root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._store.lock():
            before = self._store.read(CONFIG_PATH)
            change = FileChange(CONFIG_PATH, before, self._changed(VAULT, before, key, value))
            return bool(self._store.apply(Plan(f"config {key}", (change,), Purpose.UPKEEP)))

    def _write_user_file(self, key: str, value: object) -> bool:
        path = self._paths[USER].resolve()  # it is often a link into someone's dotfiles
        path.parent.mkdir(parents=True, exist_ok=True)
        with lock.hold(folders.data_dir() / "config", lock.LOCK_SECONDS):
            before = path.read_bytes() if path.exists() else None
            after = self._changed(USER, before, key, value)
            if after != before:
                with replacing(path) as new:
                    write_new(new, after, like=None if before is None else path)
        return after != before

    def _changed(self, file: str, before: bytes | None, key: str, value: object) -> bytes:
        from memorykit.config.files import with_settings

        try:
            return with_settings(before, {key: value})
        except (ValueError, TypeError) as error:
            path = self._paths[file]
            raise BadConfig(f"{path} cannot be read: {error}. Fix it, or move it away.") from error


class Settings(ConfigFiles):
    """An open vault's settings. A change is in force at once."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.root, workspace.store, workspace.clock)
        self._workspace = workspace

    def _write(self, file: str, key: str, value: object) -> bool:
        changed = super()._write(file, key, value)
        self._workspace.refresh_config()
        return changed


def require_harmless(key: str) -> None:
    """Refuse a setting that agents may not read or change."""
    _require_known(key)
    if not SETTINGS[key].harmless:
        raise Refused(f"{key} is the user's to decide. They can use `memorykit config`.")


def _config_if_sound(root: Path) -> Config:
    try:
        return load_config(root)
    except BadConfig:  # the user's limits are not known, so no history is dropped
        return Config(history=HistoryConfig(max_changes=sys.maxsize, max_mb=sys.maxsize))


def _require_known(key: str) -> None:
    if key not in SETTINGS:
        accept(key, None, in_vault=False)  # raises, with the nearest keys
