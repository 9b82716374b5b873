"""A developer's machine, in a scratch home: memorykit from a wheel, and folders to work in."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memorykit.home import folders

CHECKOUT = Path(__file__).resolve().parents[1]
#: The commit of version 0.1.0.
RELEASE = "3e79748"


def run(*command: str | Path, codes: tuple[int, ...] = (0,), **options: Any) -> str:
    options = options if "input" in options else {"stdin": subprocess.DEVNULL, **options}
    line = command[0] if options.get("shell") else command  # Windows would quote a list's one item
    done = subprocess.run(line, capture_output=True, encoding="utf-8", timeout=600, **options)
    if done.returncode not in codes:
        raise AssertionError(f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return str(done.stdout)


def has_release() -> bool:
    """False in a shallow clone, and in a copy without git."""
    return bool(run("git", "rev-parse", "-q", "--verify", RELEASE, cwd=CHECKOUT, codes=(0, 1, 128)))


def unpack_release(folder: Path) -> Path:
    folder.mkdir(parents=True)
    wanted = ("memorykit", "indexer", "listener", "pyproject.toml", "README.md", "LICENSE")
    run("git", "archive", "-o", folder / "source.zip", RELEASE, *wanted, cwd=CHECKOUT)
    shutil.unpack_archive(folder / "source.zip", folder)
    return folder


class Installation:
    """An environment that has memorykit from a wheel, and borrows only its dependencies."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        venv.create(folder, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", vars={"base": str(folder)})
        self.python = Path(paths["scripts"], "python.exe" if os.name == "nt" else "python")
        self.program = Path(paths["scripts"], "memorykit")
        self._borrowed = Path(paths["purelib"], "dependencies.pth")

    def install(self, source: Path) -> None:
        wheels = self._folder / "wheels" / source.name
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", wheels, cwd=source)
        self._borrowed.unlink(missing_ok=True)  # pip must not find the checkout's own install
        options = ("--no-deps", "--no-index", "--no-compile", "--force-reinstall")
        pip = (self.python, Path(sysconfig.get_path("purelib"), "pip"), "--isolated")
        run(*pip, "install", *options, *wheels.glob("*.whl"))
        # As a site folder, since on Windows mcp needs what pywin32's .pth file sets up.
        borrow = f"import site; site.addsitedir({sysconfig.get_path('purelib')!a})"
        self._borrowed.write_text(borrow, encoding="utf-8")
        where = run(self.python, "-P", "-c", "import memorykit; print(memorykit.__file__)")
        if not Path(where.strip()).is_relative_to(self._folder):
            raise AssertionError(f"{where} is imported, and not the wheel")


@dataclass
class Machine:
    installation: Installation
    home: Path
    #: Without the network it has no model, and searches by words.
    is_online: bool = True

    @property
    def environment(self) -> dict[str, str]:
        ours = ("MEMORYKIT_", "XDG_", "CLAUDE", "CODEX_", "ANTHROPIC_", "OPENAI_", "GIT_", "PYTHON")
        variables = {name: text for name, text in os.environ.items() if not name.startswith(ours)}
        variables |= dict.fromkeys(("HOME", "USERPROFILE"), str(self.home))
        variables["MEMORYKIT_HOME"] = str(self.home / "memorykit")
        for role in ("AUTHOR", "COMMITTER"):
            variables |= {f"GIT_{role}_NAME": "Ana", f"GIT_{role}_EMAIL": "ana@example.invalid"}
        if self.is_online:
            hub = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
            return variables | {"MEMORYKIT_MODELS": str(folders.models_dir()), "HF_HOME": hub}
        nowhere = dict.fromkeys(("MEMORYKIT_MODELS", "HF_HOME"), str(self.home / "no-models"))
        return variables | nowhere | {"HF_HUB_OFFLINE": "1"}

    def memorykit(self, folder: Path, arguments: list[str]) -> str:
        return run(self.installation.program, *arguments, cwd=folder, env=self.environment)

    def upgrade(self, source: Path) -> None:
        self.installation.install(source)

    def folder(self, name: str) -> "Folder":
        (self.home / name).mkdir(parents=True, exist_ok=True)
        return Folder(self, self.home / name)

    def files_with(self, word: str) -> list[Path]:
        """Those of memorykit's files that hold the word, in any case."""
        files = filter(Path.is_file, (self.home / "memorykit").rglob("*"))
        return [path for path in files if word.lower().encode() in path.read_bytes().lower()]


@dataclass(frozen=True)
class Folder:
    """A place where the developer works. Calling it runs a memorykit command there."""

    machine: Machine
    path: Path

    def __call__(self, *arguments: str | Path) -> Any:
        return json.loads(self.machine.memorykit(self.path, [*map(str, arguments), "--json"]))

    def run(self, *command: str | Path, **options: Any) -> str:
        return run(*command, cwd=self.path, env=self.machine.environment, **options)

    def git(self, *arguments: str | Path) -> str:
        return self.run("git", *arguments)

    def commit(self, message: str) -> None:
        self.git("add", ".")
        self.git("commit", "-qm", message)

    def write(self, path: str, text: str) -> None:
        """Add to a file, or make it."""
        (self.path / path).parent.mkdir(parents=True, exist_ok=True)
        with (self.path / path).open("a", encoding="utf-8", newline="\n") as file:
            file.write(text)
