"""Finding the stored notes that a candidate may repeat, contradict or replace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.notes import ledger
from brain.notes.queries import Link, load_notes
from brain.projects import belongings, directory
from brain.projects.directory import Directory
from brain.search.closeness import closeness, values_alike
from policies import gate
from policies.access import Clearance, clearance_of
from policies.compare.relation import Relation, compare
from policies.labels import Labels
from policies.notes import IN_PLAY, MAY_REPLACE, Candidate, Note, NoteContent, State
from policies.projects import Project, attribute

NEIGHBOURS = 10

_NEAR_FROM, _NEAR_FROM_AMONG_FEW, _FEW = 0.13, 0.2, 5
"""The closeness from which a note is offered for replacing, as chosen on Fernhill's notes.

The fewer notes a project has, the less likely a new one is to change any, so more is asked.
"""
VALUES_WEIGH = 0.16
"""How far the sorts of value in two notes move their closeness, for that purpose."""
_BEHIND_THE_NEAREST = 0.2
"""A note that trails the nearest by more than this is not offered beside it."""
_FIRMS_FROM = 0.75
"""A client's terms are mostly an exception to the firm's. So the firm's note is offered only if it
is nearly the same statement, as when someone left the client unnamed, and the client has none."""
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
    owners: frozenset[str] = frozenset()
    """The projects that it is about."""
    known: Directory = field(default_factory=Directory)
    wider: Mapping[int, float] = field(default_factory=dict)
    """The scores, by id, of notes that it may replace although they are not just its projects'."""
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
    with brain.db.read() as tx:
        seq, known = tx.counter("seq"), directory.load(tx, peers)
    owners = _owners(candidate, known)
    texts = {
        key: note.text
        for key, note in _filed_under(brain, project, candidate.text, peers).items()
        if _owners(note, known) == owners
    }
    unfiled = [each.text for each in earlier_in_batch if _owners(each, known) == owners]
    found = [each for name in owners if (each := known.find(name))]
    names = [name for each in found for name in each.names] or list(owners)
    close = closeness(brain.search.embedder, candidate.text, [*texts.values(), *unfiled], names)
    ranks = {text: rank for rank, text in enumerate(close)}
    nearest = sorted(texts, key=lambda key: ranks[texts[key]])[:NEIGHBOURS]
    item = Prepared(candidate, labels, nearest, seq, close, owners, known)
    return replace(item, wider=_wider(brain, item, found, names)) if owners else item


def _wider(
    brain: Brain, item: Prepared, projects: Sequence[Project], names: Sequence[str]
) -> dict[int, float]:
    """The near notes that share some of a candidate's projects, and the firm's own nearest.

    They hold for others too, so they are only ever offered: none is its duplicate or its rival.
    """
    text, peers = item.candidate.text, clearance_of(item.labels.audience)
    with brain.db.read() as tx:
        shared = sa.or_(sa.false(), *(belongings.naming(tables.notes, each) for each in projects))
        pool = _contents(tx, peers, shared & _NOTE.project.is_(None))
    for project in [None, *(each.name for each in projects if projects[1:])]:
        pool |= _filed_under(brain, project, text, peers)
    owners = {key: _owners(note, item.known) for key, note in pool.items()}
    others = [
        key for key, of in owners.items() if of != item.owners and (of & item.owners or not of)
    ]
    close = closeness(brain.search.embedder, text, [pool[key].text for key in others], names)
    scored = _scores(text, close)
    scores = {key: scored[pool[key].text] for key in others}
    theirs = [*_scores(text, item.closeness).values(), *(scores[k] for k in others if owners[k])]
    best = max(theirs, default=0.0)
    least = max(_NEAR_FROM_AMONG_FEW, best - _BEHIND_THE_NEAREST)
    return {
        key: score
        for key, score in scores.items()
        if (score >= least if owners[key] else score >= _FIRMS_FROM > best)
    }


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
        if _owners(note, item.known) == item.owners
    ]


def conflicts(relations: Relations) -> list[Note]:
    current = {State.CANON, State.PENDING}
    return [n for n, relation in relations if relation is Relation.CONFLICT and n.state in current]


def near(item: Prepared, relations: Relations, at_least: float = 0.0) -> list[Note]:
    """The current notes on a candidate's subject, nearest first."""
    current = [note for note, _ in relations if note.state in (State.CANON, State.PENDING)]
    floor = _NEAR_FROM_AMONG_FEW if len(item.closeness) < _FEW else _NEAR_FROM
    scores = _scores(item.candidate.text, item.closeness)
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
    wider = load_notes(tx, sorted(item.wider.keys() - left_out), clearance_of(item.labels.audience))
    nearest = _merged(item, near(item, relations), wider)
    # Waiting notes are linked in case they are approved later, but never instead of canon ones.
    approved = [note for note in nearest if note.state is State.CANON][:MAY_REPLACE]
    kept = {note.id for note in [*approved, *nearest[:MAY_REPLACE]]}
    ledger.link(tx, note_id, Link.NEAR, [note for note in nearest if note.id in kept])


def _merged(item: Prepared, own: Sequence[Note], wider: Sequence[Note]) -> list[Note]:
    """Each wider note goes before the first of the project's own that is less near."""
    by_text = _scores(item.candidate.text, item.closeness)
    scores = {note.id: by_text[note.text] for note in own} | dict(item.wider)
    merged = list(own)
    for note in wider:
        behind = (at for at, each in enumerate(merged) if scores[each.id] < scores[note.id])
        merged.insert(next(behind, len(merged)), note)
    return merged


def _scores(text: str, close: Mapping[str, float]) -> dict[str, float]:
    return {other: near + VALUES_WEIGH * values_alike(text, other) for other, near in close.items()}


def _filed_under(
    brain: Brain, project: str | None, text: str, peers: Clearance
) -> dict[int, NoteContent]:
    """The latest notes of a project, or of none, and the older ones that are most like a text."""
    ours = sa.func.lower(_NOTE.project) == sa.func.lower(project) if project else None
    with brain.db.read() as tx:
        found = _contents(tx, peers, _NOTE.project.is_(None) if ours is None else ours)
    if len(found) == _LATEST:
        older = brain.search.nearest_notes(text, peers, project, NEIGHBOURS)
        with brain.db.read() as tx:
            found |= _contents(tx, peers, _NOTE.id.in_(older))
    return found


def _contents(
    tx: Transaction, peers: Clearance, which: sa.ColumnElement[bool]
) -> dict[int, NoteContent]:
    query = sa.select(*_NOTE["id", "title", "body", "project"]).where(
        which, _NOTE.state.in_(IN_PLAY), tables.readable_notes(peers)
    )
    rows = tx.execute(query.order_by(_NOTE.id.desc()).limit(_LATEST))
    return {row.id: NoteContent(row.title, row.body, project=row.project) for row in rows}


def _owners(note: NoteContent, known: Directory) -> frozenset[str]:
    """Its project, or else the several that it names. The firm's own note has none."""
    if note.project:
        return frozenset({note.project.casefold()})
    named = known.owners(attribute(known.matcher.subjects(note.text), (), None), None)
    return frozenset(name.casefold() for name in named if named[1:])
