"""One request: the project, scope and language that it is about."""

from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from starlette.requests import Request

from memorykit.entries.refs import Location
from memorykit.memory import Memory
from memorykit.surfaces.web.messages import Messages, choose_language
from memorykit.surfaces.web.vaults import OpenVault, OpenVaults
from memorykit.vault import Vault
from memorykit.workspace.chats import chats_folder
from memorykit.workspace.scopes import Scope, Scopes

#: Writes name this as their chat, so that no agent's chat is credited with them or blocks them.
SESSION = "dashboard"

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

    @property
    def project_id(self) -> str:
        """Every address names its project, so a tab never acts on another after a restart."""
        return self["project"] or self.vaults.first_id

    @cached_property
    def scopes(self) -> Scopes:
        return self.vaults.scopes(self.project_id)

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
        return Memory(self.vaults.scopes(self.project_id, with_models=True))

    @property
    def stamp(self) -> str:
        """Differs whenever the page would."""
        opened = (self.vaults.get(scope.workspace.root) for scope in self.scopes.all)
        stamps: list[object] = [(vault.stamp, vault.fault) for vault in opened]
        if "/activity" in (self["page"], self.request.url.path):
            with suppress(OSError):
                stamps.append(chats_folder().stat().st_mtime_ns)
        return str(hash(tuple(stamps)))

    def find(self, ref: str) -> tuple[Scope, Location]:
        """The memory that `ref` meant on the page that asks, wherever an edit has put it since."""
        scope, within = self.scopes.route(ref)
        opened = self.vaults.get(scope.workspace.root)
        return scope, opened.find(within, self["seen"], self["beside"] or None)

    def url(self, path: str, **parameters: Any) -> str:
        """An address in the same project, scope and language."""
        carried = {"project": self.project_id, "scope": self["scope"], "lang": self["lang"]}
        query = {name: value for name, value in (carried | parameters).items() if value}
        return f"{path}?{urlencode(query, doseq=True, errors='replace')}" if query else path

    def here(self, **changes: Any) -> str:
        """This page's address with some parameters changed."""
        if "ref" in changes:
            changes = {"beside": "", "seen": "", **changes}
        return self.url(self.request.url.path, **{**self.request.query_params, **changes})
