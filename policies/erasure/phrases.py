"""Finding a phrase by its fingerprint alone, however it is wrapped, spaced or punctuated."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from policies.text import digest

MASK = "[forgotten]"

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Scripts that put no space between words, so each character counts as one."""
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+")
_SENTENCE_BREAK = re.compile(r"[\n!?。！？]|\.\s")
_CLOSING = re.compile(r"(?:[^\w\s\[]+(?=\s|$)|[。！？])?")
_MASKS = re.compile(rf"{re.escape(MASK)}(?:\s*{re.escape(MASK)})+")
_OPENING_LETTERS = 6
_DISTINCTIVE_BYTES = 24
_DISTINCTIVE_BYTES_WITH_A_NUMBER = 12

Span = tuple[int, int]
"""The first word of a match, and the one after its last."""


def words_in(text: str) -> list[str]:
    return _WORD.findall(_unmasked(text))


def is_blank(text: str) -> bool:
    """Whether masking has left no words."""
    return not _WORD.search(_unmasked(text))


@dataclass(frozen=True, slots=True)
class Phrase:
    """A fingerprint of some words. It holds none of them."""

    opening: int
    """Sixteen bits of its first letters: enough to skip most places, too few to read them from."""
    length: int
    digest: str
    distinctive: bool
    """Whether it is too long to be said again by chance. If not, it matches only as a sentence."""

    @classmethod
    def of(cls, text: str) -> "Phrase | None":
        if not (letters := "".join(map(_fold, words_in(text)))):
            return None
        mixed = any(map(str.isdigit, letters)) and any(map(str.isalpha, letters))
        enough = _DISTINCTIVE_BYTES_WITH_A_NUMBER if mixed else _DISTINCTIVE_BYTES
        opening = _opening(letters[:_OPENING_LETTERS])
        return cls(opening, len(letters), digest(letters), len(letters.encode()) >= enough)


class Words:
    """The words of texts that follow one another. A match may run from one into the next."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._bare = list(map(_unmasked, texts))
        self._words = [
            (n, word) for n, bare in enumerate(self._bare) for word in _WORD.finditer(bare)
        ]
        folded = [_fold(word[0]) for _, word in self._words]
        self.letters = "".join(folded)
        self.word_at = {at: n for n, at in enumerate(accumulate(map(len, folded), initial=0))}
        """The number of the word that starts at each offset in `letters`."""

    def text_at(self, span: Span) -> str:
        """The text in which a span begins."""
        return self.texts[self._words[span[0]][0]]

    def is_sentence(self, span: Span) -> bool:
        return all(map(self._starts_sentence, span))

    def is_whole_text(self, span: Span) -> bool:
        return all(map(self._starts_text, span))

    def masked(self, spans: Iterable[Span]) -> list[str]:
        """The texts, with one mask for each run of the words in these spans."""
        hidden = {number for span in spans for number in range(*span)}
        runs = groupby(enumerate(self._words), lambda pair: (pair[1][0], pair[0] in hidden))
        pieces: list[list[str]] = [[] for _ in self.texts]
        done = [0] * len(self.texts)
        for (number, is_hidden), run in runs:
            if is_hidden:
                text, words = self.texts[number], [word for _, (_, word) in run]
                pieces[number] += [text[done[number] : words[0].start()], MASK]
                closing = _CLOSING.match(text, words[-1].end())
                done[number] = closing.end() if closing else words[-1].end()
        return [
            _MASKS.sub(MASK, "".join(pieces[n]) + text[done[n] :]) if pieces[n] else text
            for n, text in enumerate(self.texts)
        ]

    def _starts_text(self, word: int) -> bool:
        return word in (0, len(self._words)) or self._words[word - 1][0] != self._words[word][0]

    def _starts_sentence(self, word: int) -> bool:
        if self._starts_text(word):
            return True
        (number, before), (_, after) = self._words[word - 1 : word + 1]
        return bool(_SENTENCE_BREAK.search(self._bare[number], before.end(), after.start()))


class PhraseFinder:
    """Looks for any number of phrases in one pass."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._by_opening: dict[int, set[Phrase]] = defaultdict(set)
        self._sizes: set[int] = set()
        for phrase in phrases:
            self._by_opening[phrase.opening].add(phrase)
            self._sizes.add(min(phrase.length, _OPENING_LETTERS))

    def __bool__(self) -> bool:
        return bool(self._sizes)

    def find(self, words: Words) -> dict[Phrase, list[Span]]:
        found: dict[Phrase, list[Span]] = {}
        letters, word_at = words.letters, words.word_at
        for size in self._sizes:
            for start, first in word_at.items():
                for phrase in self._by_opening.get(_opening(letters[start : start + size]), ()):
                    end = start + phrase.length
                    if end in word_at and digest(letters[start:end]) == phrase.digest:
                        span = first, word_at[end]
                        if phrase.distinctive or words.is_sentence(span):
                            found.setdefault(phrase, []).append(span)
        return found


def mask(text: str, finder: PhraseFinder) -> str:
    if not finder:
        return text
    words = Words([text])
    return words.masked(span for spans in finder.find(words).values() for span in spans)[0]


def mask_url(url: str | None, finder: PhraseFinder) -> str | None:
    """A link that spells out a phrase is dropped, since a masked one would lead nowhere."""
    return None if url and finder.find(Words([url])) else url


def repeats(text: str, other: str) -> bool:
    """Whether a text holds all the words of another, in order."""
    return Words([other]).letters in Words([text]).letters


def _unmasked(text: str) -> str:
    """A mask is no word. It reads as a break between sentences, of the same length."""
    return text.replace(MASK, "\n" * len(MASK))


def _fold(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold()


def _opening(letters: str) -> int:
    return zlib.crc32(letters.encode()) & 0xFFFF
