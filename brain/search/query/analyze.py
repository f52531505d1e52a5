"""Analyzing a question into its terms, how rare each is, and its vector."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from brain.search.embedder import Embedder
from brain.search.index.catalog import Mask, Scores, quantise
from brain.search.index.keywords import MAX_TERMS, Keywords
from brain.search.query.terms import counted_terms
from brain.search.query.visibility import Scope
from policies.recall.query import Query, Term, words

_EMBEDDED_TERMS = 8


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
    vector: NDArray[np.int8] | None
    term_vectors: NDArray[np.float32]
    """A row for each term: zeros if it was not embedded, and no columns without a `vector`."""
    baseline: float

    def similarity(self, cosines: NDArray[np.floating]) -> Scores:
        """Cosines on a scale that all models share: 0 for unrelated texts, and 1 for the same."""
        return np.asarray((cosines - self.baseline) / (1 - self.baseline), dtype=float).clip(0)


def analyze_query(
    query: Query, keywords: Keywords, embedder: Embedder, scope: Scope
) -> AnalyzedQuery:
    """Correct typos and weigh terms. Only what the reader may see counts, so nothing leaks."""
    text, counts = counted_terms(query, keywords, embedder, scope.visible)
    rarity = {term: _rarity(term, count, scope.size) for term, count in counts.items()}
    terms = tuple(sorted(rarity, key=rarity.__getitem__)[-MAX_TERMS:])
    weights = np.array([rarity[term] for term in terms])
    unseen = np.array([not counts[term] for term in terms], dtype=np.bool_)
    names = np.array([_is_name(term.typed, text) for term in terms], dtype=np.bool_)
    vector = vector_of(text, embedder)
    term_vectors = _term_vectors(terms, vector, embedder)
    return AnalyzedQuery(
        text, terms, weights / weights.sum(), unseen, names, vector, term_vectors, embedder.baseline
    )


def vector_of(text: str, embedder: Embedder) -> NDArray[np.int8] | None:
    """None if the model cannot read the text: to it, all texts in a strange script are alike."""
    written = " ".join(words(text))
    embedded = embedder.embed([text]) if written and embedder.reads(written) else None
    return None if embedded is None else quantise(embedded[0])


def _term_vectors(
    terms: Sequence[Term], vector: NDArray[np.int8] | None, embedder: Embedder
) -> NDArray[np.float32]:
    """Each costs a millisecond, so a long question gets them only for its rarest terms."""
    rows = np.zeros((len(terms), 0 if vector is None else len(vector)), dtype=np.float32)
    if vector is not None and terms:
        rows[-_EMBEDDED_TERMS:] = embedder.embed([term.typed for term in terms[-_EMBEDDED_TERMS:]])
    return rows


def _is_name(typed: str, question: str) -> bool:
    capitals = typed[1:] if question.startswith(typed) else typed
    return capitals != capitals.lower() or typed[-1].isdigit()


def _rarity(term: Term, count: int, size: int) -> float:
    if term.guessed and not count:
        return 0.5
    # Without the floor, every word in a very small store would look common.
    return float(np.log(1 + max(size, 1_000) / (count + 1)))
