"""`doctor`: what is wrong with this machine's setup, and the fix. It loads and fetches no model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memorykit.features.doctor import hosts, machine, vaults
from memorykit.features.doctor.finding import Finding, Status, catch_errors


@dataclass(frozen=True)
class Diagnosis:
    #: No finding is a fault. Warnings do not count.
    healthy: bool
    findings: list[Finding]


def diagnose(
    chosen_vault: str | Path | None, listener_status: Callable[[], dict[str, Any]]
) -> Diagnosis:
    def check_all() -> Iterator[Finding]:
        yield from catch_errors("config", machine.check_config())
        yield from catch_errors("vault", vaults.check_vaults(chosen_vault))
        yield from catch_errors("model", machine.check_model())
        yield from catch_errors("listener", machine.check_listener(listener_status))
        yield from catch_errors("hosts", hosts.check_hosts())

    # A broken config stops most checks with the same words, which are worth reading once.
    findings: list[Finding] = []
    for finding in check_all():
        if finding.status is not Status.FAULT or finding.message not in (
            finding.message for finding in findings
        ):
            findings.append(finding)
    return Diagnosis(all(finding.status is not Status.FAULT for finding in findings), findings)
