"""Whether a chat's folder belongs to a vault's project."""

from pathlib import Path

from memorykit.home import locate, registry


class Project:
    def __init__(self, vault: Path) -> None:
        self._vault = vault
        known = registry.registration(vault)
        self.folder = known.project if known and known.project else vault
        self._answers: dict[str, bool] = {}

    def holds(self, folder: str) -> bool:
        if folder not in self._answers:
            try:
                self._answers[folder] = Path(folder).is_absolute() and self._owns(Path(folder))
            except (OSError, ValueError):
                self._answers[folder] = False
        return self._answers[folder]

    def _owns(self, folder: Path) -> bool:
        folder = folder.resolve()
        if owner := locate.vault_of_folder(folder):
            return owner == self._vault
        # A vault with no `init`. A repository inside it is a project of its own.
        same_repository = locate.find_repository(folder) == locate.find_repository(self.folder)
        return same_repository and folder.is_relative_to(self.folder)
