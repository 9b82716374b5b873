"""Links as Obsidian and Logseq write them: checked, and followed through a move."""

import pytest

PAGES = {
    "tune.ogg": "",
    "files/pic.png": "",
    "files/config.edn": "",
    ".github/CONTRIBUTING.md": "x",
    "pages/Pic.md": "![[pic.png]]^shot\n\n## Twice\n\n# Other\n\n## Twice\n",
    "pages/Boat___Sail.md": "- x\n",
    "pages/Why%3F.md": "- x\n",
    "pages/Node.js.md": "- x\n",
    "pages/Dinghy.md": "alias:: Skiff\n\n- x\n",
    "pages/tides.md": "title:: Tide table\n\n- x\n",
    "notes/Ketch.md": "---\naliases:\n  - Two master\n---\n## Rig\n",
    "journals/2026_03_04.md": "- x\n",
}


@pytest.fixture
def checked(vault, write):
    def check(line, path="pages/case.md"):
        for name, text in {**PAGES, path: f"- {line}\n"}.items():
            write(name, text)
        report = vault.check()
        return [problem.message for problem in report.problems], report.unwritten

    return check


def test_links_that_work_in_those_tools_and_prose_are_no_problem(checked):
    lines = [
        "![[tune.ogg]] ![[PIC.png|200]] [[config.edn]] [[Node.js]] [[Pic#^shot]] [[Pic#Twice]]",
        "[[Boat/Sail]] [[Why?]] [[skiff]] [[Tide table]] [[Two master#Rig]] [[Mar 4th, 2026]]",
        "[the sail]([[Boat/Sail]]) [how](../.github/CONTRIBUTING.md) [terms](LICENSE)",
        "order of writing: request→log+NOTES.md",
        "draft → review → final.md",
        "logs go → memory/YYYY-MM-DD.md, or → ~/notes/a.md",
    ]
    assert checked("\n- ".join(lines)) == ([], [])


def test_a_page_yet_to_be_written_is_listed_but_no_problem(checked):
    assert checked("[[Yawl]] then → [[Sloop#Rig]]") == ([], ["Sloop", "Yawl"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("![[gone.ogg]]", "no file gone.ogg."),
        ("![[Yawl]]", "no file Yawl.md."),
        ("→ [[Yawl]]", "no file Yawl.md."),
        ("[[Two master#Keel]]", "has no heading #Keel"),
        ("[[Pic#^other]]", "has no block ^other"),
        ("[k](boats/Ketch.md)", "Did you mean notes/Ketch.md?"),
        ('<a href="gone.md">x</a>', "no file gone.md."),
    ],
)
def test_what_is_really_broken_still_is(checked, line, message):
    [found], _ = checked(line, "memory/projects.md")
    assert message in found


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (r"| [[old\|the plan]] | x |", r"| [[new one\|the plan]] | x |"),
        (r"a | [[old#Big step\|it]]", r"a | [[new one#Big step\|it]]"),
        (r"| [a \| b](old.md) |", r"| [a \| b](new%20one.md) |"),
        ("→ [[old|the plan]] ![[old.md#^id]]", "→ [[new one|the plan]] ![[new one.md#^id]]"),
        ('[a](<old.md#Big step> "Plan")', '[a](<new one.md#Big step> "Plan")'),
        ("![a](old.md#Big%20step) [b](old)", "![a](new%20one.md#Big%20step) [b](new%20one)"),
        ("[plan]: old.md#big-step", "[plan]: new%20one.md#big-step"),
        ('<a href="old.md">a</a>', '<a href="new%20one.md">a</a>'),
        ('---\nup: "[[old]]"\n---', '---\nup: "[[new one]]"\n---'),
        ("## Outline\n\t- [a]([[old]]) #[[old]]", "## Outline\n\t- [a]([[new one]]) #[[new one]]"),
        ("> [!note] [[old]]", "> [!note] [[new one]]"),
        ("[[The plan]]", "[[The plan]]"),
        ("```\n- [[old]]\n```\n\n    [[old]]", "```\n- [[old]]\n```\n\n    [[old]]"),
    ],
)
def test_a_move_finds_each_link_and_keeps_its_spelling(vault, write, read, before, after):
    write("old.md", "---\naliases: [The plan]\n---\n## Big step\n\ntext ^id\n")
    write("a.md", f"{before}\n")
    vault.move("old.md", "new one.md")
    assert read("a.md") == f"{after}\n"


def test_a_rename_keeps_each_links_spelling(vault, write, read):
    write("茶.md", "---\naliases: [Tea]\n---\n## Big step\n")
    write("a.md", "| [[茶#Big step\\|x]] | [[Tea#Big step]] | [y](%E8%8C%B6.md#Big%20step) |\n")
    vault.rename("茶.md#Big-step", "Small step")
    assert read("a.md") == (
        "| [[茶#Small step\\|x]] | [[茶#Small step]] | [y](%E8%8C%B6.md#Small%20step) |\n"
    )


def test_a_moved_logseq_page_is_called_by_its_page_name(vault, write, read):
    write("pages/Boat___Sail.md", "- x\n")
    write("journals/2026_03_04.md", "- [[Boat/Sail]]\n")
    vault.move("pages/Boat___Sail.md", "pages/Boat___Mast%3F.md")
    assert read("journals/2026_03_04.md") == "- [[Boat/Mast?]]\n"
