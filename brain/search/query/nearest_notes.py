"""The notes most like a new statement, among which the gate looks for duplicates and conflicts."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

import sqlalchemy as sa

from brain.db.database import Database
from brain.db.tables import notes, readable_notes
from brain.search.embedder import Embedder
from brain.search.index.keywords import MAX_TERMS
from brain.search.index.sync import Index, View
from brain.search.query import visibility
from brain.search.query.meaning import vector_of
from brain.search.query.terms import search_terms
from policies.access import Clearance
from policies.notes import IN_PLAY
from policies.recall.query import name_key, terms, words

_MAX_UNINDEXED = 32
"""Updating the index would double a save's time, so up to this many new notes are read from SQL."""

_NEWER = sa.select(*notes.c["id", "title", "body", "project"]).limit(_MAX_UNINDEXED + 1)


def nearest_notes(
    db: Database,
    index: Index,
    embedder: Embedder,
    text: str,
    clearance: Clearance,
    project: str | None,
    limit: int,
) -> list[int]:
    """Ids of the nearest notes, taken in turn by meaning, by words and from the unindexed."""
    view = index.view or index.catch_up()
    with db.read() as tx:
        newer = tx.execute(_NEWER.where(notes.c.seq > view.position.seq)).all()
    if len(newer) > _MAX_UNINDEXED:
        view, newer = index.catch_up(), []
    in_project = [note for note in newer if name_key(note.project or "") == name_key(project or "")]
    rankings = [
        *_indexed(view, embedder, text, clearance, project, limit),
        _sharing(text, in_project),
    ]
    keys = [key for key in dict.fromkeys(chain(*zip_longest(*rankings))) if key]
    current = notes.c.state.in_(IN_PLAY)
    check = sa.select(notes.c.id).where(notes.c.id.in_(keys), readable_notes(clearance))
    with db.read() as tx:
        allowed = set(tx.execute(check.where(current)).scalars())
    return [key for key in keys if key in allowed][:limit]


def _indexed(
    view: View, embedder: Embedder, text: str, clearance: Clearance, project: str | None, limit: int
) -> list[list[int]]:
    among = visibility.comparable_notes(view.catalog, clearance, project)
    if not among.any():
        return []
    wanted = search_terms(text, terms(text))[:MAX_TERMS]
    rankings = [view.keywords.any_of(wanted, among, limit)]
    if (vector := vector_of(text, embedder)) is not None:
        rankings.insert(0, view.catalog.nearest(vector, among, limit))
    return [(-view.catalog["key"][slots]).tolist() for slots in rankings]


def _sharing(text: str, rows: Sequence[Any]) -> list[int]:
    """Ids of the notes that share search terms with a text, those that share most first."""
    wanted = {word for term in terms(text) for word in term.words}
    shared = {row.id: len(wanted.intersection(words(f"{row.title} {row.body}"))) for row in rows}
    return sorted(filter(shared.get, shared), key=lambda key: -shared[key])
