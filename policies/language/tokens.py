"""A statement as a list of tokens, in which two spellings of one thing are equal."""

import re
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from policies.language import lexicon
from policies.language.dates import MONTHS, WEEKDAYS


class TokenType(Enum):
    """What a token is. Two values of one type, such as two weekdays, can contradict each other."""

    FUNCTION_WORD = auto()
    WORD = auto()
    NAME = auto()
    NOT = auto()
    NUMBER = auto()
    TIME = auto()
    UNIT = auto()
    WEEKDAY = auto()
    MONTH = auto()


@dataclass(frozen=True, slots=True)
class Token:
    """A word or value: `key` is compared, `text` is shown."""

    key: str
    text: str
    type: TokenType

    @property
    def word(self) -> str:
        return self.text.lower()


_TOKEN = re.compile(
    r"(?P<name>https?://\S*[\w/]|[\w.+-]{0,64}[@#]\w(?:[\w.-]*\w)?)"
    r"|(?P<time>\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b|\d\d?:\d\d\b|noon\b|midnight\b)"
    r"|(?P<version>v?\d+(?:[.-]\d+){2,})"
    r"|(?P<number>(?:(?<!\w)[-−+])?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)?)"
    r"(?:(?P<thousands>k)\b|(?:st|nd|rd|th)\b)?"
    r"|(?P<word>[\u3040-\u9fff]|[a-z]+(?:-[a-z]+){0,5}-\d+\b|[^\W\d]\w*(?:\.\w+)*(?:'\w+)?[+#]*)"
    r"""|[^\s.,;:!'"“”()\[\]*`–—-]""",
    re.I,
)
_PHRASE = re.compile(rf"\b(?:{'|'.join(lexicon.PHRASES)})\b", re.I)
_ENDING = re.compile(r"(?<=\w{3})(?:ings?|ed|(?<![su])s)$")
_CALENDAR = {
    **{form: (day, TokenType.WEEKDAY) for day in WEEKDAYS for form in (day, f"{day}s", day[:3])},
    **{
        form: (days, TokenType.WEEKDAY)
        for days in ("weekday", "weekend")
        for form in (days, f"{days}s")
    },
    **{form: (month, TokenType.MONTH) for month in MONTHS for form in (month, month[:3])},
}


def tokenize(text: str) -> tuple[Token, ...]:
    """The statement's tokens in order. Only punctuation is left out."""
    text = re.sub(r"(?i)\b(?:can'?t|cannot)\b", "can not", text.replace("’", "'"))
    text = re.sub(r"(?i)n't\b", " not", re.sub(r"(?i)\bwon't", "will not", text))
    text = _PHRASE.sub(lambda found: lexicon.PHRASES.get(found[0].lower(), found[0]), text)
    return tuple(_term(found) for found in _TOKEN.finditer(text))


def _term(found: re.Match[str]) -> Token:
    text = found[0]
    if found["time"]:
        return Token(_clock(text.lower()), text, TokenType.TIME)
    if found["version"]:
        return Token(text.lower().removeprefix("v"), text, TokenType.NUMBER)
    if number := found["number"]:
        if found["thousands"] and len(number) < 12:
            number = f"{(Decimal(_plain(number)) * 1000).normalize():f}"
        return Token(_plain(number), text, TokenType.NUMBER)
    if found["name"]:
        return Token(text, text, TokenType.NAME)
    opens = found.string[max(found.start() - 2, 0) : found.start()].strip(" \n.!?:") == ""
    return _word(re.sub(r"'(?:s|re|ve|ll|m)$", "", text), opens)


def _plain(number: str) -> str:
    return number.replace(",", "").replace("−", "-")


def _word(text: str, opens_sentence: bool) -> Token:
    word = text.lower()
    if word in _CALENDAR and (text != word or word not in {"may", "sat", "sun", "mar"}):
        return Token(_CALENDAR[word][0], text, _CALENDAR[word][1])
    if word in lexicon.NUMBERS:
        return Token(lexicon.NUMBERS[word], text, TokenType.NUMBER)
    if word in lexicon.UNITS:
        return Token(lexicon.UNITS[word], text, TokenType.UNIT)
    if word in lexicon.NEGATIONS:
        return Token("not", text, TokenType.NOT)
    capital = text != word and not opens_sentence and word != "i"
    if word in lexicon.GLUE and not (capital or (len(word) > 1 and text.isupper())):
        return Token(word, text, TokenType.FUNCTION_WORD)
    named = capital or text[1:] != word[1:] or any(map(str.isdigit, word))
    return Token(key_of(word), text, TokenType.NAME if named else TokenType.WORD)


def stem(word: str) -> str:
    """The word without its inflection: "approves", "approved" and "approving" are one."""
    word = _ENDING.sub("", re.sub(r"(?<=\w\w)ie[sd]$", "y", word))
    return re.sub(r"(?<=\w{3})e$|(?<=\w\w([bgmnpt]))\1$", "", word)


_SYNONYMS = {stem(word): stem(group[0]) for group in lexicon.SYNONYMS for word in group}


def key_of(word: str) -> str:
    """What a lower-case word is compared by."""
    root = stem(word)
    return _SYNONYMS.get(root, root)


def _clock(text: str) -> str:
    if text in {"noon", "midnight"}:
        return "12:00" if text == "noon" else "0:00"
    hour, minute, *_ = [*map(int, re.findall(r"\d+", text)), 0]
    if "m" in text:
        hour = hour % 12 + 12 * ("p" in text)
    return f"{hour}:{minute:02}"
