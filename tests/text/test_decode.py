import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memorykit.text.decode import decode


@given(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff"), max_size=30)
)
@example("`{{[-a|--b]}} {{c}}`\n")
@example("# coding: gb18030\n茅台")
def test_valid_utf8_always_reads_as_utf8(text):
    assert decode(text.encode()) == (text, "utf-8", b"", None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "gb18030"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize(
    "text", ["- 通过 HTTPS 运行应用：\n", "- [P] 喜欢绿茶\r\n", "`ls {{[-a|--all]}}` 列出文件\n"]
)
def test_supported_encodings_are_read_and_can_be_written_back(text, mark, encoding):
    data = (mark + text).encode(encoding)
    assert decode(data) == (text, encoding, mark.encode(encoding), None)


def test_western_text_is_read_as_a_guess():
    decoded = decode("Müller prüft".encode("cp1252"))
    assert decoded.text == "Müller prüft" and "is a guess" in decoded.doubt


def test_one_stray_byte_does_not_make_french_chinese():
    decoded = decode("Le café a été préparé en ".encode() + b"\xe9t\xc3\xa9")
    assert decoded.text.startswith("Le café a été") and "not valid UTF-8" in decoded.doubt
