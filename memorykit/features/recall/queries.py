"""What to search for, given a prompt and the assistant's message that it answers."""

import re
from collections.abc import Callable

from memorykit.features.recall.small_talk import is_small_talk, topic_size
from memorykit.text.own_words import as_query
from memorykit.text.sentences import sentences

#: A prompt that says more than this many words of its own is a request, not a reply.
_LONGEST_REPLY = 3
_PROPOSAL_CHARACTERS = 450
#: How much of the end of the assistant's message is read.
_MESSAGE_CHARACTERS = 2000

_NAME = r"[\w.@~-]+"
#: The folders of a file's path, or of a long folder path. A URL and a route have none.
_FOLDERS = re.compile(
    rf"(?<![\w/\\:.@~-])(?:(?:[a-z]:)?[/\\]?(?:{_NAME}[/\\])+(?=[\w.-]*\.[a-z]\w{{0,9}}\b(?!/))"
    rf"|(?:{_NAME}/)+(?={_NAME}/(?![\w.@~-]))|(?:{_NAME}/){{2,}}(?={_NAME}))",
    re.ASCII | re.IGNORECASE,
)
#: The marks and particles that give a sentence its mood, and say nothing of its subject.
_MOOD = "?？!！.。…~～了吗呢吧啊呀嘛 \t\r\n"
_ASSENT = re.compile(
    r"""\b(?:y|yes|yeah|yep|yup|ok|okay|sure|alright|fine|agreed|lgtm|please|proceed|continue
           |(?:go|carry|keep)\ (?:ahead|on|going|for)|(?:do|try)\ (?:it|that|so|both|them)
           |(?:sounds|looks)\ (?:good|right|great)|the\ (?:first|second|third|last|latter|former))\b
      | ^\W*(?:好|行|嗯|对|是的|可以|同意|就[这按])|继续|开始吧|[改做来]吧|试试|第[一二三]|👍""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_REFUSAL = re.compile(r"\W*(?:(?:no|nope|nah|not|don['’]?t|stop|wait)\b|先?[不别]|算了)", re.I)


def queries_for(prompt: str, last_assistant: Callable[[], str]) -> list[str]:
    """The prompt, unless it is small talk; and what the assistant proposed, if it accepts that."""
    texts = [] if is_small_talk(prompt) else [prompt]
    if topic_size(prompt) <= _LONGEST_REPLY and not _REFUSAL.match(prompt):
        message = last_assistant().strip()[-_MESSAGE_CHARACTERS:]
        if _ASSENT.search(prompt) or message.endswith(("?", "？")):
            texts.append(_proposal(message))
    return [query for query in map(subject_of, texts) if query]


def subject_of(text: str) -> str:
    """`text` without what would sway a search and is not its subject.

    Of a path only the last name stays: the folders before it are shared by half the project.
    """
    return _FOLDERS.sub("", text).rstrip(_MOOD).strip()


def _proposal(message: str) -> str:
    """The last sentences of a message that say something, which is where it proposes a step."""
    kept: list[str] = []
    for sentence in reversed(sentences(message)):
        if kept and sum(map(len, kept)) + len(sentence) > _PROPOSAL_CHARACTERS:
            break
        kept += [] if is_small_talk(sentence) else [sentence]
    return as_query(" ".join(reversed(kept)))
