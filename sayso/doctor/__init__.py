"""Checks of an installation. Each says what it found and, if that is wrong, the fix."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from policies.errors import SaysoError
from sayso.doctor import installation, live_connections, live_slack
from sayso.doctor.findings import Check, CheckWarningError, Finding, NamedCheck, Verdict
from sayso.settings import Settings
from sayso.wiring import Services

__all__ = ["Finding", "Verdict", "examine"]


def examine(
    load: Callable[[], Settings] = Settings.load, *, live: bool = False
) -> Iterator[Finding]:
    """Run every check. The `live` ones also post to Slack and read from each connection."""
    try:
        services = Services(load())
    except SaysoError as error:
        yield Finding("settings", Verdict.FAILED, str(error))
        return
    broken: set[str] = set()
    yield from _run_all(installation.CHECKS, services, broken)
    if live:
        yield from _run_all(live_slack.CHECKS, services, broken)
    if live and "database" not in broken:
        yield from _run_all(live_connections.checks(services), services, broken)


def _run_all(
    checks: Iterable[NamedCheck], services: Services, broken: set[str]
) -> Iterator[Finding]:
    """A check is skipped if the one that it depends on is among the `broken`, which it joins."""
    for name, check, needs in checks:
        if needs in broken:
            finding = Finding(name, Verdict.SKIPPED, f"Fix the {needs} first.")
        else:
            finding = _run(name, check, services)
        if finding.verdict in {Verdict.FAILED, Verdict.SKIPPED}:
            broken.add(name)
        yield finding


def _run(name: str, check: Check, services: Services) -> Finding:
    try:
        found = check(services)
    except CheckWarningError as error:
        return Finding(name, Verdict.WARNING, str(error))
    except SaysoError as error:
        return Finding(name, Verdict.FAILED, str(error))
    except Exception as error:  # Its message might quote what a service sent.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
        return Finding(name, Verdict.FAILED, f"An answer is not as Sayso expects ({where}).")
    return Finding(name, Verdict.OK if found else Verdict.SKIPPED, found or "Not in use.")
