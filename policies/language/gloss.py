"""A text with its words for dates, amounts and negation put into English.

"Gilt bis Ende Juni" becomes "gilt until end of june", so one set of rules reads every language.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from text_to_num import Token, find_numbers  # type: ignore[import-untyped]

from policies.language.languages import fold, glossary_of, likeliest_language
from policies.language.vocabulary import Language

Span = tuple[int, int]
_Replacement = tuple[int, int, str]

_TOKEN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\S")
_SMALLEST_NUMBER = 2
"""In most of these languages "one" is also the article."""


@dataclass(frozen=True, slots=True)
class Gloss:
    """The lower-case English `text`, and where each of its characters came from."""

    text: str
    language: Language
    original: str
    _starts: list[int]
    _ends: list[int]

    def span(self, start: int, end: int) -> Span:
        """Where a part of `text` stands in the original."""
        return self._starts[start], self._ends[end - 1]

    def said(self, found: re.Match[str]) -> str:
        """The original words of a match in `text`."""
        return self.original[slice(*self.span(*found.span()))]


@lru_cache(maxsize=32)
def gloss(original: str, language: Language | None = None) -> Gloss:
    """Gloss a text, in the language that it is likeliest to be in unless one is given."""
    language = language or likeliest_language(original)
    folded = fold(original)
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    position = 0
    for start, end, english in [*_replacements(original, language), (len(folded), len(folded), "")]:
        if start < position:
            continue
        parts += [folded[position:start], english]
        starts += [*range(position, start), *[start] * len(english)]
        ends += [*range(position + 1, start + 1), *[end] * len(english)]
        position = end
    return Gloss("".join(parts), language, original, starts, ends)


def _replacements(original: str, language: Language) -> list[_Replacement]:
    """In order of position. Of two that start together the longer is first, or else the phrase."""
    glossary = glossary_of(language)
    phrases = [
        (*found.span(), glossary[found[0]] + " " * found[0].endswith("'"))
        for found in _phrases(language).finditer(fold(original))
    ]
    found = [*phrases, *_spelled_numbers(original, language)]
    return sorted(found, key=lambda each: (each[0], -each[1]))


@cache
def _phrases(language: Language) -> re.Pattern[str]:
    longest_first = sorted(glossary_of(language), key=len, reverse=True)
    phrases = "|".join(map(re.escape, longest_first))
    # "Le vendredi" is every Friday, but "le vendredi 12 mars" is one day.
    one_day = r"(?!le [a-z]+(?:di|che) (?:\d\d?(?:er)? [a-z]{3}|prochain|dernier))"
    return re.compile(rf"(?<![\w@#/]){one_day}(?:{phrases})(?:(?<=')|(?!\w))")


@dataclass(frozen=True)
class _Word(Token):  # type: ignore[misc]
    found: re.Match[str]

    def text(self) -> str:
        return self.found[0].lower()


def _spelled_numbers(original: str, language: Language) -> Iterator[_Replacement]:
    words = [_Word(found) for found in _TOKEN.finditer(original)]
    for number in find_numbers(words, language.code, _SMALLEST_NUMBER):
        start, end = words[number.start].found.start(), words[number.end - 1].found.end()
        yield start, end, number.text
