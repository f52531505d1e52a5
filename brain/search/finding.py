"""The two searches: for what answers a question, and for the notes nearest a new one."""

import numpy as np
import sqlalchemy as sa

from brain.database import Transaction
from brain.search import visibility
from brain.search.catalog import Mask, best
from brain.search.clues import gather, vector_of
from brain.search.embedder import Embedder
from brain.search.index import View
from brain.search.keywords import MAX_TERMS
from brain.search.ranking import Match, rank
from brain.search.signals import candidates
from brain.tables import notes
from policies.access import Clearance
from policies.notes import WAITING, State
from policies.query import Query, terms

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
    clues = gather(query, view.keywords, embedder, scope)
    return rank(view.catalog, clues, candidates(view, clues, scope, limit), limit)


def _newest(view: View, wanted: Mask, limit: int) -> list[Match]:
    slots = np.flatnonzero(wanted)
    newest = slots[best(np.nan_to_num(view.catalog["at"][slots]), limit)]
    return [Match(key, answers=True) for key in view.catalog["key"][newest].tolist()]


def nearest_notes(
    tx: Transaction,
    view: View,
    embedder: Embedder,
    text: str,
    clearance: Clearance,
    project: str | None,
    limit: int,
) -> list[int]:
    """Keys of the notes nearest by words and by meaning, in turns."""
    among = visibility.comparable_notes(view.catalog, clearance, project)
    if not among.any():
        return []
    rankings = [view.keywords.any_of(terms(text)[:MAX_TERMS], among, limit)]
    if (vector := vector_of(text, embedder)) is not None:
        rankings.insert(0, view.catalog.nearest(vector, among, limit))
    turns = np.argsort(np.concatenate([np.arange(len(found)) for found in rankings]), kind="stable")
    keys = dict.fromkeys((-view.catalog["key"][np.concatenate(rankings)[turns]]).tolist())
    check = sa.select(*notes.c["id", "audience", "state"]).where(notes.c.id.in_(keys))
    allowed = {
        row.id
        for row in tx.execute(check)
        if clearance.allows(row.audience) and (row.state == State.CANON or row.state in WAITING)
    }
    return [key for key in keys if key in allowed][:limit]
