"""Write the Claude Code plugin, and the marketplace that offers it, from what `install` uses.

python -m scripts.claude_plugin
"""

import json
import shutil
import tomllib
from pathlib import Path

from memorykit import __version__
from memorykit.features.hosts.components import Context, FileLocation, Hooks, Server
from memorykit.features.hosts.guidance import DATA
from memorykit.features.hosts.launch import PROGRAM, Launch
from memorykit.features.hosts.table import HOSTS

ROOT = Path(__file__).resolve().parents[1]
FOLDER = "claude-plugin"


def files() -> dict[str, bytes]:
    """Each file's content, by its path in the repository."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    about = {"name": PROGRAM, "description": project["description"]}
    owner = {"name": PROGRAM}
    marketplace = {**about, "owner": owner, "plugins": [{**about, "source": f"./{FOLDER}"}]}
    manifest = {**about, "version": __version__, "author": owner}
    hooks = _as_installed(Hooks, FileLocation("hooks.json"))
    return {
        ".claude-plugin/marketplace.json": _json(marketplace),
        f"{FOLDER}/.claude-plugin/plugin.json": _json(manifest),
        f"{FOLDER}/.mcp.json": _as_installed(Server, FileLocation(".mcp.json", ("mcpServers",))),
        # With --plugin, the hook stands back wherever `install` has set up the same one.
        f"{FOLDER}/hooks/hooks.json": hooks.replace(b"--host claude", b"--host claude --plugin"),
        **{
            f"{FOLDER}/{path.relative_to(DATA).as_posix()}": path.read_bytes()
            for path in sorted(DATA.glob("skills/**/*.md"))
        },
    }


def _as_installed(kind: type[Hooks | Server], location: FileLocation) -> bytes:
    """The file that `install claude --shared` would make for that kind of component alone."""
    [component] = [
        component for component in HOSTS["claude"].components if isinstance(component, kind)
    ]
    data = b""
    for _, part in component.make(Context("claude", Launch(), location, {})):
        data = part.add_to(data)
    return data


def _json(value: object) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()


def main() -> None:
    shutil.rmtree(ROOT / FOLDER, ignore_errors=True)
    for path, content in files().items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_bytes(content)


if __name__ == "__main__":
    main()
