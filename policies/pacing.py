"""How often to sync a connection whose service also sends events.

Such a sync only looks for events that were lost. So a quiet connection needs fewer, and when many
want one at once, most of them can wait.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

RUNS_TO_CHECK_ALL = "runs_to_check_all"
"""A reader that is backed by events puts this in its checkpoint: how many syncs it takes to look
at everything once. A connection without it is synced in every round."""

CALLS_PER_RUN = "calls_per_run"
"""Such a reader also says how many calls a sync makes when it finds nothing new."""

CALLS_PER_ROUND = 90
"""What the syncs of one round may spend together, unless `CHECK_ALL_WITHIN` takes more."""

_TURNS_WITHIN = timedelta(hours=20)
_PUT_OFF_FOR = timedelta(hours=2)
CHECK_ALL_WITHIN = _TURNS_WITHIN + _PUT_OFF_FOR
"""This leaves some of a day for waiting out rate limits."""


@dataclass(frozen=True, slots=True)
class Paced:
    """A connection that is backed by events, with the two figures from its checkpoint."""

    id: int
    quiet_since: datetime
    synced: datetime
    runs: int
    calls: int


def due(connections: Iterable[Paced], now: datetime, period: timedelta) -> set[int]:
    """The ids to sync now, with a round each `period`.

    Regular turns come first. The calls that they leave go to connections that were active lately.
    """
    this_round = _round(now, period)
    spent, turns, active = 0, [], []
    for each in sorted(connections, key=lambda each: (each.synced, each.id)):
        last = _round(each.synced, period)
        if last == this_round:
            spent += each.calls
        elif _next_turn(each, period) <= this_round:
            turns.append(each)
        elif this_round - last >= last - _round(each.quiet_since, period):  # The waits double.
            active.append(each)
    chosen = set()
    for each in [*sorted(turns, key=lambda each: _last_round(each, period)), *active]:
        spent += each.calls
        if spent <= CALLS_PER_ROUND or _last_round(each, period) <= this_round:
            chosen.add(each.id)
    return chosen


def _next_turn(paced: Paced, period: timedelta) -> int:
    """Its id staggers a connection's turns, so that those synced together fall due apart."""
    apart, last = max(1, _TURNS_WITHIN / paced.runs // period), _round(paced.synced, period)
    return last + apart - (last + paced.id) % apart


def _last_round(paced: Paced, period: timedelta) -> int:
    """A crowded round may put a turn off, but not past this one."""
    return _next_turn(paced, period) + _PUT_OFF_FOR / paced.runs // period


def _round(moment: datetime, period: timedelta) -> int:
    return int(moment.timestamp() // period.total_seconds())
