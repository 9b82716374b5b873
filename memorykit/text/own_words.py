"""A message without what must never be kept, and without what its writer did not write."""

import re

#: What hosts put in a user's message, or send in a user's name.
_MACHINE_MADE = re.compile(
    r"""\s*(?: <(?:command-|local-command-|bash-|task-notification|teammate-message|turn_aborted)
             | \#\ AGENTS\.md\ instructions | \[Request\ interrupted | Stop\ hook\ feedback:
             | This\ session\ is\ being\ continued\ from | Another\ language\ model\ started
             | Caveat:\ The\ messages\ below )""",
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

#: Stands where text was hidden. A sentence that holds it is incomplete, and is not kept.
GAP = "\ufff9"


def is_machine_made(text: str) -> bool:
    return bool(_MACHINE_MADE.match(text))


def typed_in(text: str) -> str:
    """What may hold an opt-out: a slash command's arguments, or a message that is a person's."""
    if is_machine_made(text):
        return "\n".join(_COMMAND_ARGUMENTS.findall(text))
    return text if "<private" in text.lower() or unhidden(text).strip() else ""


def own_words(text: str) -> str:
    text = _RESUME_MARKER.sub("", _NOT_PROSE.sub("", _IDE_PREAMBLE.sub("", unhidden(text))))
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]}{GAP}\n{GAP}{text[-_TAIL:]}"
    return text


def unhidden(text: str) -> str:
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
