"""The last day on which a statement holds.

A note leaves recall after that day, so a missed end costs less than a wrong one. A text gets an
end only if all of it lapses, and if every word of the date was understood.
"""

import re
from datetime import date

from policies.language.calendar_words import (
    FULL_MONTH,
    MONTH,
    MONTHS,
    OF_YEAR,
    WEEKDAY,
    WEEKDAYS,
    coming_day,
    month_end,
    month_number,
    valid_date,
    written_date,
)
from policies.language.dates import PAST, PAST_DENIED, recurs
from policies.language.gloss import gloss
from policies.language.languages import language_of
from policies.language.lexicon import VERBS
from policies.language.vocabulary import GERMAN, Language

_Reading = tuple[date, int]
"""A day, and where its words end."""

_MOST_CHARACTERS = 2_000
_MOST_SENTENCES = 3
_WORDS_IN_A_REMARK = 3
_SHORT_MONTH = "|".join(name[:3] for name in MONTHS if name != "may")
_VERB = "|".join(sorted((VERBS | {"zijn", "ist", "sind", "est", "sont", "es", "esta"}) - {"may"}))

# The full stops in "30. Juni" and "Sept. 3" end no sentence.
_SENTENCE_END = re.compile(rf"(?<=[.!?;])(?<!\b(?:{_SHORT_MONTH})\.)\s+(?!{MONTH})|\n+")
# A saved note has a date in brackets after its "Friday", which stands however late it is edited.
_PINNED = re.compile(
    rf" \[said on [^]]{{1,20}}\]|(?:this )?(?:{WEEKDAY}|tonight|tomorrow|in 2 days)"
    rf" \[(\d\d? (?:{FULL_MONTH}) \d{{4}})\]"
)
_UNTIL = re.compile(
    r"(?<!not )\b(?:until|(?<!\bgo )(?<!walk )(?<!walked )through|up to|valid to"
    r"|(?:ends?|expires?|runs out)(?: on| at)?) +(?:the +)?"
)
_LEADING_WEEKDAY = re.compile(rf"(?:{WEEKDAY}|ma|di|wo|do|vr|za|zo|mo|mi|fr|sa|so)\.?,? (?:the )?")
_MONTH_END = re.compile(
    rf"end of +(?P<ending>{MONTH}){OF_YEAR}"
    # "Until June" ends a clause; in "until June is back" she is a colleague.
    rf"|(?P<month>{FULL_MONTH})(?:,? (?:of )?(?P<in_year>20\d\d)\b|(?=[.,;!)]|$))"
)
# A day above 12 is no month. Without its last full stop, "17.10" would be a time.
_DAY_AND_MONTH = re.compile(
    r"(1[3-9]|2\d|3[01])(?:[-/]|\.(?=\d\d?\.))(0?[1-9]|1[0-2])(?:[-./](\d\d))?(?=[.,;!)]*(?:$|\n))"
)
# "Until today" mostly means "so far", as "bis heute" does.
_NEAR_DAY = re.compile(rf"(this )?({WEEKDAY}|tonight|tomorrow|in 2 days)\b(?!')")
_PERIOD_END = re.compile(r"end of +(?:the +|this )?(week|month|quarter|year|q[1-4])\b")
_YEARLY = re.compile(r"\b(?:every|each|fiscal|financial|tax) year|annually")
_MOVES_THE_DAY = re.compile(
    r"^[ ,]*(?:the |of )?'?\d++(?![:.]\d\d\b(?![-./])| ?(?:[ap]\.?m|h|u|o'clock|hour|%|[€$£])\b)"
    r"|^[ ,]*(?:or|after|before|week|in \d+)\b"
    rf"|\b(?:next|in (?:a|\d+) (?:week|month|year)s?|{WEEKDAY})\b|\b(?!may (?:be|not)){MONTH}"
)
"""What may follow a day and make it another: "Friday the 26th", "30 June next year"."""
_OUTLASTS = re.compile(
    r"\b(?:postponed|delayed|deferred|pushed|moved the|ha(?:ve|s) until|at least|at the earliest"
    r"|not longer|can be|renews?|not (?:start|open|launch|begin))\b"
    r"|\buntil\b.*\b(?:then|after that|afterwards?|thereafter)\b"
)
"""A deadline, a new date or what comes next is still worth knowing after the day."""
_TWO_STATEMENTS = re.compile(rf"\b(?:{_VERB}) .*\b(?:and|but) (?:the )?\w+ (?:{_VERB}) ")
_FAREWELL = re.compile(r"(?:^|[,!–-] |\band )\W*until (?:the )?[a-z]+(?: \w+)?(?::\w+:|\W)*+$")
# German says "bis" for both "until" and "by", and a deadline does not make a note untrue.
_GERMAN_STATE = re.compile(
    r"\b(?:gilt|gelten|gultig|lauft|laufen|bleib|dauer|not\b|geschlossen|gesperrt|vertritt|kostet"
    r"|ubernimmt|betreut|pausier|verlanger|befristet|eingefroren|abwesend|krank|expires|betragt"
    r"|gibt es|arbeite|verfugbar|erreichbar|offen|geoffnet|zustandig|in (?:the )?buro)"
    r"|(?:freeze|stopp|sperre|urlaub|elternzeit|rabatt|pause|homeoffice)\b"
)
_GERMAN_DEADLINE = re.compile(
    r"\b(?:muss|mussen|soll\w*|spatestens|fallig|fertig|erledig\w+|zeit|vergessen|eintragen"
    r"|einreichen|abgeben|beantragen|melden|schicken|senden)\b"
)


def end_date(text: str, said_on: date) -> date | None:
    """The last day on which a short statement holds, if it names one, as in "until 30 June"."""
    language = language_of(text) if len(text) <= _MOST_CHARACTERS else None
    if language is None or PAST_DENIED.search(text):
        return None
    words = _PINNED.sub(r"\1", gloss(text, language).text.strip())
    sentences = _SENTENCE_END.split(words)
    if len(sentences) > _MOST_SENTENCES or _OUTLASTS.search(" ".join(words.split())):
        return None
    ends = []
    for sentence in sentences:
        if day := _end_of(sentence, said_on, language, recurring=recurs(text)):
            ends.append(day)
        elif len(sentence.split()) > _WORDS_IN_A_REMARK or re.search(r"\d", sentence):
            return None  # A date in one sentence must not retire what another says.
    return max(ends, default=None)


def _end_of(sentence: str, said_on: date, language: Language, *, recurring: bool) -> date | None:
    if not _can_lapse(sentence, language):
        return None
    days = []
    for found in _UNTIL.finditer(sentence):
        at = found.end()
        reading = _calendar_date(sentence, at, said_on, language)
        if not reading and (not recurring or sentence.startswith(("this", "to"), at)):
            reading = _relative_date(sentence, at, said_on)
        if reading and not _MOVES_THE_DAY.search(sentence[reading[1] :].partition(" until ")[0]):
            days.append(reading[0])
        elif reading or found[0].startswith("until"):
            return None
    return max(days, default=None)


def _can_lapse(sentence: str, language: Language) -> bool:
    if sentence.endswith("?") or not _UNTIL.search(sentence):
        return False
    if any(sign.search(sentence) for sign in (PAST, _FAREWELL, _TWO_STATEMENTS)):
        return False
    if language is GERMAN:
        return bool(_GERMAN_STATE.search(sentence)) and not _GERMAN_DEADLINE.search(sentence)
    return True


def _calendar_date(sentence: str, at: int, said_on: date, language: Language) -> _Reading | None:
    """The coming day or month's end that is written at a position."""
    if weekday := _LEADING_WEEKDAY.match(sentence, at):
        at = weekday.end()
    day: int | None = None
    if written := written_date(sentence, at, language):
        (year, month, day), stop = written
    elif found := _DAY_AND_MONTH.match(sentence, at):
        day, month, stop = int(found[1]), int(found[2]), found.end()
        year = 2000 + int(found[3]) if found[3] else None
    elif found := _MONTH_END.match(sentence, at):
        month, stop = month_number(found["ending"] or found["month"]), found.end()
        year = int(found["year"] or found["in_year"] or 0)
    else:
        return None
    if not year and _YEARLY.search(sentence):
        return None
    years = [year] if year else [said_on.year, said_on.year + 1]
    days = (month_end(y, month) if day is None else valid_date(y, month, day) for y in years)
    return next(((each, stop) for each in days if each and each >= said_on), None)


def _relative_date(sentence: str, at: int, said_on: date) -> _Reading | None:
    """The day meant by "Friday" or "end of the month" at a position."""
    if found := _PERIOD_END.match(sentence, at):
        return _period_end(found[1], said_on), found.end()
    found = _NEAR_DAY.match(sentence, at)
    # Said on a Friday, "until Friday" may be today or a week from now.
    if not found or (found[2] == WEEKDAYS[said_on.weekday()] and not found[1]):
        return None
    return coming_day(found[2], said_on), found.end()


def _period_end(period: str, said_on: date) -> date:
    if period == "week":
        return coming_day("sunday", said_on)
    months = {"month": said_on.month, "quarter": (said_on.month + 2) // 3 * 3, "year": 12}
    month = months.get(period) or int(period[1]) * 3
    return month_end(said_on.year + (month < said_on.month), month)
