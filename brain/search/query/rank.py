"""Putting candidates in order, and judging whether each bears on the question or is only near.

`benchmarks/recall_weights.py` fits `ORDER`, `CONFIDENCE` and `CONFIDENT_FROM`.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from brain.search.index.catalog import Catalog, Mask, Scores, best
from brain.search.index.documents import PLUMBING
from brain.search.query.analyze import AnalyzedQuery
from brain.search.query.features import Candidates

ORDER = {
    "meaning": 5.5,
    "context": 7.2,
    "reply": 2.4,
    "words": 4.4,
    "words_nearby": 1.3,
    "kindred_words": 3.9,
    "lacks_name": -1.1,
    "substance": 1.2,
    "asks": -2.1,
    "fits": 0.8,
    "boilerplate": -3.0,
    "other_event": -3.0,
    "terse_event": 2.7,
    "announces_call": -2.8,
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
_RELATED_FROM = 0.25
_CLOSE_FROM = 0.4


@dataclass(frozen=True, slots=True)
class Match:
    """An entry that was found, and why."""

    key: int
    relevant: bool
    why: str
    terms: tuple[str, ...] = ()
    """The words of the question that it holds."""


def weigh(found: Candidates, weights: Mapping[str, float]) -> Scores:
    return np.asarray(sum(weight * found.signals[name] for name, weight in weights.items()))


def rank(catalog: Catalog, clues: AnalyzedQuery, found: Candidates, limit: int) -> list[Match]:
    """The best candidates. A relevant note leads, unless evidence answers far better."""
    keys = catalog["key"][found.slots]
    scores = weigh(found, ORDER)
    relevant = weigh(found, CONFIDENCE) >= CONFIDENT_FROM
    relevant &= _has_identifiers(clues, found)
    relevant &= scores >= scores.max(initial=-np.inf) - _RELEVANT_WITHIN
    scores += _NOTE_HEAD_START * ((keys < 0) & relevant) - _crowding(catalog, found, scores)
    return [
        Match(
            key=int(keys[at]),
            relevant=bool(relevant[at]),
            why=_why(clues, found, at),
            terms=_typed(clues, found.holds[at]),
        )
        for at in best(scores, limit)
    ]


def _has_identifiers(clues: AnalyzedQuery, found: Candidates) -> Mask:
    """To the model FAB-792 is as good as FAB-793, but what is said of one is no answer."""
    asked = np.array([term.is_identifier for term in clues.terms], dtype=np.bool_)
    present = (found.holds | found.named | found.follows) & asked
    return np.asarray(present.any(axis=1) | (not asked.any()))


def _crowding(catalog: Catalog, found: Candidates, scores: Scores) -> Scores:
    """Each further copy of a text, and each further machine's text, must do better to be shown."""
    order = best(scores, len(scores))
    plumbing = np.isin(catalog["sort"][found.slots[order]], PLUMBING)
    seen: Counter[str] = Counter()
    copies = []
    for digest in catalog.digests(found.slots[order]):
        copies.append(seen[digest])
        seen[digest] += 1
    penalties = np.zeros(len(scores))
    penalties[order] = _CROWDING_PENALTY * plumbing * (plumbing.cumsum() - 1)
    penalties[order] += _REPEAT_PENALTY * np.array(copies)
    return penalties


def _why(clues: AnalyzedQuery, found: Candidates, at: int) -> str:
    """Only what was measured of this candidate, in plain words."""
    holds, named = found.holds[at], found.named[at]
    by_words = {
        "mentions": holds,
        "is from": named & ~holds,
        "follows a mention of": found.follows[at] & ~named & ~holds,
    }
    reasons = [f"{how} {_listed(clues, which)}" for how, which in by_words.items() if which.any()]
    own, before = found.cosines[at]
    if own >= _RELATED_FROM:
        reasons.append("close in meaning" if own >= _CLOSE_FROM else "related in meaning")
    elif before >= _RELATED_FROM:
        reasons.append("follows something related in meaning")
    return "; ".join(reasons) or "only the nearest there is"


def _typed(clues: AnalyzedQuery, which: Mask) -> tuple[str, ...]:
    """Some of the terms as they were typed, rarest first."""
    return tuple(term.typed for term in compress(clues.terms, which))[::-1]


def _listed(clues: AnalyzedQuery, which: Mask) -> str:
    """To name "FAB-792" is to name "FAB" and "792" too."""
    chosen = list(compress(clues.terms, which))
    parts = {(word,) for term in chosen if len(term.words) > 1 for word in term.words}
    return ", ".join(term.typed for term in reversed(chosen) if term.words not in parts)
