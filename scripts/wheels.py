"""Check that the dependencies install from wheels on each platform and Python that we claim.

    python -m scripts.wheels

Needs uv on the PATH. Nothing is installed: the requirements are only resolved.
"""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
#: Each with uv's name for it, and the oldest macOS that it stands for.
PLATFORMS = {
    "Intel Mac": ("x86_64-apple-darwin", "13.0"),
    "Apple Silicon": ("aarch64-apple-darwin", "14.0"),
    "Windows": ("x86_64-pc-windows-msvc", ""),
    "Windows on Arm": ("aarch64-pc-windows-msvc", ""),
    "Linux": ("x86_64-manylinux_2_28", ""),
    "Linux on Arm": ("aarch64-manylinux_2_28", ""),
}
#: PyYAML has no wheel for it.
NOT_CLAIMED = {("Windows on Arm", "3.11")}


def resolve(platform: str, python: str, *options: str) -> set[str]:
    """The pinned requirements; none if they cannot be met."""
    target, macos = PLATFORMS[platform]
    command = ["uv", "pip", "compile", str(PROJECT), "--quiet", "--no-header", "--no-annotate"]
    command += ["--python-platform", target, "--python-version", python, *options]
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": macos}
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8")
    return set(done.stdout.split())


def main() -> int:
    failed = False
    for platform, python in product(PLATFORMS, PYTHONS):
        if (platform, python) in NOT_CLAIMED:
            continue
        wheels = resolve(platform, python, "--only-binary", ":all:")
        # pip takes the newest release even where that must be compiled.
        compiled = resolve(platform, python) - wheels
        failed |= not wheels or bool(compiled)
        has_model = any(pin.startswith("onnxruntime=") for pin in wheels)
        verdict = "ok" if has_model else "ok, search by words only" if wheels else "FAILED"
        if wheels and compiled:
            verdict = f"FAILED: no wheel of {', '.join(sorted(compiled))}"
        print(f"{platform}, Python {python}: {verdict}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
