"""`doctor`: what is wrong with this machine's setup, and the fix. It loads and fetches no model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memorykit.features.doctor import hosts, machine, vaults
from memorykit.features.doctor.finding import Finding, Status, guarded


@dataclass(frozen=True)
class Diagnosis:
    #: No finding is a fault. Warnings do not count.
    healthy: bool
    findings: list[Finding]


def diagnose(
    chosen_vault: str | Path | None, listener_status: Callable[[], dict[str, Any]]
) -> Diagnosis:
    def check_all() -> Iterator[Finding]:
        yield from guarded("config", machine.check_config())
        yield from guarded("vault", vaults.check_vaults(chosen_vault))
        yield from guarded("model", machine.check_model())
        yield from guarded("listener", machine.check_listener(listener_status))
        yield from guarded("hosts", hosts.check_hosts())

    # A broken config stops most checks with the same words, which are worth reading once.
    findings: list[Finding] = []
    for finding in check_all():
        if finding.status is not Status.FAULT or finding.message not in (
            one.message for one in findings
        ):
            findings.append(finding)
    return Diagnosis(all(one.status is not Status.FAULT for one in findings), findings)
