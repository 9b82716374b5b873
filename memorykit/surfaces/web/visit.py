"""One request: the project, scope and language that it is about."""

from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from starlette.requests import Request

from memorykit.memory import Memory
from memorykit.surfaces.web.messages import Messages, choose_language
from memorykit.surfaces.web.vaults import OpenVault, OpenVaults
from memorykit.vault import Vault
from memorykit.workspace.scopes import Scope, Scopes

_MOST_DIGITS = 9


class Visit:
    def __init__(self, request: Request, vaults: OpenVaults) -> None:
        self.request, self.vaults = request, vaults
        asked = (self["lang"], request.cookies.get("memorykit-lang", ""))
        accepted = request.headers.get("accept-language", "").split(",")
        self.messages = Messages(choose_language([*asked, *accepted]))

    def __getitem__(self, name: str) -> str:
        """A parameter of the address; empty if it is not there."""
        return self.request.query_params.get(name, "")

    def number(self, name: str) -> int:
        return int(self[name][:_MOST_DIGITS]) if self[name].isdecimal() else 0

    @cached_property
    def scopes(self) -> Scopes:
        return self.vaults.scopes(self["project"])

    @cached_property
    def scope(self) -> Scope:
        """The one vault that a page shows or an action changes."""
        scopes = self.scopes
        return scopes.everywhere if self["scope"] == "global" else scopes.all[0]

    @property
    def opened(self) -> OpenVault:
        return self.vaults.get(self.scope.workspace.root)

    @property
    def vault(self) -> Vault:
        """Loads no model."""
        return Vault(self.scope.workspace)

    @property
    def memory(self) -> Memory:
        """Loads no model."""
        return Memory(self.scopes)

    @property
    def memory_with_models(self) -> Memory:
        return Memory(self.vaults.scopes(self["project"], with_models=True))

    @property
    def stamp(self) -> str:
        opened = (self.vaults.get(scope.workspace.root) for scope in self.scopes.all)
        return str(hash(tuple((one.stamp, one.fault) for one in opened)))

    def url(self, path: str, **parameters: Any) -> str:
        """An address in the same project, scope and language."""
        carried = {name: self[name] for name in ("project", "scope", "lang")}
        query = {name: value for name, value in (carried | parameters).items() if value}
        return f"{path}?{urlencode(query, doseq=True, errors='replace')}" if query else path

    def here(self, **changes: Any) -> str:
        return self.url(self.request.url.path, **{**self.request.query_params, **changes})
