"""How a host starts memorykit: the command, its variables, and its line in each kind of shell."""

import re
import shlex
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from indexer.models import DOWNLOAD_VARIABLES
from memorykit.config import load_config
from memorykit.errors import BadConfig
from memorykit.text.secrets import mask

#: They say where the user's files are. Hosts scrub the environment, so they are written down.
FOLDER_VARIABLES = (
    "MEMORYKIT_HOME",
    "MEMORYKIT_MODELS",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
)
PROGRAM = "memorykit"
#: A word that needs no quotes in cmd, PowerShell or Git Bash.
_BARE_WORD = re.compile(r"[\w.:/-]+")


class WindowsShell(Enum):
    """What runs a host's hooks on Windows."""

    CMD_OR_BASH = auto()
    POWERSHELL = auto()
    #: The host takes a program and its `args`.
    NONE = auto()


@dataclass(frozen=True)
class Launch:
    """How to start memorykit. The default is the same on every machine, and so fit to commit."""

    words: tuple[str, ...] = (PROGRAM,)
    environment: Mapping[str, str] = field(default_factory=dict)
    #: The variables that hold the user's keys. Only their names are ever written down.
    key_variables: tuple[str, ...] = ()

    @classmethod
    def on_this_machine(cls, environment: Mapping[str, str], vault: Path | None) -> "Launch":
        name = f"{PROGRAM}.exe" if sys.platform == "win32" else PROGRAM
        script = Path(sysconfig.get_path("scripts"), name)
        # -P: a folder of the project that is named like one of our packages is not imported.
        words = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", PROGRAM]
        words += ["--vault", str(vault)] if vault else []
        folders = {key: environment[key] for key in FOLDER_VARIABLES if key in environment}
        return cls(tuple(words), folders, key_variables())

    @property
    def is_portable(self) -> bool:
        return self == Launch()

    @property
    def inherited_variables(self) -> list[str]:
        """What a host that scrubs our server's environment is asked to pass on."""
        return [*self.key_variables, *DOWNLOAD_VARIABLES]

    @property
    def environment_with_keys(self) -> dict[str, str]:
        """For a host that withholds keys unless they are asked for as `$NAME`."""
        return {**self.environment, **{name: f"${{{name}:-}}" for name in self.key_variables}}

    def shell_line(self, *arguments: str) -> str:
        """The line for sh; on Windows, for cmd and Git Bash, which cannot both take variables."""
        words = [*self.words, *arguments]
        if sys.platform == "win32":
            words = [word.replace("\\", "/") for word in words]
            return " ".join(word if _BARE_WORD.fullmatch(word) else f'"{word}"' for word in words)
        variables = [f"{key}={value}" for key, value in self.environment.items()]
        return shlex.join(["env", *variables, *words] if variables else words)

    def powershell_line(self, *arguments: str) -> str:
        """One command, with no statement to set variables: a host may put it behind a pipe."""
        words = (
            word if re.fullmatch(r"[\w-]+", word) else _literal(word)
            for word in (*self.words, *arguments)
        )
        return " ".join(["&", *words])

    def windows_command(self, shell: WindowsShell, *arguments: str) -> dict[str, Any]:
        """What replaces `shell_line` in a hook's entry, where the host's shell would not run it."""
        if sys.platform != "win32":
            return {}
        # A line without quotes is kept, since it also runs in whatever shell a host falls back to.
        has_quotes = '"' in self.shell_line(*arguments)
        if shell is WindowsShell.POWERSHELL and has_quotes:
            return {"command": self.powershell_line(*arguments)}
        if shell is WindowsShell.NONE and has_quotes:
            return {"command": self.words[0], "args": [*self.words[1:], *arguments]}
        return {}


def key_variables() -> tuple[str, ...]:
    """The names of the variables that the user's config takes keys from."""
    try:
        config = load_config()
    except BadConfig:  # `doctor` reports it, and goes on to check the hosts
        return ()
    names = dict.fromkeys((config.llm.key_env, config.index.endpoint_key_env))
    # People paste the key itself into these settings.
    return tuple(name for name in names if name.isidentifier() and mask(name) == name)


def _literal(text: str) -> str:
    """`text` as a PowerShell string. Typographic single quotes end one too, unless doubled."""
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
