import re
from collections import Counter

import pytest

MEMORY = """\
# Ana's memory

Read this first.

## About me
- Potter in Porto
- 不吃香菜

---

## Projects

Both run on the home server.

### Kiln monitor
#### Status
Live since 2026-02-10; see [the log](notes/kiln.md).

```sh
# not a heading
kiln --watch
```

#### Ports
- 8080
- Never expose it

### Shop
#### Status
Paused

## Lessons learned
{lessons}
## Empty so far
"""
LESSONS = "".join(f"- Glaze {number} cracks unless it dries overnight\n" for number in range(9))


def words_in(root):
    files = [root / "MEMORY.md", *root.glob("memory/*.md")]
    return Counter(re.findall(r"\w+", " ".join(file.read_text("utf-8") for file in files)))


@pytest.fixture(params=["\n", "\r\n"], ids=["LF", "CRLF"])
def text(request, write):
    text = MEMORY.format(lessons=LESSONS).replace("\n", request.param)
    write("MEMORY.md", text)
    write("notes/kiln.md", "[[MEMORY#Shop]] → MEMORY.md#About-me\n")
    return text


def test_a_split_is_offered_and_not_done_unasked(text, cli, read):
    assert "--split would make 14 entries of your text in MEMORY.md" in cli("migrate").out
    assert "Potter in Porto" in read("MEMORY.md")


def test_a_split_keeps_every_word_and_link_and_can_be_undone(text, root, vault, read):
    before = words_in(root)
    assert "+- Potter in Porto" in vault.migrate(split=True, dry_run=True).diff
    done = vault.migrate(split=True)
    assert before - words_in(root) == Counter()
    own = re.sub(r"<!-- memorykit:start.*memorykit:end -->", "", read("MEMORY.md"), flags=re.S)
    assert own.split() == [
        "#",
        "Ana's",
        "memory",
        "Read",
        "this",
        "first.",
        "##",
        "Empty",
        "so",
        "far",
    ]
    assert "- Potter in Porto" in read("memory/profile.md")
    assert read("memory/skills.md").count("### [S] Glaze") == 9
    status = vault.show("Kiln monitor: Status").text
    assert "kiln --watch" in status and "(../notes/kiln.md)" in status
    assert "Projects › Kiln monitor" in status
    assert "- 8080\n- Never expose it" in vault.show("Kiln monitor: Ports").text
    assert "MEMORY" not in read("notes/kiln.md") and vault.check().problems == []
    assert vault.migrate(split=True).changed == []
    vault.history.undo(done.change)
    assert read("MEMORY.md") == text and not list(root.glob("memory/*.md"))


def test_check_names_the_split_and_the_split_settles_it(write, cli):
    write(
        "MEMORY.md", "".join(f"## Pier {n}\n- Opens at six\n- Has {n} berths\n" for n in range(80))
    )
    cli("migrate")
    assert "migrate --split" in cli("check").out
    assert "gives 80 entries" in cli("migrate", "--split").out
    assert cli("check").code == 0


def test_a_private_part_is_not_torn_apart(write, vault, read):
    write("MEMORY.md", "## Health\n<private>\n\n## Doctor\n- Dr. Wu\n</private>\n")
    assert "<private>" in vault.migrate(split=True).skipped[0].message
    assert "## Doctor\n- Dr. Wu\n</private>" in read("MEMORY.md")
