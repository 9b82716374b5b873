import json

import pytest

from memorykit.config.schema import SETTINGS
from memorykit.errors import BadInput, Refused
from memorykit.home import folders
from memorykit.surfaces.serialize import to_json
from memorykit.surfaces.tools import curation

CONFIG = ".memorykit/config.toml"


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("search.top_k", "5", 5),
        ("search.min_score", "1", 1.0),
        ("index.vectors", "True", True),
        ("language", "zh", "zh"),
        ("index.model", "123", "123"),
        ("files.exclude", "drafts, 旧的", ["drafts", "旧的"]),
        ("files.exclude", '["a,b"]', ["a,b"]),
        ("files.exclude", "", []),
        ("distill.trim_from", "2026-03-04", "2026-03-04"),
    ],
)
def test_text_becomes_the_setting_s_type(cli, key, typed, value):
    assert cli("config", "set", key, typed).code == 0
    assert cli("config", "get", key, "--json").json["value"] == value


def test_every_default_can_be_set_as_it_is_shown(vault):
    for known in vault.config.list():
        assert vault.config.set(known.key, to_json(known.default)).value == known.default
    assert all(known.source != "default" for known in vault.config.list())


def test_comments_are_kept_and_the_change_is_in_force_at_once(vault, write, read, memory):
    text = "# Mine\r\nsearch.min_score = 0  # keep all\r\nsearch.top_k = 9  # enough\r\n"
    write(CONFIG, text)
    write("a.md", "- tea one\n- tea two\n")
    vault.config.set("search.top_k", 1)
    assert read(CONFIG) == text.replace("9", "1")
    assert len(vault.search("tea").hits) == 1
    assert vault.config.unset("search.top_k").source == "default"
    assert len(vault.search("tea").hits) == 2


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("search.top_k", "-1", "whole number from 1"),
        ("search.top_k", "2.5", "whole number"),
        ("search.min_score", "nan", "a number"),
        ("search.topk", "5", "Did you mean search.top_k"),
        ("index.vectors", "maybe", "true or false"),
        ("language", "fr", "one of"),
        ("index.model", "a\nb = 1", "one line"),
        ("files.exclude", "../out", "inside the vault"),
        ("files.exclude", '["open', "list of texts"),
        ("files.log_folders", "missing", "no folder"),
        ("recall.sources", "~/missing", "no folder"),
        ("index.model", "~/missing", "folder that exists"),
    ],
)
def test_a_bad_value_or_path_is_one_line_and_changes_nothing(cli, files, key, value, message):
    users = folders.config_file().read_bytes()
    done = cli("config", "set", key, value)
    assert (done.code, done.err.count("\n"), message in done.err) == (1, 1, True)
    assert (files(), folders.config_file().read_bytes()) == ({}, users)


def test_the_vault_s_file_overrides_the_user_s_and_cannot_name_an_endpoint(cli, vault, read):
    cli("config", "set", "search.top_k", "3")
    assert "overrides" in cli("config", "set", "--user", "search.top_k", "4").err
    assert cli("config", "unset", "search.top_k", "--json").json["value"] == 4
    assert vault.config.set("index.endpoint_key_env", "MY_KEY").source == "user"
    assert "MY_KEY" not in read(CONFIG)
    changed = {setting["key"] for setting in cli("config", "list", "--changed", "--json").json}
    assert changed == {"search.top_k", "index.endpoint_key_env", "index.vectors"}


def test_a_setting_that_keeps_the_vault_from_opening_can_be_mended(cli, write):
    write(CONFIG, '[search]\ntop_k = "many"\ntypo = 1\n')
    assert cli("stats").code == 1
    cli("config", "unset", "search.typo")
    assert cli("config", "set", "search.top_k", "5").code == 0
    assert cli("stats").code == 0


def test_an_agent_reaches_only_the_harmless_keys(memory):
    listed = curation.config.call(memory, {}).result
    assert {setting["key"] for setting in listed} == {
        key for key, known in SETTINGS.items() if known.harmless
    }
    assert curation.config.call(memory, {"key": "recall.limit", "value": 2}).result["value"] == 2
    for arguments in ({"key": "controls.mode", "value": "on"}, {"key": "index.endpoint"}):
        with pytest.raises(Refused, match="user's to decide"):
            curation.config.call(memory, arguments)


def test_an_agent_reviews_and_forgets_by_global_refs(memory):
    memory.remember("B", "Writes tests first", scope="global", inferred=True)
    (item,) = curation.review.call(memory, {"scope": "global"}).result["items"]
    decision = {"ref": item["ref"], "decision": "accept"}
    with pytest.raises(BadInput, match="version"):
        curation.review.call(memory, decision)
    receipt = curation.review.call(memory, decision | {"version": item["version"]}).result
    assert (receipt["scope"], receipt["status"]) == ("global", "active")
    token = curation.forget.call(memory, {"ref": item["ref"]}).result["token"]
    assert curation.forget.call(memory, {"ref": item["ref"], "confirm": token}).result["applied"]


def test_the_tools_are_small():
    tools = (curation.review, curation.forget, curation.config)
    assert len(json.dumps([[tool.name, tool.description, tool.schema] for tool in tools])) < 2500


@pytest.mark.parametrize("key", ["index.endpoint", "llm.endpoint"])
def test_a_refused_address_is_shown_without_its_password(cli, key):
    folders.config_file().write_text(f'{key} = "ftp://me:hunter2@localhost/v1"\n')
    done = cli("search", "tea")
    assert key in done.err and "hunter2" not in done.err
