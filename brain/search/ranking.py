"""Putting candidates in order, and judging whether each answers the question or is only near.

`benchmarks/recall_weights.py` fits `ORDER`, `CONFIDENCE` and `CONFIDENT_FROM`.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from brain.search.catalog import Catalog, Scores, best
from brain.search.clues import Clues
from brain.search.entries import Sort
from brain.search.signals import Candidates

ORDER = {
    "meaning": 6.6,
    "meaning_before": 5.8,
    "meaning_after": 2.5,
    "reply": 2.7,
    "words": 3.1,
    "words_nearby": 5.0,
    "substance": 1.0,
    "asks": -2.0,
    "fits": 1.3,
}
CONFIDENCE = {
    "meaning_nearby": 5.4,
    "reply": 4.9,
    "words": 4.0,
    "size": -0.5,
    "unseen_words": -2.9,
    "unseen_name": -2.6,
}
CONFIDENT_FROM = -1.6

_MACHINE_PENALTY = 1.5
_REPEAT_PENALTY = 3.0
_NEWS_BONUS = 4.0
_CLEARLY_MORE = 0.1
_NOTE_HEAD_START = 5.0
_ALIKE_FROM = 0.4


@dataclass(frozen=True, slots=True)
class Match:
    """An entry that was found, and why."""

    key: int
    answers: bool
    """Whether it is likely to answer the question, rather than be merely the nearest."""
    terms: tuple[str, ...] = ()
    nearby: tuple[str, ...] = ()
    """Terms that only the passages before it hold."""
    alike: bool = False
    """Whether its meaning is close to the question's."""


def weigh(found: Candidates, weights: Mapping[str, float]) -> Scores:
    return np.asarray(sum(weight * found.signals[name] for name, weight in weights.items()))


def rank(catalog: Catalog, clues: Clues, found: Candidates, limit: int) -> list[Match]:
    """The best candidates. A note that answers leads, unless evidence answers far better."""
    keys = catalog["key"][found.slots]
    answers = weigh(found, CONFIDENCE) >= CONFIDENT_FROM
    scores = _uncrowded(catalog, found, weigh(found, ORDER))
    scores += _NOTE_HEAD_START * ((keys < 0) & answers)
    typed = [term.typed for term in reversed(clues.terms)]
    return [
        Match(
            key=int(keys[at]),
            answers=bool(answers[at]),
            terms=tuple(compress(typed, found.holds[at, ::-1])),
            nearby=tuple(compress(typed, found.follows[at, ::-1])),
            alike=bool(found.cosine[at] >= _ALIKE_FROM),
        )
        for at in best(scores, limit)
    ]


def _uncrowded(catalog: Catalog, found: Candidates, scores: Scores) -> Scores:
    """Each further copy of a text, and each further machine's text, must do better to be shown."""
    order = best(scores, len(scores))
    machine = catalog["sort"][found.slots[order]] == Sort.MACHINE
    seen: Counter[str] = Counter()
    copies = []
    for digest in catalog.digests(found.slots[order]):
        copies.append(seen[digest])
        seen[digest] += 1
    scores[order] -= _MACHINE_PENALTY * machine * machine.cumsum()
    scores[order] -= _REPEAT_PENALTY * np.array(copies)
    # Yet when a machine's text holds clearly more of the question than anything said, it is news.
    words = found.signals["words"][order]
    news = machine & (words > words[~machine].max(initial=0) + _CLEARLY_MORE)
    if news.any():
        scores[order[np.argmax(words * news)]] += _NEWS_BONUS
    return scores
