"""Dates in what people say, read against the day they said it."""

import re
from datetime import date

from policies.language.calendar_words import (
    DAY,
    FULL_MONTH,
    MONTH,
    MONTHS,
    NEAR_DAYS,
    OF_YEAR,
    WEEKDAY,
    WEEKDAYS,
    coming_day,
    month_end,
    month_number,
    valid_date,
    written_date,
)
from policies.language.gloss import gloss
from policies.language.languages import language_of
from policies.language.vocabulary import GERMAN, Language

__all__ = ["MONTHS", "WEEKDAYS", "last_day", "pin_relative_dates", "spelled"]

_MOST_SENTENCES = 3
_SHORT_MONTH = "|".join(name[:3] for name in MONTHS if name != "may")

# The full stops in "30. Juni" and "Sept. 3" end no sentence.
_SENTENCE_END = re.compile(rf"(?<=[.!?])(?<!\b(?:{_SHORT_MONTH})\.)\s+(?!{MONTH})|\n+")
_UNTIL = re.compile(
    r"(?<!not )\b(?:until|through|up to|valid to|(?:ends?|expires?|runs out)(?: on| at)?) +"
    r"(?:the +)?"
)
_LEADING_WEEKDAY = re.compile(rf"(?:{WEEKDAY}),? (?:the )?")
_MONTH_END = re.compile(
    rf"end of +(?P<ending>{MONTH}){OF_YEAR}"
    # "Until June" ends a clause; in "until June is back" she is a colleague.
    rf"|(?P<month>{FULL_MONTH})(?:,? (?:of )?(?P<in_year>20\d\d)\b|(?=[.,;!)]|$))"
)
_NEAR_DAY = re.compile(rf"(?:this )?({WEEKDAY}|today|tonight|tomorrow|in 2 days)\b(?!')")
_PERIOD_END = re.compile(
    r"end of +(?:the +|this )?(week|month|quarter|year|q[1-4])\b(?! (?:of )?20)"
)
_RECURRING = re.compile(
    r"\b(?:every|each|weekly|monthly|yearly|annually|fortnightly|always|usually|not more"
    rf"|from now on|going forward|stand-?ups?|retros?|(?:{WEEKDAY})s"
    rf"|(?:{WEEKDAY}) (?:of|in) (?:the |a )?month"
    rf"|(?:{WEEKDAY}) ?(?:to|through|until|and|or|[-–/,]) ?(?:{WEEKDAY}))\b"
)
_NEVER = re.compile(r"\b(?:never|nooit|nie|niemals|jamais|nunca)\b", re.I)
_YEARLY = re.compile(r"\b(?:every|each) year|annually")
_RELATIVE = re.compile(
    rf"\b(?:(?P<vague>(?:next|last) (?:{WEEKDAY})|(?:this|next|last) (?:week|month|quarter|year))"
    rf"|(?P<this>this )?(?P<day>{WEEKDAY}|{'|'.join(NEAR_DAYS)}))\b"
    rf"(?!['/]|\.\w|,? (?:the )?(?:{DAY} (?:of )?{MONTH}|{MONTH} \d|\d+(?:st|nd|rd|th)"
    r"|\d\d?[-./]\d\d?[-./])| \[)"
)
_PAST = re.compile(r"\b(?:was|were|had|did|used to)\b")
_PAST_DENIED = re.compile(r"\b(?:was|were|had|did)n['’]?t\b", re.I)
_HOLIDAY = re.compile(r"\b(?:black|good|cyber|easter) $")
_FAREWELL = re.compile(r"(?:^|[,!–-] )\W*until (?:the )?\w+\W*$")
# German says "bis" for both "until" and "by", and a deadline does not make a note untrue.
_GERMAN_STATE = re.compile(
    r"\b(?:gilt|gelten|gultig|lauft|laufen|bleib|dauer|not\b|geschlossen|gesperrt|vertritt|kostet"
    r"|ubernimmt|betreut|pausier|verlanger|befristet|eingefroren|abwesend|krank|expires|betragt"
    r"|gibt es|arbeite|verfugbar|erreichbar|offen|geoffnet|zustandig|in (?:the )?buro)"
    r"|(?:freeze|stopp|sperre|urlaub|elternzeit|rabatt|pause|homeoffice)\b"
)
_GERMAN_DEADLINE = re.compile(r"\b(?:muss|mussen|soll\w*|spatestens|fallig|fertig|erledig\w+)\b")


def spelled(day: date) -> str:
    """Such as "8 January 2027", which reads the same on both sides of the Atlantic."""
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"


def last_day(text: str, said_on: date) -> date | None:
    """The last day on which a short statement holds, if it names one, as in "until 30 June".

    A longer text has none, since a date in one sentence must not retire the others.
    """
    language = language_of(text)
    if language is None or _PAST_DENIED.search(text):
        return None
    sentences = _SENTENCE_END.split(gloss(text, language).text.strip())
    if len(sentences) > _MOST_SENTENCES:
        return None
    days = [
        _calendar_date(sentence, found.end(), said_on, language)
        or _relative_date(sentence, found.end(), said_on, never=bool(_NEVER.search(text)))
        for sentence in sentences
        if _can_lapse(sentence, language)
        for found in _UNTIL.finditer(sentence)
    ]
    return max(filter(None, days), default=None)


def pin_relative_dates(text: str, said_on: date) -> str:
    """The text with a date in brackets after "Friday" or "tomorrow", but not "every Friday".

    Where people disagree on the day meant, as for "next Friday", it gives the day of speaking.
    """
    english = gloss(text)
    words = english.text
    recurring = _RECURRING.search(words) or _NEVER.search(text)
    past = _PAST.search(words) or _PAST_DENIED.search(text)
    parts, position = [], 0
    for found in _RELATIVE.finditer(words):
        day = found["day"]
        if day in WEEKDAYS and not found["this"]:
            if recurring or _HOLIDAY.search(words[max(found.start() - 8, 0) : found.start()]):
                continue
            if past or WEEKDAYS[said_on.weekday()] == day:
                day = None
        when = spelled(coming_day(day, said_on)) if day else f"said on {spelled(said_on)}"
        end = english.span(*found.span())[1]
        parts += [text[position:end], f" [{when}]"]
        position = end
    return "".join([*parts, text[position:]])


def _can_lapse(sentence: str, language: Language) -> bool:
    if _PAST.search(sentence) or _FAREWELL.search(sentence):
        return False
    if language is GERMAN:
        return bool(_GERMAN_STATE.search(sentence)) and not _GERMAN_DEADLINE.search(sentence)
    return True


def _calendar_date(sentence: str, at: int, said_on: date, language: Language) -> date | None:
    """The coming day or month's end that is written at a position."""
    if weekday := _LEADING_WEEKDAY.match(sentence, at):
        at = weekday.end()
    day: int | None = None
    if written := written_date(sentence, at, language):
        year, month, day = written[0]
    elif found := _MONTH_END.match(sentence, at):
        month = month_number(found["ending"] or found["month"])
        year = int(found["year"] or found["in_year"] or 0)
    else:
        return None
    if not year and _YEARLY.search(sentence):
        return None
    years = [year] if year else [said_on.year, said_on.year + 1]
    days = (month_end(y, month) if day is None else valid_date(y, month, day) for y in years)
    return next((each for each in days if each and each >= said_on), None)


def _relative_date(sentence: str, at: int, said_on: date, *, never: bool) -> date | None:
    """The day meant by "Friday" or "end of the month" at a position, unless it comes round."""
    if (never or _RECURRING.search(sentence)) and not sentence.startswith(("this", "to"), at):
        return None
    if found := _PERIOD_END.match(sentence, at):
        return _period_end(found[1], said_on)
    found = _NEAR_DAY.match(sentence, at)
    # In "until Friday 31 February" the date that follows decides, even when it is none.
    if not found or re.match(rf",? (?:the )?(?:{DAY} (?:of )?)?{MONTH}", sentence[found.end() :]):
        return None
    return coming_day(found[1], said_on)


def _period_end(period: str, said_on: date) -> date:
    if period == "week":
        return coming_day("sunday", said_on)
    months = {"month": said_on.month, "quarter": (said_on.month + 2) // 3 * 3, "year": 12}
    month = months.get(period) or int(period[1]) * 3
    return month_end(said_on.year + (month < said_on.month), month)
