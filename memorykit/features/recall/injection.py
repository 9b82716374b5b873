"""What a chat is given without asking: at its start, and with each prompt."""

from collections.abc import Iterable
from pathlib import Path

from memorykit.features.recall import prompts
from memorykit.features.recall.budget import Allowance, Pack
from memorykit.features.recall.context import project_root, settings_of, sort_out
from memorykit.features.recall.delivery import count_recalls, fingerprint, record_delivery
from memorykit.features.recall.opening import WITHHELD, opening_paragraphs
from memorykit.features.recall.ranking import Question, relevant_memories
from memorykit.features.recall.render import utf8_size
from memorykit.features.recall.results import RecalledMemory
from memorykit.features.recall.small_talk import sounds_like_chatter
from memorykit.home import folders, locate
from memorykit.text import frame
from memorykit.text.cues import states_something_lasting
from memorykit.text.own_words import as_query
from memorykit.workspace import chats, opt_outs
from memorykit.workspace.scopes import Scopes

REMINDER = (
    "This prompt may state a lasting rule or a correction. If it does, save it with memorykit's "
    "`remember` (or `revise` what it corrects), with its scope, conditions and exceptions."
)
_RERANKED = 8


def opts_out(
    chosen: str | None, folder: Path, session: str | None, prompt: str, *, switched_off: bool
) -> bool:
    """Whether this very call opts out. If so it is noted, since writes and capture must know.

    It opens no vault: that can fail, or wait for an index while the agent is already at work.
    """
    asked = opt_outs.BY_VARIABLE if switched_off else opt_outs.opt_out_in(prompt)
    if asked in (None, "resume"):
        return False
    root = locate.find_project_vault(chosen, folder)
    project = None if root == folders.global_vault() else root
    return opt_outs.record_opt_out(session, asked, project)


class Turn:
    """Gathers one injection of at most `max_bytes`. Nothing counts as given until `deliver`."""

    def __init__(
        self, scopes: Scopes, session: str | None, max_bytes: int, already_loaded: Iterable[Path]
    ) -> None:
        self._scopes = scopes
        self._config = settings_of(scopes)
        self._session = session
        self._chat = chats.Chat(session) if session else None
        self._already_loaded = already_loaded
        self._max_bytes = max_bytes
        self._paragraphs: list[str] = []
        self._reminder = ""
        self._rules: list[RecalledMemory] = []
        self._recalled: list[RecalledMemory] = []
        self._opened = False

    def start_over(self) -> None:
        if self._chat:
            self._chat.start_over()

    def open(self, kept_free: int = 0) -> None:
        if self._session and opt_outs.chat_opt_out(self._session):
            return
        room = min(self._config.opening_budget, self._room() - kept_free)
        paragraphs, self._rules = opening_paragraphs(
            self._scopes,
            self._session,
            room,
            size=utf8_size,
            already_loaded=set(self._already_loaded),
        )
        self._paragraphs += paragraphs
        self._opened = True

    def hear(self, prompt: str, *, start_is_announced: bool) -> None:
        """A chat that is still owed its opening context gets that first."""
        words = as_query(prompt)
        if not words and opt_outs.opt_out_in(prompt) is None:
            return
        if opt_outs.record_opt_out(
            self._session, opt_outs.opt_out_in(prompt), project_root(self._scopes)
        ):
            return
        if self._config.remind and self._may_save() and states_something_lasting(words):
            self._reminder = REMINDER
        opened = self._chat.opened if self._chat else True
        if opened is False or (opened is None and not start_is_announced):
            self.open(kept_free=self._max_bytes // 4)
        if self._config.prompt_limit and not prompts.is_small_talk(words):
            self._recall(words)

    def deliver(self) -> str:
        record_delivery(self._chat, [*self._rules, *self._recalled], opened=self._opened)
        count_recalls(self._scopes, self._recalled)
        preface = frame.PREFACE if self._paragraphs else ""
        return frame.wrap_in_frame(preface, *self._paragraphs, self._reminder)

    def _recall(self, words: str) -> None:
        config = self._config
        options = {"wait": False, "rerank": config.prompt_rerank, "candidates": _RERANKED}
        question = Question(words, options=options, withheld=WITHHELD)
        relevant, _ = relevant_memories(self._scopes.readable, question, config.prompt_limit)
        typed = [whole for whole in relevant if whole.memory.type]
        # Chatter finds other chatter in logs. What was filed on purpose is none.
        if typed != relevant and sounds_like_chatter(self._scopes.all[0].workspace, words):
            relevant = typed
        given = frozenset(map(fingerprint, self._rules)).union(
            self._chat.given if self._chat else ()
        )
        new, _ = sort_out(relevant, given, config.preview_over)
        allowance = Allowance.of(config, config.prompt_limit, None)
        pack = Pack(new, allowance, min(allowance.characters, self._room()), utf8_size)
        if pack.memories:
            self._recalled = pack.memories
            self._paragraphs += pack.paragraphs

    def _room(self) -> int:
        so_far = frame.wrap_in_frame(frame.PREFACE, *self._paragraphs, self._reminder)
        return self._max_bytes - utf8_size(so_far)

    def _may_save(self) -> bool:
        own = (scope for scope in self._scopes.all if not scope.is_source)
        return any(scope.workspace.config.controls.mode == "on" for scope in own)
