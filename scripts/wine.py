"""Run the tests on Windows Python under Wine.

    python -m scripts.wine FOLDER [PYTEST OPTIONS]

FOLDER keeps the Windows environment, about 2 GB, between runs: delete it when the dependencies
change. Needs Linux, git, micromamba, uv, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
tests/wine.py lists what Wine cannot run. Timings under Wine mean nothing.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from memorykit.home import folders

CHECKOUT = Path(__file__).resolve().parents[1]
PYTHON = "3.12"
#: Without these, `platform` and numpy crash, Wine opens dialogs, and each `stat` asks a driver.
_OVERRIDES = "mscoree,mshtml,winemenubuilder.exe,wbemprox,winedbg.exe,mountmgr.sys=;ucrtbase=n,b"
#: On Windows a timeout ends the whole process, so the tests run in a worker that is replaced.
_PYTEST = ("-m", "pytest", "-p", "tests.wine", "--timeout=900", "--numprocesses=1")


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def environment(folder: Path) -> dict[str, str]:
    python = folder / "python"
    programs = (python, python / "Library/bin", python / "Scripts", folder / "git")
    return {
        # Windows cannot hold the longest timeouts that Linux takes.
        **{name: value for name, value in os.environ.items() if not name.endswith("_TIMEOUT")},
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": _OVERRIDES,
        "WINEPATH": ";".join(map(windows_path, programs)),
        "MEMORYKIT_MODELS": windows_path(folders.models_dir()),
        "HF_HOME": windows_path(
            Path(os.environ.get("HF_HOME", Path.home() / ".cache/huggingface"))
        ),
        "PYTHONDONTWRITEBYTECODE": "",
        "LC_ALL": "C.UTF-8",
    }


def run(folder: Path, *command: str | Path) -> int:
    """Through a pipe, since Windows Python under Wine does not start with a file as its output."""
    with subprocess.Popen(
        # At a random address, the heap is now and then where Windows must have its own data.
        ["setarch", "--addr-no-randomize", *command],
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
        "pytest-timeout",
    )
    # Wine's CopyFile2 crashes.
    (packages / "wine.pth").write_text("import _winapi; vars(_winapi).pop('CopyFile2', None)\n")
    must("wineboot", "-i")
    must("winecfg", "-v", "win10")
    for name in ("temp", "git"):
        (folder / name).mkdir(exist_ok=True)
    for name in ("TEMP", "TMP"):  # on drive Z:, whose paths our git can translate
        value = ["/v", name, "/d", windows_path(folder / "temp")]
        must("wine", "reg", "add", r"HKCU\Environment", *value, "/f")
    compiler = "x86_64-w64-mingw32-gcc"
    must(compiler, "-municode", "-o", folder / "git/git.exe", "scripts/wine_git.c")
    # Wheels made with Rust need this library for random numbers, and Wine 8 lacks it.
    exports = folder / "exports.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = folder / "wine/drive_c/windows/system32/bcryptprimitives.dll"
    must(compiler, "-shared", "-o", library, exports)
    install = ["install", "-q", "--no-deps", "--no-index", "--no-build-isolation", "-e", "."]
    must("wine", python / "python.exe", "-m", "pip", *install)
    must("wineserver", "--wait")  # it reads the environment anew at its next start
    (folder / "ready").touch()


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "ready").exists():
        set_up(folder)
    return run(folder, "wine", folder / "python/python.exe", *_PYTEST, *sys.argv[2:])


if __name__ == "__main__":
    sys.exit(main())
