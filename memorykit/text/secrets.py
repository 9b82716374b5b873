"""Find credentials in text, without tripping on hashes, UUIDs or prose about passwords."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memorykit.text.private import without_private

_EDGE = r"(?<![A-Za-z0-9_])"
#: Whatever else is joined to a token belongs to it, but for a sentence's full stop.
_REST = r"(?:[\w.~+=-]*[\w=-])?"
_TOKENS = {
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{40}",
    "GitLab token": r"gl(?:pat|dt|rt|ptt)-[\w-]{20}",
    "Slack token": r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{16}",
    "Stripe key": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16}",
    "Google API key": r"AIza[\w-]{35}|GOCSPX-[\w-]{24}|ya29\.[\w-]{30}",
    "API key": r"(?:sk-|xai-|gsk_|pplx-|r8_|lin_api_|SG\.)(?=[\w-]{0,60}[A-Za-z0-9]{16})[\w-]{20}"
    r"|sk-(?:ant|proj|svcacct)-[\w-]{40}",
    "access token": r"(?:hf|npm|ntn|do[opr]_v1|shp(?:at|ss|ca))_[A-Za-z0-9]{30}|pypi-AgE[\w-]{40}"
    r"|LTAI[A-Za-z0-9]{16}|AKID[A-Za-z0-9]{30}|hv[sb]\.[\w-]{24}|tskey-[a-z]+-[\w-]{24}",
    "JSON web token": r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{16}",
}
#: Kinds that have a shape of their own. Where there is a group, only that is the secret.
_SHAPES = {kind: f"{_EDGE}(?:{start}){_REST}" for kind, start in _TOKENS.items()} | {
    "private key": r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|[\w-]+: .*)*"
    r"[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=\s]|\\n)*(?:-----END [A-Z ]*-----)?",
    "AWS access key": _EDGE + r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "bot token": r"(?<!\d)\d{8,10}:AA[\w-]{33,}",  # Telegram's
    "webhook": r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks/\d+"
    r"|open-apis/bot/v2/hook)/([\w/-]{30,})",
    "PIN": r"(?:\bPIN(?: code)?|密码|口令)(?: is |[:：是为] ?| )"
    r"(\d{4,8})(?![\w.:/-]\w|\d| ?[位次秒分小天年])",
    "bearer token": r"(?:Bearer|Authorization: (?:Basic|[Tt]oken)) +"
    r"((?=[\w.~+/-]*[0-9=])[\w.~+/-]{20,}=*)",
    "storage key": r"(?:Account|SharedAccess)Key=([A-Za-z0-9+/]{24,}=*)",
    "password in a command": r"(?:\bcurl [^\n]{0,200}?(?:-u|--user) ['\"]?[\w.@-]{1,100}:"
    r"|\bmysql\w* (?:(?!docker |&&|; )[^\n]){0,200}?(?<![\w-])-p|\bsshpass -p ?['\"]?"
    r"|(?:--password|\bredis-cli [^\n]{0,200}?(?<![\w-])-a) ['\"]?(?=\S{0,100}\d))"
    r"([^\s'\"`]{6,200})",
    "password in a URL": r"://[^\s:/@]{0,100}:(?!\d+\?\w+=)([^\s/]{3,200})@[\w.-]",
}
#: Every match of a shape holds one of its signs, which are far quicker to look for than it is.
_SIGNS = {
    "GitHub token": ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    "GitLab token": ("glpat-", "gldt-", "glrt-", "glptt-"),
    "Slack token": ("xox", "xapp-"),
    "Stripe key": ("k_live_", "k_test_", "whsec_"),
    "Google API key": ("AIza", "GOCSPX-", "ya29."),
    "API key": ("sk-", "xai-", "gsk_", "pplx-", "r8_", "lin_api_", "SG."),
    "access token": ("hf_", "npm_", "ntn_", "_v1_", "shp", "pypi-", "LTAI", "AKID", "hv", "tskey-"),
    "JSON web token": ("eyJ",),
    "private key": ("-----BEGIN",),
    "AWS access key": ("AKIA", "ASIA"),
    "bot token": (":AA",),
    "webhook": ("hook",),
    "PIN": ("PIN", "密码", "口令"),
    "bearer token": ("Bearer", "Authorization"),
    "storage key": ("Key=",),
    "password in a command": ("curl ", "mysql", "sshpass", "--password", "redis-cli"),
    "password in a URL": ("://",),
}
_SIGNS_OF_A_SHAPE = tuple(sign for signs in _SIGNS.values() for sign in signs)
_LABEL = (
    r"(?:(?P<password>pass(?:word|wd|phrase)|(?<![a-z])pwd?|_pass|密码|口令)"
    r"|(?:api|access|secret|private|app|auth)[ _-]?key(?:_base)?|secret|token|密钥|秘钥|令牌)"
)
_SIGNS_OF_A_LABEL = ("pass", "pw", "key", "secret", "token", "密", "秘", "令")
_NAMED = re.compile(
    _LABEL
    + r"[\"'*]{0,2}(?:(?: for [\w .-]{1,30})?\s*(?P<sign>[:=：])\*{0,2}|\s+(?:for [\w .-]{1,30} )?"
    r"(?:is(?: now)?|(?:is |was |has been )?(?:changed|reset|set) to|was):?\s"
    r"|\s*(?:现在)?(?:是|为|已?[改设换][为成]了?)[:：]?|(?<=密码) (?=[a-z]+\d{3})"
    r"|(?: \|)? (?=[a-z]+[@!#]\d{3}))"
    r"[ \t]*(?P<quote>[\"'“‘「])?`?"
    r"(?P<value>(?![\"'`-])[!-~]{6,200}?)(?=[\"'`”](?!\w)|[,;.)]*(?:[^!-~]|$))",
    re.IGNORECASE,
)
_COLUMN = re.compile(rf"(?:\w{{1,20}} ){{0,3}}?\w{{0,20}}?{_LABEL}s?(?: ?[(（].*)?", re.IGNORECASE)
_CELL = re.compile(r"(?:\\\||[^|\n])+|(?<=\|)(?=\|)")
_TABLE_RULE = re.compile(r"[\s>|:]*-[-\s|:]*")
_IN_A_CELL = re.compile(r"\s*[`*]*([!-~]{6,200}?)[`*]*\s*")
_STAND_IN = re.compile(
    r"^[%<{\[(*~/.|^]|}}|^\$(?!\w+[!@])|^#(?![a-z]+\d{3})|^\d+/\d+$|^(?:en|dis)abled$|"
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
#: As in a model's name: a word, a number, or a short mix such as `4o`, `v1` or `Qwen2`.
_PART_OF_A_NAME = re.compile(
    r"[A-Z]{0,6}[a-z]{0,14}(?:[A-Z][a-z]{2,14})?\d{0,2}[a-zB]?|\d{1,8}[a-zA-Z]{0,2}|\d+x\d+[bB]"
)
_NO_PASSWORD = ("required", "optional", "unknown", "default", "hidden", "rotated", "stored")


class Credential(NamedTuple):
    kind: str
    start: int
    end: int


def find_credentials(text: str) -> list[Credential]:
    """The credentials in `text`, in order and without overlaps."""
    found: list[Credential] = []
    every = list(_shaped(text))
    if any(map(text.casefold().__contains__, _SIGNS_OF_A_LABEL)):
        every += [*_named(text), *_in_tables(text)]
    for credential in sorted(every, key=lambda credential: (credential.start, -credential.end)):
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
    if not any(map(text.__contains__, _SIGNS_OF_A_SHAPE)):
        return
    for kind, shape in _SHAPES.items():
        if not any(map(text.__contains__, _SIGNS[kind])):
            continue
        for found in re.finditer(shape, text, re.ASCII):
            secret = found[found.re.groups].rstrip()
            if kind == "private key" or not _STAND_IN.search(secret):
                start = found.start(found.re.groups)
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
        if kind := _kind_of(value, is_password=bool(found["password"]), is_literal=bool(assigned)):
            yield Credential(kind, *found.span("value"))


def _in_tables(text: str) -> Iterator[Credential]:
    """Values in a Markdown table's column whose header names a secret."""
    columns: dict[int, bool] = {}
    above = ""
    for row in re.finditer(r".+", text) if "|" in text else ():
        if "|" not in row[0] or text.endswith("\n\n", 0, row.start()):
            columns = {}
        elif _TABLE_RULE.fullmatch(row[0]):
            labels = (_COLUMN.fullmatch(cell[0].strip(" \t\r*`")) for cell in _cells(above))
            columns = {at: bool(label["password"]) for at, label in enumerate(labels) if label}
        elif columns:
            for at, cell in enumerate(_cells(row[0])):
                value = at in columns and _IN_A_CELL.fullmatch(row[0], *cell.span())
                if value and (kind := _kind_in_a_column(value[1], is_password=columns[at])):
                    yield Credential(kind, row.start() + value.start(1), row.start() + value.end(1))
        above = row[0]


def _cells(row: str) -> Iterator[re.Match[str]]:
    start = len(row) - len(row.lstrip(" \t>"))
    return _CELL.finditer(row, start)


def _kind_in_a_column(value: str, *, is_password: bool) -> str | None:
    """One plain word is a password there too, unless it says that there is none."""
    is_literal = value.isalpha() and value.lower() not in _NO_PASSWORD
    return _kind_of(value, is_password=is_password, is_literal=is_literal)


def _kind_of(value: str, *, is_password: bool, is_literal: bool) -> str | None:
    """What a value that is labelled as a secret is. None if it reads as a word or a name."""
    if _STAND_IN.search(value) or (_NAME_OR_PROSE.fullmatch(value) and not is_literal):
        return "key or token" if _is_random_letters(value) else None
    if is_password:
        return "password"
    is_name = all(map(_PART_OF_A_NAME.fullmatch, re.split(r"[-_./:]", value)))
    return "key or token" if len(value) >= 16 and re.search(r"\d", value) and not is_name else None


def _is_random_letters(value: str) -> bool:
    case_changes = len(re.findall(r"[a-z][A-Z]", value))
    return value.isalpha() and len(value) >= 20 and case_changes >= len(value) / 5
