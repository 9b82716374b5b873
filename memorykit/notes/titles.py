"""Make a title from an entry's text, and notice a title that the text has left behind."""

import re
from difflib import SequenceMatcher
from itertools import islice

from memorykit.notes.references import without_references
from memorykit.text.compare import is_negated
from memorykit.text.private import without_private
from memorykit.text.sentences import TITLE_COLUMNS, opening_clauses, without_bold, word_count
from memorykit.text.words import columns, words

#: No title comes from further into a line.
_READ = 2000
#: Labels of several words, which people also write with no colon.
_LABEL = re.compile(
    r"\W*(?:(?:key|new|important) )?(?:lessons?(?: learn(?:ed|t))?|root cause|next steps?"
    r"|takeaways?|preferences?|decisions?|insights?|findings?|notes?"
    r"|踩坑(?:记录)?|经验教训|注意事项|解决方案|重要决[定策]|用户偏好)\W*",
    re.IGNORECASE,
)
_OPENER = re.compile(
    r"^(?:(?:[A-Za-z']+ ){0,2}[A-Za-z']+[,:] |[\u4e00-\u9fff]{1,5}[，：])+(?=.{6})"
)
_NOT_IN_A_HEADING = re.compile(r"^[-*+] |^#+ |<!--.*?(?:-->|$)|(?<!\S)#+$")
_WEB_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
#: A title can lose these and still say the same.
_FILLER = frozenset(words("a an the is are was were be of to in on at by for and 的 了 是"))
_COPULAS = frozenset(words("is are was were 是 为"))
_QUESTION_WORDS = frozenset(words("who what which where how why 谁 哪 么"))


def title_for(text: str) -> str:
    """A title for `text`: all of a short line, else as many of its opening clauses as fit.

    A first line that says nothing alone, such as a label or a date, is joined to the next.
    """
    line = ""
    lines = without_private(text, "").split("\n")
    for more in islice(filter(None, map(_plain_line, lines)), 4):
        colon = ": " if (line + more).isascii() else "："
        line = without_bold(line).rstrip(":：") + colon + more if line else more
        if says_something(line):
            break
    if columns(line) > TITLE_COLUMNS or line != text:
        line = without_bold(line)
    line = line.rstrip(":： ")
    if columns(line) <= TITLE_COLUMNS:
        return line
    clauses = list(opening_clauses(line))
    title = max((c for c in clauses if columns(c) <= TITLE_COLUMNS), key=len, default=clauses[0])
    return line if title == line.rstrip(".。!！") else _plain_line(title)


def without_opener(text: str) -> str:
    """Without a short first clause that says nothing alone, such as "From now on," or "不对，"."""
    return _OPENER.sub("", text)


def says_something(line: str) -> bool:
    """Whether a line is more than a label, a date or a single word."""
    if line.rstrip("* ").endswith((":", "：")):
        return word_count(line) > 4
    return len(words(line)) > 1 and word_count(line) > 0 and not _is_one_name(line)


def opens_with(text: str, title: str) -> bool:
    """Whether `text` starts with the words of `title`."""
    if text.startswith(title) and not text[len(title) : len(title) + 1].isalnum():
        return True
    wanted = words(title)
    return words(_plain_line(without_private(text[:_READ], "")))[: len(wanted)] == wanted


def is_cut_from(text: str, title: str) -> bool:
    """Whether `title` was made from `text`, and is no topic that `text` happens to start with."""
    if not opens_with(text, title):
        return False
    rest = _plain_line(text.partition("\n")[0])
    following = without_bold(rest)[len(without_bold(title)) :].lstrip("* ")[:1]
    return not following.isalnum() or columns(title) > TITLE_COLUMNS // 2


def is_outdated(title: str, text: str) -> bool:
    """Whether `title` is the opening of `text` as it read before someone corrected `text`.

    A title that only names the topic is not: it does not follow the text word for word.
    """
    if opens_with(text, title):
        return False
    line = _plain_line(without_private(text[:_READ], "").partition("\n")[0])
    if re.search(rf"[,:，：]\W*{re.escape(title)}", line):  # it was cut after a lead-in
        return False
    old = words(title)
    new = words(line)[: len(old) + 8]
    if _QUESTION_WORDS.intersection(old[:1] + old[-2:]):
        return False
    differing = [pair for pair in zip(old, new, strict=False) if _stem(pair[0]) != _stem(pair[1])]
    if len(differing) == 1 and len(new) >= len(old) > 3 and differing[0][0] != old[-1]:
        return not _FILLER.issuperset(differing[0])
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    kept = sum(end - start for step, start, end, _, _ in steps if step == "equal")
    if not kept or 2 * kept < len(old) or (steps[0][0] == "insert" and steps[0][4] > 2):
        return False
    last_step, old_tail, _, new_tail, _ = steps[-1]
    stems = set(map(_stem, words(text))) | _FILLER
    if all(_stem(word) in stems for word in old):
        compared = new[:new_tail] if last_step == "insert" else new
        is_reversed = is_negated(" ".join(old)) != is_negated(" ".join(compared))
        return is_reversed and len(old) > 2 and abs(len(compared) - len(old)) <= 2
    if steps[0][0] != "equal" and (len(steps) < 2 or steps[1][2] != len(old)):
        return False
    if last_step != "replace" or any(word.isdigit() for word in old[old_tail:]):
        return kept > 1 and 3 * kept >= 2 * len(old) - 1
    # Only the title's last words differ. So do those of "Redis port" and "Redis listens on 6379".
    if new[new_tail] in _COPULAS:  # "Staging host name" and "Staging host is db7"
        return False
    is_long = columns(title) > TITLE_COLUMNS // 2 and 4 * kept >= 3 * len(old)
    lengths = (len(words(clause)) for clause in opening_clauses(line))
    return is_long or any(abs(length - len(old)) <= (len(old) > 3) for length in lengths)


def _stem(word: str) -> str:
    return word[:4] if word.isalpha() else word


def _is_one_name(line: str) -> bool:
    return (line.isascii() and " " not in line) or bool(_LABEL.fullmatch(line))


def _plain_line(line: str) -> str:
    """A line as it can stand in a heading."""
    line = line.strip()[:_READ]
    if line.startswith(("```", "~~~")):
        return ""
    line = _WEB_LINK.sub(r"\1", without_references(line))
    return " ".join(_NOT_IN_A_HEADING.sub("", line).split())
