"""How far back a person asks a connection to read."""

import re
from datetime import date, timedelta

from policies.errors import SaysoError

BEGINNING = date(1970, 1, 1)
_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_AGO = re.compile(r"(\d{1,5}) ?(d|days?|w|weeks?|m|months?|y|years?)(?: ago)?")


def parse_since(text: str, today: date) -> date:
    """The first day to read, from a date such as 2026-01-31, an age such as 90d, or "all"."""
    given = text.strip().lower()
    if given == "all":
        return BEGINNING
    if ago := _AGO.fullmatch(given):
        return today - min(timedelta(int(ago[1]) * _DAYS[ago[2][0]]), today - BEGINNING)
    try:
        day = date.fromisoformat(given)
    except ValueError:
        raise SaysoError(
            f"{text!r} does not say how far back. Use a date such as 2026-01-31, "
            "an age such as 90d, 6m or 2y, or all."
        ) from None
    if day > today:
        raise SaysoError(f"{day} is in the future, so nothing would be read.")
    return max(day, BEGINNING)
