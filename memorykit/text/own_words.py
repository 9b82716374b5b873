"""A message without what must never be kept, and without what its writer did not write."""

import re

#: What hosts put in a user's message, or send in a user's name.
_MACHINE_MADE = re.compile(
    r"""\s*(?: <(?:command-|local-command-|bash-(?:input|std)|turn_aborted|environment_context
                  |heartbeat|scheduled[-_]task|[a-z_-]+[-_](?:notification|message)\b)
             | \[(?:SYSTEM\b|System\ Message|cron:|Request\ interrupted)
             | \#\ AGENTS\.md\ instructions | Read\ HEARTBEAT\.md | Stop\ hook\ feedback:
             | This\ session\ is\ being\ continued\ from | Another\ language\ model\ started
             | Caveat:\ The\ messages\ below | /[\w:-]+\s*$ )""",
    re.VERBOSE,
)
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*?)(?:</command-args>|\Z)", re.DOTALL)
#: `private`, and any tag of several words: our frame, a host's reminder, an editor's selection.
_HIDING_TAG = re.compile(
    r"<\s*(?P<closes>/?)\s*(?P<name>private|instructions|skill|[a-z]+(?:[-_][a-z]+)+)"
    r"(?:\s[^<>]{0,300})?>",
    re.IGNORECASE,
)
#: Left open, these hide the rest of the message. Any other is then a placeholder in a sentence.
_ALWAYS_HIDES = ("private", "memorykit-context", "system-reminder", "hook_context")
_NOT_PROSE = re.compile(
    r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1[^\n]*|\Z)"
    r"|^[ \t]*[>|$][^\n]*|^(?: {4}|\t)(?![ \t]*[-*+\d])[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_IDE_PREAMBLE = re.compile(r"\A# Context from my IDE.*?^## My request for Codex:", re.S | re.M)
_RESUME_MARKER = re.compile(r"[#＃]memory-on\b", re.IGNORECASE)
#: Longer messages are mostly pasted material, with the writer's own words at either end.
_HEAD, _TAIL = 6000, 2000
_QUERY_HEAD, _QUERY_TAIL = 700, 300

#: Stands where text was hidden. A sentence that holds it is incomplete, and is not kept.
GAP = "\ufff9"


def is_machine_made(text: str) -> bool:
    """Whether a host or another agent sent it. A host may put hidden text of its own first."""
    return bool(_MACHINE_MADE.match(text) or _MACHINE_MADE.match(without_hidden(text)))


def typed_in(text: str) -> str:
    """What may hold an opt-out: a slash command's arguments, or a message that is a person's."""
    if is_machine_made(text):
        return "\n".join(_COMMAND_ARGUMENTS.findall(text))
    return text if "<private" in text.lower() or without_hidden(text).strip() else ""


def own_words(message: str) -> str:
    """The prose that the message's writer typed: no code, quotations or hidden parts."""
    text = _NOT_PROSE.sub("", _typed_text(message))
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]}{GAP}\n{GAP}{text[-_TAIL:]}"
    return text


def as_query(prompt: str) -> str:
    """What to search for: all that was typed or pasted, cut short. Nothing if a machine sent it."""
    text = "" if is_machine_made(prompt) else _typed_text(prompt).replace(GAP, "").strip()
    is_short = len(text) <= _QUERY_HEAD + _QUERY_TAIL
    return text if is_short else f"{text[:_QUERY_HEAD]}\n{text[-_QUERY_TAIL:]}"


def _typed_text(message: str) -> str:
    return _RESUME_MARKER.sub("", _IDE_PREAMBLE.sub("", without_hidden(message)))


def without_hidden(text: str) -> str:
    """`text` without private parts and what hosts put in. `GAP` marks a cut in a sentence."""
    tags = list(_HIDING_TAG.finditer(text)) if "<" in text else []
    closed = {tag["name"].lower() for tag in tags if tag["closes"]}
    shown, position, hiding, depth = "", 0, "", 0
    for tag in tags:
        name = tag["name"].lower()
        if not depth and not tag["closes"] and (name in closed or name in _ALWAYS_HIDES):
            shown, hiding, depth = shown + text[position : tag.start()], name, 1
        elif depth and name == hiding:
            depth += -1 if tag["closes"] else 1
            if not depth:
                position = tag.end()
                if _is_inside_a_sentence(shown):
                    shown += GAP
                else:  # private words may be the start of a sentence
                    goes_on = name == "private" and _is_inside_a_sentence(text[: tag.start()])
                    shown += "\n" + GAP * goes_on
    return shown + (GAP * _is_inside_a_sentence(shown) if depth else text[position:])


def _is_inside_a_sentence(before: str) -> bool:
    return before[-200:].rstrip(" \t")[-1:] not in ("", "\n", *".!?。！？")
