"""Run the demo, the tests or all checks, in an environment that this script makes.

    python3 scripts/run.py demo
    python3 scripts/run.py test [PYTEST OPTIONS]
    python3 scripts/run.py lint

It needs only Python 3.11+. The environment is `.venv`, which git ignores.
"""

import hashlib
import io
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def prepare(requirement: str) -> None:
    """Install again only when pyproject.toml has changed."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + requirement.encode())
    done = ENVIRONMENT / f"installed-{digest.hexdigest()[:12]}"
    if not done.exists():
        print("Setting up .venv, once …", flush=True)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        run("python", "-m", "pip", "install", "-qq", "--editable", requirement)
        done.touch()


def run(program: str, *arguments: str, **variables: str) -> None:
    path = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    environment = {**os.environ, "PATH": path, **variables}
    done = subprocess.run([str(PROGRAMS / program), *arguments], cwd=ROOT, env=environment)
    if done.returncode:
        sys.exit(done.returncode)


def demo() -> None:
    prepare(".")
    run("python", "-m", "scripts.demo", PYTHONUTF8="1")


def test() -> None:
    prepare(".[dev]")
    # One more than there are cores, since many tests wait for a process or a browser.
    workers = (f"--numprocesses={min((os.cpu_count() or 1) + 1, 4)}", "--dist=worksteal")
    # Tests start many processes. With no bytecode kept, each would compile it all anew.
    run("pytest", *workers, *sys.argv[2:], PYTHONDONTWRITEBYTECODE="")


def lint() -> None:
    prepare(".[dev]")
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy")
    run("lint-imports")


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (demo, test, lint)}
    if sys.version_info < (3, 11) or len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    tasks[sys.argv[1]]()
