"""When the prompt hook speaks, with the real model and by words alone."""

import pytest

from memorykit.features.recall.delivery import fingerprint
from memorykit.features.recall.for_prompt import recall_for_prompt
from memorykit.home import folders
from memorykit.workspace.scopes import Scopes
from memorykit.workspace.workspace import Workspace

TAX = "Invoices round VAT for each line in acme/billing/tax.py"
VOLUMES = "The compose volumes hold the only copy of the seeded catalogue"
BACKUP = "数据库每天凌晨三点备份到对象存储"
RELAY = "The webhook relay is in Tokyo"
OTHERS = (
    "Thumbnails are made by the worker in acme/media/resize.py",
    "Sessions last twelve hours for staff",
    "The mobile team releases on Thursdays",
    "Search results are cached for five minutes",
    "Support answers tickets within a day",
    "日志保留三十天",
)


@pytest.fixture(params=["words", "vectors"])
def ask(request, root, write, clock):
    """ask(prompt): the texts that it brings."""
    if request.param == "vectors":
        folders.config_file().write_text("")
    facts = (TAX, VOLUMES, BACKUP, RELAY, *OTHERS)
    # As events, which no later entry can replace.
    entries = (f"### [E] {fact}\n- **Date**: 2025-06-02\n\n" for fact in facts)
    write("memory/events.md", "".join(entries))
    write("memory/2026-02-25.md", "".join(f"- Reviewed pull request {n}\n" for n in range(40)))
    scopes = Scopes.find(root, root, lambda path: Workspace(path, clock))
    scopes.project.workspace.index.update()

    def texts(prompt, assistant="", given=frozenset()):
        texts.pack = recall_for_prompt(
            scopes, prompt, given=given, room=9000, last_assistant=lambda: assistant
        )
        return [memory.text for memory in texts.pack.memories]

    yield texts
    scopes.close()


def test_it_gives_what_the_prompt_is_about_and_else_nothing(ask):
    assert ask("VAT on this invoice is a cent off") == [TAX]
    assert ask("VAT on this invoice is a cent off", given={fingerprint(ask.pack.memories[0])}) == []
    for prompt in ("rename this variable", "explain acme/billing/models.py", "thanks!", "写个快排"):
        assert (ask(prompt), ask.pack.paragraphs) == ([], [])


def test_a_weaker_match_is_only_named(ask):
    assert ask("move the webhook relay out of Tokyo, and check the search cache") == [RELAY]
    assert ask.pack.paragraphs[-1].startswith("Perhaps related")
    assert "Search-results" in ask.pack.paragraphs[-1]


def test_mood_does_not_change_the_answer(ask):
    for prompt in ("数据库备份", "数据库备份了", "数据库备份了吗？"):
        assert ask(prompt) == [BACKUP]
    assert ask("where is the webhook relay") == ask("where is the webhook relay?") == [RELAY]


def test_a_date_hides_nothing_and_alone_brings_its_days(ask):
    assert ask("the webhook relay broke last week") == [RELAY]
    assert ask("what did we do last week?")[0].startswith("Reviewed pull request")


def test_assent_recalls_for_the_proposal(ask):
    proposal = "The schema is half applied. I can delete the compose volumes. Shall I?"
    assert ask("ok do it", proposal) == [VOLUMES]
    assert ask("no thanks", proposal) == []


def test_a_vault_of_one_memory_still_speaks_and_stays_silent(ask, write):
    write("memory/events.md", f"### [E] {RELAY}\n")
    write("memory/2026-02-25.md", "")
    assert ask("move the webhook relay to a new host") == [RELAY]
    assert ask("sort this list by date") == []


def test_a_changed_fact_comes_with_its_successor(ask, write):
    old, new = "Guest carts in Redis expire after 14 days", "Guest carts now expire after 30 days"
    entries = f"### [K] {old}\n- **Date**: 2025-07-01\n\n### [K] {new}\n- **Date**: 2025-09-01\n"
    write("memory/knowledge.md", entries)
    assert ask("flush the Redis carts") == [old, new]
    assert "MAY BE OUTDATED" in ask.pack.paragraphs[0]
