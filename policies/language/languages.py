"""Which language a text is in, so that a check can tell when it cannot read it."""

import re
import unicodedata
from functools import cache, lru_cache

from policies.language.vocabulary import (
    ENGLISH,
    LANGUAGES,
    OTHER_DENIALS,
    OTHER_LANGUAGES,
    Language,
)

_SAMPLE_CHARACTERS = 4_000
_PAST_LATIN = "\u0250"
_ACCENTED = "àáâäçèéêëíîïñóôöùúûüÿ"
_LETTERS = frozenset(f"abcdefghijklmnopqrstuvwxyzßœµºª{_ACCENTED}")
_FOLD = str.maketrans(
    {letter: letter.lower() for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}
    | {
        form: unicodedata.normalize("NFD", letter)[0]
        for letter in _ACCENTED
        for form in (letter, letter.upper())
    }
    | {"’": "'", "−": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " "}
)
_BORROWED = frozenset("moment actual plus recent pro ago billion expire premier".split())
_OTHER_DENIAL = re.compile(OTHER_DENIALS)
_WORD = re.compile(r"(?<![\w/@#.])[^\W\d_]+(?![\w/@])")


def fold(text: str) -> str:
    """The text in lower case and without accents. Every character keeps its position."""
    return text.translate(_FOLD)


@lru_cache(maxsize=256)
def language_of(text: str) -> Language | None:
    """The language of the text, or None if Sayso cannot read it.

    A text of names and figures alone, such as "Acme: €95", counts as English.
    """
    words = _WORD.findall(text[:_SAMPLE_CHARACTERS])
    # A name keeps its own letters in any language, so capitalised words prove nothing.
    plain = [word for word in words if not (word[0].isupper() and max(word) < _PAST_LATIN)]
    if any(not _LETTERS.issuperset(word.lower()) for word in plain):
        return None
    language = likeliest_language(text)
    known = words_of(language)
    # Turkish also has a "de" and Polish a "to", and their "no" must not go unseen.
    if any(_OTHER_DENIAL.search(word) for word in plain if fold(word) not in known):
        return None
    ours = {word for word in map(fold, words) if word in known}
    others = {word.lower() for word in words if fold(word) not in known} & _other_words()
    if not ours:
        return None if others or any(len(word) > 2 for word in plain) else ENGLISH
    return language if len(ours) > len(others) else None


def likeliest_language(text: str) -> Language:
    """The language that has most of the text's words. English wins a tie."""
    words = set(_WORD.findall(fold(text[:_SAMPLE_CHARACTERS])))
    return max(LANGUAGES, key=lambda language: len(words & words_of(language)))


@cache
def glossary_of(language: Language) -> dict[str, str]:
    """The English for each of the language's phrases, which are folded."""
    glossary = dict(zip(language.months.split(), ENGLISH.months.split(), strict=True))
    for day, english in zip(language.weekdays.split(), ENGLISH.weekdays.split(), strict=True):
        glossary[day] = english
        for forms, meaning in (
            (language.next_day, f"next {english}"),
            (language.last_day, f"last {english}"),
            (language.every_day, f"{english}s"),
        ):
            glossary |= dict.fromkeys(forms.replace("{}", day).split(", "), meaning)
    for entry in " ".join(language.glossary.split()).split("; "):
        meaning, phrases = entry.split(" = ")
        glossary |= dict.fromkeys(phrases.split(", "), meaning)
    return {fold(phrase): meaning for phrase, meaning in glossary.items()}


@cache
def words_of(language: Language) -> frozenset[str]:
    """The folded words by which a language is recognised."""
    phrases = [*fold(language.common).split(), *glossary_of(language)]
    words = {word for phrase in phrases for word in re.findall(r"[a-zß]+", phrase)}
    # Single letters and words that English also has must not make English text look foreign.
    return frozenset(words if language is ENGLISH else words - set("astmq") - _BORROWED)


@cache
def _other_words() -> frozenset[str]:
    return frozenset(OTHER_LANGUAGES.split())
