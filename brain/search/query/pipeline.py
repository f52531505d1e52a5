"""From a query to its matches: narrow to the scope, analyze the question, measure, rank."""

import numpy as np

from brain.db.database import Transaction
from brain.search.embedder import Embedder
from brain.search.index.catalog import Mask, best
from brain.search.index.sync import View
from brain.search.query import rank, visibility
from brain.search.query.analyze import analyze_query
from brain.search.query.features import measure
from brain.search.query.later import later_and_alike, later_matches
from brain.search.query.rank import Match
from brain.search.query.retrieve import retrieve_candidates
from policies.access import Clearance
from policies.recall.query import Query

_MAX_PHRASE_MATCHES = 5_000


def matches(
    tx: Transaction,
    view: View,
    embedder: Embedder,
    query: Query,
    clearance: Clearance,
    limit: int,
    later: int = 0,
) -> list[Match]:
    """The best matches that the index believes the clearance allows.

    After them come up to `later` more for each of the very best: what was said since, and is alike.
    """
    scope = visibility.scope(tx, view.catalog, clearance, query.filters)
    if not query.text:
        return _newest(view, scope.wanted, limit)
    for phrase in query.phrases:
        quoting = view.keywords.any_of([phrase], scope.wanted, _MAX_PHRASE_MATCHES)
        scope.wanted[:] = False
        scope.wanted[quoting] = True
    if not scope.wanted.any():
        return []
    analyzed = analyze_query(query, view.keywords, embedder, scope)
    if not len(slots := retrieve_candidates(view, analyzed, scope, limit)):
        return []
    catalog, found = view.catalog, measure(view, analyzed, scope, slots)
    scores = rank.scores_of(catalog, found)
    top = rank.best_of(catalog, analyzed, found, scores, limit)
    since = later_and_alike(catalog, analyzed, slots[top], scores[top], scope.wanted, later)
    since = np.setdiff1d(since, slots[top], assume_unique=True)
    measured = np.flatnonzero(np.isin(slots, since))
    chosen = [
        *rank.matches_at(catalog, analyzed, found, scores, np.concatenate([top, measured])),
        *later_matches(catalog, analyzed, np.setdiff1d(since, slots), float(np.median(scores))),
    ]
    return rank.with_profiles(chosen, analyzed)


def _newest(view: View, wanted: Mask, limit: int) -> list[Match]:
    slots = np.flatnonzero(wanted)
    newest = slots[best(np.nan_to_num(view.catalog["at"][slots]), limit)]
    keys, vectors = view.catalog["key"][newest].tolist(), rank.vectors_of(view.catalog, newest)
    return [
        Match(key, "passes the filters", vector=vector)
        for key, vector in zip(keys, vectors, strict=True)
    ]
