"""Whether a memory reads like a standing rule."""

import re

from memorykit.features.recall.small_talk import is_small_talk

__all__ = ["is_small_talk", "reads_like_a_standing_rule"]

_STANDING = re.compile(
    r"""\b(?:always|never(?!\ ?mind)|from\ now\ on|going\ forward|by\ default|every\ time|prefers?
           |at\ all\ times|call\ me|(?:answer|reply|respond|speak|write)\w*\ (?:\w+\ )?in)\b
      | 总是|始终|永远|一律|从不|绝不|每次|默认|以后|今后|从现在[起开]
      | 偏好|叫我|称呼|[文语](?:回答|回复|交流)""",
    re.IGNORECASE | re.VERBOSE,
)


def reads_like_a_standing_rule(text: str) -> bool:
    """Whether a memory is worded to hold whatever the task is."""
    return bool(_STANDING.search(text))
