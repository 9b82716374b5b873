"""Tags, front matter, references and passages, as people write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorykit.notes.blocks import read_blocks
from memorykit.notes.lines import Text
from memorykit.notes.links import Links
from memorykit.notes.note import Note
from memorykit.notes.passages import MAX_BYTES, passages
from memorykit.text.sentences import first_clause
from memorykit.text.words import fold
from tests.features.distill.logs import log, sentence


def note(text, path="memory/2026-03-04.md"):
    return Note(path, text.encode())


@pytest.mark.parametrize(
    "line",
    [
        "- [S] x", "* [s] x", "1. [S] x", "- [S]x", "- [S]: x",
        "- 【S】x", "- ［Ｓ］x", "- **[S]** x",
        "- \\[S\\] x", "- 09:15 [S] x", "- [Skill] x", "- [技能] x", "## [S] x", "\ufeff- [S] x",
    ],
)  # fmt: skip
def test_typed(line):
    assert [(item.type, item.tag.rest) for item in note(line).items] == [("S", "x")]


@pytest.mark.parametrize(
    "text",
    [
        "- [x] done", "- [ ] todo", "- [P0] fix", "- [09:15] hi", "- [K](a.md)", "- [[K]]",
        "> [!tip] x", "```\n- [K] x\n```", "- [P] 09:00-09:30 Stretch", "    - [K] code",
    ],
)  # fmt: skip
def test_not_typed(text):
    assert not any(item.type for item in note(text).items)


def test_front_matter_is_read_as_written():
    read = note(
        "---\r\ntitle: 1.10 # a comment\r\ndate: 2026-03-01\r\ntags: [a, no]\r\nzip: 01234\r\n"
        "metadata:\r\n  type: feedback\r\n---\r\nBody\r\n",
        "a.md",
    )
    assert (read.title, str(read.date), read.type) == ("1.10", "2026-03-01", "B")
    assert read.front.tags == ("a", "no")
    assert read.front.values["zip"] == "01234"


@pytest.mark.parametrize(
    ("front", "flaw"),
    [
        ("description: use: pnpm", "colon"),
        ("Just some prose about pnpm", None),
        ("a: &a [pnpm, x]\nb: [*a, *a]", "aliases"),
        ("a: pnpm\nb: " + "[" * 3000, "nested"),
        ("a: pnpm\n" + "b: c\n" * 20_000, "64,000"),
    ],
    ids=range(5),
)
def test_front_matter_that_is_no_yaml_is_searchable(front, flaw):
    read = note(f"---\n{front}\n---\nBody\n", "a.md")
    assert "pnpm" in passages(read)[0].text
    assert [flaw in problem.message for problem in read.problems] == [True] * bool(flaw)


@pytest.mark.parametrize("text", ["", "---\n", "# A bare heading\n", "<!-- x -->\n", "- \n"])
def test_a_note_that_says_nothing_has_no_passage(text):
    assert passages(note(text, "a.md")) == []


def test_passages_carry_their_headings_and_parents():
    found = passages(note("# 2026-03-04\n## 09:15 Deploy\n- Staging\n  - auth off\n\nProse\x0c.\n"))
    assert [(one.line, one.text, one.context) for one in found] == [
        (3, "Staging", ("Deploy",)),
        (4, "auth off", ("Deploy", "Staging")),
        (6, "Prose\x0c.", ("Deploy",)),
    ]


def test_an_owners_words_are_searched_even_where_ours_usually_stand():
    text = (
        "> **Summary**: Covers Launch. <!-- auto -->\n> 1 entry.\n> Ask first\n\n"
        "### [K] Launch\n- 状态：完成\n- Related: the old wiki\n- **Source**: → 2026-03-04.md\n"
    )
    found = [passage.text for passage in passages(note(text, "memory/knowledge.md"))]
    assert found == ["> Ask first", "Launch\n- 状态：完成\n- Related: the old wiki"]


def test_a_list_ten_levels_deep_hides_nothing():
    text = "".join(f"{'  ' * n}- level {n}\n" for n in range(12)) + "\n- [K] after\n"
    assert note(text).items[-1].tag.rest == "after"


@pytest.mark.parametrize("unit", ["A sentence here. ", "没有空格的句子。", "x", "line\n"])
def test_long_text_is_split_and_none_of_it_is_lost(unit):
    found = passages(note(unit * 3000, "a.md"))
    assert max(len(one.text.encode()) for one in found) <= MAX_BYTES
    assert "".join("".join(one.text.split()) for one in found) == "".join((unit * 3000).split())


VAULT = {
    "memory/skills.md": "# Skills\n### [S] Windows PS5 编码地狱\n### [S] Redis port\n"
    "### [S] Redis memory\ntext ^abc\n",
    "memory/archive/2026-03-01.md": "## Deploy\n## Deploy\n",
    "docs/My Note.md": "# Top\n",
}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("→ skills.md#PS5编码。", ("memory/skills.md", 2)),
        ("-> skills.md#ＲＥＤＩＳ-port, and more", ("memory/skills.md", 3)),
        ("[x](skills.md#s-redis-port)", ("memory/skills.md", 3)),
        ("[[skills#^abc]]", ("memory/skills.md", 5)),
        ("[[my note#Top|alias]]", ("docs/My Note.md", 1)),
        ("[x](../docs/My%20Note.md)", ("docs/My Note.md", 1)),
        ("→ 2026-03-01.md#Deploy-2", ("memory/archive/2026-03-01.md", 2)),
        ("→ 2026-03-01.md#Deploy", "ambiguous"),
        ("→ skills.md#redis", "#Redis-port or #Redis-memory"),
        ("→ skills.md#redis-prot", "Did you mean #Redis-port"),
        ("→ skils.md", "Did you mean skills.md"),
        ("→ ../../secret.md", "outside the vault"),
    ],
)
def test_references_resolve(written, expected):
    source = note(written)
    links = Links(VAULT, lambda path: note(VAULT[path], path))
    target = links.resolve(source.path, *source.references)
    assert expected in target.flaw if target.flaw else (target.path, target.line) == expected


@pytest.mark.parametrize(
    "text",
    ["¥5 → 5 credits", "`→ a.md`", "[x](https://a.example/b.md)", "![[a.png]]", "[[ -f x ]]"],
)
def test_what_is_no_reference(text):
    assert note(text).references == ()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("version 1.10", "version 110"),
        ("git add .", "git add"),
        ("rm -rf / tmp", "rm -rf /tmp"),
        ("a != b", "a = b"),
        ("use `-v`", "use `-V`"),
        ("load .env", "load env"),
        ("ports 1, 2", "ports 12"),
    ],
)
def test_folding_keeps_what_carries_meaning(one, other):
    assert fold(one) != fold(other)


@pytest.mark.parametrize(
    ("text", "clause"),
    [
        ("Use e.g. pnpm for installs. It is faster", "Use e.g. pnpm for installs"),
        ("Today, the build broke; again", "Today, the build broke"),
        ("Run `a, b; c` first, then rest", "Run `a, b; c` first"),
        ("回调总是超时，因为在海外", "回调总是超时"),
        (f"We moved {'x' * 60} away in a day of {'y' * 40}", f"We moved {'x' * 60} away"),
        ("Likes green tea --- ， and more", "Likes green tea"),
        ("Decision: buy the kettle, the red one", "Decision: buy the kettle"),
        ("If it rains, stay in, and read", "If it rains, stay in"),
        ("Pack light (a coat, a hat), and go", "Pack light (a coat, a hat)"),
        ("长" * 60, "长" * 40 + "…"),
    ],
)
def test_first_clause(text, clause):
    assert first_clause(text) == clause


@given(st.lists(st.tuples(sentence, sentence), max_size=4), sentence)
def test_an_entry_has_the_blocks_that_the_parser_gives_any_section(fields, title):
    lines = [f"- **x{label}**: {value}" for label, value in fields]
    assert read_blocks([f"### [K] {title}", *lines]) == read_blocks([f"### K {title}", *lines])


@given(st.binary(max_size=60) | log.map(str.encode) | log.map(lambda text: text.encode("utf-16")))
def test_any_bytes_can_be_read_and_are_written_back_the_same(data):
    text = Text.decode(data)
    assert text.doubt or text.edited([]) == data
    assert all(one.line <= one.end_line for one in passages(Note("memory/skills.md", data)))


@pytest.mark.parametrize(("one", "other"), [("10² rows", "102 rows"), ("50 Mb", "50 MB")])
def test_folding_keeps_powers_and_bits(one, other):
    assert fold(one) != fold(other)


def test_colour_codes_and_an_unclosed_private_part_are_reported():
    log = Note(
        "memory/2026-03-04.md", b"\x1b[32m- [E] Paid\x1b[0m\n\n<private>a</private> <private>b\n"
    )
    assert sorted((problem.line, problem.message[:9]) for problem in log.problems) == [
        (1, "Not filed"),
        (3, "<private>"),
    ]


def test_a_heading_is_found_by_its_own_anchor_though_that_drops_a_symbol():
    note = Note("a.md", "### [K] Steep at 80 ℃ always\n".encode())
    assert note.anchors.find(note.headings[0].anchor).heading == note.headings[0]


def test_a_tag_that_markdown_joins_to_the_item_above_is_reported():
    log = "- [K] Tea is green\n• [K] Coffee is black\n- [K] Milk\n  - [K] is white\n"
    problems = Note("memory/2026-03-04.md", log.encode()).problems
    assert [(problem.line, problem.message[:9]) for problem in problems] == [(2, "Not filed")]


@pytest.mark.parametrize(
    ("title", "note", "recalled"),
    [
        ("always use pnpm", "From now on, always use pnpm", "From now on, always use pnpm"),
        ("以后都用中文回答", "不对，以后都用中文回答", "不对，以后都用中文回答"),
        ("Packages", "From now on, always use pnpm", "Packages\nFrom now on, always use pnpm"),
    ],
)
def test_a_title_that_follows_an_opener_is_not_said_twice(title, note, recalled):
    data = f"### [B] {title}\n- **Note**: {note}\n".encode()
    assert Note("memory/behaviors.md", data).entries[0].text == recalled
