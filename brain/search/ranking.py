"""Putting what keywords and vectors found in order, and judging whether any of it answers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from brain.search.catalog import Mask, best
from brain.search.entries import Sort
from brain.search.index import View
from policies.query import Query

MAX_TERMS = 24


@dataclass(frozen=True, slots=True)
class Match:
    """An entry that was found, and why."""

    key: int
    answers: bool
    """Whether it is likely to answer the question, rather than be merely the nearest."""
    terms: tuple[str, ...] = ()
    nearby: tuple[str, ...] = ()
    """Terms that only its neighbours hold."""
    alike: bool = False
    """Whether its meaning is close to the question's."""


def rank(
    view: View,
    query: Query,
    vector: NDArray[np.int8] | None,
    visible: Mask,
    wanted: Mask,
    limit: int,
) -> list[Match]:
    """The best of the `wanted` entries. Any that is `visible` may lend context."""
    catalog, terms = view.catalog, query.terms[:MAX_TERMS]
    found, _ = view.keywords.any_of(terms, wanted, limit + 50)
    slots = np.unique(found)
    if vector is not None:
        slots = np.union1d(slots, catalog.nearest(vector, wanted, limit + 50))
    if not len(slots):
        return []
    cosine = catalog.cosines(vector, slots) if vector is not None else np.zeros(len(slots))
    held = view.keywords.holding(terms, slots)
    idf = np.log(1 + catalog.size / (1 + np.array([view.keywords.count(t) for t in terms])))
    cover = held @ idf / max(idf.sum(), 1e-9)
    score = cosine + cover - 0.1 * (catalog["sort"][slots] == Sort.MACHINE)
    return [
        Match(
            int(catalog["key"][slots[at]]),
            bool(cosine[at] + cover[at] > 0.85),
            tuple(term.typed for term, holds in zip(terms, held[at], strict=True) if holds),
            alike=bool(cosine[at] > 0.4),
        )
        for at in best(score, limit)
    ]
