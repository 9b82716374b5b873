import pytest

from memorykit.notes.note import Note


def front(text):
    return Note("a.md", f"---\n{text}\n---\nBody\n".encode()).front


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("title: Deploy: the short way", "Deploy: the short way"),
        ("title: `make` first", "`make` first"),
        ("title: *Bold* claims", "*Bold* claims"),
        ('title: "An open quote', "An open quote"),
        ("title: [draft] Tides", "[draft] Tides"),
        ("title: Wrapped: by\nhand", "Wrapped: by hand"),
    ],
)
def test_one_slip_costs_no_field(line, title):
    read = front(f"date: 2026-03-01\n{line}\ntags:\n  - sea\n  - boats\nmetadata:\n  type: user")
    assert (read.text("title"), read.text("date")) == (title, "2026-03-01")
    assert (read.tags, read.type) == (("sea", "boats"), "P")
    assert "field by field" in read.flaw


def test_nested_fields_with_tabs_and_slips_are_read():
    read = front("name: pier\nmetadata:\n\tnode_type: feedback\n\tnote: a: b")
    assert (read.type, read.text("note")) == ("B", "a: b")


def test_a_templates_placeholders_are_no_flaw():
    read = front("tags: [food]\ncreated: {{date}}")
    assert (read.tags, read.flaw) == (("food",), None)


def test_items_between_two_rules_of_a_log_are_still_items():
    log = Note("memory/2026-03-04.md", b"---\nMood: so: so\n- [K] A fact\n---\n")
    assert [item.type for item in log.items] == ["K"]


def test_logseq_properties_name_and_tag_a_page():
    page = Note("pages/t.md", b"title:: Tides\nalias:: Ebb, [[Flow chart]]\ntags:: sea\n\n- x\n")
    assert (page.title, page.front.tags) == ("Tides", ("sea",))
    assert page.front.other_names == ("Tides", "Ebb", "Flow chart")
    assert page.written == page.lines
