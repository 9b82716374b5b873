"""How many credentials are missed, and how much ordinary text is taken for one.

    python -m benchmarks.credentials [--detect-secrets PYTHON] [--list]

PYTHON is an interpreter that has the detect-secrets package, to score it on the same texts.
"""

import argparse
import json
import random
import re
import string
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.common import data, unpack_tldr
from memorykit.text.secrets import find_credentials

LINES = Path(__file__).with_suffix(".txt")
_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "U": string.ascii_uppercase + string.digits,
}
_PEER = """
import json, sys
from detect_secrets.core.scan import scan_line
from detect_secrets.settings import default_settings
with default_settings() as settings:
    # Asked about single lines, these two report every word.
    settings.disable_plugins("Base64HighEntropyString", "HexHighEntropyString", "IPPublicDetector")
    print(json.dumps([
        [found.secret_value for line in text.split("\\n") for found in scan_line(line)]
        for text in json.load(sys.stdin)
    ]))
"""

#: For each text, the pieces of it that are taken for credentials.
Finder = Callable[[list[str]], list[list[str]]]


def labelled() -> list[tuple[str, str]]:
    """Each text and its secret, or "". `{a20}` becomes 20 random characters, so none is stored."""
    chance = random.Random(1)

    def filled(found: re.Match[str]) -> str:
        return "".join(chance.choices(_ALPHABETS[found[1]], k=int(found[2])))

    cases = []
    for line in LINES.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("# "):
            text = re.sub(r"\{([ahU])(\d+)\}", filled, line).replace("⏎", "\n")
            secret = re.search("«(.*)»", text)
            cases.append((re.sub("[«»]", "", text), secret[1] if secret else ""))
    return cases


def real_texts() -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        pages = sorted(unpack_tldr(Path(folder)).rglob("*.md"))
        texts = [page.read_text(encoding="utf-8") for page in pages]
    commits = json.loads(data("prompts/curl.json").read_bytes())["memories"]
    return texts + [commit["text"] for commit in commits]


def ours(texts: list[str]) -> list[list[str]]:
    return [[text[start:end] for _, start, end in find_credentials(text)] for text in texts]


def detect_secrets(python: str) -> Finder:
    def find(texts: list[str]) -> list[list[str]]:
        command = [python, "-c", _PEER]
        done = subprocess.run(command, input=json.dumps(texts), capture_output=True, text=True)
        done.check_returncode()
        return json.loads(done.stdout)

    return find


def report(name: str, find: Finder, real: list[str], *, listed: bool) -> None:
    cases = labelled()
    found = list(zip(cases, find([text for text, _ in cases]), strict=True))
    secrets = sum(bool(secret) for _, secret in cases)
    unnoticed = [text for (text, secret), hits in found if secret and not hits]
    in_part = [t for (t, secret), hits in found if secret and hits and secret not in "".join(hits)]
    alarms = [text for (text, secret), hits in found if hits and not secret]
    real_alarms = [hits[0] for hits in find(real) if hits]
    print(
        f"{name}: of {secrets} credentials, {len(unnoticed)} missed and {len(in_part)} found in "
        f"part; false alarms in {len(alarms)} of {len(cases) - secrets} lookalikes and "
        f"{len(real_alarms)} of {len(real)} real texts"
    )
    for text in [*unnoticed, *in_part, *alarms, *real_alarms] if listed else ():
        print("   ", repr(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--detect-secrets", metavar="PYTHON")
    parser.add_argument("--list", action="store_true", help="show every mistake")
    options, real = parser.parse_args(), real_texts()
    report("memorykit", ours, real, listed=options.list)
    if options.detect_secrets:
        report("detect-secrets", detect_secrets(options.detect_secrets), real, listed=options.list)


if __name__ == "__main__":
    main()
