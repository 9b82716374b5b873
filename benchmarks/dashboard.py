"""How long the dashboard's pages take in a large vault, beside a small one."""

import argparse
from contextlib import ExitStack
from pathlib import Path

import httpx2

from benchmarks.common import (
    configure,
    duration,
    generate_vault,
    interleaved,
    print_table,
    scratch_home,
    seconds,
)
from memorykit import Vault
from scripts.browser import running_dashboard

SMALL = 1000
ROUNDS = 9


def requests(passages: int, questions: list[str]) -> dict[str, list[str]]:
    """For each row, the addresses that it takes in turn."""
    return {
        "Memories, first page": ["/memories"],
        "Memories, last page": [f"/memories?offset={passages - 30}"],
        "Memories of one month": ["/memories?since=2026-02&until=2026-02"],
        "A half-typed word": [f"/memories?q={word}" for word in ("dire", "conf", "pack", "文件")],
        "A question": [str(httpx2.URL("/memories", params={"q": text})) for text in questions],
        "Overview": ["/"],
        "Review": ["/review"],
        "Suggestions": ["/suggestions"],
        "Tasks": ["/tasks"],
        "Has anything changed?": ["/pulse"],
    }


def visitor(stack: ExitStack, root: Path) -> httpx2.Client:
    with Vault.open(root) as vault:
        vault.index()
    dashboard = stack.enter_context(running_dashboard(root))
    address = dashboard.url.partition("/?")[0]
    client = httpx2.Client(base_url=address, trust_env=False, timeout=600)
    stack.enter_context(client).get(dashboard.url)
    client.get("/pulse").raise_for_status()
    return client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=100_000)
    large = parser.parse_args().passages
    with scratch_home() as folder, ExitStack() as stack:
        configure("[index]\nvectors = false\n")
        asked, clients = {}, {}
        for size in (SMALL, large):
            asked[size] = requests(size, generate_vault(folder / str(size), size))
            clients[size] = visitor(stack, folder / str(size))

        def timed(row: str) -> list[str]:
            def get(size: int, turn: int) -> None:
                paths = asked[size][row]
                clients[size].get(paths[turn % len(paths)]).raise_for_status()

            first = seconds(get, large, 0)
            both = {"small": lambda turn: get(SMALL, turn), "large": lambda turn: get(large, turn)}
            small, big = interleaved(both, ROUNDS).values()
            return [row, duration(small), duration(big), f"{big / small:.1f}×", duration(first)]

        header = ["Page", f"{SMALL:,} passages", f"{large:,}", "Ratio", "First visit"]
        print_table(header, [timed(row) for row in asked[large]])


if __name__ == "__main__":
    main()
