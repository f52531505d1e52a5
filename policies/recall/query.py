"""A question taken apart into terms, quoted phrases and filters. None of it is ever syntax."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from typing import TypeVar

import regex

from policies.errors import SaysoError
from policies.labels import Intake, Provenance
from policies.projects import ProjectScope

MAX_QUESTION_CHARACTERS = 10_000
MAX_PHRASES = 20

_SYLLABIC = r"\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}"
_SOUTHEAST_ASIAN = r"\p{Line_Break=Complex_Context}"
_UNSPACED = rf"[[{_SYLLABIC}{_SOUTHEAST_ASIAN}]&&[\p{{L}}\p{{Nl}}]]"
"""A letter of a script with no spaces between its words or, as in Korean, before their endings."""
_LETTER = rf"(?:[[\p{{L}}\p{{Nl}}\p{{No}}]--{_UNSPACED}]\p{{M}}*)"
_SPACED = rf"(?:{_LETTER}|[\d_])+"
_WORD = regex.compile(rf"{_UNSPACED}\p{{M}}*|\d+|{_LETTER}+", regex.V1)
_ASCII_WORD = re.compile(r"[a-z]+|\d+")
_CHUNK = regex.compile(rf"((?:{_UNSPACED}\p{{M}}*)+)|{_SPACED}(?:[-./:@'’]{_SPACED})*", regex.V1)
_ALPHABETIC = regex.compile(_SOUTHEAST_ASIAN)
_INVISIBLE = regex.compile(
    r"[\p{Default_Ignorable_Code_Point}\N{ARABIC TATWEEL}--\u200b]", regex.V1
)
_OPTIONAL_MARK = regex.compile(
    r"(?!(?<=[иИ])\u0306)"  # Cyrillic й is a letter of its own.
    r"[\p{M}&&[\u0300-\u036f\p{scx=Arabic}\p{scx=Hebrew}\p{scx=Syriac}\p{ccc=Nukta}]]",
    regex.V1,
)
"""Accents, and vowel marks that writers may leave out. An Indic or Thai vowel is not one."""
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_VARIANTS = str.maketrans(
    {"æ": "ae", "œ": "oe"} | dict(zip("øłđıٱىیکةۀ", "oldiاييكهه", strict=True))
)
_HUMP = re.compile(r"(?<=[a-z]{2})[A-Z][a-z]+")
_CAMEL_CASE = re.compile(r"\b[A-Z]?[a-z]{2,}(?=[A-Z][a-z])")
_CONTRACTION = re.compile(r"(?:n['’]t|['’](?:s|d|m|re|ve|ll))$", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[A-Za-z]+[-_]?\d{3,}\w*|[A-Z]+-\d+|v?\d+(\.\d+){2,}")
_QUOTED = r'["“”]([^"“”]*)["“”]'
_FILTER = r"(?<!\S)(in|from|before|after|on|project|provenance|intake):(?!//)"
_SYNTAX = re.compile(rf"{_FILTER}(?:{_QUOTED}|(<[^<>]*>|\S+))|{_QUOTED}", re.IGNORECASE)
_DAYS_AGO = {"today": 0, "yesterday": 1}
_FUNCTION_WORDS = """
    a about after again all also am an and any anybody anyone anything are as at be because been
    before being both but by ca can could did do does doing for from get got had has have having he
    her here him his how i if in into is it its just me much my of on or our she should so some
    somebody someone something than that the their them then there these they this those to too us
    very was we were what when where whether which while who whom whose why will with wo would you
    your
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())

Label = TypeVar("Label", bound=StrEnum)


def fold(text: str) -> str:
    """The text without case, accents, optional vowel marks or variants of one letter or digit."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFKD", _INVISIBLE.sub("", text)))
    bare = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), bare)
    return unicodedata.normalize("NFC", bare).casefold().translate(_VARIANTS)


def words(text: str) -> list[str]:
    """Folded runs of letters or of digits. In a script without spaces, each letter is one."""
    folded = fold(text)
    return _ASCII_WORD.findall(folded) if folded.isascii() else _WORD.findall(folded)


def humps(text: str) -> list[str]:
    """The folded parts of the camelCase names in a text, so that "retry" finds maxRetryCount."""
    parts = _HUMP.findall(text)
    return [part.lower() for part in (*_CAMEL_CASE.findall(text), *parts)] if parts else []


@dataclass(frozen=True, slots=True)
class Term:
    """Words that count only side by side, such as those of "v1.4" or "FAB-221", and as typed."""

    words: tuple[str, ...]
    typed: str
    guessed: bool = False
    """Whether it may be no word at all, as when cut from text that has no spaces."""
    any_form: bool = False
    """Whether its inflections in other languages count too, and compounds that hold it."""

    @property
    def is_identifier(self) -> bool:
        """Whether it is a ticket, a code or a full version, rather than a date, time or amount."""
        return bool(_IDENTIFIER.fullmatch(self.typed))

    def is_in(self, text: str) -> bool:
        return f" {' '.join(self.words)} " in f" {' '.join(words(text))} "


@dataclass(frozen=True, slots=True)
class Filters:
    """A hit must pass every filter, and one of the values given for each."""

    places: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    provenances: tuple[Provenance, ...] = ()
    intakes: tuple[Intake, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    """The first moment that is too late."""
    scope: ProjectScope | None = None
    """What search goes by. It is worked out from `projects`, the question and its channel."""


@dataclass(frozen=True, slots=True)
class Query:
    """`text` is the question without its filters. A hit must hold each of the `phrases`."""

    text: str
    terms: tuple[Term, ...]
    phrases: tuple[Term, ...] = ()
    filters: Filters = field(default_factory=Filters)


def check_length(question: str) -> None:
    """Refuse a question that is too long, before anything slow reads it."""
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise SaysoError(f"A question may have {MAX_QUESTION_CHARACTERS:,} characters. Shorten it.")


def parse(question: str, today: date) -> Query:
    """Read a question the way Slack's search would. Anything that is no filter is just words."""
    given: dict[str, list[str]] = {}
    phrases = []

    def take(found: re.Match[str]) -> str:
        name, quoted_value, value, phrase = found.groups()
        if name:
            given.setdefault(name.lower(), []).append(value or quoted_value)
            return " "
        phrases.append(Term(tuple(words(phrase)), phrase))
        return f" {phrase} "

    text = " ".join(_SYNTAX.sub(take, question).split())
    if len(phrases) > MAX_PHRASES:
        raise SaysoError(f"A question may quote {MAX_PHRASES} phrases. Take out some quotes.")
    if not text and not given:
        raise SaysoError("Ask a question, such as: when do we deploy?")
    return Query(text, terms(text), tuple(p for p in phrases if p.words), _filters(given, today))


def terms(text: str) -> tuple[Term, ...]:
    """What to look for, each once. Words like "the" count only if there is nothing else."""
    found = {term.words: term for term in _terms(text) if term.words}.values()
    telling = [term for term in found if len(term.words) > 1 or term.words[0] not in STOP_WORDS]
    return tuple(telling or found)


def _terms(text: str) -> Iterator[Term]:
    for chunk in _CHUNK.finditer(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))):
        typed = _CONTRACTION.sub("", chunk[0])
        parts = words(typed)
        if chunk[1] and len(parts) > 1:
            yield from _guessed_terms(parts)
            continue
        if len(parts) > 2 and parts[0] == "v":
            parts = parts[1:]  # People write both "v1.4" and "1.4".
        yield Term(tuple(parts), typed)
        for part in parts if len(parts) > 1 else humps(typed):
            if len(part) > 2:
                yield Term((part,), part)


def _guessed_terms(letters: Sequence[str]) -> Iterator[Term]:
    """Most Chinese words have two characters. In an alphabet such as Thai, two say too little."""
    size = min(3 if _ALPHABETIC.match(letters[0]) else 2, len(letters))
    for at in range(len(letters) - size + 1):
        run = tuple(letters[at : at + size])
        yield Term(run, "".join(run), guessed=True)


def _filters(given: Mapping[str, Sequence[str]], today: date) -> Filters:
    """As in Slack, `before:` and `after:` leave out the day that they name."""
    before, after, on = (
        [_day(name, value, today) for value in given.get(name, ())]
        for name in ("before", "after", "on")
    )
    day = timedelta(days=1)
    return Filters(
        places=tuple(_name("in", value) for value in given.get("in", ())),
        speakers=tuple(_name("from", value) for value in given.get("from", ())),
        projects=tuple(_name("project", value) for value in given.get("project", ())),
        provenances=tuple(_label(Provenance, value) for value in given.get("provenance", ())),
        intakes=tuple(_label(Intake, value) for value in given.get("intake", ())),
        since=max([*on, *(start + day for start in after)], default=None),
        until=min([*before, *(start + day for start in on)], default=None),
    )


def name_key(name: str) -> str:
    """A name as filters compare it: "#Acme-Web" and "acme web" are the same."""
    return " ".join(words(name))


def _name(filter_name: str, value: str) -> str:
    # Slack sends a channel or person that was picked from its menu as <#ID|name> or <@ID|name>.
    key = name_key(value.partition("|")[0])
    if not key:
        raise SaysoError(f"{filter_name}: needs a name after it.")
    return key


def _label(kind: type[Label], value: str) -> Label:
    try:
        return kind(value.lower().rstrip("?.,"))
    except ValueError:
        raise SaysoError(f"{kind.__name__.lower()}: takes {' or '.join(kind)}.") from None


def _day(filter_name: str, value: str, today: date) -> datetime:
    value = value.lower().rstrip("?.,")
    if value in _DAYS_AGO:
        value = (today - timedelta(days=_DAYS_AGO[value])).isoformat()
    if found := re.fullmatch(r"([12]\d{3})[-/](\d\d?)[-/](\d\d?)", value):
        try:
            return datetime(int(found[1]), int(found[2]), int(found[3]), tzinfo=UTC)
        except ValueError:
            pass
    raise SaysoError(f"{filter_name}: takes a date such as 2026-03-31, today or yesterday.")
