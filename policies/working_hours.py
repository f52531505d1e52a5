"""When people are at work. What Sayso says unasked waits until then."""

from datetime import datetime, time, timedelta, tzinfo

STARTS, ENDS = time(8), time(19)

_FRIDAY, _SATURDAY, _SUNDAY = 4, 5, 6
_WORKS_ON_SUNDAYS = frozenset(
    """Asia/Jerusalem Asia/Riyadh Asia/Kuwait Asia/Qatar Asia/Bahrain Asia/Baghdad Asia/Amman
    Asia/Dhaka Africa/Cairo Africa/Algiers Africa/Tripoli""".split()
)
"""Slack tells a person's time zone but not their working days, so the zone's custom stands in."""
_LATE_BY = timedelta(hours=1)


def is_at_work(at: datetime, zone: tzinfo | None) -> bool:
    """Where the zone is unknown, any hour may be a working one."""
    return zone is None or until_work(at, zone) == timedelta()


def until_work(at: datetime, zone: tzinfo) -> timedelta:
    """How long it is until working hours, which is no time at all during them."""
    local = at.astimezone(zone)
    day = local.date() + timedelta(days=local.time() >= ENDS)
    while day.weekday() in _weekend(zone):
        day += timedelta(days=1)
    # Subtracting two times of one zone would ignore a change of the clocks between them.
    seconds = datetime.combine(day, STARTS, zone).timestamp() - at.timestamp()
    return timedelta(seconds=max(seconds, 0))


def is_daily_post_due(at: datetime, chosen: datetime, zone: tzinfo | None) -> bool:
    """Whether what was set for the `chosen` moment of today may be posted.

    A team may choose any hour of a working day. A post that missed it is made only in working
    hours, so that a restart at night wakes nobody.
    """
    if zone and chosen.astimezone(zone).weekday() in _weekend(zone):
        return False
    return chosen <= at and (at - chosen <= _LATE_BY or is_at_work(at, zone))


def _weekend(zone: tzinfo) -> tuple[int, int]:
    return _SATURDAY, _FRIDAY if str(zone) in _WORKS_ON_SUNDAYS else _SUNDAY
