"""The two searches: for what answers a question, and for the notes nearest a new one."""

import numpy as np
import sqlalchemy as sa

from brain.database import Transaction
from brain.search import visibility
from brain.search.catalog import Mask, best, quantise
from brain.search.embedder import Embedder
from brain.search.index import View
from brain.search.ranking import MAX_TERMS, Match, rank
from brain.tables import notes
from policies.access import Clearance
from policies.notes import WAITING, State
from policies.query import Query, terms

_MAX_PHRASE_MATCHES = 5_000


def matches(
    tx: Transaction, view: View, embedder: Embedder, query: Query, clearance: Clearance, limit: int
) -> list[Match]:
    """The best matches that the index believes the clearance allows."""
    readable = visibility.readable_connections(tx, clearance)
    visible = visibility.visible(view.catalog, readable, clearance)
    wanted = visibility.filtered(tx, view.catalog, readable, query.filters, visible)
    if not query.text:
        return _newest(view, wanted, limit)
    if query.phrases:
        quoting = view.keywords.all_of(query.phrases, wanted, _MAX_PHRASE_MATCHES)
        wanted = np.zeros_like(wanted)
        wanted[quoting] = True
    if not wanted.any():
        return []
    embedded = embedder.embed([query.text])
    vector = None if embedded is None else quantise(embedded[0])
    return rank(view, query, vector, visible, wanted, limit)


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
    rankings = [view.keywords.any_of(terms(text)[:MAX_TERMS], among, limit)[0]]
    if (embedded := embedder.embed([text])) is not None:
        rankings.insert(0, view.catalog.nearest(quantise(embedded[0]), among, limit))
    turns = np.argsort(np.concatenate([np.arange(len(found)) for found in rankings]), kind="stable")
    keys = dict.fromkeys((-view.catalog["key"][np.concatenate(rankings)[turns]]).tolist())
    check = sa.select(*notes.c["id", "audience", "state"]).where(notes.c.id.in_(keys))
    allowed = {
        row.id
        for row in tx.execute(check)
        if clearance.allows(row.audience) and (row.state == State.CANON or row.state in WAITING)
    }
    return [key for key in keys if key in allowed][:limit]
