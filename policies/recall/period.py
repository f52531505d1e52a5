"""Reading "[project] [period]", as in `/sayso changes acme 2 weeks`."""

import re
from datetime import UTC, datetime, timedelta

from policies.errors import SaysoError

DEFAULT_PERIOD = timedelta(days=7)

_DAYS = {"d": 1, "f": 14, "w": 7, "m": 30, "q": 91, "y": 365}
_PERIOD = re.compile(
    r"(?:^|\s)(?:(?:for|in|over|since|the|this|last|past)\s+)*(?:"
    r"(?P<date>\d{4}-\d\d?-\d\d?)|(?P<named>today|yesterday)"
    r"|(?:(?P<count>\d{1,4})\s*|(?=\w\w))"
    r"(?P<unit>[dwmy]|(?:day|week|fortnight|month|quarter|year)s?)"
    r")$",
    re.I,
)


def project_and_since(text: str, now: datetime) -> tuple[str | None, datetime]:
    """Split off a closing period such as `3d`, `last month` or `since 2026-08-01`."""
    text = " ".join(text.split())
    found = _PERIOD.search(text)
    if found is None:
        return text or None, now - DEFAULT_PERIOD
    return text[: found.start()] or None, _since(found, now)


def _since(found: re.Match[str], now: datetime) -> datetime:
    if found["date"]:
        try:
            return datetime.strptime(found["date"], "%Y-%m-%d").replace(tzinfo=UTC)
        except ValueError:
            raise SaysoError(f"{found['date']} is not a date. Write it as 2026-08-31.") from None
    if found["named"]:
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        return midnight - timedelta(days=found["named"].lower() == "yesterday")
    days = int(found["count"] or 1) * _DAYS[found["unit"][0].lower()]
    return now - timedelta(days=min(days, 36_500))
