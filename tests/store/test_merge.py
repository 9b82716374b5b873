from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorykit.store.merge import merge
from memorykit.store.plan import FileChange
from memorykit.store.records import Record, read_record, write_record


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("A\n上\nc\n", "a\n上\nC\n", "A\n上\nC\n"),
        ("a\nc\n", "a\n上\nc\nd\n", "a\nc\nd\n"),
        ("A\n上\nC\n", "A\n上\nc\n", "A\n上\nC\n"),
        ("a\n上\nc\nx\n", "a\n上\nc\ny\n", "a\n上\nc\nx\ny\n"),
        ("a\nc\n", "a\n下\nc\n", None),
        ("", "a\n上\nnew\nc\n", None),
        ("a\n上\nc\nx", "a\n上\nc\ny\n", None),
    ],
)
def test_merging(encoding, ours, theirs, merged):
    result = merge(*(text.encode(encoding) for text in ("a\n上\nc\n", ours, theirs)))
    assert result == (merged and merged.encode(encoding))


@given(st.lists(st.tuples(*[st.sampled_from(["keep", "keep", "drop", "edit", "add"])] * 2)))
def test_a_merge_has_every_new_line_and_none_that_was_removed(choices):
    def version(side):
        forms = {"keep": "{n}\n", "drop": "", "edit": "{n}/{side}\n", "add": "{n}\n{n}+{side}\n"}
        return "".join(forms[pair[side]].format(n=n, side=side) for n, pair in enumerate(choices))

    base, ours, theirs = "".join(f"{n}\n" for n in range(len(choices))), version(0), version(1)
    if (merged := merge(base.encode(), ours.encode(), theirs.encode())) is not None:
        was, one, other = (set(text.split()) for text in (base, ours, theirs))
        assert sorted(merged.decode().split()) == sorted((one & other) | ((one | other) - was))


versions = st.none() | st.text("ab\n", max_size=12).map(str.encode) | st.binary()


@given(pairs=st.lists(st.tuples(versions, versions)), action=st.text('a"\n茶'))
def test_a_record_reads_back_as_it_was_written(tmp_path, pairs, action):
    files = tuple(FileChange(f"笔记{n}.md", *pair) for n, pair in enumerate(pairs))
    record = Record(datetime(2026, 3, 4).astimezone(), action, files)
    write_record(tmp_path / "record", record, durable=False)
    assert read_record(tmp_path / "record") == record
