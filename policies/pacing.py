"""How often to sync a connection whose service also sends events.

Such a sync only looks for events that were lost, so a quiet connection needs fewer.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

RUNS_TO_CHECK_ALL = "runs_to_check_all"
"""A reader that is backed by events puts this in its checkpoint: how many syncs it takes to look
at everything once. A connection without it is synced in every round."""

CHECK_ALL_WITHIN = timedelta(hours=20)
"""This leaves some hours of a day for waiting out rate limits."""

_ROUNDS_APART = (80, 40, 20, 10, 5)
"""Each divides the one before, so slowing down never makes many connections due at once."""


@dataclass(frozen=True, slots=True)
class Quiet:
    """When something was last said in a connection, and its `RUNS_TO_CHECK_ALL`."""

    since: datetime
    runs: int


def is_due(number: int, quiet: Quiet, synced: datetime, now: datetime, period: timedelta) -> bool:
    """Whether a connection's turn has come since it was `synced`, with a round each `period`.

    Turns are no further apart than it has been quiet. Its `number` staggers them.
    """
    longest = min(now - quiet.since, CHECK_ALL_WITHIN / quiet.runs)
    apart = next((rounds for rounds in _ROUNDS_APART if rounds * period <= longest), 1)

    def turn(moment: datetime) -> float:
        return (moment.timestamp() // period.total_seconds() + number) // apart

    return turn(now) != turn(synced)
