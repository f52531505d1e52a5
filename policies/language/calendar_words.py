"""The days and months of a gloss, as patterns and as dates."""

import calendar
import re
from datetime import date, timedelta

from policies.language.vocabulary import ENGLISH, Language

WEEKDAYS = tuple(ENGLISH.weekdays.split())
MONTHS = tuple(ENGLISH.months.split())
NEAR_DAYS = {
    "2 days ago": -2,
    "yesterday": -1,
    "today": 0,
    "tonight": 0,
    "tomorrow": 1,
    "in 2 days": 2,
}

WEEKDAY = "|".join(WEEKDAYS)
FULL_MONTH = "|".join(MONTHS)
MONTH = rf"(?:{FULL_MONTH}|{'|'.join(name[:3] for name in MONTHS)})\b"
DAY = r"\d{1,2}(?:st|nd|rd|th|ste|de|e|er|º|\.º?)?(?![\w:])"
YEAR = r"(?:19|20)\d\d\b"
OF_YEAR = rf"(?:\.?,? (?:of |from )?(?P<year>{YEAR}))?"

_WRITTEN_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<year>{YEAR})-(?P<month>\d\d)-(?P<day>\d\d)(?!\d)",
        rf"(?P<day>{DAY}) (?:of )?(?P<month>{MONTH}){OF_YEAR}",
        rf"(?P<month>{MONTH})\.? (?:the )?(?P<day>\d\d?(?:st|nd|rd|th)?)\b(?![:.,]\d){OF_YEAR}",
    )
]
_IN_FIGURES = re.compile(rf"(\d\d?)([-./])(\d\d?)\2(?:({YEAR})|(?<=\d\d\.)(?!\d))")

WrittenDate = tuple[int | None, int, int]
"""A year if one was given, a month and a day."""


def written_date(words: str, at: int, language: Language) -> tuple[WrittenDate, int] | None:
    """The calendar date that starts at a position in a gloss, and where it ends."""
    for pattern in _WRITTEN_DATES:
        if found := pattern.match(words, at):
            day = int(found["day"].rstrip("stndrhe.º"))
            year = int(found["year"]) if found["year"] else None
            return (year, month_number(found["month"]), day), found.end()
    if found := _IN_FIGURES.match(words, at):
        day, month = int(found[1]), int(found[3])
        if language is ENGLISH:
            # In English 03/04/2027 is in March for some and in April for others.
            if not found[4] or (day != month and max(day, month) <= 12):
                return None
            month, day = sorted((day, month))
        if 1 <= month <= 12:
            return (int(found[4]) if found[4] else None, month, day), found.end()
    return None


def month_number(name: str) -> int:
    return int(name) if name.isdigit() else [each[:3] for each in MONTHS].index(name[:3]) + 1


def month_end(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])


def valid_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def coming_day(word: str, said_on: date) -> date:
    """The day meant by a word such as "tomorrow", or the first such weekday from `said_on`."""
    if word in NEAR_DAYS:
        return said_on + timedelta(NEAR_DAYS[word])
    return said_on + timedelta((WEEKDAYS.index(word) - said_on.weekday()) % 7)
