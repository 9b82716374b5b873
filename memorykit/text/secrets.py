"""Find credentials in text, without tripping on hashes, UUIDs or prose about passwords."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memorykit.text.private import without_private

_EDGE = r"(?<![A-Za-z0-9_])"
#: Kinds that have a shape of their own. Where there is a group, only that is the secret.
_SHAPES = {
    "private key": r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|[\w-]+: .*)*"
    r"[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=\s]|\\n)*(?:-----END [A-Z ]*-----)?",
    "AWS access key": _EDGE + r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "GitHub token": _EDGE + r"(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    "GitLab token": _EDGE + r"glpat-[\w-]{20,}",
    "Slack token": _EDGE + r"xox[abeprs]-[A-Za-z0-9-]{16,}",
    "Slack webhook": r"hooks\.slack\.com/services/([A-Za-z0-9/]{30,})",
    "Stripe key": _EDGE + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    "Google API key": _EDGE + r"AIza[\w-]{35}",
    "API key": _EDGE + r"sk-(?=[\w-]{0,60}[A-Za-z0-9]{16})[\w-]{20,}",
    "access token": _EDGE
    + r"(?:(?:hf|npm)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,}|LTAI[A-Za-z0-9]{16,})"
    + r"|(?<!\d)\d{8,10}:AA[\w-]{33}",  # Telegram's
    "JSON web token": _EDGE + r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{16,}",
    "bearer token": r"(?:Bearer|Authorization: Basic) +((?=[\w.~+/-]*[0-9=])[\w.~+/-]{20,}=*)",
    "storage key": r"(?:Account|SharedAccess)Key=([A-Za-z0-9+/]{24,}=*)",
    "password in a command": r"(?:\bcurl [^\n]{0,200}?(?:-u|--user) ['\"]?[\w.@-]{1,100}:"
    r"|\bmysql\w* (?:(?!docker |&&|; )[^\n]){0,200}?(?<![\w-])-p|\bsshpass -p ?['\"]?"
    r"|(?:--password|\bredis-cli [^\n]{0,200}?(?<![\w-])-a) ['\"]?(?=\S{0,100}\d))"
    r"([^\s'\"`]{6,200})",
    "password in a URL": r"://[^\s:/@]{0,100}:(?!\d+\?\w+=)([^\s/@]{3,200})@[\w.-]",
}
_SHAPED = {kind: re.compile(shape, re.ASCII) for kind, shape in _SHAPES.items()}
_NAMED = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase)|(?<![a-z])pwd|_pass|密码|口令)"
    r"|(?:api|access|secret|private|app)[ _-]?key(?:_base)?|secret|token|密钥|秘钥|令牌)"
    r"[\"'*]{0,2}(?:\s*(?P<sign>[:=：])\*{0,2}|\s+(?:for [\w .-]{1,30} )?"
    r"(?:is(?: now)?|(?:is |was |has been )?(?:changed|reset|set) to|was):?\s"
    r"|\s*(?:现在)?(?:是|为|已?[改设换][为成]了?)[:：]?|(?<=密码) (?=[a-z]+\d{3})"
    r"|(?: \|)? (?=[a-z]+[@!]\d{3}))"
    r"[ \t]*(?P<quote>[\"'“‘「])?`?"
    r"(?P<value>(?![\"'`-])[!-~]{6,200}?)(?=[\"'`”]|[,;.)]*(?:[^!-~]|$))",
    re.IGNORECASE,
)
_STAND_IN = re.compile(
    r"^[%<{\[(*~/.]|^\$(?!\w+[!@])|^#(?![a-z]+\d{3})|^\d+/\d+$|^(?:en|dis)abled$|"
    r"^\w+://|^\w:\\|^[\w.]+\(|(.)\1{5}|\.\.\.|your[_-]|"
    r"^(?:os|process|env|config|settings|self)\.|^(?-i:[a-z]+(?:/[a-z\d_-]+){2,})$|^[bs]crypt$"
    r"|^(?:min-?|max-?)?\d+\+?-?(?:char|digit|bit|byte)[a-z]*$"
    r"|^(?:pass|password|passwd|secret|token|changeme|redacted|masked|example|placeholder)$",
    re.IGNORECASE,
)
_NAME_OR_PROSE = re.compile(
    r"[A-Z]+(?:_[A-Z0-9]+)+|[A-Za-z]+(?:[-_./][A-Za-z]+)*[!?:]?|\d+(?:-\w+)+|\d{4}-\d\d-\d\d\S*"
    r"|(?i:1password|(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|[her]s)-?\d+[\w-]*)"
)


class Credential(NamedTuple):
    kind: str
    start: int
    end: int


def find_credentials(text: str) -> list[Credential]:
    """In order, without overlaps."""
    found: list[Credential] = []
    for credential in sorted([*_shaped(text), *_named(text)], key=lambda one: one.start):
        if not found or credential.start >= found[-1].end:
            found.append(credential)
    return found


@lru_cache(maxsize=10_000)
def holds_a_credential(title: str) -> bool:
    return bool(find_credentials(title))


def mask(text: str) -> str:
    """`text` as it may go to an agent or an endpoint: without credentials or private parts."""
    return mask_credentials(without_private(text))


def mask_credentials(text: str) -> str:
    """`text` as it may be copied into a vault."""
    for kind, start, end in reversed(find_credentials(text)):
        text = f"{text[:start]}[masked {kind}]{text[end:]}"
    return text


def is_masked(text: str) -> bool:
    return "[masked " in text


def _shaped(text: str) -> Iterator[Credential]:
    for kind, shape in _SHAPED.items():
        for found in shape.finditer(text):
            secret = found[shape.groups].rstrip()
            if kind == "private key" or not _STAND_IN.search(secret):
                start = found.start(shape.groups)
                yield Credential(kind, start, start + len(secret))


def _named(text: str) -> Iterator[Credential]:
    """A value that is introduced as a secret, and does not read as a word or a variable's name."""
    for found in _NAMED.finditer(text):
        value = found["value"]
        # A Latin word that ends a Chinese clause about a password is not prose.
        ends_chinese = not found[0].isascii() and text[found.end() : found.end() + 1] in "，。；\n"
        is_literal = found["sign"] and (found["sign"] == "=" or found["quote"])
        is_one_word = value.isalpha() and value[1:].islower()
        assigned = (is_literal or ends_chinese) and is_one_word
        if _STAND_IN.search(value) or (_NAME_OR_PROSE.fullmatch(value) and not assigned):
            if _is_random_letters(value):
                yield Credential("key or token", *found.span("value"))
        elif found["password"]:
            yield Credential("password", *found.span("value"))
        elif len(value) >= 16 and re.search(r"\d", value):
            yield Credential("key or token", *found.span("value"))


def _is_random_letters(value: str) -> bool:
    case_changes = len(re.findall(r"[a-z][A-Z]", value))
    return value.isalpha() and len(value) >= 20 and case_changes >= len(value) / 5
