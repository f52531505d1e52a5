"""Dates in what people say, read against the day they said it."""

import re
from datetime import date

from policies.language.calendar_words import (
    DAY,
    MONTH,
    MONTHS,
    NEAR_DAYS,
    WEEKDAY,
    WEEKDAYS,
    coming_day,
)
from policies.language.gloss import Gloss, gloss
from policies.language.languages import language_of
from policies.language.vocabulary import ENGLISH

PAST = re.compile(r"\b(?:was|were|had|did|used to)\b")
PAST_DENIED = re.compile(r"\b(?:was|were|had|did)n['’]?t\b", re.I)

_NEARBY = 80
_RECURRING = re.compile(
    r"\b(?:every|each|weekly|monthly|yearly|annually|fortnightly|always|usually|not more"
    rf"|from now on|going forward|stand-?ups?|retros?|(?:{WEEKDAY})s"
    rf"|(?:{WEEKDAY}) (?:of|in) (?:the |a )?month"
    rf"|(?:{WEEKDAY}) ?(?:to|through|until|and|or|[-–/,]) ?(?:the )?(?:{WEEKDAY}))\b"
)
_NEVER = re.compile(r"\b(?:never|nooit|nie|niemals|jamais|nunca)\b", re.I)
_RELATIVE = re.compile(
    rf"\b(?:(?P<vague>(?:next|last) (?:{WEEKDAY})|(?:this|next|last) (?:week|month|quarter|year))"
    rf"|(?P<this>this )?(?P<day>{WEEKDAY}|{'|'.join(NEAR_DAYS)}))\b"
    rf"(?!['/]|\.\w|,? (?:the )?(?:{DAY} (?:of )?{MONTH}|{MONTH} \d|\d+(?:st|nd|rd|th)"
    r"|\d\d?[-./]\d\d?[-./]|\d\d?[.!]?$|\d\d?/\d)| \["
    r"| (?:of )?(?:the )?(?:next|last) week\b)"
)
_ANOTHER_WEEK = re.compile(r" (?:in (?:a week|\d+ weeks?|8\b|15\b)|week\b|after\b|before\b)")
_NO_ONE_DAY = re.compile(r"\b(?:black|good|cyber|easter|casual|any) $")
_BAN = re.compile(r"\b(?:no|geen|keine?|without|avoid) $", re.I)
_LOOKS_AHEAD = re.compile(r"\b(?:to|until|for|by|since|from|before|naar|auf|pour|para) (?:the )?$")
_PAST_TENSE = {
    "en": r"^\w+ (?:\w{2,}[^e\W]ed|sent|paid|met|went|left|spoke)\b"
    r"(?!.*\b(?:to|will|is|are|that|we)\b)",
    "nl": r"\b(?:heb|hebben|heeft)\b.*\b\w*ge\w{3,}(?:d|t|en)\b",
    "de": r"\b(?:habe|haben|hat)\b.*\b\w*ge\w{3,}(?:t|en)\b",
    "fr": r"\b(?:ai|a|avons|avez|ont) \w+é\b",
    "es": r"\w{2}(?:ó|aron|ieron)\b",
}
"""How each language tells of what has happened, so that its "Friday" is not the coming one."""


def spelled(day: date) -> str:
    """Such as "8 January 2027", which reads the same on both sides of the Atlantic."""
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"


def recurs(text: str) -> bool:
    """Whether a text speaks of a habit, so that its "Friday" is every Friday."""
    return bool(_RECURRING.search(_gloss(text).text) or _NEVER.search(text))


def pin_relative_dates(text: str, said_on: date) -> str:
    """The text with a date in brackets after "Friday" or "tomorrow", but not "every Friday".

    Where people disagree on the day meant, as for "next Friday", it gives the day of speaking.
    """
    english = _gloss(text)
    words = english.text
    recurring = recurs(text)
    past = PAST.search(words) or PAST_DENIED.search(text)
    parts, position = [], 0
    for found in _RELATIVE.finditer(words):
        day, before = found["day"], words[max(found.start() - _NEARBY, 0) : found.start()]
        if _is_no_day(english, found, before):
            continue
        if day in WEEKDAYS and not found["this"]:
            if recurring or _NO_ONE_DAY.search(before) or _is_banned(english, found):
                continue
            over = past or (not _LOOKS_AHEAD.search(before) and _in_past_tense(english, found))
            if over or WEEKDAYS[said_on.weekday()] == day:
                day = None
        if _ANOTHER_WEEK.match(words, found.end()):
            day = None
        when = spelled(coming_day(day, said_on)) if day else f"said on {spelled(said_on)}"
        end = english.span(*found.span())[1]
        parts += [text[position:end], f" [{when}]"]
        position = end
    return "".join([*parts, text[position:]])


def _gloss(text: str) -> Gloss:
    """A language that Sayso cannot read is not glossed: Danish "god morgen" names no day."""
    return gloss(text, language_of(text) or ENGLISH)


def _is_no_day(english: Gloss, found: re.Match[str], before: str) -> bool:
    """ "Morgen" is also a greeting and the morning of "Montag Morgen", and Domingo is a name."""
    said = english.said(found)
    if said.lower() != "morgen":
        return said == "Domingo"
    greeting = not before and english.text.startswith(("!", ","), found.end())
    return greeting or before.partition(" [")[0].rstrip().endswith(WEEKDAYS)


def _is_banned(english: Gloss, found: re.Match[str]) -> bool:
    """Whether a weekday is part of a standing rule, as in "no Friday deploys"."""
    start = english.span(*found.span())[0]
    return bool(_BAN.search(english.original, max(start - _NEARBY, 0), start))


def _in_past_tense(english: Gloss, found: re.Match[str]) -> bool:
    start, end = english.span(*found.span())
    before = re.split(r"[.!?\n]\s*", english.original[max(start - _NEARBY, 0) : start])[-1]
    after = re.split(r"[.!?\n]", english.original[end : end + _NEARBY])[0]
    return bool(re.search(_PAST_TENSE[english.language.code], before + after, re.I))
