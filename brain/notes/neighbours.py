"""Finding the stored notes that a candidate may repeat, contradict or replace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.notes import ledger
from brain.notes.queries import Link, load_notes
from brain.projects import directory
from brain.search.closeness import closeness, values_alike
from policies import gate
from policies.access import Clearance, clearance_of
from policies.compare.relation import Relation, compare
from policies.labels import Labels
from policies.notes import IN_PLAY, MAY_REPLACE, Candidate, Note, NoteContent, State

NEIGHBOURS = 10

_NEAR_FROM, _NEAR_FROM_AMONG_FEW, _FEW = 0.13, 0.2, 5
"""The closeness from which a note is offered for replacing, as chosen on Fernhill's notes.

The fewer notes a project has, the less likely a new one is to change any, so more is asked.
"""
_VALUES_WEIGH = 0.16
"""How far the sorts of value in two notes move their closeness, for that purpose."""
_BEHIND_THE_NEAREST = 0.2
"""A note that trails the nearest by more than this is not offered beside it."""
_LATEST = 40
"""This many of a project's latest notes are all read. The index picks from any older ones."""
_NOTE = tables.notes.c

Relations = Sequence[tuple[Note, Relation]]


@dataclass(frozen=True, slots=True)
class Prepared:
    """A sanitized candidate with its labels, and the notes nearest to it as of `seq`."""

    candidate: Candidate
    labels: Labels
    nearest: Sequence[int]
    seq: int
    closeness: Mapping[str, float]
    """Of each nearby text, nearest first. It is worked out before the database is locked."""
    wording: Candidate | None = None
    """A model's words for the note. The gate still goes by what was said."""
    flagged: Sequence[int] = ()
    """The ids of the notes that a model says it contradicts."""
    repeated: Sequence[int] = ()
    """The ids of those that a model says it only repeats."""
    reference: bool = False
    """Whether it is a document's sentence that states no decision and no change."""


def find_neighbours(
    brain: Brain, candidate: Candidate, labels: Labels, earlier_in_batch: Sequence[Candidate] = ()
) -> Prepared:
    """Find a sanitized candidate's neighbours. The batch's earlier ones are compared too."""
    peers, project = clearance_of(labels.audience), candidate.project
    ours = sa.func.lower(_NOTE.project) == sa.func.lower(project) if project else None
    with brain.db.read() as tx:
        seq = tx.counter("seq")
        texts = _texts(tx, peers, _NOTE.project.is_(None) if ours is None else ours)
        known = directory.load(tx, peers).find(project) if project else None
    if len(texts) == _LATEST:
        older = brain.search.nearest_notes(candidate.text, peers, project, NEIGHBOURS)
        with brain.db.read() as tx:
            texts |= _texts(tx, peers, _NOTE.id.in_(older))
    unfiled = [each.text for each in earlier_in_batch if _same_project(each, candidate)]
    names = known.names if known else [project] if project else []
    close = closeness(brain.search.embedder, candidate.text, [*texts.values(), *unfiled], names)
    ranks = {text: rank for rank, text in enumerate(close)}
    nearest = sorted(texts, key=lambda key: ranks[texts[key]])[:NEIGHBOURS]
    return Prepared(candidate, labels, nearest, seq, close)


def related(tx: Transaction, item: Prepared) -> list[tuple[Note, Relation]]:
    """How a candidate stands to the notes of its project that its whole audience may read."""
    candidate = item.candidate
    # A note that a model worded keeps the digest of what was said.
    said = sa.select(_NOTE.id).where(_NOTE.digest == ledger.fingerprint(candidate))
    twins = set(tx.execute(said).scalars())
    unseen = tx.execute(sa.select(_NOTE.id).where(_NOTE.seq > item.seq)).scalars()
    found = sorted({*item.nearest, *item.flagged, *item.repeated, *twins, *unseen})

    def relation(note: Note) -> Relation:
        if note.id in twins and not gate.told_apart_by_title(note, candidate):
            return Relation.SAME
        local = compare(note.text, candidate.text, item.closeness.get(note.text, 0.0))
        if local is Relation.DISTINCT and note.id in item.repeated:
            return Relation.AGREES
        flagged = local in (Relation.DISTINCT, Relation.AGREES) and note.id in item.flagged
        return Relation.CONFLICT if flagged else local

    return [
        (note, relation(note))
        for note in load_notes(tx, found, clearance_of(item.labels.audience))
        if _same_project(note, candidate)
    ]


def conflicts(relations: Relations) -> list[Note]:
    current = {State.CANON, State.PENDING}
    return [n for n, relation in relations if relation is Relation.CONFLICT and n.state in current]


def near(item: Prepared, relations: Relations, at_least: float = 0.0) -> list[Note]:
    """The current notes on a candidate's subject, nearest first."""
    current = [note for note, _ in relations if note.state in (State.CANON, State.PENDING)]
    floor = _NEAR_FROM_AMONG_FEW if len(item.closeness) < _FEW else _NEAR_FROM
    scores = {
        text: score + _VALUES_WEIGH * values_alike(item.candidate.text, text)
        for text, score in item.closeness.items()
    }
    approved = (scores.get(n.text, 0.0) for n in current if n.state is State.CANON)
    least = max(at_least, floor, max(approved, default=0.0) - _BEHIND_THE_NEAREST)
    close = (text for text, score in scores.items() if score >= least)
    return [note for text in close for note in current if note.text == text]


def link(
    tx: Transaction,
    note_id: int,
    item: Prepared,
    relations: Relations,
    without: Sequence[Note] = (),
) -> None:
    """Record which notes a new one disagrees with, and which it may replace."""
    left_out = {note.id for note in without}
    relations = [pair for pair in relations if pair[0].id not in left_out]
    disputed = conflicts(relations)
    ledger.link(tx, note_id, Link.CONFLICTS, disputed)
    ledger.refresh_cards(tx, [note.id for note in disputed])
    nearest = near(item, relations)
    # Waiting notes are linked in case they are approved later, but never instead of canon ones.
    approved = [note for note in nearest if note.state is State.CANON][:MAY_REPLACE]
    kept = {note.id for note in [*approved, *nearest[:MAY_REPLACE]]}
    ledger.link(tx, note_id, Link.NEAR, [note for note in nearest if note.id in kept])


def _texts(tx: Transaction, peers: Clearance, which: sa.ColumnElement[bool]) -> dict[int, str]:
    query = sa.select(*_NOTE["id", "title", "body"]).where(
        which, _NOTE.state.in_(IN_PLAY), tables.readable_notes(peers)
    )
    rows = tx.execute(query.order_by(_NOTE.id.desc()).limit(_LATEST))
    return {row.id: NoteContent(row.title, row.body).text for row in rows}


def _same_project(one: NoteContent, other: NoteContent) -> bool:
    return (one.project or "").casefold() == (other.project or "").casefold()
