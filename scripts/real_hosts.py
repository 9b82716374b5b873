"""Show that memory reaches the model in real agent hosts.

    python -m scripts.real_hosts [HOST...] [--mode project|user|shared] [--clients DIR] [--latest]

Installs each host from npm, and memorykit into it, in a scratch home. Then it sends a prompt twice
to a mock model on loopback, which reads a file, runs commands and starts a subagent, and checks
what arrived. It needs no account, and POSIX.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import ExitStack
from pathlib import Path

from scripts.host_clients import CLIENTS, Client, Scratch
from scripts.mock_model import MockModel, Request

# Fiction. Each can reach the model by one way alone, and is known by words that no title holds.
RULE = "Always sign answers with the word heliotrope"
FACT = "The staging database listens on port 6543, behind the bastion named marzipan"
PITFALL = "Webhooks time out from abroad; fix: relay them through the proxy named quince"
PROMPT = "Which port does the staging database listen on?"
FILE, FILE_FACT = "billing/tax.py", "Amounts there are whole cents, as agreed with tamarind"
COMMAND, COMMAND_FACT = (
    "sh -n build.sh",
    "That check is slow, above all on the runner named juniper",
)
ERROR = "fatal: EZEBRA lock is held by another builder"
ERROR_PITFALL = "The build stops with EZEBRA lock is held; fix: stop the daemon named saffron"
JOB = "Count the pelicans"
#: What a host needs to fetch its own packages, as npm does here.
_PASSED_ON = ("LANG", "TMPDIR", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("hosts", nargs="*", help=f"of {', '.join(CLIENTS)}; default: the first two")
    parser.add_argument("--mode", choices=("project", "user", "shared"), default="project")
    parser.add_argument("--clients", type=Path, help="keep the npm packages here between runs")
    parser.add_argument("--latest", action="store_true", help="not the versions that docs name")
    parser.add_argument("--keep", type=Path, help="a new folder for the homes and the requests")
    options = parser.parse_args()
    if unknown := set(options.hosts) - CLIENTS.keys():
        parser.error(f"no client for {', '.join(unknown)}")
    if not shutil.which("npm"):
        parser.error("npm is not on the PATH")
    passed = True
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        clients = (options.clients or folder / "clients").resolve()
        for name in options.hosts or ["claude", "codex"]:
            version = fetch(CLIENTS[name], clients, options.latest)
            print(f"{name} {version}, {options.mode} install", flush=True)
            for claim, holds in try_host(name, options.mode, folder / name, clients).items():
                print(f"  {'ok    ' if holds else 'FAILED'} {claim}", flush=True)
                passed &= holds
    return 0 if passed else 1


def fetch(client: Client, folder: Path, latest: bool) -> str:
    manifest = folder / "node_modules" / client.package / "package.json"

    def version() -> str:
        return str(json.loads(manifest.read_bytes())["version"]) if manifest.exists() else ""

    if latest or version() != client.version:
        wanted = f"{client.package}@{'latest' if latest else client.version}"
        command = ["npm", "install", "--no-audit", "--no-fund", "--prefix", str(folder), wanted]
        subprocess.run(command, check=True, stdout=sys.stderr)
    return version()


def try_host(name: str, mode: str, folder: Path, clients: Path) -> dict[str, bool]:
    # With spaces, which every generated command line has to survive.
    home, project = folder / "a home", folder / "a project"
    home.mkdir(parents=True)
    project.mkdir()
    programs = [clients / "node_modules/.bin", sysconfig.get_path("scripts"), os.environ["PATH"]]
    environment = {
        **{key: os.environ[key] for key in _PASSED_ON if key in os.environ},
        "HOME": str(home),
        "PATH": os.pathsep.join(map(str, programs)),
        "DO_NOT_TRACK": "1",
        "npm_config_registry": output_of("npm", "config", "get", "registry").strip(),
    }
    # The host is not told of a private install's profile: what `install` wrote has to carry it.
    profile = {} if mode == "shared" else {"MEMORYKIT_HOME": str(folder / "a profile")}

    def memorykit(*arguments: str) -> str:
        command = (sys.executable, "-m", "memorykit", *arguments)
        return output_of(*command, cwd=project, env={**environment, **profile})

    output_of("git", "init", cwd=project, env=environment)
    config = Path(json.loads(memorykit("where", "--json"))["config"])
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("index.vectors = false\nlistener.autostart = false\n", encoding="utf-8")
    flags = [] if mode == "project" else [f"--{mode}"]
    vault = json.loads(memorykit("install", name, *flags, "--json"))["vault"]
    memorykit("remember", "B", RULE, "--title", "Signature", "--scope", "global")
    memorykit("--vault", vault, "remember", "K", FACT, "--title", "Staging database")
    memorykit("--vault", vault, "remember", "S", PITFALL, "--title", "Webhook relay")
    for text, target in ((FILE_FACT, "billing/*.py"), (COMMAND_FACT, "sh -n")):
        memorykit(
            "--vault", vault, "remember", "K", text, "--applies-to", target, "--title", target
        )
    memorykit("--vault", vault, "remember", "S", ERROR_PITFALL)
    (project / FILE).parent.mkdir()
    (project / FILE).write_text("RATE = 19\n", encoding="utf-8")
    (project / "build.sh").write_text(f"echo '{ERROR}' >&2; exit 1\n", encoding="utf-8")

    with MockModel() as model, ExitStack() as cleanup:
        # As on any day but the first. On a busy machine a hook without it may run out of time.
        memorykit("listen", "--background")
        cleanup.callback(memorykit, "listen", "--stop")
        model.call_tool("context", task="webhooks time out from abroad")
        client = CLIENTS[name]
        actions = [("read", str(project / FILE)), ("shell", COMMAND), ("shell", "sh build.sh")]
        # A host may end the turn without waiting for its subagent, so the turn takes a while.
        actions += [("subagent", JOB), ("shell", "sh -c 'sleep 8'")] * ("subagent" in client.tools)
        for kind, value in actions if client.tools else ():
            tool, arguments = client.tool_call(kind, value)
            model.call_tool(tool, **arguments)
        settings = client.prepare(Scratch(home, project, model.url))
        turns = []
        for resume in (False, True):
            earlier = len(model.requests)
            command = client.command(PROMPT, resume=resume)
            output_of(*command, cwd=project, env={**environment, **settings})
            turns.append([request for request in model.requests[earlier:] if request.tools])
    sent = "\n".join(request.text for request in model.requests)
    (folder / "requests.jsonl").write_text(sent, encoding="utf-8")
    return judge(*turns) | judge_work(turns[0], client)


def judge(first_turn: list[Request], second_turn: list[Request]) -> dict[str, bool]:
    if not (first_turn and second_turn):
        return {"the host asks the model": False}
    first, later = first_turn[0], second_turn[0].text
    offered = all(
        any(tool.is_ours(name) for tool in first.tools) for name in ("context", "remember")
    )
    return {
        "the guidance is in the first request": "memory is kept by memorykit" in first.text,
        "the skills are listed": "memorykit-coordinator" in first.text,
        "the standing rule is there": "heliotrope" in first.text,
        "the memory that answers the prompt is there": "marzipan" in first.text,
        "an unrelated memory is not": "quince" not in first.text,
        "our tools are offered": offered,
        "a call of context brings that memory to the model": any(
            "quince" in request.text for request in first_turn
        ),
        "a second turn has the rule and the answer": "heliotrope" in later and "marzipan" in later,
    }


def judge_work(requests: list[Request], client: Client) -> dict[str, bool]:
    """Each memory has to arrive with the result of its own tool call, and no sooner."""
    if not client.tools:
        return {}

    def arrives_with(word: str, call: str) -> bool:
        sent = [request.text for request in requests if PROMPT in request.text]
        return any(call in text for text in sent) and all(
            text.count(word) == (call in text) for text in sent
        )

    claims = {
        "reading a file brings what applies to it, once": arrives_with("tamarind", "RATE = 19"),
        "a command brings what applies to it, once": arrives_with("juniper", COMMAND),
        "a failure brings its pitfall, once": arrives_with("saffron", "another builder"),
    }
    if "subagent" in client.tools:
        own = [r.text for r in requests if JOB in r.text and PROMPT not in r.text]
        claims["a subagent gets the standing rule"] = bool(own) and "heliotrope" in own[0]
    return claims


def output_of(*command: str, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(
        command,
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


if __name__ == "__main__":
    sys.exit(main())
