"""Offer the facts about the user in accounts.md to the profile. That file does not change."""

import re
from collections.abc import Iterator

from memorykit.entries.remember import NewEntry, file_new_entry
from memorykit.entries.tombstones import Forgotten
from memorykit.errors import MemorykitError
from memorykit.features.migrate.report import Migration, entries
from memorykit.notes.layout import ACCOUNTS, COLD
from memorykit.notes.note import Note
from memorykit.notes.passages import passages
from memorykit.notes.problem import Problem
from memorykit.notes.references import write_reference
from memorykit.notes.tags import TYPES
from memorykit.store.draft import Draft
from memorykit.text.secrets import find_credentials
from memorykit.text.words import fold
from memorykit.workspace.workspace import Workspace

_LABELLED = re.compile(r"\|?\s*([^:：|]{1,30}?)\s*[:：|]\s*([^|]+?)\s*\|?")
_ONLY_A_PERSON_HAS = re.compile(
    r"(?:full|real|preferred) name|call (?:me|them)|pronouns|birthday|time ?zone|occupation|job"
    r"|lives in|hometown|native language|姓名|称呼|生日|时区|职业|母语|常住地|所在城市",
    re.IGNORECASE,
)
_A_SERVICE_MAY_HAVE = re.compile(
    r"name|nickname|languages?|location|city|country|role|title|company|age"
    r"|名字|昵称|语言|城市|所在地|位置|角色|职位|公司|年龄",
    re.IGNORECASE,
)
_ABOUT_THE_USER = re.compile(
    r"\b(?:user|owner|me|personal|profile|human|identity)\b|用户|个人|主人|基本信息|关于我", re.I
)


def offer_user_facts(draft: Draft, workspace: Workspace, report: Migration) -> None:
    """File the facts as candidates, which are not recalled until `review` accepts them."""
    accounts, profile = next(draft.notes([ACCOUNTS]), None), TYPES["P"].path
    if accounts is None:
        return
    source = write_reference(profile, ACCOUNTS, style=workspace.config.link_style)
    offered = 0
    for line, fact in _user_facts(accounts):
        try:
            if not _is_known(draft, fact):
                memo = NewEntry("P", fact, source, fields={"status": "candidate"})
                file_new_entry(draft, workspace.config, workspace.today(), memo)
                offered += 1
        except Forgotten:
            continue
        except MemorykitError as error:
            report.skipped.append(Problem(ACCOUNTS, line, f"Not offered to the profile: {error}"))
    if offered:
        report.did(ACCOUNTS, f"offers {entries(offered)} to {profile}; see `memorykit review`")


def _is_known(draft: Draft, fact: str) -> bool:
    notes = draft.notes([TYPES["P"].path, *draft.paths(COLD)])
    return any(fold(fact) in fold("\n".join(note.lines).replace("**", "")) for note in notes)


def _user_facts(accounts: Note) -> Iterator[tuple[int, str]]:
    for passage in passages(accounts):
        sections = [title for title in passage.context if title != accounts.title]
        about_the_user = not sections or _ABOUT_THE_USER.search(sections[-1])
        lines = passage.text.replace("**", "").split("\n") if passage.kind != "code" else []
        is_table = passage.kind == "table"
        for offset, line in enumerate(lines):
            found = _LABELLED.fullmatch(line.strip())
            if not found or (is_table and offset < 2) or "@" in line or find_credentials(line):
                continue
            label = found[1]
            if _ONLY_A_PERSON_HAS.fullmatch(label) or (
                about_the_user and _A_SERVICE_MAY_HAVE.fullmatch(label)
            ):
                colon = ": " if label.isascii() else "："
                yield passage.line + offset, f"{label}{colon}{found[2]}"
