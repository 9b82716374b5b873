"""How a host starts memorykit."""

import shlex
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

#: They say where the user's files are. Hosts scrub the environment, so they are written down.
CARRIED = (
    "MEMORYKIT_HOME",
    "MEMORYKIT_MODELS",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
)
PROGRAM = "memorykit"


@dataclass(frozen=True)
class Launch:
    """By default the same on every machine, and so fit to commit."""

    words: tuple[str, ...] = (PROGRAM,)
    environment: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def on_this_machine(cls, environment: Mapping[str, str], vault: Path | None) -> "Launch":
        name = f"{PROGRAM}.exe" if sys.platform == "win32" else PROGRAM
        script = Path(sysconfig.get_path("scripts"), name)
        # -P: a folder of the project that is named like one of our packages is not imported.
        words = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", PROGRAM]
        words += ["--vault", str(vault)] if vault else []
        return cls(tuple(words), {key: environment[key] for key in CARRIED if key in environment})

    @property
    def is_portable(self) -> bool:
        return self == Launch()

    def shell_line(self, *arguments: str) -> str:
        words = [*self.words, *arguments]
        if sys.platform == "win32":
            # Hosts use cmd or Git Bash there: both take this form, and neither takes `env`.
            words = [word.replace("\\", "/") for word in words]
            return " ".join(word if shlex.quote(word) == word else f'"{word}"' for word in words)
        variables = [f"{key}={value}" for key, value in self.environment.items()]
        return shlex.join(["env", *variables, *words] if variables else words)

    def powershell_line(self, *arguments: str) -> str:
        def quoted(word: str) -> str:
            return word if shlex.quote(word) == word else "'" + word.replace("'", "''") + "'"

        return " ".join(["&", *map(quoted, [*self.words, *arguments])])
