import subprocess
import sys

import click

from memorykit.search import SearchResult
from memorykit.surfaces.cli.search_render import describe_hits


def test_search_shows_address_date_and_text(cli, write):
    write("memory/2026-03-03.md", "## Payments\n- [S] Webhooks time out\n")
    done = cli("search", "webhook", "timeout", "--mode", "words")
    assert (
        done.out == "memory/2026-03-03.md:2  [S]  2026-03-03  Payments\n  [S] Webhooks time out\n"
    )
    assert "words +" in cli("search", "webhook", "--explain").out


def test_json_is_what_the_library_returns(cli, vault, write):
    write("a.md", "green tea\n")
    done = cli("search", "--json", "--", "--tea")
    assert SearchResult.from_dict(done.json) == vault.search("--tea")
    assert done.json["degraded"] == "index.vectors is false"


def test_the_match_is_highlighted_even_deep_in_a_long_passage(cli, write):
    write("a.md", "Filler words. " * 100 + "The kettles whistled.\n")
    shown = describe_hits(
        cli("search", "kettle", "--json").json["hits"], "kettle", explain=False, marks=False
    )
    assert click.style("kettles", fg="yellow", bold=True) in shown
    assert len(shown) < 700


def test_no_hit_is_no_failure_and_a_bad_option_is_one_line(cli):
    nothing = cli("search", "tea")
    assert (nothing.code, nothing.out, "Nothing found" in nothing.err) == (0, "", True)
    for arguments in (["tea", "--type", "Q"], [""], ["tea", "--since", "soon"]):
        done = cli("search", *arguments)
        assert (done.code, len(done.err.splitlines())) == (2, 1)


def test_index_says_what_it_did_and_left_out(cli, write):
    write("a.md", "- one\n- two\n")
    write(".obsidian/b.md", "three\n")
    assert (
        cli("index").out == "2 passages in 1 file (1 new).\nLeft out .obsidian: a hidden folder\n"
    )
    assert cli("index", "--json").json["added"] == 0
    assert cli("index", "--rebuild", "--json").json["added"] == 1


def test_the_command_and_its_types_import_nothing_heavy():
    code = (
        "import sys, memorykit.search, memorykit.surfaces.cli.search;"
        "sys.exit(bool({'numpy', 'rich', 'onnxruntime', 'markdown_it'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
