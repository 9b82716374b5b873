"""Whether `install` has given Claude Code our hooks, so that the plugin's copy must stay silent."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

_OUR_HOOK = re.compile(r'memorykit\b[^{}]*\bhook[", ]+--host[", ]+claude\b')


def installed(project: Path) -> bool:
    """Whether any settings file that Claude Code reads in `project` runs our hook."""
    user = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    own = project / ".claude"
    for path in (own / "settings.local.json", own / "settings.json", user / "settings.json"):
        with suppress(OSError, ValueError, AttributeError):
            if _OUR_HOOK.search(json.dumps(json.loads(path.read_bytes()).get("hooks"))):
                return True
    return False
