"""Keep rows of ours, as a managed block, in a YAML file that holds one list."""

import re
import textwrap
from typing import Any

import yaml

from memorykit.features.hosts.guidance import HASH_MARKERS, with_block, without_block

_EMPTY_LIST = re.compile(rb"^\[[ \t]*\]", re.MULTILINE)
_SET_ASIDE = b"# memorykit set aside: "


def with_rows(data: bytes, rows: list[Any]) -> bytes:
    theirs = _list_in(without_block(data, HASH_MARKERS))
    column = 0
    if theirs and theirs.flow_style:
        if theirs.value:
            raise ValueError("its list is written in [brackets]; write one `- ` row a line")
        data = _EMPTY_LIST.sub(lambda found: _SET_ASIDE + found[0], data, count=1)
    elif theirs:
        column = theirs.start_mark.column
    body = yaml.safe_dump(rows, sort_keys=False, allow_unicode=True, width=10_000)
    changed = with_block(data, textwrap.indent(body, " " * column), HASH_MARKERS)
    _list_in(changed)
    return changed


def without_rows(data: bytes) -> bytes:
    removed = without_block(data, HASH_MARKERS)
    return removed if _list_in(removed) else removed.replace(_SET_ASIDE, b"", 1)


def _list_in(data: bytes) -> yaml.SequenceNode | None:
    """The file's list as a node. It is not loaded, since rows may hold tags such as `!!js`."""
    try:
        node = yaml.compose(data, Loader=yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())[:120]) from error
    if isinstance(node, yaml.SequenceNode):
        return node
    if node is not None and (node.value or not isinstance(node, yaml.ScalarNode)):
        raise ValueError("it does not hold a list")
    return None
