"""Dates in what people say, read against the day they said it."""

import calendar
import re
from datetime import date, timedelta

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)

_WEEKDAY = "|".join(WEEKDAYS)
_MONTH = rf"(?:{'|'.join(f'{name}|{name[:3]}' for name in MONTHS)}|sept)\b"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,? (?P<year>20\d\d)\b)?"
_OFFSETS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}

_CALENDAR_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>20\d\d)-(?P<month>\d\d)-(?P<day>\d\d)\b",
        rf"(?P<day>{_DAY}) (?:of )?(?P<month>{_MONTH}){_YEAR}",
        rf"(?P<month>{_MONTH})\.? (?:the )?(?P<day>{_DAY}){_YEAR}",
        rf"end of (?P<month>{_MONTH}){_YEAR}",
        # "Until June" ends a clause; in "until June is back" she is a colleague.
        rf"(?P<month>{'|'.join(MONTHS)}){_YEAR}(?=[.,;!)]|$)",
    )
]
_LEADING_WEEKDAY = re.compile(rf"^(?:{_WEEKDAY}),? (?:the )?")
_NEAR_DAY = re.compile(rf"(?:this )?({_WEEKDAY}|today|tonight|tomorrow)\b(?!['’])")
_PERIOD_END = re.compile(r"end of (?:the |this )?(week|month|quarter|year|q[1-4])\b(?! 20)")
_RECURRING = re.compile(
    r"\b(?:every|each|weekly|monthly|yearly|annually|fortnightly|always|never|usually|no more"
    rf"|from now on|going forward|stand-?ups?|retros?|(?:{_WEEKDAY})s"
    rf"|(?:{_WEEKDAY}) ?(?:to|through|until|and|or|[-–/,]) ?(?:{_WEEKDAY}))\b",
    re.I,
)
_RELATIVE = re.compile(
    rf"\b(?:(?P<vague>(?:next|last) (?:{_WEEKDAY})|(?:this|next|last) (?:week|month|quarter|year))"
    rf"|(?P<this>this )?(?P<day>{_WEEKDAY}|{'|'.join(_OFFSETS)}))\b"
    rf"(?!['’/]|\.\w|,? (?:the )?(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} \d|\d+(?:st|nd|rd|th))| \[)",
    re.I,
)
_PAST = re.compile(r"\b(?:was|were|had|did|used to)\b", re.I)
_HOLIDAY = re.compile(r"\b(?:black|good|cyber|easter) $", re.I)


def spelled(day: date) -> str:
    """Such as "8 January 2027", which reads the same on both sides of the Atlantic."""
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"


def is_past(sentence: str) -> bool:
    """Whether the sentence looks back."""
    return bool(_PAST.search(sentence))


def leading_date(words: str, said_on: date, sentence: str) -> date | None:
    """The coming date that `words`, a part of `sentence`, begin with. A period gives its end."""
    words = words.lower().removeprefix("the ")
    for pattern in _CALENDAR_DATES:
        if found := pattern.match(_LEADING_WEEKDAY.sub("", words)):
            if not found["year"] and re.search(r"\b(?:every|each) year|annually", sentence, re.I):
                return None
            return _calendar_date(found.groupdict(), said_on)
    if _RECURRING.search(sentence) and not words.startswith(("this", "to")):
        return None
    if found := _PERIOD_END.match(words):
        return _period_end(found[1], said_on)
    found = _NEAR_DAY.match(words)
    return _near_day(found[1], said_on) if found else None


def pin_relative_dates(text: str, said_on: date) -> str:
    """The text with a date in brackets after "Friday" or "tomorrow", but not "every Friday".

    Where people disagree on the day meant, as for "next Friday", it gives the day of speaking.
    """
    recurring, past = _RECURRING.search(text), is_past(text)

    def anchor(found: re.Match[str]) -> str:
        day = (found["day"] or "").lower()
        if day in WEEKDAYS and not found["this"]:
            if recurring or _HOLIDAY.search(text[max(found.start() - 8, 0) : found.start()]):
                return found[0]
            if past or WEEKDAYS[said_on.weekday()] == day:
                day = ""
        when = spelled(_near_day(day, said_on)) if day else f"said on {spelled(said_on)}"
        return f"{found[0]} [{when}]"

    return _RELATIVE.sub(anchor, text)


def _near_day(word: str, said_on: date) -> date:
    if word in _OFFSETS:
        return said_on + timedelta(_OFFSETS[word])
    return said_on + timedelta((WEEKDAYS.index(word) - said_on.weekday()) % 7)


def _month_end(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])


def _period_end(period: str, said_on: date) -> date:
    if period == "week":
        return _near_day("sunday", said_on)
    months = {"month": said_on.month, "quarter": (said_on.month + 2) // 3 * 3, "year": 12}
    month = months.get(period) or int(period[1]) * 3
    return _month_end(said_on.year + (month < said_on.month), month)


def _calendar_date(parts: dict[str, str], said_on: date) -> date | None:
    name = parts["month"]
    month = int(name) if name.isdigit() else [m[:3] for m in MONTHS].index(name[:3]) + 1
    years = [int(parts["year"])] if parts["year"] else [said_on.year, said_on.year + 1]
    for year in years:
        try:
            day = _month_end(year, month)
            if "day" in parts:
                day = day.replace(day=int(parts["day"].rstrip("stndrh")))
        except ValueError:
            continue
        if day >= said_on:
            return day
    return None
