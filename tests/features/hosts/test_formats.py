import json
import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memorykit.errors import Refused
from memorykit.features.hosts import guidance
from memorykit.features.hosts.formats import toml_text, yaml_list
from memorykit.features.hosts.formats.json_text import JsonText

# The default, without its slow trial of every character against UTF-8.
CHARACTERS = st.characters(exclude_categories=["Cs"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(CHARACTERS, max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text(CHARACTERS, max_size=4), inner, max_size=3)
    ),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.text(CHARACTERS, max_size=4), VALUES, min_size=1, max_size=4)


@given(OBJECTS, VALUES, st.sampled_from([None, 2, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_a_json_key_comes_and_goes_without_a_trace(theirs, ours, indent, newline):
    text = json.dumps(theirs, indent=indent, ensure_ascii=False).replace("\n", newline)
    document = JsonText(text)
    document.set(("memorykit",), ours)
    assert json.loads(document.text) == {**theirs, "memorykit": ours}
    document.remove(("memorykit",))
    assert document.text == text


@given(OBJECTS, st.sampled_from([None, 2]), st.data())
def test_any_json_member_can_be_removed(theirs, indent, data):
    key = data.draw(st.sampled_from(sorted(theirs)))
    document = JsonText(json.dumps(theirs, indent=indent))
    document.remove((key,))
    assert json.loads(document.text) == {name: theirs[name] for name in theirs if name != key}


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "a": 1 // why\n}\n',
        '{\n  "a": 1, /* why */\n  // "b": 2\n}',
        "// top\n{ // nothing yet\n}\n",
        '{"url": "http://x/*y*/" /* } */ }',
        "{\n  bare: 'it\\'s \"so\"', hex: 0xFF, half: .5,\n  名字: [1,],\n}\n",
        "{}",
    ],
)
def test_comments_and_json5_keep_their_bytes(text):
    document = JsonText(text, json5=True)
    before = document.get(())
    document.set(("mcp", "memorykit"), {"args": ["mcp"]})
    assert document.get(()) == {**before, "mcp": {"memorykit": {"args": ["mcp"]}}}
    document.remove(("mcp",))
    assert document.text == text


def test_json5_values_are_read():
    assert JsonText("{a: 'it\\'s \"so\"\\x21', b: 0xFF}", json5=True).get(()) == {
        "a": 'it\'s "so"!',
        "b": 255,
    }


@pytest.mark.parametrize("text", ["{", '{"a" 1}', '{"a": 1 "b": 2}', "{,}", "{a: 1}", "[]", "{} x"])
def test_what_is_not_a_json_object_is_refused(text):
    with pytest.raises(ValueError, match=r"line 1|object"):
        JsonText(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x" # mine\r\n\r\n[mcp_servers.other]\r\ncommand = "y"\r\n',
        'mcp_servers = { other = { command = "y" } }\n',
        'mcp_servers.other.command = "y"\n',
        'prompt = """\n[mcp_servers.memorykit]\nonly words\n"""\n',
    ],
)
def test_a_toml_table_comes_and_goes(text):
    table = {"command": "C:\\my tools\\memorykit", "env": {"A": "中"}}
    added = toml_text.with_table(text, "mcp_servers", "memorykit", table)
    assert tomllib.loads(added)["mcp_servers"]["memorykit"] == table
    removed = toml_text.without_table(added, "mcp_servers", "memorykit")
    assert tomllib.loads(removed) == tomllib.loads(text)
    assert ("# mine" in removed) == ("# mine" in text)


def test_the_comment_above_the_next_toml_table_stays():
    ours = toml_text.with_table("a = 1\n", "mcp_servers", "memorykit", {"command": "x"})
    theirs = "\n# Trusted on Monday\n[projects.p]\ntrust_level = 'trusted'\n"
    assert toml_text.without_table(ours + theirs, "mcp_servers", "memorykit") == "a = 1\n" + theirs


@pytest.mark.parametrize(
    "data", [b"", b"# none\n[]\n", b"---\n", b"  - id: a # mine\n    on: !!js x.y\n", b"- a\r\n- b"]
)
def test_yaml_rows_come_and_go(data):
    added = yaml_list.with_rows(data, [{"id": "memorykit"}])
    assert yaml.load(added, yaml.BaseLoader)[-1] == {"id": "memorykit"}
    assert yaml_list.with_rows(added, [{"id": "memorykit"}]) == added
    assert yaml_list.without_rows(added) == data


@pytest.mark.parametrize("data", [b"a: 1\n", b"[a]\n", b"- [\n", b"- a\n...\n"])
def test_yaml_that_cannot_take_a_row_is_refused(data):
    with pytest.raises(ValueError, match=r"\w"):
        yaml_list.with_rows(data, [{"id": "memorykit"}])


@given(
    st.lists(st.sampled_from(["# 规则说明", "", "text", "```", "  "]), max_size=5),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
)
def test_guidance_comes_and_goes_in_the_files_own_encoding(lines, newline, encoding):
    data = newline.join(lines).encode(encoding)
    added = guidance.with_block(data)
    assert guidance.START in added.decode(encoding)
    assert guidance.with_block(added) == added
    assert guidance.without_block(added) == data


def test_guidance_is_renewed_where_it_stands_and_not_in_an_example():
    example = f"```\n{guidance.START}\n```\n"
    old = f"{example}{guidance.START}\nold\n{guidance.END}\nMine\n".encode()
    assert guidance.with_block(old, "new") == old.replace(b"old", b"new")


def test_a_lone_marker_is_refused():
    with pytest.raises(Refused, match="line 2"):
        guidance.with_block(f"a\n{guidance.START}\nMine\n".encode())
