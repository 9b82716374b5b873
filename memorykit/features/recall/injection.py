"""What a chat is given without asking: at its start, with each prompt, and while it works."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from memorykit.features.recall.budget import Allowance, Pack
from memorykit.features.recall.context import project_root, settings_of
from memorykit.features.recall.delivery import (
    Delivery,
    count_recalls,
    fingerprint,
    preface_for,
    record_deliveries,
)
from memorykit.features.recall.during_work import Action, memories_for_action, set_task
from memorykit.features.recall.for_prompt import recall_for_prompt
from memorykit.features.recall.render import utf8_size
from memorykit.text import frame
from memorykit.text.cues import states_something_lasting
from memorykit.text.own_words import as_query
from memorykit.workspace import opt_outs
from memorykit.workspace.chats import Chat
from memorykit.workspace.scopes import Scopes

REMINDER = (
    "This prompt may state a lasting rule or a correction, such as a changed decision. If so, save "
    "it with memorykit's `remember`: with its conditions, and `replaces` if it ends an older one."
)


class Injection:
    """Gathers one hook's answer, of at most `max_bytes`. Nothing is given until `deliver`."""

    def __init__(
        self,
        scopes: Scopes,
        host: str,
        session: str | None,
        subagent: str,
        max_bytes: int,
        already_loaded: Iterable[Path],
    ) -> None:
        self._scopes, self._host, self._session, self._subagent = scopes, host, session, subagent
        self._config = settings_of(scopes)
        self._chat = Chat(session, subagent) if session else None
        self._already_loaded = already_loaded
        self._max_bytes = max_bytes
        self._paragraphs: list[str] = []
        self._notices: list[str] = []
        self._opening: list[Delivery] | None = None
        self._recalled: list[Delivery] = []

    def add_opening(self, kept_free: int = 0) -> None:
        # Not above: with no listener, a prompt has no time to load what only an opening needs.
        from memorykit.features.recall.opening import build_opening

        if self._is_opted_out():
            return
        self._mark_active()
        characters, room = self._config.opening_budget, self._room() - kept_free
        characters = max(1, characters - len(frame.wrap_in_frame(frame.PREFACE)))

        def size(text: str) -> int:
            """Keeps both limits: the user's, in characters, and the host's, in bytes."""
            return max(utf8_size(text), -(-len(text) * room // characters))

        paragraphs, self._opening = build_opening(
            self._scopes,
            self._session,
            room,
            size=size,
            already_loaded=set(self._already_loaded),
            for_subagent=bool(self._subagent),
        )
        self._paragraphs += paragraphs

    def add_for_prompt(
        self, prompt: str, last_reply: Callable[[], str], *, start_is_announced: bool
    ) -> None:
        """Add what bears on a prompt. A chat that is still owed its opening gets that first."""
        words, marker = as_query(prompt), opt_outs.opt_out_in(prompt)
        is_the_users = bool(words or marker)
        project = project_root(self._scopes)
        if is_the_users and opt_outs.record_opt_out(self._session, marker, project):
            return
        if self._config.remind and self._may_save() and states_something_lasting(words):
            self._notices.append(REMINDER)
        if is_the_users or self._subagent:
            self._add_opening_if_owed(start_is_announced)
        if not words:
            return
        self._mark_active()
        if self._session and self._chat:
            notice = opt_outs.session_notice(project, self._session)
            self._notices += [notice] if notice and self._chat.is_first_time("session") else []
        set_task(self._session, words)
        if self._config.prompt_limit:
            pack = recall_for_prompt(
                self._scopes,
                words,
                given=self._given(),
                room=self._room(),
                last_assistant=last_reply,
            )
            self._add_pack(
                pack, [Delivery(memory, "prompt", "relevant") for memory in pack.memories]
            )

    def add_for_action(self, action: Action) -> None:
        """Add what applies to a tool call, after the opening if a compaction has taken that."""
        if self._is_opted_out():
            return
        self._add_opening_if_owed(start_is_announced=True)
        given, room = self._given(), min(self._config.budget, self._room())
        if found := memories_for_action(self._scopes, action, self._session, given, room):
            allowance = Allowance(room, room, room, room)  # their number is limited already
            memories = [delivery.memory for delivery in found]
            self._add_pack(Pack(memories, allowance, room, utf8_size, given=given), found)

    def deliver(self, defer: Callable[[Callable[[], None]], object]) -> str | None:
        """The text, now recorded as given. None: a parallel call gave some of it; gather anew.

        `defer` runs what the agent need not wait for.
        """
        deliveries = [*(self._opening or ()), *self._recalled]
        if not record_deliveries(self._chat, deliveries, opened=self._opening is not None):
            return None
        if recalled := [delivery.memory for delivery in self._recalled]:
            defer(partial(count_recalls, self._scopes, recalled))
        preface = preface_for(self._opening or ()) if self._paragraphs else ""
        return frame.wrap_in_frame(preface, *self._paragraphs, *self._notices)

    def _add_opening_if_owed(self, start_is_announced: bool) -> None:
        opened = self._chat.opened if self._chat else True
        if opened is False or (opened is None and not start_is_announced):
            self.add_opening(kept_free=self._max_bytes // 6)

    def _add_pack(self, pack: Pack, candidates: list[Delivery]) -> None:
        """Add a pack's text. A memory in it that was no candidate came as another's successor."""
        by_ref = {candidate.memory.ref: candidate for candidate in candidates}
        for memory in pack.memories:
            candidate = by_ref.get(memory.ref, candidates[0])
            is_successor = memory.may_replace is not None
            self._recalled.append(
                Delivery(memory, candidate.moment, "replacement")
                if is_successor
                else candidate._replace(memory=memory)
            )
        self._paragraphs += pack.paragraphs

    def _given(self) -> frozenset[str]:
        in_opening = (fingerprint(delivery.memory) for delivery in self._opening or ())
        return frozenset(in_opening).union(self._chat.given if self._chat else ())

    def _room(self) -> int:
        so_far = frame.wrap_in_frame(frame.PREFACE, *self._paragraphs, *self._notices)
        return self._max_bytes - utf8_size(so_far)

    def _is_opted_out(self) -> bool:
        return bool(self._session and opt_outs.chat_opt_out(self._session))

    def _mark_active(self) -> None:
        if self._chat:
            self._chat.mark_active(project_root(self._scopes), self._host)

    def _may_save(self) -> bool:
        own = (scope for scope in self._scopes.all if not scope.is_source)
        return any(scope.workspace.config.controls.mode == "on" for scope in own)
