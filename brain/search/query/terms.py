"""Settling which terms to look for: in which forms, and what was meant by one that is nowhere."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_lowercase

from brain.search.embedder import Embedder
from brain.search.index.catalog import Mask
from brain.search.index.keywords import Keywords
from brain.search.index.word_forms import ENGLISH, function_words, languages_of
from policies.recall.query import Query, Term, words

Counts = dict[Term, int]

_READ_TERMS = 64
_MENDED_TERMS = 4
_RESPELT_LETTERS = range(5, 21)
_PART_LETTERS = 4
_COMPOUND_LETTERS = range(2 * _PART_LETTERS, 41)


def search_terms(text: str, found: Sequence[Term]) -> list[Term]:
    """A text's telling terms. Unless it is plainly English, they count in any form."""
    written = words(text)
    languages = languages_of(written)
    if languages == (ENGLISH,):
        return list(found)
    small = function_words(written, languages)
    telling = [term for term in found if " ".join(term.words) not in small]
    return [_in_any_form(term) for term in telling or found]


def counted_terms(
    query: Query, keywords: Keywords, embedder: Embedder, visible: Mask
) -> tuple[str, Counts]:
    """The question with its typos mended, and how many visible texts hold each of its terms."""
    text, count = query.text, partial(keywords.count, among=visible)
    counts: Counts = {}
    for term in search_terms(text, query.terms)[:_READ_TERMS]:
        # An English question may borrow a word from the team's other language.
        if not (found := count(term)) and (wider := _in_any_form(term)) != term:
            term, found = wider, count(wider)
        counts[term] = found
    unseen = [term for term, found in counts.items() if not found and term.any_form]
    for term in [] if query.phrases else unseen[:_MENDED_TERMS]:
        respelt = _respelt(term, keywords, embedder, count)
        # In another language it may be a real word, which the model reads better as it is.
        if respelt and ENGLISH in languages_of(words(text)):
            text = text.replace(term.typed, next(iter(respelt)).typed)
        if meant := respelt or _parts(term, keywords, count):
            del counts[term]
            counts |= meant
    return text, counts


def _in_any_form(term: Term) -> Term:
    single = len(term.words) == 1 and not term.words[0].isdigit()
    return replace(term, any_form=single)


def _respelt(
    term: Term, keywords: Keywords, embedder: Embedder, count: Callable[[Term], int]
) -> Counts:
    """The commonest word one edit away, if the term may be a typo."""
    word = term.words[0]
    if not word.isascii() or len(word) not in _RESPELT_LETTERS or embedder.knows(word):
        return {}
    near = [Term((known,), known) for known in keywords.known(_one_edit_away(word))]
    counts = {each: found for each in near if (found := count(each))}
    return {each: counts[each] for each in sorted(counts, key=counts.__getitem__)[-1:]}


def _parts(term: Term, keywords: Keywords, count: Callable[[Term], int]) -> Counts:
    """The two words of a compound, if both occur. Stemming drops an "s" or "en" between them."""
    word = term.words[0]
    if len(word) not in _COMPOUND_LETTERS:
        return {}
    cuts = range(_PART_LETTERS, len(word) - _PART_LETTERS + 1)
    for at in sorted(cuts, key=lambda at: abs(2 * at - len(word))):
        tail, head = word[at:], word[:at]
        if keywords.has_word(tail) and keywords.has_word(head):
            parts = (Term((part,), part, any_form=True) for part in (head, tail))
            if all((counts := {part: count(part) for part in parts}).values()):
                return counts
    return {}


def _one_edit_away(word: str) -> Iterator[str]:
    """Every spelling one edit away. The first letter is kept, as people rarely mistype it."""
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        yield head + tail[1:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
