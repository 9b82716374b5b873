"""Recent chats for the Activity page: what each was given and saved, and what became of it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import groupby

from memorykit.entries.refs import locate_entry
from memorykit.errors import MemorykitError
from memorykit.text.secrets import mask
from memorykit.workspace.activity import ActivityItem, recent_chats
from memorykit.workspace.chats import chat_ledger
from memorykit.workspace.scopes import Scopes


@dataclass(frozen=True)
class GivenMemory:
    item: ActivityItem
    title: str
    #: The entry's status and version today. Empty for what is no entry, or is gone or read-only.
    status: str = ""
    version: str = ""


@dataclass(frozen=True)
class ChatView:
    id: str
    host: str
    last_active: datetime
    #: Each moment in turn, with its memories.
    moments: list[tuple[ActivityItem, list[GivenMemory]]]


def chat_views(scopes: Scopes, besides: str) -> list[ChatView]:
    """The project's recent chats, newest first, but for the one whose session is `besides`."""
    drafts = {scope.name: scope.workspace.draft() for scope in scopes.all}

    @cache
    def state_of(ref: str) -> tuple[str, str]:
        try:
            scope, within = scopes.route(ref, writing=True)
            entry = locate_entry(drafts[scope.name], within)
        except MemorykitError:
            return "", ""
        return entry.status_on(scope.workspace.today()), entry.version

    def moments(items: list[ActivityItem]) -> list[tuple[ActivityItem, list[GivenMemory]]]:
        by_call = groupby(items, lambda item: (item.moment, item.time.replace(microsecond=0)))
        runs = (list(run) for _, run in by_call)
        return [
            (run[0], [GivenMemory(item, mask(item.title), *state_of(item.ref)) for item in run])
            for run in runs
        ]

    project = scopes.project.workspace.root if scopes.project else None
    left_out = chat_ledger(besides)
    return [
        ChatView(chat.id, chat.host, chat.last_active, moments(chat.items))
        for chat in recent_chats(project)
        if chat.id != left_out.path.stem
    ]
