import json

import pytest

from memorykit.home import claude_hooks
from scripts import claude_plugin


def test_the_committed_plugin_is_what_install_would_make():
    for path, content in claude_plugin.files().items():
        committed = (claude_plugin.ROOT / path).read_bytes()
        assert committed.split() == content.split(), "run `python -m scripts.claude_plugin`"


@pytest.mark.parametrize("options", [(), ("--user",), ("--shared",)])
def test_the_plugin_knows_where_an_install_has_the_same_hooks(options, project, run, save):
    allowed = {"permissions": {"allow": ["Bash(memorykit hook --host claude)"]}}
    save(project / ".claude/settings.local.json", json.dumps(allowed))
    run("install", "codex")
    assert not claude_hooks.installed(project)
    run("install", "claude", *options)
    assert claude_hooks.installed(project)
    run("uninstall", "--all")
    assert not claude_hooks.installed(project)
