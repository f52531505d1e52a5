"""Turning newly read evidence into candidates: by a language model if one can, or else locally."""

import heapq
from collections.abc import Callable, Sequence

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.evidence import connections
from brain.evidence.boundaries import covered_by
from brain.evidence.connections import StoredConnection
from brain.evidence.conversations import HELD, Proposal
from brain.evidence.llm_reading.backfill import read_history
from brain.evidence.llm_reading.batches import UNREAD
from brain.evidence.local_proposals import local_proposals
from brain.evidence.proposer import ProposalCounts, Proposer
from brain.notes.capture import Capture
from policies.access import OPERATOR
from policies.derivation import least_trusted
from policies.intake import Run
from policies.stakes import priority

MAX_PROPOSALS = 25
"""The most that the local detector proposes in one run, since its lesser picks are mostly wrong."""

_CONSIDERED = 4 * MAX_PROPOSALS
"""More are kept in hand, so that candidates which always fail do not crowd out the rest."""
_MAX_REFERENCE = 200
"""This many of a run's best sentences from documents are compared with the notes."""
_PASSES = 3


def propose(
    brain: Brain,
    name: str,
    read: Sequence[StoredConnection],
    pause: Callable[[], None],
    max_calls: int | None = None,
) -> ProposalCounts:
    """Propose from what these connections, and those they read for, gained since last asked.

    `pause` is called wherever the work could wait or stop. What a language model has still to
    read after `max_calls` is left to a job.
    """
    run = Run.conclusions(name, least_trusted(stored.intake for stored in read))
    proposer = Proposer(brain, Capture(brain, run), pause)
    ids = [stored.id for stored in _holders(brain, read)]
    model_reads_on = read_history(brain, proposer, ids, max_calls)
    limit = proposer.counts.made + MAX_PROPOSALS
    for _ in range(_PASSES):
        _propose_locally(proposer, _holders(brain, read), model_reads_on, limit)
        if not proposer.overtaken or proposer.counts.made >= limit:
            break
    return proposer.counts


def propose_unread(brain: Brain, pause: Callable[[], None], max_calls: int) -> None:
    """Go on with whatever the language model has not read yet, in any connection."""
    if brain.llm is None:
        return
    behind = sa.select(tables.connections.c.id).select_from(HELD).where(UNREAD).distinct()
    with brain.db.read() as tx:
        read = [connections.get(tx, each) for each in tx.execute(behind).scalars().all()]
    if read:
        propose(brain, "earlier conversations", read, pause, max_calls)


def _propose_locally(
    proposer: Proposer, holders: Sequence[StoredConnection], model_reads_on: bool, limit: int
) -> None:
    """The notes are committed together with `noticed_seq`, so a crash repeats the whole pass."""
    brain, for_the_model = proposer.brain, UNREAD if model_reads_on else sa.false()
    with brain.db.read() as tx:
        seq = tx.counter("seq")
    news: list[Proposal] = []
    reference: list[Proposal] = []
    for proposal in local_proposals(brain, holders, for_the_model, proposer.pause):
        (reference if proposal.reference else news).append(proposal)
    best = heapq.nlargest(_CONSIDERED, news, key=_priority)
    best += heapq.nlargest(_MAX_REFERENCE, reference, key=_priority)
    ready = proposer.prepare(best, limit - proposer.counts.made)
    with brain.db.write() as tx:
        proposer.file(tx, ready)
        proposer.capturing.announce(tx)
        for stored in holders:
            _mark_noticed(tx, stored, seq, for_the_model)


def _mark_noticed(
    tx: Transaction, stored: StoredConnection, seq: int, left_out: sa.ColumnElement[bool]
) -> None:
    """What was left to the model stays new, in case the detector has to take over."""
    columns, ours = tables.connections.c, tables.connections.c.id == stored.id
    first = sa.select(sa.func.min(tables.passages.c.seq)).select_from(HELD).where(ours, left_out)
    waiting = tx.execute(first.where(tables.passages.c.seq > columns.noticed_seq)).scalar()
    through = seq if waiting is None else min(seq, waiting - 1)
    tx.execute(tables.connections.update().where(ours).values(noticed_seq=through))


def _priority(proposal: Proposal) -> float:
    return priority(proposal.candidate.text, proposal.candidate.score)


def _holders(brain: Brain, read: Sequence[StoredConnection]) -> list[StoredConnection]:
    """The connections that hold what these read, as they stand now."""
    ids = {stored.id for stored in read}
    with brain.db.read() as tx:
        for stored in read:
            if not stored.connection.channel:
                held = sa.select(tables.sources.c.connection_id).where(covered_by(stored.id))
                ids.update(tx.execute(held.distinct()).scalars())
        return [it for it in connections.visible(tx, OPERATOR) if it.id in ids and it.connected]
