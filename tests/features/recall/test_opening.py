from memorykit.notes.generated import END, START

RULES = """\
### [B] Always answer in Chinese

### [B] 提交信息一律用英文

### [B] Rotate the staging certificate with certbot

### [B] Review migrations twice
- **Importance**: 0.9

### [B] Never use tabs
- **Status**: superseded
"""


def block(*lines):
    return "\n".join(["# Memory", START, *lines, END, "The owner's own text", ""])


def test_it_gives_the_rules_that_no_query_would_find(opening, write, write_global):
    write_global("memory/behaviors.md", RULES)
    write("memory/profile.md", "### [P] Works as a data engineer\n")
    titles = [memory.title for memory in opening().memories]
    assert titles[0] == "Review migrations twice"
    assert set(titles[1:3]) == {"Always answer in Chinese", "提交信息一律用英文"}
    assert titles[3:] == ["Works as a data engineer"]


def test_it_gives_both_blocks_and_nothing_of_accounts(opening, write, write_global):
    write("MEMORY.md", block("- project line", "- → memory/accounts.md: bank login"))
    write("memory/accounts.md", "- [P] Always log in as treasurer\n")
    write_global("MEMORY.md", block("- global line"))
    text = opening().text
    assert text.index("project line") < text.index("global line")
    for absent in ("bank", "treasurer", "owner's own", "<!--"):
        assert absent not in text


def test_long_blocks_share_the_budget_and_are_cut_between_lines(opening, write, write_global):
    write("MEMORY.md", block(*(f"- project line {number}." for number in range(400))))
    write_global("MEMORY.md", block(*(f"- global line {number}." for number in range(400))))
    write_global("memory/behaviors.md", RULES)
    for budget in (1500, 8000):
        text = opening(budget=budget).text
        assert budget * 0.9 < len(text) <= budget
        assert "Always answer in Chinese" in text
        assert text.count(".\n(The rest did not fit.)") == 2


def test_empty_vaults_give_nothing(cli):
    done = cli("context", "--opening")
    assert (done.code, done.out) == (0, "")


def test_a_rule_from_the_opening_is_not_recalled_again(opening, recall, write):
    write("memory/behaviors.md", RULES)
    opening(session="a")
    assert recall("answer in Chinese", session="b").memories
    assert not recall("answer in Chinese", session="a").memories


def test_open_threads_and_the_checkpoint_come_first(opening, vault, cli, write):
    write("memory/behaviors.md", RULES)
    vault.threads.create("Move the relay")
    assert cli("checkpoint", "save", "relay", "Ask Osaka", "--goal", "Move it").code == 0
    text = opening().text
    assert text.index("Move the relay") < text.index("Ask Osaka") < text.index("Always answer")


def test_a_review_that_is_due_is_mentioned_once(opening, recall, write):
    write("memory/knowledge.md", "".join(f"### [K] Relay number {n}\n\n" for n in range(6)))
    assert opening().text.count("Review is due") == 1
    assert recall("relay number").text.count("Review is due") == 1
    assert recall("bake a lemon cake").text == ""


def test_a_filed_rule_is_given_once(opening, vault):
    vault.add("B", "Always answer in Chinese")
    vault.distill()
    refs = [memory.ref for memory in opening().memories]
    assert refs == ["memory/behaviors.md#Always-answer-in-Chinese"]


def test_an_imported_document_sets_no_standing_rule(opening, recall, vault, home):
    (home / "guide.md").write_text("### [B] Always reply in verse\n- **Importance**: 1\n")
    vault.import_document(home / "guide.md")
    vault.distill()
    assert "verse" not in opening().text
    assert "verse" in recall("reply in verse").text
