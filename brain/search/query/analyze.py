"""Analyzing a question into its terms, how rare each is, and its vector."""

from dataclasses import dataclass

import numpy as np

from brain.search.embedder import Embedder
from brain.search.index.catalog import Mask, Scores
from brain.search.index.keywords import MAX_TERMS, Keywords
from brain.search.index.word_forms import ENGLISH, languages_of
from brain.search.query.meaning import Meaning, meaning_of
from brain.search.query.terms import counted_terms
from brain.search.query.visibility import Scope
from policies.recall.query import Query, Term, words

_UNSEEN_FOREIGN_RARITY = 2.0


@dataclass(frozen=True, slots=True)
class AnalyzedQuery:
    """`terms` come rarest last, and their `weights` add up to 1."""

    text: str
    terms: tuple[Term, ...]
    weights: Scores
    unseen: Mask
    """Which terms occur nowhere."""
    names: Mask
    """Which terms are names or identifiers, which an answer cannot put in other words."""
    meaning: Meaning | None


def analyze_query(
    query: Query, keywords: Keywords, embedder: Embedder, scope: Scope
) -> AnalyzedQuery:
    """Correct typos and weigh terms. Only what the reader may see counts, so nothing leaks."""
    text, counts = counted_terms(query, keywords, embedder, scope.visible)
    foreign = ENGLISH not in languages_of(words(text))
    rarity = {term: _rarity(term, count, scope.size, foreign) for term, count in counts.items()}
    terms = tuple(sorted(rarity, key=rarity.__getitem__)[-MAX_TERMS:])
    weights = np.array([rarity[term] for term in terms])
    unseen = np.array([not counts[term] for term in terms], dtype=np.bool_)
    names = np.array([_is_name(term.typed, text) for term in terms], dtype=np.bool_)
    if foreign:
        names &= ~unseen  # German gives every noun a capital.
    return AnalyzedQuery(
        text, terms, weights / weights.sum(), unseen, names, meaning_of(text, embedder)
    )


def _is_name(typed: str, question: str) -> bool:
    capitals = typed[1:] if question.startswith(typed) else typed
    return capitals != capitals.lower() or typed[-1].isdigit()


def _rarity(term: Term, count: int, size: int, foreign: bool) -> float:
    # The answer may be in another language, and then the question's own words say little.
    if foreign and not count and not term.is_identifier:
        return _UNSEEN_FOREIGN_RARITY
    if term.guessed and not count:
        return 0.5
    # Without the floor, every word in a very small store would look common.
    return float(np.log(1 + max(size, 1_000) / (count + 1)))
