"""Turning newly read evidence into candidates: by a language model if one can, or else locally."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.evidence import announcing, connections, overflow
from brain.evidence.boundaries import covered_by
from brain.evidence.connections import StoredConnection
from brain.evidence.conversations import HELD, Proposal
from brain.evidence.llm_reading.backfill import read_history
from brain.evidence.llm_reading.batches import UNREAD
from brain.evidence.local_proposals import Condition, local_proposals
from brain.evidence.overflow import MAX_PROPOSALS
from brain.evidence.proposer import ProposalCounts, Proposer
from brain.notes.capture import Capture
from policies.access import OPERATOR
from policies.derivation import least_trusted
from policies.intake import Run
from policies.stakes import priority

_MAX_REFERENCE = 200
"""This many of a run's best sentences from documents are compared with the notes."""
_PASSES = 3
"""How often a run looks again at evidence that changed while it was being read."""
_NEW = tables.passages.c.seq > tables.connections.c.noticed_seq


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
    for_the_model = read_history(brain, proposer, ids, max_calls)
    limit = proposer.counts.made + MAX_PROPOSALS
    for _ in range(_PASSES):
        _propose_new(proposer, _holders(brain, read), for_the_model, limit - proposer.counts.made)
        if not proposer.overtaken or proposer.counts.made >= limit:
            break
    while _propose_overflow(proposer, _holders(brain, read), for_the_model):
        pause()
    return proposer.counts


def propose_unread(brain: Brain, pause: Callable[[], None], max_calls: int) -> None:
    """Go on, in any connection, with what the model has not read and what had to wait its turn."""
    unread = sa.select(tables.connections.c.id).select_from(HELD).where(UNREAD).distinct()
    with brain.db.read() as tx:
        behind = set(tx.execute(unread).scalars()) if brain.llm else set()
        read = [
            stored
            for stored in connections.visible(tx, OPERATOR)
            if stored.id in behind or (stored.connected and overflow.due(tx, [stored]))
        ]
    if read:
        propose(brain, "earlier conversations", read, pause, max_calls)


def _propose_new(
    proposer: Proposer, holders: Sequence[StoredConnection], for_the_model: Condition, limit: int
) -> None:
    """The notes are committed together with `noticed_seq`, so a crash repeats the whole pass."""
    brain, rank = proposer.brain, partial(_rank, proposer.brain)
    with brain.db.read() as tx:
        seq = tx.counter("seq")
    found = [*local_proposals(brain, holders, _NEW & ~for_the_model, proposer.pause)]
    news = sorted((each for each in found if not each.reference), key=rank, reverse=True)
    reference = heapq.nlargest(_MAX_REFERENCE, (each for each in found if each.reference), key=rank)
    ready = proposer.prepare([*news[:limit], *reference])
    # Worst first, so that a passage with several picks keeps the rank of its best.
    rest = [(each, rank(each)) for each in reversed(news[limit:])]
    with brain.db.write() as tx:
        proposer.file(tx, ready)
        for stored in holders:
            overflow.add(tx, stored, _held_by(stored, rest))
            _mark_noticed(tx, stored, seq, for_the_model)
        announcing.announce(tx, proposer.capturing, [stored.id for stored in holders])


def _propose_overflow(
    proposer: Proposer, holders: Sequence[StoredConnection], for_the_model: Condition
) -> bool:
    """Propose from the passages whose turn has come. Says whether there were any."""
    brain = proposer.brain
    with brain.db.read() as tx:
        due = overflow.due(tx, holders)
    if not due:
        return False
    wanted = tables.among(tables.passages.c.id, due) & ~for_the_model
    ready = proposer.prepare(local_proposals(brain, holders, wanted, proposer.pause))
    with brain.db.write() as tx:
        proposer.file(tx, ready)
        for stored in holders:
            overflow.remove(tx, stored, due)
        announcing.announce(tx, proposer.capturing, [stored.id for stored in holders])
    return True


def _mark_noticed(tx: Transaction, stored: StoredConnection, seq: int, left_out: Condition) -> None:
    """What was left to the model stays new, in case the detector has to take over."""
    ours = tables.connections.c.id == stored.id
    first = sa.select(sa.func.min(tables.passages.c.seq)).select_from(HELD)
    waiting = tx.execute(first.where(ours, left_out, _NEW)).scalar()
    through = seq if waiting is None else min(seq, waiting - 1)
    tx.execute(tables.connections.update().where(ours).values(noticed_seq=through))


def _rank(brain: Brain, proposal: Proposal) -> float:
    return priority(proposal.candidate, brain.db.clock())


def _held_by(stored: StoredConnection, ranked: Iterable[tuple[Proposal, float]]) -> overflow.Ranks:
    return {
        proposal.passage_id: rank
        for proposal, rank in ranked
        if proposal.conversation.owner.id == stored.id
    }


def _holders(brain: Brain, read: Sequence[StoredConnection]) -> list[StoredConnection]:
    """The connections that hold what these read, as they stand now."""
    ids = {stored.id for stored in read}
    with brain.db.read() as tx:
        for stored in read:
            if not stored.connection.channel:
                held = sa.select(tables.sources.c.connection_id).where(covered_by(stored.id))
                ids.update(tx.execute(held.distinct()).scalars())
        return [it for it in connections.visible(tx, OPERATOR) if it.id in ids and it.connected]
