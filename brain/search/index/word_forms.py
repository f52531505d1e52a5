"""Matching a word's other forms, and the compounds that hold it, in languages besides English.

A short message does not always show its language, and a question seldom does. So a text is
indexed under the stems of every language that it may be in, and a word is looked for under all.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from policies.recall.query import STOP_WORDS

ENGLISH = "english"

_RECOGNISED = "dutch german french spanish italian portuguese swedish danish norwegian finnish"
"""The languages in the Latin script for which tantivy has both stop words and a stemmer."""
_ANY_LATIN = (*_RECOGNISED.split(), "hungarian", "romanian", "turkish")
_BY_SCRIPT = {
    "greek": re.compile("[α-ω]"),
    "russian": re.compile("[а-я]"),
    "arabic": re.compile("[ء-ي]"),
    "tamil": re.compile("[அ-ஹ]"),
}
_HEBREW = re.compile("[א-ת]")
_HEBREW_PREFIXES = "והבלמשכ"
_HEBREW_ENDING = re.compile("(?<=...)(יות|ית|ים|ות)$")
_HEBREW_FINALS = str.maketrans("ךםןףץ", "כמנפצ")
_DEVANAGARI = re.compile("[अ-ह]")
_HINDI_NASAL = re.compile("\u0901|[ङञणनम]\u094d(?=[क-भ])")
"""Other ways to write the dot that marks a nasal."""
_HINDI_ENDING = re.compile("(?<=..)(िय[ाो]ं|[एओेो]ं|[ाीे])$")
_POLISH_ENDING = re.compile("(?<=.{4}[^aeou])(ami|ach|owi|ego|emu|ych|ymi)$")
"""Only endings that English lacks. The others are a last vowel, or are found as a compound is."""
_LAST_VOWEL = re.compile("[aeiouyаеиоуыяю]$")
_LETTERS = range(3, 41)
_RUN = 5
"""A compound is indexed as each run of this many letters, so any part of it is a phrase of runs."""
_LONG_COMPOUND = 10
_AFTER_APOSTROPHE = frozenset("stdm")
"""The ends of "what's", "don't", "we'd" and "I'm", which are also on the list for French."""


def analyzer(step: Filter) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.whitespace()).filter(step).build()


_STEMMERS = {name: analyzer(Filter.stemmer(name)) for name in (*_ANY_LATIN, *_BY_SCRIPT)}
_STOPPERS = {name: analyzer(Filter.stopword(name)) for name in _RECOGNISED.split()}


def languages_of(words: Sequence[str]) -> tuple[str, ...]:
    """The languages that a text may be in, going by its function words."""
    english = sum(word in STOP_WORDS for word in words)
    if english * 3 > len(words) > 5:
        return (ENGLISH,)
    telling = (word for word in words if word not in _AFTER_APOSTROPHE)
    counts = Counter(name for word in telling for name in _stopped_by(word))
    counts[ENGLISH] = english
    most = max(counts.values())
    if not most:
        return (ENGLISH, *_ANY_LATIN)
    counts[ENGLISH] += sum(word in _AFTER_APOSTROPHE for word in words)
    return tuple(name for name, count in counts.items() if count * 1.5 >= most)


def function_words(words: Sequence[str], languages: Sequence[str]) -> set[str]:
    """A foreign question's words like "the". One alone may be an English "door" or "war"."""
    found = {word for word in words if not set(_stopped_by(word)).isdisjoint(languages)}
    return found if len(found) > 1 and ENGLISH not in languages else set()


def index_keys(words: Sequence[str], languages: tuple[str, ...]) -> str:
    """What to index besides a text's words: nothing for plain English."""
    foreign = tuple(name for name in languages if name != ENGLISH)
    chosen = (word for word in words if foreign or not word.isascii())
    return " ".join(filter(None, (_keys(word, foreign) for word in chosen)))


@lru_cache(maxsize=1_024)
def query_keys(word: str) -> tuple[tuple[str, ...], ...]:
    """The phrases of keys by which a word's other forms, and its compounds, are indexed."""
    if not _is_word(word):
        return ()
    phrases: list[tuple[str, ...]] = [(stem,) for stem in stem_keys(word)]
    roots = {word, _LAST_VOWEL.sub("", word), _stem(word, "dutch"), _stem(word, "german")}
    for root in sorted({*roots, _POLISH_ENDING.sub("", word)}):
        if len(root) >= _RUN:
            phrases.append(tuple(_runs(root)))
        elif len(root) == _RUN - 1:
            # So few letters turn up by chance inside words, so they count only at either end.
            phrases += [(f"^{root}",), (f"{root}$",)]
    return tuple(phrases)


@lru_cache(maxsize=16_384)
def _keys(word: str, languages: tuple[str, ...]) -> str:
    if not _is_word(word):
        return ""
    keys = stem_keys(word, languages)
    if len(word) >= _RUN:
        start = "^" if len(word) >= _LONG_COMPOUND else ""
        end = "$" if len(word) >= _RUN + 2 else ""
        keys += _runs(f"{start}{word}{end}")
        # Dutch spells a stem anew in the plural, as in "factuur" and "facturen".
        if "dutch" in languages and not word.startswith(stem := _stem(word, "dutch")):
            keys += ["-", *_runs(stem)]
    return " ".join(keys)


def stem_keys(word: str, latin: Sequence[str] = _ANY_LATIN) -> list[str]:
    """A word's stem in each language that it may be in, marked with that language."""
    if _HEBREW.match(word):
        return [f"hebrew:{stem}" for stem in _hebrew_stems(word)]
    if _DEVANAGARI.match(word):
        return [f"hindi:{_hindi_stem(word)}"]
    by_script = [name for name, letter in _BY_SCRIPT.items() if letter.match(word)]
    return [f"{name}:{_stem(word, name)}" for name in by_script or latin]


def _stem(word: str, language: str) -> str:
    stem = "".join(_STEMMERS[language].analyze(word))
    if language == "dutch":
        # The stemmer leaves "prijs" and "prijzen" apart, as it does "brief" and "brieven".
        return stem[:-1] + stem[-1:].replace("z", "s").replace("v", "f")
    return stem


def _hindi_stem(word: str) -> str:
    """A noun or adjective without its number and case. Tantivy has no stemmer for Hindi."""
    return _HINDI_ENDING.sub("", _HINDI_NASAL.sub("\u0902", word))


def _hebrew_stems(word: str) -> Iterator[str]:
    """Hebrew joins "and", "the" and "in" to a word. Tantivy has no stemmer for it."""
    word = _HEBREW_ENDING.sub("", word).removesuffix("ה").translate(_HEBREW_FINALS)
    yield word
    for _ in range(2):
        if len(word) > 3 and word[0] in _HEBREW_PREFIXES:
            yield (word := word[1:])


@lru_cache(maxsize=16_384)
def _stopped_by(word: str) -> tuple[str, ...]:
    """The languages in which this is a function word. Those are all short."""
    if len(word) > 7:
        return ()
    return tuple(name for name, stopper in _STOPPERS.items() if not stopper.analyze(word))


def _is_word(word: str) -> bool:
    return len(word) in _LETTERS and not word.isdigit()


def _runs(text: str) -> list[str]:
    return [text[at : at + _RUN] for at in range(len(text) - _RUN + 1)]
