"""The manual is true: its examples run, its links lead somewhere, its reference is current."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts import reference
from tests.surfaces.test_command_line import parse

CHECKOUT = Path(__file__).parents[2]
PAGES = [*CHECKOUT.glob("README*.md"), *CHECKOUT.glob("docs/**/*.md")]
#: For the reader to fill in, such as TOKEN; or it runs until it is stopped, or asks at a terminal.
NOT_RUN = re.compile(r" [A-Z]{2,}(?: |$)| (?:dashboard|listen|mcp|--interactive|--edit)\b")


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def commands(page):
    lines = "".join(blocks(page, "sh", "console")).replace("\\\n", " ").splitlines()
    typed = (line.removeprefix("$ ") for line in lines)
    return [
        shlex.split(line.partition(" # ")[0]) for line in typed if re.match("memorykit |cd ~", line)
    ]


def pages(having):
    return pytest.mark.parametrize(
        "page", [page for page in sorted(PAGES) if having(page)], ids=lambda page: page.name
    )


@pytest.fixture
def sample(home, monkeypatch):
    """A copy of the sample vault, in a repository, as the current folder."""
    copy = shutil.copytree(CHECKOUT / "vault", home / "sample")
    for command in ("init -q", "add .", "commit -qm Start"):
        subprocess.run(["git", *command.split()], cwd=copy, check=True)
    monkeypatch.chdir(copy)
    return copy


@pages(commands)
def test_the_commands_run(page, sample, cli, monkeypatch):
    assert cli("heartbeat", vault=None).code == 0
    for program, *words in commands(page):
        arguments = [str(Path(word).expanduser()) if word[:2] == "~/" else word for word in words]
        if program == "cd":
            Path(*arguments).mkdir(exist_ok=True)
            monkeypatch.chdir(*arguments)
        elif NOT_RUN.search(" " + shlex.join(words)):
            parse(arguments)
        else:
            done = cli(*arguments, vault=None)
            assert done.code == 0, f"{words}: {done}"


@pages(lambda page: any("from memorykit import" in code for code in blocks(page, "python")))
def test_the_python_examples_run(page, sample, capsys):
    for code in blocks(page, "python"):
        exec(code, {})
    assert "memory/" in capsys.readouterr().out


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pages(bool)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_reference_is_current(name):
    written = (reference.DOCS / name).read_text("utf-8")
    assert written == reference.PAGES[name](), "run `python -m scripts.reference`"


def test_the_sample_vault_is_sound(sample, cli):
    assert cli("check", "--json", vault=None).json["problems"] == []
    report = cli("distill", "--json", vault=None).json
    assert [len(report[action]) for action in ("filed", "merged", "replaced")] == [3, 1, 1]


def test_the_readmes_show_what_the_demo_prints(vectors):
    demo = [sys.executable, "-X", "utf8", "-m", "scripts.demo"]
    printed = subprocess.run(demo, cwd=CHECKOUT, capture_output=True, encoding="utf-8").stdout
    for page in CHECKOUT.glob("README*.md"):
        for piece in re.split(r"\n|…", blocks(page, "text")[0]):
            assert piece.strip() in printed
