"""When reviewers are shown a run's notes.

Connections that are first read together share one review thread. Otherwise the quickest, which is
usually the smallest, would take all of the day's cards.
"""

from collections.abc import Collection
from datetime import timedelta

import sqlalchemy as sa

from brain.core import Brain
from brain.db import kv
from brain.db.database import Transaction
from brain.db.tables import citations, connections, jobs, log, notes, passages, runs
from brain.evidence.conversations import HELD
from brain.jobs import kinds, queue
from brain.notes.capture import Capture
from policies.actions import Action

LONGEST_WAIT = timedelta(minutes=3)
"""A long history can take hours to read, and the first cards do not wait for it."""
JUST_CONNECTED = timedelta(hours=3)
"""For so long, whoever connected something is taken to be waiting for its cards."""

_SHARED_RUN = "first-reads:run"
_SHARED_NAME = "the new connections"
"""It names none of them, since they may have different audiences."""


def announce(tx: Transaction, capturing: Capture, connection_ids: Collection[int]) -> None:
    """Have the notes that were drawn from these connections shown, now or with others'."""
    if shared := kv.get(tx, _SHARED_RUN):
        _join(tx, capturing, shared)
    if capturing.run_id is None:
        return
    if not _others_are_new(tx, connection_ids):
        kv.remove(tx, _SHARED_RUN)
        capturing.announce(tx)
    elif not shared:
        kv.put(tx, _SHARED_RUN, capturing.run_id, LONGEST_WAIT)
        queue.enqueue(tx, kinds.ANNOUNCE_RUN, capturing.run_id, due_at=tx.now + LONGEST_WAIT)


def is_routine(brain: Brain, run_id: int) -> bool:
    """Whether nobody is waiting for a run's notes: all were drawn from scheduled reading."""
    with brain.db.read() as tx:
        lately = log.c.action == Action.CONNECT, log.c.at > tx.now - JUST_CONNECTED
        just_connected = sa.select(log.c.detail).where(*lately)
        routine = (
            sa.select(citations.c.note_id)
            .select_from(HELD.join(citations, citations.c.passage_id == passages.c.id))
            .where(citations.c.note_id == notes.c.id, connections.c.scheduled)
            .where(sa.cast(connections.c.id, sa.Text).not_in(just_connected))
        )
        awaited = sa.or_(notes.c.owner_id.is_not(None), ~routine.exists())
        found = sa.select(notes.c.id).where(notes.c.run_id == run_id, awaited)
        return tx.execute(found.limit(1)).first() is None


def _join(tx: Transaction, capturing: Capture, shared: int) -> None:
    if capturing.run_id not in (None, shared):
        tx.execute(notes.update().where(notes.c.run_id == capturing.run_id).values(run_id=shared))
        tx.execute(runs.update().where(runs.c.id == shared).values(name=_SHARED_NAME))
    capturing.run_id = shared


def _others_are_new(tx: Transaction, ours: Collection[int]) -> bool:
    """Whether another connection has a sync coming, and has never been looked through."""
    its_sync = jobs.c.kind == kinds.SYNC.name, jobs.c.key == sa.cast(connections.c.id, sa.Text)
    coming = sa.exists().where(*its_sync, queue.OPEN)
    new = connections.c.scheduled, connections.c.noticed_seq == 0, connections.c.id.not_in(ours)
    return tx.execute(sa.select(connections.c.id).where(*new, coming).limit(1)).first() is not None
