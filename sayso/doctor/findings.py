"""What a check is, and what comes of one."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from policies.errors import SaysoError
from sayso.wiring import Services


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class Finding:
    """The result of one check. It holds none of the team's text, so it can go in a bug report."""

    check: str
    verdict: Verdict
    detail: str


class CheckWarningError(SaysoError):
    """Sayso can run like this, but probably not as the operator means it to."""


Check = Callable[[Services], str | None]
"""Returns what it found, or None if there is nothing to check. Raises what is wrong."""

NamedCheck = tuple[str, Check, str | None]
"""A check's name, its function, and the name of the check that it depends on."""
