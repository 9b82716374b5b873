"""Run tests on Windows Python under Wine. Those that need git fail, since it has none.

    python -m scripts.wine FOLDER [PYTEST OPTIONS]

FOLDER keeps the Windows environment, about 2 GB, between runs. Needs Linux, micromamba, uv, and
Debian's wine, wine64 and binutils-mingw-w64-x86-64. Timings under Wine mean nothing.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from memorykit.home import folders

CHECKOUT = Path(__file__).resolve().parents[1]
PYTHON = "3.12"
#: Without these, `platform` and numpy crash, and Wine opens dialogs.
_OVERRIDES = "mscoree,mshtml,winemenubuilder.exe,wbemprox,winedbg.exe=;ucrtbase=n,b"


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def environment(folder: Path) -> dict[str, str]:
    python = folder / "python"
    programs = (python, python / "Library/bin", python / "Scripts")
    return {
        **os.environ,
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": _OVERRIDES,
        "WINEPATH": ";".join(map(windows_path, programs)),
        "MEMORYKIT_MODELS": windows_path(folders.models_dir()),
        "HF_HOME": windows_path(
            Path(os.environ.get("HF_HOME", Path.home() / ".cache/huggingface"))
        ),
        "PYTHONUTF8": "1",
    }


def run(folder: Path, *command: str | Path) -> int:
    """Through a pipe, since Windows Python under Wine does not start with a file as its output."""
    with subprocess.Popen(
        command,
        cwd=CHECKOUT,
        env=environment(folder),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdin and process.stdout
        process.stdin.close()
        while piece := os.read(process.stdout.fileno(), 4096):
            os.write(sys.stdout.fileno(), piece)
    return process.returncode


def set_up(folder: Path) -> None:
    def must(*command: str | Path) -> None:
        if run(folder, *command):
            sys.exit(f"This failed: {' '.join(map(str, command))}")

    python, packages = folder / "python", folder / "python/Lib/site-packages"
    conda = ["micromamba", "create", "-qy", "--platform", "win-64", "-c", "conda-forge"]
    must(*conda, "-p", python, f"python={PYTHON}", "pip")
    # Made on Linux, the environment has its pure packages where Linux would look.
    shutil.copytree(python / f"lib/python{PYTHON}/site-packages", packages, dirs_exist_ok=True)
    shutil.rmtree(python / "lib")
    wheels = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON]
    must(
        "uv",
        "pip",
        "install",
        "-q",
        *wheels,
        "--target",
        packages,
        "-r",
        "pyproject.toml",
        "--all-extras",
        "editables",
    )
    # Wine's CopyFile2 crashes.
    (packages / "wine.pth").write_text("import _winapi; vars(_winapi).pop('CopyFile2', None)\n")
    must("wineboot", "-i")
    must("winecfg", "-v", "win10")
    # Wheels made with Rust need this library for random numbers, and Wine 8 lacks it.
    exports, empty = folder / "exports.def", folder / "empty.o"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = folder / "wine/drive_c/windows/system32/bcryptprimitives.dll"
    must("x86_64-w64-mingw32-as", "-o", empty, os.devnull)
    must("x86_64-w64-mingw32-ld", "--shared", "-e", "0", "-o", library, empty, exports)
    install = ["install", "-q", "--no-deps", "--no-index", "--no-build-isolation", "-e", "."]
    must("wine", python / "python.exe", "-m", "pip", *install)
    (folder / "ready").touch()


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "ready").exists():
        set_up(folder)
    return run(folder, "wine", folder / "python/python.exe", "-m", "pytest", *sys.argv[2:])


if __name__ == "__main__":
    sys.exit(main())
