"""From a query to its matches: narrow to the scope, analyze the question, measure, rank."""

import numpy as np

from brain.db.database import Transaction
from brain.search.embedder import Embedder
from brain.search.index.catalog import Mask, best
from brain.search.index.sync import View
from brain.search.query import visibility
from brain.search.query.analyze import analyze_query
from brain.search.query.features import measure
from brain.search.query.rank import Match, rank
from brain.search.query.retrieve import retrieve_candidates
from policies.access import Clearance
from policies.recall.query import Query

_MAX_PHRASE_MATCHES = 5_000


def matches(
    tx: Transaction, view: View, embedder: Embedder, query: Query, clearance: Clearance, limit: int
) -> list[Match]:
    """The best matches that the index believes the clearance allows."""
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
    return rank(view.catalog, analyzed, measure(view, analyzed, scope, slots), limit)


def _newest(view: View, wanted: Mask, limit: int) -> list[Match]:
    slots = np.flatnonzero(wanted)
    newest = slots[best(np.nan_to_num(view.catalog["at"][slots]), limit)]
    return [
        Match(key, relevant=True, why="passes the filters")
        for key in view.catalog["key"][newest].tolist()
    ]
