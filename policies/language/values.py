"""The amounts, dates and times in a text, in a form in which two spellings of one are equal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum

from policies.language.calendar_words import (
    FULL_MONTH,
    NEAR_DAYS,
    WEEKDAY,
    month_number,
    written_date,
)
from policies.language.gloss import Gloss, Span, gloss
from policies.language.vocabulary import ENGLISH, Language


class ValueKind(StrEnum):
    """What a value is. Two values of one kind, such as two weekdays, can contradict each other."""

    MONEY = "money"
    PERCENT = "percent"
    DURATION = "duration"
    NUMBER = "number"
    VERSION = "version"
    TIME = "time"
    DATE = "date"
    MONTH = "month"
    WEEKDAY = "weekday"
    RELATIVE_DATE = "relative date"


@dataclass(frozen=True, slots=True)
class Value:
    """Values are equal when their kind and key are, such as "1250.5 EUR", "09:30" or "06-30"."""

    kind: ValueKind
    key: str
    text: str = field(compare=False)
    span: Span = field(compare=False)


_Reading = tuple[ValueKind, str, int]
"""A value's kind and key, and where it ends in the gloss."""

_CURRENCIES = {
    **dict.fromkeys(("€", "eur", "euro", "euros"), "EUR"),
    **dict.fromkeys(("$", "us$", "usd", "dollar", "dollars"), "USD"),
    **dict.fromkeys(("£", "gbp", "pound", "pounds"), "GBP"),
    "r$": "BRL",
    **dict.fromkeys(("a$", "au$"), "AUD"),
    **dict.fromkeys(("c$", "ca$"), "CAD"),
    "¥": "JPY",
    "₹": "INR",
    **{code: code.upper() for code in "chf cad aud jpy inr sek nok dkk pln mxn brl".split()},
}
_SCALES = {
    "dozen": 12,
    "k": 10**3,
    "thousand": 10**3,
    "m": 10**6,
    "million": 10**6,
    "b": 10**9,
    "billion": 10**9,
    "trillion": 10**12,
    "mln": 10**6,
    "mio": 10**6,
    "bn": 10**9,
}
_UNITS = {unit: unit for unit in "second minute hour day week month quarter year".split()}
_UNITS |= {"sec": "second", "min": "minute", "h": "hour", "hr": "hour"}
_CURRENCY = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_SCALE = "|".join(sorted(_SCALES, key=len, reverse=True))
_LARGE = r"(?:dozen|thousand|million|billion|trillion)\b"

_START = re.compile(r"(?<![^\W_])(?:[^\W_]|[-.](?=\d))|[€$£¥₹]")
_LINK = re.compile(r"https?://\S+")
_VERSION = re.compile(r"v(\d+(?:\.\d+)*)\b|(?!\d{1,3}(?:\.\d{3})+(?!\d))(\d+(?:[./-]\d+){2,})")
_TIME = re.compile(
    r"(?:half (?P<half>after|before) )?(?P<hour>[01]?\d|2[0-4])(?!\d)"
    r"(?:(?P<mark>[:.hu])(?P<minute>[0-5]\d)(?!\d))?"
    r"(?: ?(?P<noon>[ap])\.?m\b| ?(?P<clock>o'clock|uhr)\b|(?P<hours> ?(?:hour|h|u)\b))?"
)
_AMOUNT = re.compile(
    rf"(?:(?P<before>{_CURRENCY}) ?)?"
    r"(?:(?P<number>-?(?:\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\.?\d+(?:[.,]\d+)*))(?:,[-–—]+)?"
    rf"|(?:(?P<half>half)[ -](?:an? )?|an? |one )(?={_LARGE}|(?:hour|day|week|month|year)\b)"
    rf"|(?={_LARGE}))"
    rf"(?: ?(?P<scale>{_SCALE})\b(?:\.(?= ?(?:{_CURRENCY})))?)?"
    rf"(?:(?(before)(?!)) ?(?:of )?(?P<after>{_CURRENCY})(?![a-z\d])| ?(?P<percent>%|percent\b)"
    rf"|[ -]?(?:(?:working|business) )?(?P<unit>{'|'.join(_UNITS)})s?\b)?"
)
_EUROS_AND_CENTS = re.compile(r"(\d+)€(\d\d)\b")
_LATE = re.compile(r" in the (?:afternoon|evening)\b")
_CLAUSE_END = re.compile(r"[.,;!?]?(?:\n|$)|[.,;!?] | (?:on|in|and|every|sharp)\b")
_PER_UNIT = re.compile(r"an? (?:hour|day|week|month|year)")
_LASTING = re.compile(r"\b(?:in|for|within|takes|after|of|is) $")
_NAMED = re.compile(
    rf"(?P<relative>{'|'.join(NEAR_DAYS)}|(?:next|last) (?:week|month|quarter|year|{WEEKDAY}))\b"
    rf"|(?P<weekday>{WEEKDAY})s?\b|(?P<month>{FULL_MONTH})\b"
)


def values_in(text: str, language: Language | None = None) -> list[Value]:
    """The values in the order in which they stand. "1.250,50 €" equals "EUR 1,250.50"."""
    english = gloss(text, language)
    return [
        Value(kind, key, text[slice(*span)], span)
        for start, (kind, key, end) in _readings(english)
        for span in [english.span(start, end)]
    ]


def _readings(english: Gloss) -> Iterator[tuple[int, _Reading]]:
    position = 0
    for start in _START.finditer(english.text):
        at = start.start()
        if at < position:
            continue
        if link := _LINK.match(english.text, at):
            position = link.end()
        elif reading := next(filter(None, (read(english, at) for read in _READERS)), None):
            yield at, reading
            position = reading[2]


def _date(english: Gloss, at: int) -> _Reading | None:
    if not (written := written_date(english.text, at, english.language)):
        return None
    (year, month, day), end = written
    return ValueKind.DATE, f"{f'{year}-' if year else ''}{month:02}-{day:02}", end


def _version(english: Gloss, at: int) -> _Reading | None:
    found = _VERSION.match(english.text, at)
    return (ValueKind.VERSION, found[1] or found[2], found.end()) if found else None


def _time(english: Gloss, at: int) -> _Reading | None:
    if not (found := _TIME.match(english.text, at)):
        return None
    sure = any(found.group("half", "noon", "clock")) or found["mark"] in (":", "h", "u")
    foreign = english.language is not ENGLISH
    # "14 uur" is a duration and "9.30" a number, unless "at" comes before them.
    after_at = english.text[max(at - 4, 0) : at] in (" at ", "at ") and (
        (foreign and found["hours"]) or _CLAUSE_END.match(english.text, found.end())
    )
    if not (sure or after_at or (foreign and found["minute"] and found["hours"])):
        return None
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if found["half"]:
        hour, minute = hour - (found["half"] == "before"), 30
    if found["noon"]:
        hour = hour % 12 + 12 * (found["noon"] == "p")
    elif hour < 12 and _LATE.match(english.text, found.end()):
        hour += 12
    return ValueKind.TIME, f"{hour % 24:02}:{minute:02}", found.end()


def _amount(english: Gloss, at: int) -> _Reading | None:
    if found := _EUROS_AND_CENTS.match(english.text, at):
        euros = f"{found[1]}.{found[2]}".rstrip("0").rstrip(".")
        return ValueKind.MONEY, f"{euros} EUR", found.end()
    found = _AMOUNT.match(english.text, at)
    if not found or not any(found.group("number", "scale", "half", "unit")):
        return None
    # "€95 an hour" gives a rate, and no length of time.
    if _PER_UNIT.fullmatch(found[0]) and not _LASTING.search(english.text[max(at - 8, 0) : at]):
        return None
    currency = _CURRENCIES.get(found["before"] or found["after"])
    scale = found["scale"]
    if scale in ("m", "b") and not currency and not english.said(found).endswith(("M", "B")):
        return ValueKind.NUMBER, f"{found['number']}{scale}", found.end()
    number: Decimal | None = Decimal("0.5" if found["half"] else 1)
    if found["number"]:
        number = _number(found["number"], english.language, whole=bool(currency and not scale))
    if number is None:
        return ValueKind.NUMBER, found["number"], found.end()
    figure = f"{number * _SCALES.get(scale, 1):f}"
    figure = figure.rstrip("0").rstrip(".") if "." in figure else figure
    if currency:
        return ValueKind.MONEY, f"{figure} {currency}", found.end()
    if found["unit"]:
        return ValueKind.DURATION, f"{figure} {_UNITS[found['unit']]}", found.end()
    return ValueKind.PERCENT if found["percent"] else ValueKind.NUMBER, figure, found.end()


def _number(written: str, language: Language, *, whole: bool) -> Decimal | None:
    """None for a list such as "1,2,3". `whole` rules out three decimals, as for a price."""
    digits = written.replace(" ", "").replace("'", "")
    grouped = re.fullmatch(r"-?[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{2,3})*(?:(?!\1)[.,]\d+)?", digits)
    if grouped:
        one_mark = len(re.findall(r"[.,]", digits)) == 1
        if not one_mark or whole or grouped[1] == ("," if language is ENGLISH else "."):
            digits = digits.replace(grouped[1], "")
    digits = digits.replace(",", ".")
    return Decimal(digits) if digits.count(".") <= 1 and len(digits) <= 18 else None


def _named(english: Gloss, at: int) -> _Reading | None:
    if not (found := _NAMED.match(english.text, at)):
        return None
    if found["relative"]:
        return ValueKind.RELATIVE_DATE, found[0], found.end()
    if found["weekday"]:
        return ValueKind.WEEKDAY, found["weekday"], found.end()
    if english.said(found) in ("may", "march") or (at == 0 and english.said(found) == "May"):
        return None
    return ValueKind.MONTH, f"{month_number(found[0]):02}", found.end()


_READERS = (_date, _version, _time, _named, _amount)
