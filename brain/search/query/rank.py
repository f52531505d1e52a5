"""Putting candidates in order. `benchmarks/recall_weights.py` fits `ORDER`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from brain.search.index.catalog import Catalog, Scores, Slots, best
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

_CROWDING_PENALTY = 1.5
_REPEAT_PENALTY = 3.0
_NOTE_HEAD_START = 5.0
_SUBJECT_HEAD_START = 20.0
_RELATED_FROM = 0.2
_CLOSE_FROM = 0.35


@dataclass(frozen=True, slots=True)
class Profiles:
    """What the question and a document are about, as `Subjects` gives it."""

    question: NDArray[np.float32]
    document: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Match:
    """A document that was found, and why."""

    key: int
    why: str
    terms: tuple[str, ...] = ()
    """The words of the question that it holds."""
    score: float = 0.0
    """Its log odds of being the answer, up to a constant."""
    signals: Mapping[str, float] = field(default_factory=dict)
    vector: NDArray[np.float32] | None = field(default=None, compare=False)
    """Its unit vector. Unrelated texts have a cosine of about `Embedder.baseline`."""
    profiles: Profiles | None = field(default=None, compare=False)


def weigh(found: Candidates, weights: Mapping[str, float]) -> Scores:
    return np.asarray(sum(weight * found.signals[name] for name, weight in weights.items()))


def scores_of(catalog: Catalog, found: Candidates) -> Scores:
    scores = weigh(found, ORDER)
    return scores - _crowding(catalog, found, scores)


def best_of(
    catalog: Catalog, analyzed: AnalyzedQuery, found: Candidates, scores: Scores, limit: int
) -> Slots:
    """The places of the best candidates.

    However much talk beats a note, or a text on the question's subject, that is among them.
    """
    head_start = _NOTE_HEAD_START * (catalog["key"][found.slots] < 0)
    if analyzed.meaning:
        head_start += _SUBJECT_HEAD_START * analyzed.meaning.on_subject(catalog, found.slots)
    top = best(scores + head_start, limit)
    return top[np.argsort(-scores[top], kind="stable")]


def matches_at(
    catalog: Catalog, analyzed: AnalyzedQuery, found: Candidates, scores: Scores, places: Slots
) -> list[Match]:
    slots = found.slots[places]
    signals = np.array(list(found.signals.values()))[:, places].T.tolist()
    return [
        Match(
            key=key,
            why=_why(analyzed, found, at),
            terms=_typed(analyzed, found.holds[at].tolist()),
            score=float(scores[at]),
            signals=dict(zip(found.signals, row, strict=True)),
            vector=vector,
        )
        for at, key, row, vector in zip(
            places.tolist(),
            catalog["key"][slots].tolist(),
            signals,
            vectors_of(catalog, slots),
            strict=True,
        )
    ]


def with_profiles(matches: list[Match], analyzed: AnalyzedQuery) -> list[Match]:
    subject = analyzed.meaning.subject if analyzed.meaning else None
    vectors = {match.key: match.vector for match in matches if match.vector is not None}
    if subject is None or not vectors:
        return matches
    rows = subject.known.of_passages(np.array(list(vectors.values())))
    profiles = {key: Profiles(subject.profile, row) for key, row in zip(vectors, rows, strict=True)}
    return [replace(match, profiles=profiles.get(match.key)) for match in matches]


def vectors_of(catalog: Catalog, slots: Slots) -> list[NDArray[np.float32] | None]:
    embedded = catalog["embedded"][slots]
    vectors = catalog.vectors(slots) if embedded.any() else embedded
    return [vector if has else None for vector, has in zip(vectors, embedded, strict=True)]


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
