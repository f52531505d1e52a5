"""The period that a question asks about, such as "last week" or "vor dem 3. März"."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from policies.language.calendar_words import (
    FULL_MONTH,
    NEAR_DAYS,
    WEEKDAY,
    WEEKDAYS,
    YEAR,
    coming_day,
    month_end,
    month_number,
    valid_date,
    written_date,
)
from policies.language.gloss import Gloss, Span, gloss
from policies.language.vocabulary import DUTCH, ENGLISH

_Days = tuple[date, date]

_DAY = timedelta(days=1)
_LONGEST_QUESTION = 1_000
_UNIT = r"(?P<unit>day|week|month|quarter|year)s?"
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_STEPS = {"last": -1, "this": 0, "next": 1}

_OPENING = re.compile(
    r"(?<![\w./-])(?=\w)"
    r"(?:(?P<word>before|after|since|until|as of|between|from|in|on|during|over|of|for) +)?"
    r"(?:the +)?"
)
_JOINED = re.compile(r" +(?:and|to|until|through) +(?:the +)?")
_RELATIVE = re.compile(
    rf"(?:(?P<step>last|this|next)|last (?P<count>\d{{1,3}})|(?P<count_first>\d{{1,3}}) last)"
    rf" {_UNIT}\b"
)
_PART_OF_SOMETHING = re.compile(r"last (?:day\b|\w+ of\b)")
_AGO = re.compile(rf"(?P<count>\d{{1,3}}|a|one) {_UNIT}\b(?P<ago> ago\b)?")
_NAMED_DAY = re.compile(rf"(?P<near>today|yesterday)\b|(?P<last>last )?(?P<weekday>{WEEKDAY})\b")
_PART_OF_YEAR = re.compile(
    rf"(?:(?P<step>last|this) )?(?:(?P<month>{FULL_MONTH})|q(?P<quarter>[1-4]))\b(?!')"
    rf"(?:,? (?:of |from )?(?:(?P<year>{YEAR})|(?P<year_step>last|this) year))?"
)
_YEAR = re.compile(rf"{YEAR}(?![-.,/]\d)")
_LATEST = re.compile(r"(?<!at the )\b(?:latest|last(?= (?:time|decision|update|word)\b))\b")


@dataclass(frozen=True, slots=True)
class Period:
    """The days from `start` to `end`, both included. None leaves that side open."""

    start: date | None
    end: date | None
    span: Span
    """Where the words that said so stand in the question."""
    latest: bool = False
    """Whether the question asks for the newest, as in "the latest rate"."""

    def __contains__(self, day: date) -> bool:
        return (self.start or date.min) <= day <= (self.end or date.max)


def period_of(question: str, today: date) -> Period | None:
    """The first period that a question names. Without a year, it is the last one that has begun."""
    english = gloss(question[:_LONGEST_QUESTION])
    for opening in _OPENING.finditer(english.text):
        if found := _period_at(english, opening, today):
            start, end, stop = found
            rest = english.text[: opening.start()] + english.text[stop:]
            span = english.span(opening.start(), stop)
            return Period(start, end, span, latest=bool(_LATEST.search(rest)))
    latest = _LATEST.search(english.text)
    return Period(None, None, english.span(*latest.span()), latest=True) if latest else None


def _period_at(
    english: Gloss, opening: re.Match[str], today: date
) -> tuple[date | None, date | None, int] | None:
    word, at = opening["word"], opening.end()
    # German, French and Spanish put their word for "ago" first, and it is glossed "before".
    ago_first = word == "before" and english.language not in (ENGLISH, DUTCH)
    if (ago := _AGO.match(english.text, at)) and (ago["ago"] or ago_first):
        count = int(ago["count"]) if ago["count"].isdigit() else 1
        first, last = _stepped(ago["unit"], -count, today)
        stop, word = ago.end(), word if ago["ago"] else None
    elif found := _days_at(english, at, today, word):
        (first, last), stop = found
    else:
        return None
    joined = _JOINED.match(english.text, stop) if word in ("between", "from") else None
    if joined and (second := _days_at(english, joined.end(), today, "in")):
        until = second[0][1]
        earlier = _days_at(english, at, until, "in") if first > until else None
        return (earlier[0][0] if earlier else first), until, second[1]
    if word == "before" and english.language is DUTCH and not _says_before(english, opening):
        return None
    sides: dict[str | None, tuple[date | None, date | None]] = {
        "before": (None, first - _DAY),
        "after": (last + _DAY, None),
        "since": (first, None),
        "until": (None, last),
        "as of": (None, last),
    }
    return *sides.get(word, (first, last)), stop


def _says_before(english: Gloss, opening: re.Match[str]) -> bool:
    """Dutch "voor" is also "for". It is "before" when it has accents, or a day follows."""
    return "ó" in english.said(opening) or bool(re.match(r"\d\d? ", english.text[opening.end() :]))


def _days_at(english: Gloss, at: int, today: date, word: str | None) -> tuple[_Days, int] | None:
    """The days named at a position, and where their words end. `word` is the one before them."""
    text = english.text
    if written := written_date(text, at, english.language):
        (year, month, number), stop = written
        days = (valid_date(y, month, number) for y in ([year] if year else _years_back(today)))
        day = next((each for each in days if each and (year or each <= today)), None)
        return ((day, day), stop) if day else None
    if (found := _RELATIVE.match(text, at)) and not _PART_OF_SOMETHING.match(text, at):
        said = english.said(found).lower()
        rolling = english.language is ENGLISH and (text.endswith("the ", 0, at) or "past" in said)
        return _relative(found, today, rolling=rolling), found.end()
    # Alone, "May" may be a verb or a colleague, "Friday" any Friday, and "2026" an amount.
    if (found := _PART_OF_YEAR.match(text, at)) and (
        word not in (None, "for", "of", "on") or any(found.group("step", "year", "year_step"))
    ):
        return _part_of_year(found, today), found.end()
    if (found := _NAMED_DAY.match(text, at)) and (
        found["near"] or found["last"] or word == "since"
    ):
        day = _past_day(found["near"] or found["weekday"], today)
        return (day, day), found.end()
    if (found := _YEAR.match(text, at)) and word not in (None, "for", "of", "on", "over"):
        return (date(int(found[0]), 1, 1), date(int(found[0]), 12, 31)), found.end()
    return None


def _years_back(today: date) -> range:
    """Enough years to hold a 29 February."""
    return range(today.year, today.year - 5, -1)


def _past_day(word: str, today: date) -> date:
    if word in NEAR_DAYS:
        return coming_day(word, today)
    return today - timedelta((today.weekday() - WEEKDAYS.index(word)) % 7 or 7)


def _relative(found: re.Match[str], today: date, *, rolling: bool) -> _Days:
    """ "Last week" is the calendar's, while "the last week" and "the last 3 days" end today."""
    count = found["count"] or found["count_first"] or (rolling and found["step"] == "last")
    if not count:
        return _stepped(found["unit"], _STEPS[found["step"]], today)
    days = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}[found["unit"]]
    return today - timedelta(days * int(count)), today


def _stepped(unit: str, steps: int, today: date) -> _Days:
    """The calendar day, week, month, quarter or year that is some steps from today's."""
    if unit == "day":
        return today + steps * _DAY, today + steps * _DAY
    if unit == "week":
        monday = today + timedelta(7 * steps - today.weekday())
        return monday, monday + 6 * _DAY
    size = _MONTHS_IN[unit]
    year, month = divmod(((today.year * 12 + today.month - 1) // size + steps) * size, 12)
    return date(year, month + 1, 1), month_end(year, month + size)


def _part_of_year(found: re.Match[str], today: date) -> _Days:
    last = month_number(found["month"]) if found["month"] else int(found["quarter"]) * 3
    first = last if found["month"] else last - 2
    if found["year"]:
        year = int(found["year"])
    elif found["year_step"] or found["step"] == "this":
        year = today.year - (found["year_step"] == "last")
    else:
        year = today.year - (last >= today.month if found["step"] else first > today.month)
    return date(year, first, 1), month_end(year, last)
