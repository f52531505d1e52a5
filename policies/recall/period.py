"""Reading "[project] [period]", as in `/sayso changes acme 2 weeks`."""

import re
from datetime import UTC, datetime, time, timedelta

from policies.errors import SaysoError
from policies.language.periods import period_of

DEFAULT_PERIOD = timedelta(days=7)

_DAYS = {"d": 1, "f": 14, "w": 7, "m": 30, "q": 91, "y": 365}
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
_COUNTS = {"a": 1} | {word: number for number, word in enumerate(_NUMBERS, 1)}
_PERIOD = re.compile(
    r"(?:^|\s)(?:(?:for|in|over|since|the|this|last|past)\s+)*(?:"
    r"(?P<date>\d{4}-\d\d?-\d\d?)|(?P<named>today|yesterday)"
    rf"|(?:(?P<count>\d{{1,4}})\s*|(?:(?P<spelled>{'|'.join(_COUNTS)})\s)?(?=\w\w))"
    r"(?P<unit>[dwmy]|(?:day|week|fortnight|month|quarter|year)s?)"
    r")$",
    re.I,
)


def project_and_since(text: str, now: datetime) -> tuple[str | None, datetime]:
    """Split off a closing period such as `3d`, `two weeks`, `since March` or `since 2026-08-01`."""
    text = " ".join(text.split())
    if found := _PERIOD.search(text):
        return text[: found.start()] or None, _since(found, now)
    period = period_of(text, now.date())
    if period and period.start and not period.end and period.span[1] == len(text):
        return text[: period.span[0]].strip() or None, datetime.combine(period.start, time(), UTC)
    return text or None, now - DEFAULT_PERIOD


def _since(found: re.Match[str], now: datetime) -> datetime:
    if found["date"]:
        try:
            return datetime.strptime(found["date"], "%Y-%m-%d").replace(tzinfo=UTC)
        except ValueError:
            raise SaysoError(f"{found['date']} is not a date. Write it as 2026-08-31.") from None
    if found["named"]:
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        return midnight - timedelta(days=found["named"].lower() == "yesterday")
    count = int(found["count"] or _COUNTS.get((found["spelled"] or "").casefold(), 1))
    days = count * _DAYS[found["unit"][0].lower()]
    return now - timedelta(days=min(days, 36_500))
