import pytest

from memorykit.text.private import without_private


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a <private>b</private> c", "a … c"),
        ('a <Private why="x">b <private>c</private> d</private> e', "a … e"),
        ("a <private>b\n# Title\nc</private> d", "a … d"),
        ("a <private>b\n\nc\n# Title\nd", "a …\n# Title\nd"),
        ("b</private> c", "… c"),
        ("Write `<private>` around it", "Write `<private>` around it"),
        ("```\n<private>\n```\nb", "```\n<private>\n```\nb"),
        ("```\na <private>b</private>", "```\na …"),
        ("```\nhost = <private>db</private>\n```", "```\nhost = …\n```"),
        ("a ` b <private>c</private> `d`", "a ` b … `d`"),
        ("<private-key> is a file", "<private-key> is a file"),
    ],
)
def test_private_parts_are_left_out(text, shown):
    assert without_private(text, "…") == shown
