"""Putting candidates in order, and judging whether each bears on the question or is only near.

`benchmarks/recall_weights.py` fits `ORDER`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from brain.search.index.catalog import Catalog, Scores, best
from brain.search.index.documents import MACHINE_MADE
from brain.search.query.analyze import AnalyzedQuery
from brain.search.query.features import Candidates

ORDER = {
    "own_meaning": 3.8,
    "meaning": 4.9,
    "context": 1.9,
    "conversation": 6.1,
    "channel": 0.3,
    "reply": 2.2,
    "statement": 0.5,
    "words": 1.8,
    "lookup_words": 6.0,
    "words_nearby": 3.0,
    "words_in_conversation": 1.9,
    "lacks_name": -0.6,
    "own_project": 3.0,
    "substance": 0.3,
    "asks": -1.1,
    "holds_question": -1.4,
    "section": 0.6,
    "fits": 1.2,
    "boilerplate": -3.0,
    "other_event": -3.0,
    "terse_event": 3.7,
    "announces_call": -2.6,
}
CONFIDENCE = {
    "meaning": 4.9,
    "context": 2.2,
    "words": 3.0,
    "lacks_name": -1.6,
    "unheard_of": -5.5,
    "grown": -0.7,
}
CONFIDENT_FROM = 2.5

_RELEVANT_WITHIN = 4.0
"""Scores are log odds, so a hit this far behind the best is some fifty times less likely."""
_CROWDING_PENALTY = 1.5
_REPEAT_PENALTY = 3.0
_NOTE_HEAD_START = 5.0
_RELATED_FROM = 0.2
_CLOSE_FROM = 0.35


@dataclass(frozen=True, slots=True)
class Match:
    """A document that was found, and why."""

    key: int
    relevant: bool
    why: str
    terms: tuple[str, ...] = ()
    """The words of the question that it holds."""
    score: float = 0.0
    """Its log odds of being the answer, up to a constant and before any head start."""
    signals: Mapping[str, float] = field(default_factory=dict)
    vector: NDArray[np.float32] | None = field(default=None, compare=False)
    """Its unit vector. Unrelated texts have a cosine of about `Embedder.baseline`."""


def weigh(found: Candidates, weights: Mapping[str, float]) -> Scores:
    return np.asarray(sum(weight * found.signals[name] for name, weight in weights.items()))


def rank(catalog: Catalog, analyzed: AnalyzedQuery, found: Candidates, limit: int) -> list[Match]:
    """The best candidates. A relevant note leads, unless evidence answers far better."""
    keys = catalog["key"][found.slots]
    scores = weigh(found, ORDER)
    relevant = weigh(found, CONFIDENCE) >= CONFIDENT_FROM
    relevant &= found.signals["lacks_identifier"] == 0
    relevant &= scores >= scores.max(initial=-np.inf) - _RELEVANT_WITHIN
    adjusted = (
        scores + _NOTE_HEAD_START * ((keys < 0) & relevant) - _crowding(catalog, found, scores)
    )
    top = best(adjusted, limit)
    signals = np.array(list(found.signals.values()))[:, top].T.tolist()
    embedded = catalog["embedded"][found.slots[top]]
    vectors = catalog.vectors(found.slots[top]) if embedded.any() else embedded
    return [
        Match(
            key=int(keys[at]),
            relevant=bool(relevant[at]),
            why=_why(analyzed, found, at),
            terms=_typed(analyzed, found.holds[at].tolist()),
            score=float(scores[at]),
            signals=dict(zip(found.signals, signals[place], strict=True)),
            vector=vectors[place] if embedded[place] else None,
        )
        for place, at in enumerate(top.tolist())
    ]


def _crowding(catalog: Catalog, found: Candidates, scores: Scores) -> Scores:
    """A penalty that grows with each copy of a text, and with each text by a machine."""
    order = best(scores, len(scores))
    machine_made = np.isin(catalog["sort"][found.slots[order]], MACHINE_MADE)
    # The first eight bytes of a digest tell texts apart, and sort quickly as a number.
    texts = catalog["digest"].view(np.uint64)[::3][found.slots[order]]
    grouped = np.argsort(texts, kind="stable")
    copies = np.empty(len(texts))
    copies[grouped] = np.arange(len(texts)) - np.searchsorted(texts[grouped], texts[grouped])
    penalties = np.zeros(len(scores))
    penalties[order] = _CROWDING_PENALTY * machine_made * (machine_made.cumsum() - 1)
    penalties[order] += _REPEAT_PENALTY * copies
    return penalties


def _why(analyzed: AnalyzedQuery, found: Candidates, at: int) -> str:
    """Only what was measured of this candidate, in plain words."""
    holds, named = found.holds[at], found.named[at]
    by_words = {
        "mentions": holds,
        "is from": named & ~holds,
        "follows a mention of": found.follows[at] & ~named & ~holds,
    }
    chosen = {how: which.tolist() for how, which in by_words.items()}
    reasons = [f"{how} {_listed(analyzed, which)}" for how, which in chosen.items() if any(which)]
    own, before = found.cosines[at]
    if own >= _RELATED_FROM:
        reasons.append("close in meaning" if own >= _CLOSE_FROM else "related in meaning")
    elif before >= _RELATED_FROM:
        reasons.append("follows something related in meaning")
    return "; ".join(reasons) or "only the nearest there is"


def _typed(analyzed: AnalyzedQuery, which: list[bool]) -> tuple[str, ...]:
    """Some of the terms as they were typed, rarest first."""
    return tuple(term.typed for term in compress(analyzed.terms, which))[::-1]


def _listed(analyzed: AnalyzedQuery, which: list[bool]) -> str:
    """The terms as a list, which leaves out "FAB" and "792" if it has "FAB-792"."""
    chosen = list(compress(analyzed.terms, which))
    parts = {(word,) for term in chosen if len(term.words) > 1 for word in term.words}
    return ", ".join(term.typed for term in reversed(chosen) if term.words not in parts)
