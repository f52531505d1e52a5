"""Finding the stored notes that a candidate may repeat or contradict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.notes import ledger
from brain.notes.queries import load_notes
from policies import gate
from policies.access import clearance_of
from policies.compare.relation import Relation, compare
from policies.labels import Labels
from policies.notes import (
    Candidate,
    Note,
    State,
)

NEIGHBOURS = 8


@dataclass(frozen=True, slots=True)
class Prepared:
    """A sanitized candidate with its labels, and the notes nearest to it as of `seq`."""

    candidate: Candidate
    labels: Labels
    nearest: Sequence[int]
    seq: int
    compared: Mapping[str, Relation]
    """Its relation to each nearby text, worked out before the database is locked."""
    wording: Candidate | None = None
    """A model's words for the note. The gate still goes by what was said."""
    flagged: Sequence[int] = ()
    """The ids of the notes that a model says it contradicts."""


def find_neighbours(
    brain: Brain, candidate: Candidate, labels: Labels, earlier_in_batch: Sequence[str] = ()
) -> Prepared:
    """Find a sanitized candidate's neighbours. The batch's earlier texts are compared too."""
    with brain.db.read() as tx:
        seq = tx.counter("seq")
    peers = clearance_of(labels.audience)
    nearest = brain.search.nearest_notes(candidate.text, peers, candidate.project, NEIGHBOURS)
    with brain.db.read() as tx:
        texts = [*(note.text for note in load_notes(tx, nearest, peers)), *earlier_in_batch]
    compared = {text: compare(text, candidate.text).relation for text in texts}
    return Prepared(candidate, labels, nearest, seq, compared)


def related(tx: Transaction, item: Prepared) -> list[tuple[Note, Relation]]:
    """How a candidate stands to the notes of its project that its whole audience may read."""
    candidate, columns = item.candidate, tables.notes.c
    # A note that a model worded keeps the digest of what was said.
    said = sa.select(columns.id).where(columns.digest == ledger.fingerprint(candidate))
    twins = set(tx.execute(said).scalars())
    unindexed = tx.execute(sa.select(columns.id).where(columns.seq > item.seq)).scalars()
    found = sorted({*item.nearest, *twins, *unindexed})

    def relation(note: Note) -> Relation:
        if note.id in twins and not gate.told_apart_by_title(note, candidate):
            return Relation.SAME
        local = item.compared.get(note.text) or compare(note.text, candidate.text).relation
        flagged = local is Relation.DISTINCT and note.id in item.flagged
        return Relation.CONFLICT if flagged else local

    return [
        (note, relation(note))
        for note in load_notes(tx, found, clearance_of(item.labels.audience))
        if (note.project or "").casefold() == (candidate.project or "").casefold()
    ]


def conflicts(relations: Sequence[tuple[Note, Relation]]) -> list[Note]:
    current = {State.CANON, State.PENDING}
    return [n for n, relation in relations if relation is Relation.CONFLICT and n.state in current]
